#include "encoders/sketch.h"

#include "encoders/estimate.h"

enum {
    /* The sample has this many synapses and a share of the rest, within these numbers of lists. */
    SAMPLE_SYNAPSES = 1000,
    SAMPLE_SHARE = 32,
    FEWEST_LISTS = 6,
    MOST_LISTS = 64,
    DRAFTS_PER_STRIDE = 3,
    /* A plan is drafted if its estimate is within one part in so many of the best one's. */
    CLOSE_ENOUGH = 8
};

typedef struct sketcher {
    sketch *out;
    const survey *core;
    pool *scratch;
    synapse *room;
} sketcher;

static void add_wish(sketch *out, spk_format format, uint32_t merit)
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
    lanes bits = shape_bits(span_rates(&run), run.rows);
    unsigned shape = cheapest_shape(bits);
    add_wish(s->out, span_format(&run, shape), (uint32_t)bits[shape]);
    run.first = run.last = (uint16_t)MAX(s->core->compartments - 1, run.last);
    add_wish(s->out, span_format(&run, shape), (uint32_t)bits[shape]);
    if (demand_weight_bits(strand_needs) <= MAX_WEIGHT_BITS) {
        run.needs = strand_needs;
        add_wish(s->out, span_format(&run, shape), (uint32_t)bits[shape]);
    }
}

/* Cuts where a new entry is cheaper than fillers, in the shape that suits the strand as a whole. */
static bool sketch_strand(sketcher *s, strand source)
{
    if (!VEC_RESERVE(s->scratch, &s->out->spans, source.count))
        return false;
    demand needs = demand_of(source.synapses, source.count);
    unsigned width = demand_weight_bits(needs);
    unsigned payload = MIN(width, MAX_WEIGHT_BITS) + bit_width(needs.delays_ored);
    unsigned shape = spacing_of(source, source.stride, payload).shape;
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
                (width > MAX_WEIGHT_BITS && demand_weight_bits(wider) > MAX_WEIGHT_BITS))
                break;
            run.rows = rows;
            run.needs = wider;
            run.last = next->compartment;
        }
        s->out->spans.items[s->out->spans.count++] = run;
        if (demand_weight_bits(run.needs) <= MAX_WEIGHT_BITS)
            wish_for(s, run, needs);
    }
    return true;
}

static bool sketch_plan(sketcher *s, synapse_list list, plan how)
{
    strand strands[MAX_STRANDS];
    draft next = {.plan = how, .first_span = (uint32_t)s->out->spans.count};
    for (size_t i = 0, count = plan_deal(how, list, s->room, strands); i < count; i++)
        if (!sketch_strand(s, strands[i]))
            return false;
    next.end_span = (uint32_t)s->out->spans.count;
    return VEC_PUSH(s->scratch, &s->out->drafts, next);
}

/* Drafts the best plan of each stride, since formats may run short for any but 1, and the close seconds. */
static bool sketch_list(sketcher *s, synapse_list list)
{
    census counts;
    census_take(&counts, list);
    uint32_t best = HOPELESS;
    for (unsigned stride = list.stride; stride; stride--) {
        if (list.stride % stride)
            continue;
        guess guesses[DRAFTS_PER_STRIDE];
        size_t count = guess_plans(&counts, stride, guesses, COUNT_OF(guesses));
        best = MIN(best, guesses[0].bits);
        for (size_t i = 0; i < count && (!i || guesses[i].bits <= best + best / CLOSE_ENOUGH); i++)
            if (!sketch_plan(s, list, guesses[i].plan))
                return false;
    }
    s->out->drafts.items[s->out->drafts.count - 1].last_of_list = true;
    return true;
}

/* Grows with the bits that a list needs. */
static uint64_t heft(synapse_list list)
{
    enum { POSITION_BITS = 3 };
    uint64_t bits = 0;
    for (uint32_t i = 0; i < list.count; i++)
        bits += POSITION_BITS + bit_width((unsigned)abs(list.synapses[i].weight) | 1);
    return bits;
}

/* Of lists that are padded to one length, the formats must suit the longest. Looks back as far as `first`. */
static synapse_list heaviest_near(const survey *core, size_t place, size_t first)
{
    synapse_list heaviest = core->lists[place];
    uint64_t most = heft(heaviest);
    while (place > first && core->lists[place].padded_with_previous) {
        uint64_t other = heft(core->lists[--place]);
        heaviest = other > most ? core->lists[place] : heaviest;
        most = MAX(most, other);
    }
    return heaviest;
}

sketch *sketch_core(const survey *core, pool *scratch)
{
    sketcher s = {POOL_NEW(scratch, sketch, 1), core, scratch,
                  pool_resize(scratch, NULL, core->longest, STRAND_ROOM * sizeof(synapse))};
    if (!s.out || !s.room || !VEC_RESERVE(scratch, &s.out->drafts, MOST_LISTS))
        return NULL;
    size_t filled = 0;
    for (size_t i = 0; i < core->count; i++)
        filled += core->lists[i].count > 0;
    uint64_t wanted = filled * (SAMPLE_SYNAPSES + core->synapses / SAMPLE_SHARE) / MAX(core->synapses, 1);
    wanted = MIN(MAX(MIN(wanted, MOST_LISTS), FEWEST_LISTS), filled);

    /* One list at random from each of `wanted` equal parts: a fixed step could fall in with a kernel's. */
    rng generator = {0};
    size_t place = 0, passed = 0, unseen = 0;
    for (size_t part = 0; part < wanted; part++) {
        size_t first = part * filled / wanted, end = (part + 1) * filled / wanted;
        size_t picked = first + rng_below(&generator, (uint32_t)(end - first));
        for (; passed <= picked; place++)
            passed += core->lists[place].count > 0;
        if (!sketch_list(&s, heaviest_near(core, place - 1, unseen)))
            return NULL;
        unseen = place;
    }
    return s.out;
}
