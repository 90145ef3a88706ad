/* With any format allowed, a run of synapses has one cheapest format. So each synapse looks back over the up
 * to 60 runs that end with it. */
#include "encoders/cut.h"
#include "encoders/span.h"

static unsigned common_divisor(unsigned a, unsigned b)
{
    while (b) {
        unsigned rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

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
} growing_span;

static lanes count_rows(const synapse *first, const synapse *last, unsigned stride)
{
    lanes rows = lanes_of(1);
    for (const synapse *s = first; s < last; s++)
        rows += gap_fillers((s[1].compartment - s->compartment) / stride) + 1;
    return rows;
}

/* Takes in the synapse before the first. */
static inline void grow_back(growing_span *g)
{
    g->first--;
    unsigned gap = g->run.first - g->first->compartment;
    g->run.first = g->first->compartment;
    demand_add(&g->run.needs, g->first->weight, g->first->delay);
    if (g->gap_divisor == 1) {
        g->run.rows += gap_fillers(gap) + 1;
    } else if (g->gap_divisor && gap % g->gap_divisor == 0) {
        g->run.rows += gap_fillers(gap / g->run.stride) + 1;
    } else {
        g->gap_divisor = common_divisor(gap, g->gap_divisor);
        g->run.stride = (uint8_t)longest_stride(g->gap_divisor);
        g->run.rows = count_rows(g->first, g->last, g->run.stride);
    }
}

/* With the largest offset, which gives the smallest indices. */
static inline lanes bits_by_shape(span *run)
{
    unsigned beyond = MAX(run->first, MAX_INDEX_OFFSET) - MAX_INDEX_OFFSET;
    unsigned first_index = stride_quotient(beyond + run->stride - 1, run->stride);
    run->offset = (uint8_t)(run->first - first_index * run->stride);
    return span_bits(run, first_index, stride_quotient(run->last - run->offset, run->stride));
}

/* The cheapest path that ends with this synapse, and its last entry. -1 if no format holds the synapse. */
static int64_t cheapest_ending(const synapse *synapses, size_t last, const int64_t *costs, entry *ending)
{
    const synapse *s = &synapses[last];
    growing_span g = {
        .run = {lanes_of(1), demand_of(s, 1), s->compartment, s->compartment, MAX_STRIDE, 0}, s, s, 0};
    int64_t least = INT64_MAX;
    span best_run = g.run;
    unsigned best_shape = 0;
    for (size_t count = 1; demand_weight_bits(g.run.needs) <= MAX_WEIGHT_BITS; count++, grow_back(&g)) {
        lanes bits = bits_by_shape(&g.run), fewest = lanes_least(bits);
        int64_t cost = costs[last + 1 - count] + fewest[0] * COST_PER_BIT;
        if (cost <= least) {
            unsigned shape = cheapest_shape(g.run.rows | ((bits != fewest) & INT16_MAX));
            cost += g.run.rows[shape] - (int)count;
            if (cost <= least) {
                least = cost;
                best_run = g.run;
                best_shape = shape;
            }
        }
        /* An entry that starts earlier saves no more than this one's header. */
        int64_t header = (COUNT_BITS + FORMAT_ID_BITS + MAX_INDEX_BITS + 1) * COST_PER_BIT;
        if (count > last || count == SPK_MAX_ENTRY_SYNAPSES || cost - header > least)
            break;
    }
    if (least == INT64_MAX)
        return -1;
    uint8_t count = (uint8_t)best_run.rows[SHAPE_SPARSE];
    *ending = (entry){s + 1 - count, count, (uint8_t)best_run.rows[best_shape],
                      span_format(&best_run, best_shape), false};
    return least;
}

size_t cut_freely(strand source, int64_t *costs, entry *entries)
{
    costs[0] = 0;
    for (size_t i = 0; i < source.count; i++)
        if ((costs[i + 1] = cheapest_ending(source.synapses, i, costs, &entries[i])) < 0)
            return 0;
    /* The path is gathered at the far end, where it overwrites only endings that it has passed. */
    size_t first = source.count;
    for (size_t end = source.count; end; end -= entries[first].count)
        entries[--first] = entries[end - 1];
    memmove(entries, entries + first, (source.count - first) * sizeof *entries);
    return source.count - first;
}
