#include "encoders/optimal/rough_cut.h"

#include "encoders/optimal/estimate.h"

enum {
    CUTS_PER_STRIDE = 4,
    SPARED_PATCH_BITS = 32, /* what spares_synapses spends to save a patch */
    /* A decomposition is cut if its estimate is within 1 / CLOSE_ENOUGH of the best one's. */
    CLOSE_ENOUGH = 8
};

typedef struct rough_cutter {
    rough_sample *out;
    const core_survey *core;
    pool *scratch;
    synapse *room;
    lanes missing_shapes;
    uint32_t stands_for; /* of the list in hand */
} rough_cutter;

static void add_nominee(rough_sample *out, spk_format format, uint64_t bits)
{
    uint64_t head;
    memcpy(&head, &format, sizeof head);
    size_t slot = hash_mix(head, (uint64_t)format.index_mult << 60) % NOMINEE_SLOTS;
    while (out->nominees[slot].bits && !formats_equal(&out->nominees[slot].format, &format))
        slot = (slot + 1) % NOMINEE_SLOTS;
    nominee *found = &out->nominees[slot];
    if (!found->bits && out->nominee_count == NOMINEE_SLOTS * 3 / 4)
        return;
    out->nominee_count += !found->bits;
    *found = (nominee){format, found->bits + bits};
}

/* Nominates the narrowest format for the span, the same with an index that reaches the whole core, and that
 * with weights and delays for the whole strand. */
static void nominate_for_span(rough_cutter *cutter, span run, demand strand_needs)
{
    const uint32_t widths = cutter->core->chip->weight_bits;
    lanes bits =
        shape_bits(with_payload(position_rates(&run), run.needs, widths), run.rows) | cutter->missing_shapes;
    unsigned shape = cheapest_shape(bits);
    uint64_t weighted = (uint64_t)bits[shape] * cutter->stands_for;
    add_nominee(cutter->out, span_format(&run, shape, widths), weighted);
    run.first = run.last = (uint16_t)MAX(cutter->core->compartments - 1, run.last);
    add_nominee(cutter->out, span_format(&run, shape, widths), weighted);
    if (demand_fits(strand_needs, widths)) {
        run.needs = strand_needs;
        add_nominee(cutter->out, span_format(&run, shape, widths), weighted);
    }
}

/* Cuts where a new entry is cheaper than fillers, in the shape that suits the strand as a whole. */
static bool cut_strand(rough_cutter *cutter, strand source)
{
    if (!VEC_RESERVE(cutter->scratch, &cutter->out->spans, source.count))
        return false;
    demand needs = demand_of(source.synapses, source.count);
    const spk_chip *chip = cutter->core->chip;
    const bool fits = demand_fits(needs, chip->weight_bits);
    unsigned payload = MIN(demand_weight_bits(needs, chip->weight_bits), chip_widest_weight(chip)) +
                       bit_width(needs.delays_ored);
    unsigned shape = spacing_of(chip, source, source.stride, payload).shape;
    int most_fillers = TYPICAL_HEADER_BITS / ((int)payload + shape_skip_bits()[shape]);
    lanes this_shape = lane_numbers() == lanes_of((int)shape);

    for (uint32_t i = 0; i < source.count;) {
        span run = span_of_one(&source.synapses[i], source.stride);
        while (++i < source.count) {
            const synapse *next = &source.synapses[i];
            lanes fillers = gap_fillers(stride_quotient(next->compartment - run.last, source.stride));
            lanes rows = run.rows + fillers + 1;
            demand wider = run.needs;
            demand_add(&wider, next->weight, next->delay);
            lanes breaks = (fillers > lanes_of(most_fillers)) | (rows > SPK_MAX_ENTRY_SYNAPSES);
            if (lanes_mask(breaks & this_shape, (lanes){0}) ||
                (!fits && !demand_fits(wider, chip->weight_bits)))
                break;
            run.rows = rows;
            run.needs = wider;
            run.last = next->compartment;
        }
        cutter->out->spans.items[cutter->out->spans.count++] = run;
        if (demand_fits(run.needs, chip->weight_bits))
            nominate_for_span(cutter, run, needs);
    }
    return true;
}

static bool cut_decomposition(rough_cutter *cutter, synapse_list list, decomposition how)
{
    strand strands[MAX_STRANDS];
    rough_cut next = {
        .how = how, .stands_for = cutter->stands_for, .first_span = (uint32_t)cutter->out->spans.count};
    for (size_t i = 0, count = decompose(how, &cutter->core->resort, list, cutter->room, strands); i < count;
         i++)
        if (!cut_strand(cutter, strands[i]))
            return false;
    next.end_span = (uint32_t)cutter->out->spans.count;
    return VEC_PUSH(cutter->scratch, &cutter->out->cuts, next);
}

/* Cuts the best decomposition of every stride, since formats may run short for any but 1, and those that come
 * close to the best of all. */
static bool cut_list(rough_cutter *cutter, synapse_list list)
{
    list_census counts;
    census_take(&counts, cutter->core->chip, &cutter->core->resort, list);
    counts.patch_price = cutter->core->spares_synapses ? SPARED_PATCH_BITS : 0;
    uint32_t best = HOPELESS;
    for (unsigned stride = list.stride; stride; stride--) {
        if (list.stride % stride)
            continue;
        decomposition_ranking ranking;
        ranking_start(&ranking, CUTS_PER_STRIDE);
        rank_decompositions(&counts, stride, &ranking);
        for (size_t i = 0; i < ranking.count; i++) {
            best = MIN(best, ranking.items[i].bits);
            if (i && ranking.items[i].bits > best + best / CLOSE_ENOUGH)
                break;
            if (!cut_decomposition(cutter, list, ranking.items[i].how))
                return false;
        }
    }
    cutter->out->cuts.items[cutter->out->cuts.count - 1].last_of_list = true;
    return true;
}

rough_sample *cut_sample_roughly(const core_survey *core, pool *scratch)
{
    sampled_list sample[MAX_SAMPLE];
    size_t count = sample_lists(core, sample);
    rough_cutter cutter = {
        POOL_NEW(scratch, rough_sample, 1),
        core,
        scratch,
        pool_resize(scratch, NULL, core->longest, 2 * strand_growth(&core->resort) * sizeof(synapse)),
        missing_shapes(core->chip),
        0};
    if (!cutter.out || !cutter.room || !VEC_RESERVE(scratch, &cutter.out->cuts, count * CUTS_PER_STRIDE))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        cutter.stands_for = sample[i].stands_for;
        if (!cut_list(&cutter, sample[i].list))
            return NULL;
    }
    return cutter.out;
}
