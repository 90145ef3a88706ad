/* With any format allowed, a run of synapses has one cheapest format. One pass grows an entry from each
 * synapse on, and prunes it once an entry that starts later dominates it. Only a few are open at any time. */
#include "encoders/optimal/cut.h"
#include "encoders/optimal/span.h"

enum { ALL_STRIDES = (1 << MAX_STRIDE) - 1 };

/* A set, with bit 0 for stride 1. */
static inline unsigned strides_dividing(unsigned gap)
{
    const lanes low = {RECIPROCAL(1), RECIPROCAL(2), RECIPROCAL(3), RECIPROCAL(4),
                       RECIPROCAL(5), RECIPROCAL(6), RECIPROCAL(7), RECIPROCAL(8)};
    const lanes high = {RECIPROCAL(9),  RECIPROCAL(10), RECIPROCAL(11), RECIPROCAL(12),
                        RECIPROCAL(13), RECIPROCAL(14), RECIPROCAL(15), RECIPROCAL(16)};
    lanes gaps = lanes_of((int)gap);
    return lanes_mask(lanes_divide(gaps, low) * (lane_numbers() + 1) == gaps,
                      lanes_divide(gaps, high) * (lane_numbers() + 1 + LANE_COUNT) == gaps);
}

unsigned common_stride(synapse_list list)
{
    unsigned strides = ALL_STRIDES;
    for (uint32_t i = 1; i < list.count && strides != 1; i++)
        strides &= strides_dividing(list.synapses[i].compartment - list.synapses[i - 1].compartment);
    return bit_width(strides);
}

/* The compartment's index if the format's offset is as large as it can be. */
static inline unsigned smallest_index(unsigned compartment, unsigned stride)
{
    return stride_quotient(MAX(compartment, MAX_INDEX_OFFSET) - MAX_INDEX_OFFSET + stride - 1, stride);
}

/* An open entry. It takes the longest stride that divides all its gaps, for the fewest fillers and smallest
 * indices. */
typedef struct growing_span {
    span run;
    shape_rates positions;
    const synapse *first;
    int64_t cost_before;
    unsigned strides;
    unsigned last_named; /* by the index of a SPARSE entry */
} growing_span;

static inline void set_position_rates(growing_span *g)
{
    span *run = &g->run;
    run->offset = (uint8_t)(run->first - smallest_index(run->first, run->stride) * run->stride);
    g->positions = position_rates(run);
    g->last_named = run->offset + ((1U << span_index_bits(run, run->last)) - 1) * run->stride;
}

static inline void start_span(growing_span *g, const synapse *first)
{
    g->run = span_of_one(first, MAX_STRIDE);
    g->first = first;
    g->strides = ALL_STRIDES;
    set_position_rates(g);
}

/* A synapse that follows another. */
typedef struct span_step {
    lanes rows; /* at stride 1 */
    const synapse *to;
    unsigned gap, strides;
} span_step;

static inline span_step step_to(const synapse *s)
{
    unsigned gap = s->compartment - s[-1].compartment;
    return (span_step){gap_fillers(gap) + 1, s, gap, strides_dividing(gap)};
}

static inline void grow(growing_span *g, const span_step *next)
{
    span *run = &g->run;
    demand_add(&run->needs, next->to->weight, next->to->delay);
    run->last = next->to->compartment;
    g->strides &= next->strides;
    unsigned stride = bit_width(g->strides);
    if (stride == run->stride) {
        run->rows += stride == 1 ? next->rows : gap_fillers(stride_quotient(next->gap, stride)) + 1;
        if (run->last <= g->last_named)
            return;
    } else {
        run->stride = (uint8_t)stride;
        run->rows = lanes_of(1);
        for (const synapse *s = g->first; s < next->to; s++)
            run->rows += gap_fillers(stride_quotient(s[1].compartment - s->compartment, stride)) + 1;
    }
    set_position_rates(g);
}

static inline bool span_fits(const growing_span *g)
{
    return demand_fits(g->run.needs, ALL_WEIGHT_BITS);
}

static inline lanes span_fillers(const span *run)
{
    return run->rows - run->rows[SHAPE_SPARSE];
}

/* The cheapest shape, and of those the one with the fewest rows. */
static inline unsigned best_shape(const growing_span *g, int64_t *cost)
{
    lanes bits = shape_bits(with_payload(g->positions, g->run.needs, ALL_WEIGHT_BITS), g->run.rows),
          fewest = lanes_least(bits);
    unsigned shape = cheapest_shape((g->run.rows & (bits == fewest)) | ((bits != fewest) & INT16_MAX));
    *cost = fewest[0] * COST_PER_BIT + span_fillers(&g->run)[shape];
    return shape;
}

static entry cheapest_entry(const synapse *synapses, unsigned count)
{
    growing_span g;
    start_span(&g, synapses);
    for (unsigned i = 1; i < count; i++) {
        span_step next = step_to(&synapses[i]);
        grow(&g, &next);
    }
    int64_t cost;
    unsigned shape = best_shape(&g, &cost);
    entry made = {synapses, (uint8_t)count, (uint8_t)g.run.rows[shape],
                  span_format(&g.run, shape, ALL_WEIGHT_BITS), false};
    /* An offset or a multiplier that saves nothing would only puzzle the reader. */
    span plain = g.run;
    plain.stride = count == 1 || shape == SHAPE_SPARSE ? 1 : g.run.stride;
    plain.offset = (uint8_t)stride_remainder(plain.first, plain.stride);
    spk_format format = span_format(&plain, shape, ALL_WEIGHT_BITS);
    if (format.index_bits == made.format.index_bits)
        made.format = format;
    return made;
}

