/* Projections in floating point, for what is computed off the chip. */
#ifndef FLOATS_MAP_H
#define FLOATS_MAP_H

#include "network/grid.h"
#include "network/network.h"

/* Its arrays are laid out as a projection's, and belong to whoever made it. */
typedef struct float_map {
    spk_projection_type type;
    uint32_t outputs;
    const float *weights;
    const uint8_t *delays; /* NULL if all are `delay` */
    uint8_t delay;
    const uint32_t *row_start, *post;
    grid in, out;
    conv_axis y, x;
    uint32_t groups;
} float_map;

/* The sources that are not 0. */
typedef struct active_set {
    const uint32_t *sources;
    const float *values; /* NULL if all are 1 */
    size_t count;
} active_set;

/* Sums on their way: a row for each coming step. */
typedef struct float_ring {
    float *rows;
    uint32_t width, row_count;
    uint32_t now; /* the row in which a delay of 0 arrives */
} float_ring;

static inline float *ring_row(const float_ring *ring, uint32_t delay)
{
    return ring->rows + (size_t)((ring->now + delay) % ring->row_count) * ring->width;
}

/* With the weights as they were before rounding. NULL weights mean that there is no memory. */
float_map float_map_of(const spk_network *network, const projection *proj, pool *memory);

/* Adds what the active sources send. The ring has a row for each of the map's delays, or else they are passed
 * over. scratch holds a row's worth of zeros, before and after. The result is the same on every processor. */
void float_map_apply(const float_map *map, active_set active, const float_ring *ring, float *scratch);

/* Lists the values that are not 0. Both arrays have room for all. */
active_set find_active(const float *dense, uint32_t count, uint32_t *sources, float *values);

#endif
