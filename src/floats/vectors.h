#ifndef FLOATS_VECTORS_H
#define FLOATS_VECTORS_H

#include <stddef.h>

/* Compiles a static function for each instruction set. The build fuses no product with a sum, so all round
 * alike. */
#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

static inline void add_floats(float *restrict sums, const float *restrict added, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += added[i];
}

#endif
