/* Float maps that are convolutions. */
#ifndef FLOATS_FLOAT_KERNEL_H
#define FLOATS_FLOAT_KERNEL_H

#include "floats/float_map.h"

/* Where products go, one at a time. */
typedef struct float_destination {
    const float_map *map;
    const float_ring *ring;
    uint32_t step;
    float *row; /* of the longest delay, which all have unless the map lists theirs */
} float_destination;

static inline void float_add_one(const float_destination *to, size_t weight, size_t output, float value)
{
    float *row = to->map->delays ? ring_row(to->ring, to->step + to->map->delays[weight]) : to->row;
    row[output] += value * to->map->weights[weight];
}

void float_kernel_prepare(float_map *map, pool *memory);

/* Sums each window of the sources, which are laid out as `given`, into the layout `in`. */
void float_kernel_pool(const float_map *map, const float *dense, float *pooled);

void float_kernel_apply(const float_destination *to, active_set active, float *scratch);

#endif
