/* Decomposing a list into strands that add up to it. Each strand is then cut into entries by itself.
 *
 * A few wide weights would widen the fields of all. So, as in patched frame-of-reference coding (PFOR), a
 * weight may be split into a narrow body and a patch: a second synapse to the same compartment, which the
 * chip adds. */
#ifndef ENCODERS_OPTIMAL_DECOMPOSE_H
#define ENCODERS_OPTIMAL_DECOMPOSE_H

#include "encoders/optimal/digits.h"

/* How each weight is split at some bit. A body or a patch of 0 takes no synapse. */
typedef enum weight_split {
    UNSPLIT,
    SPLIT_WRAP,        /* the body is the bits below, in two's complement */
    SPLIT_MAGNITUDE,   /* the body is the bits below of the magnitude, with the weight's sign */
    SPLIT_ROUND_DOWN,  /* the patch is the bits below */
    SPLIT_LARGE_APART, /* weights that reach the bit in magnitude are all patch */
    SPLIT_FINE_APART,  /* weights with a bit below are all patch */
    SPLIT_DIGITS       /* no body and patch, but the digits of the last resort */
} weight_split;

/* After wrapping, a patch is a small multiple of 2^bit. Several synapses for it keep its field narrow. */
typedef enum patch_style {
    PATCH_WHOLE,
    PATCH_TWO_BITS, /* multiples -2 to 1 */
    PATCH_ONE_BIT   /* multiples -1 and 1, in a strand each */
} patch_style;

typedef struct decomposition {
    uint8_t split, bit, patch_style;
    uint8_t stride, patch_stride; /* a strand for each remainder */
    bool by_sign;                 /* the body's two signs go apart */
    bool by_delay;                /* the body's synapses without a delay go apart */
} decomposition;

/* Whole weights, and a strand for each remainder. */
static inline decomposition plain_decomposition(unsigned stride)
{
    return (decomposition){.stride = (uint8_t)stride, .patch_stride = 1};
}

static inline bool decompositions_equal(const decomposition *a, const decomposition *b)
{
    return !memcmp(a, b, sizeof *a);
}

static inline int body_of(weight_split split, unsigned bit, int weight)
{
    int unit = 1 << bit, below = unit - 1;
    switch (split) {
    case SPLIT_WRAP:
        return ((weight + unit / 2) & below) - unit / 2;
    case SPLIT_MAGNITUDE:
        return weight < 0 ? -(-weight & below) : weight & below;
    case SPLIT_ROUND_DOWN:
        return weight < below - INT16_MAX ? weight : weight & ~below; /* never to -32,768 */
    case SPLIT_LARGE_APART:
        return abs(weight) < unit ? weight : 0;
    case SPLIT_FINE_APART:
        return weight & below ? 0 : weight;
    default:
        return weight;
    }
}

/* Synapses by ascending compartment, all with one remainder modulo the stride. Never empty. */
typedef synapse_list strand;

enum {
    MAX_STRANDS = SPK_MAX_FORMATS * MAX_STRIDE, /* by digit; a body and its patches make fewer */
    MAX_REPEATS = 4,                            /* synapses for one patch */
    /* The strands of a list hold at most this many synapses for each of its own, unless they are digits. */
    STRAND_GROWTH = 1 + MAX_REPEATS
};

/* A decomposition that can encode any list within a demand, and what it asks of the formats. */
typedef struct last_resort {
    decomposition how;
    digits digits; /* one for each format: the whole weight, a body and a patch, or true digits */
} last_resort;

/* False if there is none within so many formats. */
bool last_resort_for(demand needs, const spk_chip *chip, unsigned max_formats, last_resort *resort);

static inline size_t strand_growth(const last_resort *resort)
{
    return MAX(resort->digits.growth, STRAND_GROWTH);
}

/* `room` has twice strand_growth places for each synapse. The strands point into it or into the list. Returns
 * their number. */
size_t decompose(decomposition how, const last_resort *resort, synapse_list list, synapse *room,
                 strand *strands);

/* Sums synapses of one compartment and delay, as far as a weight can hold the sum. A list that changes then
 * points into `owner`. False if memory runs out. */
bool sum_repeats(synapse_list *list, pool *owner);

#endif
