/* Small integer helpers, hashes, and a seeded generator that is the same on every machine. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <stdint.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
/* What a comparison for qsort returns. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* GCC takes a function that only prefetches to have no effect, and may drop the calls. */
#define PREFETCHER static inline __attribute__((always_inline))

static inline uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* The greatest common divisor; the other number if one is 0. */
static inline uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The bits that hold value; 0 for 0. */
static inline unsigned bit_width(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* A folded 128-bit multiplication, as in wyhash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)(hash ^ value ^ 0x2d358dccaa6c78a5U) * 0x9e3779b97f4a7c15U;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Up to 7 bytes and their count, as one number. */
static inline uint64_t pack_bytes(const char *bytes, size_t size)
{
    uint64_t word = size;
    for (size_t i = 0; i < size; i++)
        word = word << 8 | (unsigned char)bytes[i];
    return word;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const char *rest = bytes;
    for (uint64_t word; size >= sizeof word; size -= sizeof word, rest += sizeof word) {
        memcpy(&word, rest, sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash_mix(hash, pack_bytes(rest, size));
}

/* Any value is a seed. */
typedef struct rng {
    uint64_t state;
} rng;

static inline uint64_t rng_next(rng *generator)
{
    generator->state += 0x9e3779b97f4a7c15U;
    return hash_mix(hash_mix(0, generator->state), generator->state >> 32);
}

/* Above 0 and below 1. */
static inline double rng_unit(rng *generator)
{
    return ((double)(int64_t)(rng_next(generator) >> 12) + 0.5) * 0x1p-52;
}

static inline uint32_t rng_below(rng *generator, uint32_t limit)
{
    return (uint32_t)(((rng_next(generator) >> 32) * limit) >> 32);
}

#endif
