#ifndef FLOATS_VECTORS_H
#define FLOATS_VECTORS_H

#include "base/numbers.h"
#include "base/pool.h"
#include "base/vectorised.h"

enum { PANEL = 16 }; /* floats: one cache line, and the widest vector */

static inline uint32_t whole_panels(uint32_t count)
{
    return (uint32_t)divide_up(count, PANEL) * PANEL;
}

static inline float *aligned_to_panel(float *floats)
{
    return floats + -(uintptr_t)floats % (PANEL * sizeof(float)) / sizeof(float);
}

/* Zeroed and aligned. */
static inline float *new_panels(pool *memory, size_t count)
{
    float *floats = POOL_NEW(memory, float, count + PANEL);
    return floats ? aligned_to_panel(floats) : NULL;
}

static inline void add_scaled_panels(float *sums, float factor, const float *added, size_t count)
{
#pragma GCC unroll 2
    for (size_t first = 0; first < count; first += PANEL)
#pragma omp simd
        for (size_t k = 0; k < PANEL; k++)
            sums[first + k] += factor * added[first + k];
}

static inline void add_floats(float *restrict sums, const float *restrict added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += added[i];
}

#endif
