/* With any format allowed, a run of synapses has one cheapest format. So each synapse looks back over the up
 * to 60 runs that end with it. */
#include "encoders/cut.h"
#include "encoders/span.h"

/* The longest stride that meets all gaps: it needs the fewest fillers and the smallest indices. */
static unsigned longest_stride(unsigned gap_divisor)
{
    unsigned stride = MAX_STRIDE;
    while (gap_divisor % stride)
        stride--;
    return stride;
}

unsigned common_stride(synapse_list list)
{
    unsigned divisor = 0;
    for (uint32_t i = 1; i < list.count && divisor != 1; i++)
        divisor = common_divisor(list.synapses[i].compartment - list.synapses[i - 1].compartment, divisor);
    return longest_stride(divisor);
}

typedef struct growing_span {
    span run;
    const synapse *first, *last;
    unsigned gap_divisor;
    /* The rates hold while the demand and the stride stay, and the first compartment is not below this. */
    shape_rates rates;
    unsigned lowest_first;
} growing_span;

/* Takes the largest offset, which gives the smallest indices. */
static inline void update_rates(growing_span *g)
{
    span *run = &g->run;
    unsigned beyond = MAX(run->first, MAX_INDEX_OFFSET) - MAX_INDEX_OFFSET;
    unsigned index = stride_quotient(beyond + run->stride - 1, run->stride), bits = index_bits_for(index);
    run->offset = (uint8_t)(run->first - index * run->stride);
    g->rates = span_rates(run);
    g->lowest_first = run->offset + (bits > MIN_INDEX_BITS ? 1U << (bits - 1) : 0) * run->stride;
}

static inline growing_span span_ending_at(const synapse *last)
{
    growing_span g = {.run = span_of_one(last, MAX_STRIDE), .first = last, .last = last};
    update_rates(&g);
    return g;
}

static lanes count_rows(const synapse *first, const synapse *last, unsigned stride)
{
    lanes rows = lanes_of(1);
    for (const synapse *s = first; s < last; s++)
        rows += gap_fillers(stride_quotient(s[1].compartment - s->compartment, stride)) + 1;
    return rows;
}

/* Takes in the synapse before the first. */
static inline void grow_back(growing_span *g)
{
    const synapse *s = --g->first;
    unsigned gap = g->run.first - s->compartment;
    bool same_stride = g->gap_divisor == 1 || (g->gap_divisor && gap % g->gap_divisor == 0);
    g->run.first = s->compartment;
    if (same_stride) {
        g->run.rows += gap_fillers(stride_quotient(gap, g->run.stride)) + 1;
    } else {
        g->gap_divisor = common_divisor(gap, g->gap_divisor);
        g->run.stride = (uint8_t)longest_stride(g->gap_divisor);
        g->run.rows = count_rows(s, g->last, g->run.stride);
    }
    if (same_stride & (s->compartment >= g->lowest_first) & demand_within(demand_of_one(s), g->run.needs))
        return;
    demand_add(&g->run.needs, s->weight, s->delay);
    update_rates(g);
}

static inline bool span_fits(const growing_span *g)
{
    return g->rates.row[SHAPE_DENSE] - (int)bit_width(g->run.needs.delays_ored) <= MAX_WEIGHT_BITS;
}

/* A span in its cheapest shape. */
typedef struct priced_span {
    int64_t cost;
    const synapse *first;
    span run;
    unsigned shape;
} priced_span;

static inline priced_span price_span(const growing_span *g)
{
    lanes bits = shape_bits(g->rates, g->run.rows), fewest = lanes_least(bits);
    unsigned shape = cheapest_shape((g->run.rows & (bits == fewest)) | ((bits != fewest) & INT16_MAX));
    int fillers = g->run.rows[shape] - g->run.rows[SHAPE_SPARSE];
    return (priced_span){fewest[0] * COST_PER_BIT + fillers, g->first, g->run, shape};
}

