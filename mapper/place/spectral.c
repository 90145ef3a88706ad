/* Spectral placement, after Hall: a start for graphs with a geometry, which annealing tends to fold. The
 * smoothest function on the graph, near its Fiedler vector, gives the columns. The smoothest one that sums to
 * 0 in each column gives the rows. Both are found by repeated averaging. */
#include "mapper/place/spectral.h"

#include <math.h>

/* In place, so that the values of a layered graph do not swing back and forth. */
static void smooth(const weighted_graph *traffic, float *value)
{
    for (uint32_t v = 0; v < traffic->count; v++) {
        float sum = 0, weight = 0;
        for (size_t a = traffic->start[v]; a < traffic->start[v + 1]; a++) {
            sum += traffic->arcs[a].weight * value[traffic->arcs[a].to];
            weight += traffic->arcs[a].weight;
        }
        if (weight > 0)
            value[v] = sum / weight;
    }
}

/* Moves the mean of each span of the order to 0, and scales the largest value to 1. */
static void normalise(float *value, const uint32_t *order, uint32_t count, uint32_t span)
{
    float largest = 0;
    for (uint32_t first = 0; first < count; first += span) {
        uint32_t end = MIN(first + span, count);
        float sum = 0;
        for (uint32_t i = first; i < end; i++)
            sum += value[order[i]];
        for (uint32_t i = first; i < end; i++) {
            value[order[i]] -= sum / (float)(end - first);
            largest = MAX(largest, fabsf(value[order[i]]));
        }
    }
    for (uint32_t v = 0; largest > 0 && v < count; v++)
        value[v] /= largest;
}

/* Sorts each span of the order by the smoothest function, up and down in turn. */
static void sort_spans(const weighted_graph *traffic, uint32_t span, rng *random, uint32_t *order)
{
    enum { MOST_STEPS = 100, ARC_BUDGET = 50000 };
    float value[MOST_CHIP_CORES];
    for (uint32_t v = 0; v < traffic->count; v++)
        value[v] = (float)rng_below(random, 1000);
    for (size_t steps = MIN(ARC_BUDGET / (traffic->start[traffic->count] + 1), MOST_STEPS); steps > 0;
         steps--) {
        smooth(traffic, value);
        normalise(value, order, traffic->count, span);
    }
    for (uint32_t i = 0; i < traffic->count; i++) {
        uint32_t v = order[i], at = i;
        float direction = i / span % 2 ? -1 : 1;
        for (; at % span && direction * value[order[at - 1]] > direction * value[v]; at--)
            order[at] = order[at - 1];
        order[at] = v;
    }
}

void spectral_order(const spk_chip *chip, const weighted_graph *traffic, rng *random, uint32_t *order)
{
    for (uint32_t v = 0; v < traffic->count; v++)
        order[v] = v;
    sort_spans(traffic, chip_cores(chip), random, order);
    sort_spans(traffic, chip->mesh_height * chip->cores_per_tile, random, order);
}
