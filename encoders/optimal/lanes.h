/* SIMD vectors of eight 16-bit lanes. The compiler's vector operators do the rest; a comparison gives -1 or
 * 0. */
#ifndef ENCODERS_OPTIMAL_LANES_H
#define ENCODERS_OPTIMAL_LANES_H

#include <stdbool.h>
#include <stdint.h>

#include "chip/chip.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LANE_COUNT = 8 };

typedef int16_t lanes __attribute__((vector_size(2 * LANE_COUNT)));
typedef uint32_t lane_pairs __attribute__((vector_size(2 * LANE_COUNT)));

static inline lanes lanes_of(int value)
{
    return (lanes){0} + (int16_t)value;
}

static inline lanes lane_numbers(void)
{
    return (lanes){0, 1, 2, 3, 4, 5, 6, 7};
}

static inline lanes lanes_min(lanes a, lanes b)
{
#ifdef __SSE2__
    return (lanes)_mm_min_epi16((__m128i)a, (__m128i)b);
#else
    return b ^ ((a ^ b) & (a < b));
#endif
}

/* a * b >> 16, without signs. */
static inline lanes lanes_high_product(lanes a, lanes b)
{
#ifdef __SSE2__
    return (lanes)_mm_mulhi_epu16((__m128i)a, (__m128i)b);
#else
    for (int i = 0; i < LANE_COUNT; i++)
        a[i] = (int16_t)((uint32_t)(uint16_t)a[i] * (uint16_t)b[i] >> 16);
    return a;
#endif
}

/* Bit i is set if comparison i held. */
static inline unsigned lanes_mask(lanes first, lanes second)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8(_mm_packs_epi16((__m128i)first, (__m128i)second));
#else
    unsigned mask = 0;
    for (int i = 0; i < LANE_COUNT; i++)
        mask |= (first[i] & 1U) << i | (second[i] & 1U) << (LANE_COUNT + i);
    return mask;
#endif
}

/* The least of them, in every lane. */
static inline lanes lanes_least(lanes a)
{
    a = lanes_min(a, (lanes)__builtin_shufflevector((lane_pairs)a, (lane_pairs)a, 2, 3, 0, 1));
    a = lanes_min(a, (lanes)__builtin_shufflevector((lane_pairs)a, (lane_pairs)a, 1, 0, 3, 2));
    return lanes_min(a, (lanes)((lane_pairs)a << 16 | (lane_pairs)a >> 16));
}

/* For lanes_divide. */
#define RECIPROCAL(divisor) ((int16_t)((32767 + (divisor)) / (divisor)))

/* Rounds down. It is exact below MOST_COMPARTMENTS for divisors up to 16, and below 1,024 up to 32. Past that
 * it may be one too high, where a gap takes far more fillers than any cut accepts. */
_Static_assert(MOST_COMPARTMENTS <= 4096, "the reciprocals have 15 bits");
static inline lanes lanes_divide(lanes a, lanes reciprocals)
{
    return lanes_high_product(a + a, reciprocals);
}

#endif
