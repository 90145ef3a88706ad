/* Projections in floating point, for what is computed off the chip. */
#ifndef FLOATS_FLOAT_MAP_H
#define FLOATS_FLOAT_MAP_H

#include "floats/layout.h"
#include "floats/lines.h"
#include "network/network.h"

/* Its arrays are laid out as a projection's, and belong to whoever made it. */
typedef struct float_map {
    spk_projection_type type;
    uint32_t inputs, outputs;
    const float *weights;
    const uint8_t *delays; /* NULL if all are `delay` */
    uint8_t delay;
    const uint32_t *row_start, *post;
    float_layout in, out; /* only a kernel may lead to one with a pixel_width */
    conv_axis y, x;
    uint32_t groups;
    /* Set by float_map_prepare. */
    float_layout given;                    /* `in`, before any pool that was split from the kernel */
    uint32_t window_height, window_width;  /* of that pool */
    const float *panels;                   /* NULL, or the weights in whole and aligned vectors */
    const struct tap_range *down, *across; /* by the source's row, and by its column */
    size_t scratch_size;                   /* in floats */
    line_summer *sum_lines;
} float_map;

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

static inline bool float_map_pools(const float_map *map)
{
    return map->window_height > 1 || map->window_width > 1;
}

/* The population's own order. */
float_layout float_layout_of(const population *pop);

/* These two leave a lack of memory for the pool to show. NULL weights mean those before rounding. layouts is
 * by population, or NULL for their own orders. */
void float_map_prepare(float_map *map, pool *memory);
float_map float_map_of(const spk_network *network, const projection *proj, const float *weights,
                       const float_layout *layouts, pool *memory);

/* Lists the sources in an array of the layout `given`, as the map numbers them. Without a pixel_width, that
 * is what find_active does. The other arrays are as long as the first. */
active_set float_map_find_sources(const float_map *map, const float *dense, uint32_t *sources, float *amounts,
                                  float *pooled);

/* Adds what the sources send in some steps from now on. A dense map does many steps faster than each alone.
 * The ring has a row for each step and delay, or else one for all. scratch holds zeros, before and after. */
void float_map_apply(const float_map *map, const active_set *steps, uint32_t step_count,
                     const float_ring *ring, float *scratch);

#endif
