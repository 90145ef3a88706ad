/* A plan deals a list out into strands that add up to it. Each strand is then cut into entries by itself. */
#ifndef ENCODERS_OPTIMAL_DECOMPOSE_H
#define ENCODERS_OPTIMAL_DECOMPOSE_H

#include "encoders/optimal/digits.h"

/* How each weight is parted into a body and a patch, at some bit. A part of 0 takes no synapse. */
typedef enum parting {
    PART_NOTHING,
    PART_WRAP,        /* the body is the bits below, in two's complement */
    PART_MAGNITUDE,   /* the body is the bits below of the magnitude, with the weight's sign */
    PART_ROUND_DOWN,  /* the patch is the bits below */
    PART_LARGE_APART, /* weights that reach the bit in magnitude are all patch */
    PART_FINE_APART,  /* weights with a bit below are all patch */
    PART_DIGITS       /* neither body nor patch, but the digits of the core's last resort */
} parting;

/* A patch that wrapping leaves is a small multiple of the bit. Repeating its synapse keeps the field narrow.
 */
typedef enum patch_style {
    PATCH_WHOLE,
    PATCH_TWO_BITS, /* multiples -2 to 1 */
    PATCH_ONE_BIT   /* multiples -1 and 1, in a strand each */
} patch_style;

typedef struct plan {
    uint8_t parting, bit, patch_style;
    uint8_t stride, patch_stride; /* a strand for each remainder */
    bool by_sign;                 /* of the body */
    bool by_delay;                /* the body's synapses without a delay go apart */
} plan;

static inline plan plain_plan(unsigned stride)
{
    return (plan){.stride = (uint8_t)stride, .patch_stride = 1};
}

static inline bool plans_equal(const plan *a, const plan *b)
{
    return !memcmp(a, b, sizeof *a);
}

static inline int plan_body(parting how, unsigned bit, int weight)
{
    int unit = 1 << bit, below = unit - 1;
    switch (how) {
    case PART_WRAP:
        return ((weight + unit / 2) & below) - unit / 2;
    case PART_MAGNITUDE:
        return weight < 0 ? -(-weight & below) : weight & below;
    case PART_ROUND_DOWN:
        return weight < below - INT16_MAX ? weight : weight & ~below; /* never to -32,768 */
    case PART_LARGE_APART:
        return abs(weight) < unit ? weight : 0;
    case PART_FINE_APART:
        return weight & below ? 0 : weight;
    default:
        return weight;
    }
}

/* Synapses by ascending compartment, all with one remainder modulo the stride. Never empty. */
typedef synapse_list strand;

enum {
    MAX_STRANDS = SPK_MAX_FORMATS * MAX_STRIDE, /* by digit; a body and its patches make fewer */
    MAX_REPEATS = 4,
    /* The strands of a list hold at most this many synapses for each of its own, unless they are digits. */
    STRAND_GROWTH = 1 + MAX_REPEATS
};

/* Formats that can encode any list within a demand, and the plan that leads to them. */
typedef struct last_resort {
    plan plan;
    digits parts; /* for any plan, `needs` has one for each format */
} last_resort;

/* False if there is none within so many formats. */
bool last_resort_for(demand needs, const spk_chip *chip, unsigned max_formats, last_resort *resort);

static inline size_t strand_growth(const last_resort *resort)
{
    return MAX(resort->parts.growth, STRAND_GROWTH);
}

/* `room` has twice strand_growth places for each synapse. The strands point into it or into the list. Returns
 * their number. */
size_t plan_deal(plan how, const last_resort *resort, synapse_list list, synapse *room, strand *strands);

/* Sums synapses of one compartment and delay, as far as a weight can hold the sum. A list that changes then
 * points into `owner`. False if memory runs out. */
bool sum_repeats(synapse_list *list, pool *owner);

#endif