static entry span_entry(const priced_span *priced)
{
    const span *run = &priced->run;
    entry made = {priced->first, (uint8_t)run->rows[SHAPE_SPARSE], (uint8_t)run->rows[priced->shape],
                  span_format(run, priced->shape), false};
    /* An offset or a multiplier that saves nothing would only puzzle the reader. */
    span plain = *run;
    plain.stride = made.count == 1 || priced->shape == SHAPE_SPARSE ? 1 : run->stride;
    plain.offset = (uint8_t)stride_remainder(run->first, plain.stride);
    spk_format format = span_format(&plain, priced->shape);
    if (format.index_bits == made.format.index_bits)
        made.format = format;
    return made;
}

/* The cheapest path that ends with this synapse, and its last entry. -1 if no format holds the synapse. */
static int64_t cheapest_ending(const synapse *synapses, size_t last, const int64_t *costs,
                               priced_span *ending)
{
    /* An entry that starts earlier saves no more than this one's header. */
    enum { MOST_SAVED = COUNT_BITS + FORMAT_ID_BITS + MAX_INDEX_BITS + 1 };
    growing_span g = span_ending_at(&synapses[last]);
    if (!span_fits(&g))
        return -1;
    *ending = price_span(&g);
    int64_t least = costs[last] + ending->cost;
    for (size_t first = last; first-- > 0 && last - first < SPK_MAX_ENTRY_SYNAPSES;) {
        grow_back(&g);
        lanes bits = shape_bits(g.rates, g.run.rows);
        lanes room = lanes_of((int)((least - costs[first] + COST_PER_BIT - 1) / COST_PER_BIT));
        unsigned hopes = lanes_mask(bits < room, bits < room + MOST_SAVED);
        if (!hopes || !span_fits(&g))
            break;
        if (!(hopes & ((1U << LANE_COUNT) - 1)))
            continue;
        priced_span next = price_span(&g);
        if (costs[first] + next.cost < least) {
            least = costs[first] + next.cost;
            *ending = next;
        }
    }
    return least;
}

size_t cut_freely(strand source, int64_t *costs, entry *entries)
{
    priced_span ending;
    costs[0] = 0;
    for (size_t i = 0; i < source.count; i++)
        if ((costs[i + 1] = cheapest_ending(source.synapses, i, costs, &ending)) < 0)
            return 0;
    size_t count = 0;
    for (size_t end = source.count; end; end -= entries[count++].count) {
        cheapest_ending(source.synapses, end - 1, costs, &ending);
        entries[count] = span_entry(&ending);
    }
    entries_reverse(entries, count);
    return count;
}

/* Copies a set of the list's synapses to `members`, and prices them as one entry. */
static priced_span price_set(synapse_list list, unsigned set, synapse *members)
{
    size_t count = 0;
    for (; set; set &= set - 1)
        members[count++] = list.synapses[__builtin_ctz(set)];
    growing_span g = span_ending_at(&members[count - 1]);
    while (g.first > members)
        grow_back(&g);
    return span_fits(&g) ? price_span(&g) : (priced_span){.cost = INT32_MAX};
}

size_t group_freely(synapse_list list, synapse *room, entry *entries)
{
    int64_t alone[1 << MAX_GROUPED], least[1 << MAX_GROUPED];
    uint8_t first_entry[1 << MAX_GROUPED];
    unsigned all = (1U << list.count) - 1;
    least[0] = 0;
    for (unsigned set = 1; set <= all; set++) {
        least[set] = alone[set] = price_set(list, set, room).cost;
        first_entry[set] = (uint8_t)set;
        /* The set's first synapse is in some entry, and a part of the others is not. */
        for (unsigned others = set & (set - 1), rest = others; rest; rest = (rest - 1) & others) {
            int64_t cost = alone[set ^ rest] + least[rest];
            first_entry[set] = cost < least[set] ? (uint8_t)(set ^ rest) : first_entry[set];
            least[set] = MIN(least[set], cost);
        }
    }
    size_t count = 0;
    for (unsigned left = least[all] < INT32_MAX ? all : 0; left; left ^= first_entry[left]) {
        priced_span priced = price_set(list, first_entry[left], room);
        entries[count] = span_entry(&priced);
        room += entries[count++].count;
    }
    return count;
}