typedef struct open_entries {
    growing_span open[SPK_MAX_ENTRY_SYNAPSES + 1]; /* the earliest first */
    size_t count;
    unsigned stride; /* no entry has a shorter one */
    int64_t cost;    /* of the cheapest path so far */
} open_entries;

/* Grows the open entries, and drops those that reach the synapse at no less than the cost of starting anew:
 * from there on, the new entry's fields are no wider. Returns the length of the best path's last entry. */
static inline unsigned take_synapse(open_entries *paths, const synapse *s)
{
    /* Costs are relative to the best path's, and capped to fit a lane. `best` is one times PLACES, plus the
     * synapses that its last entry has before this one. */
    enum { FAR_BEHIND = INT16_MAX / COST_PER_BIT / 2, PLACES = 64 };
    const lanes restart = shape_headers(index_bits_for(smallest_index(s->compartment, paths->stride)));
    span_step next = paths->count ? step_to(s) : (span_step){0};
    growing_span *kept = paths->open;
    int best = INT16_MAX * PLACES;
    for (growing_span *g = paths->open, *end = g + paths->count; g < end; g++) {
        grow(g, &next);
        shape_rates rates = with_payload(g->positions, g->run.needs, ALL_WEIGHT_BITS);
        unsigned lead = (unsigned)(paths->cost - g->cost_before);
        lanes bits = shape_bits(rates, g->run.rows) - lanes_of((int)(lead / COST_PER_BIT));
        lanes extra = lanes_min(bits, lanes_of(FAR_BEHIND)) * COST_PER_BIT +
                      (span_fillers(&g->run) & (bits < FAR_BEHIND)) - lanes_of((int)(lead % COST_PER_BIT));
        if (!lanes_mask(extra < (restart + rates.row) * COST_PER_BIT, (lanes){0}) || !span_fits(g))
            continue;
        best = MIN(best, lanes_least(extra)[0] * PLACES + (int)(s - g->first));
        if (kept != g)
            *kept = *g;
        kept++;
    }
    start_span(kept, s);
    kept->cost_before = paths->cost;
    shape_rates rates = with_payload(kept->positions, kept->run.needs, ALL_WEIGHT_BITS);
    best = MIN(best, (rates.header + rates.row)[SHAPE_SPARSE] * COST_PER_BIT * PLACES);
    paths->count = (size_t)(kept + 1 - paths->open);
    paths->cost += best / PLACES;
    return span_fits(kept) ? (unsigned)best % PLACES + 1 : 0;
}

size_t cut_freely(strand source, entry *entries)
{
    open_entries paths;
    paths.count = 0;
    paths.cost = 0;
    paths.stride = common_stride(source);
    /* Until the path is traced back, entries[i].count is the length of the best entry that ends with synapse
     * i. */
    for (size_t i = 0; i < source.count; i++)
        if (!(entries[i].count = (uint8_t)take_synapse(&paths, &source.synapses[i])))
            return 0;
    entry *first = entries + source.count;
    for (size_t end = source.count; end; end -= first->count) {
        unsigned count = entries[end - 1].count;
        *--first = cheapest_entry(source.synapses + end - count, count);
    }
    size_t count = (size_t)(entries + source.count - first);
    memmove(entries, first, count * sizeof *entries);
    return count;
}

/* The cost of each set of a list's synapses as one entry. */
typedef struct set_prices {
    synapse_list list;
    synapse members[MAX_GROUPED];
    int32_t costs[1 << MAX_GROUPED];
} set_prices;

/* Prices the set, which ends with `last`, and those that add later synapses to it. */
static void price_sets(set_prices *p, unsigned set, const growing_span *g, synapse *last)
{
    int64_t cost = INT32_MAX / MAX_GROUPED;
    if (span_fits(g))
        best_shape(g, &cost);
    p->costs[set] = (int32_t)cost;
    for (unsigned i = bit_width(set); i < p->list.count; i++) {
        last[1] = p->list.synapses[i];
        growing_span longer = *g;
        span_step next = step_to(last + 1);
        grow(&longer, &next);
        price_sets(p, set | 1U << i, &longer, last + 1);
    }
}

size_t group_freely(synapse_list list, synapse *room, entry *entries)
{
    set_prices p;
    p.list = list;
    for (unsigned i = 0; i < list.count; i++) {
        growing_span g;
        p.members[0] = list.synapses[i];
        start_span(&g, p.members);
        if (!span_fits(&g))
            return 0;
        price_sets(&p, 1U << i, &g, p.members);
    }
    /* Set partitioning, by dynamic programming over subsets. least[set] is its least cost times SETS, plus
     * the subset that is left after its first entry. */
    enum { SETS = 1 << MAX_GROUPED };
    int64_t least[SETS];
    unsigned all = (1U << list.count) - 1;
    for (unsigned set = 1; set <= all; set++) {
        if (set & 1 && set != all)
            continue; /* the list's first synapse is never left over */
        int64_t best = (int64_t)p.costs[set] * SETS;
        for (unsigned others = set & (set - 1), rest = others; rest; rest = (rest - 1) & others)
            best = MIN(best, (int64_t)p.costs[set ^ rest] * SETS + (least[rest] & -SETS) + rest);
        least[set] = best;
    }
    size_t count = 0;
    for (unsigned left = all; left; left = (unsigned)(least[left] % SETS)) {
        unsigned taken = 0;
        for (unsigned set = left ^ (unsigned)(least[left] % SETS); set; set &= set - 1)
            room[taken++] = list.synapses[__builtin_ctz(set)];
        entries[count++] = cheapest_entry(room, taken);
        room += taken;
    }
    return count;
}
