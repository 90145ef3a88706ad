#include "encoders/optimal/rough_cut.h"

#include "encoders/optimal/estimate.h"

enum {
    DRAFTS_PER_STRIDE = 4,
    /* A plan is drafted if its estimate is within one part in so many of the best one's. */
    CLOSE_ENOUGH = 8
};

typedef struct sketcher {
    sketch *out;
    const survey *core;
    pool *scratch;
    synapse *room;
    lanes missing_shapes;
    uint32_t weight; /* of the list in hand */
} sketcher;

static void add_wish(sketch *out, spk_format format, uint64_t merit)
{
    uint64_t head;
    memcpy(&head, &format, sizeof head);
    size_t slot = hash_mix(head, (uint64_t)format.index_mult << 60) % WISH_SLOTS;
    while (out->wishes[slot].merit && !formats_equal(&out->wishes[slot].format, &format))
        slot = (slot + 1) % WISH_SLOTS;
    wish *found = &out->wishes[slot];
    if (!found->merit && out->wish_count == WISH_SLOTS * 3 / 4)
        return;
    out->wish_count += !found->merit;
    *found = (wish){format, found->merit + merit};
}

/* The format that fits the span best, and one that would also serve its like elsewhere in the core. */
static void wish_for(sketcher *s, span run, demand strand_needs)
{
    const uint32_t widths = s->core->chip->weight_bits;
    lanes bits =
        shape_bits(with_payload(position_rates(&run), run.needs, widths), run.rows) | s->missing_shapes;
    unsigned shape = cheapest_shape(bits);
    uint64_t merit = (uint64_t)bits[shape] * s->weight;
    add_wish(s->out, span_format(&run, shape, widths), merit);
    run.first = run.last = (uint16_t)MAX(s->core->compartments - 1, run.last);
    add_wish(s->out, span_format(&run, shape, widths), merit);
    if (demand_fits(strand_needs, widths)) {
        run.needs = strand_needs;
        add_wish(s->out, span_format(&run, shape, widths), merit);
    }
}

/* Cuts where a new entry is cheaper than fillers, in the shape that suits the strand as a whole. */
static bool sketch_strand(sketcher *s, strand source)
{
    if (!VEC_RESERVE(s->scratch, &s->out->spans, source.count))
        return false;
    demand needs = demand_of(source.synapses, source.count);
    const spk_chip *chip = s->core->chip;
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
        s->out->spans.items[s->out->spans.count++] = run;
        if (demand_fits(run.needs, chip->weight_bits))
            wish_for(s, run, needs);
    }
    return true;
}

static bool sketch_plan(sketcher *s, synapse_list list, plan how)
{
    strand strands[MAX_STRANDS];
    draft next = {.plan = how, .weight = s->weight, .first_span = (uint32_t)s->out->spans.count};
    for (size_t i = 0, count = plan_deal(how, &s->core->resort, list, s->room, strands); i < count; i++)
        if (!sketch_strand(s, strands[i]))
            return false;
    next.end_span = (uint32_t)s->out->spans.count;
    return VEC_PUSH(s->scratch, &s->out->drafts, next);
}

/* Those without patches that hold the list. */
static size_t guess_whole_plans(census *counts, unsigned stride, guess *guesses)
{
    size_t count = 0;
    for (int by_sign = 0; by_sign < 2; by_sign++) {
        guess next = {.plan = plain_plan(stride)};
        next.plan.by_sign = by_sign;
        if ((next.bits = estimate_plan(counts, next.plan)) < HOPELESS)
            count = keep_guess(guesses, count, DRAFTS_PER_STRIDE, next);
    }
    return count;
}

/* Drafts the best plan of each stride, since formats may run short for any but 1, and the close seconds. */
static bool sketch_list(sketcher *s, synapse_list list)
{
    census counts;
    census_take(&counts, s->core->chip, &s->core->resort, list);
    uint32_t best = HOPELESS;
    for (unsigned stride = list.stride; stride; stride--) {
        if (list.stride % stride)
            continue;
        guess guesses[DRAFTS_PER_STRIDE];
        size_t count = s->core->spares_synapses && s->core->resort.plan.parting != PART_DIGITS
                           ? guess_whole_plans(&counts, stride, guesses)
                           : 0;
        count = count ? count : guess_plans(&counts, stride, guesses, COUNT_OF(guesses));
        best = MIN(best, guesses[0].bits);
        for (size_t i = 0; i < count && (!i || guesses[i].bits <= best + best / CLOSE_ENOUGH); i++)
            if (!sketch_plan(s, list, guesses[i].plan))
                return false;
    }
    s->out->drafts.items[s->out->drafts.count - 1].last_of_list = true;
    return true;
}

sketch *sketch_core(const survey *core, pool *scratch)
{
    sampled_list sample[MAX_SAMPLE];
    size_t count = sample_lists(core, sample);
    sketcher s = {
        POOL_NEW(scratch, sketch, 1),
        core,
        scratch,
        pool_resize(scratch, NULL, core->longest, 2 * strand_growth(&core->resort) * sizeof(synapse)),
        missing_shapes(core->chip),
        0};
    if (!s.out || !s.room || !VEC_RESERVE(scratch, &s.out->drafts, count * DRAFTS_PER_STRIDE))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        s.weight = sample[i].weight;
        if (!sketch_list(&s, sample[i].list))
            return NULL;
    }
    return s.out;
}
