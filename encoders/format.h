/* What a format holds and what it costs. */
#ifndef ENCODERS_FORMAT_H
#define ENCODERS_FORMAT_H

#include <string.h>

#include "base/numbers.h"
#include "chip/decode.h"
#include "encoders/lists.h"

/* For estimates that do not know the format yet. */
enum { TYPICAL_HEADER_BITS = COUNT_BITS + FORMAT_ID_BITS + 8 };

/* What a set of synapses asks of a format's weights and delays. One of zeros asks nothing. */
typedef struct demand {
    int32_t lowest, highest; /* 0 lies between them */
    uint32_t weights_ored, delays_ored;
} demand;

static inline void demand_add(demand *needs, int weight, unsigned delay)
{
    needs->lowest = MIN(needs->lowest, weight);
    needs->highest = MAX(needs->highest, weight);
    needs->weights_ored |= (uint32_t)weight;
    needs->delays_ored |= delay;
}

static inline void demand_merge(demand *needs, demand other)
{
    needs->lowest = MIN(needs->lowest, other.lowest);
    needs->highest = MAX(needs->highest, other.highest);
    needs->weights_ored |= other.weights_ored;
    needs->delays_ored |= other.delays_ored;
}

static inline demand demand_of_weight(int weight)
{
    return (demand){MIN(weight, 0), MAX(weight, 0), (uint32_t)weight, 0};
}

static inline demand demand_of_one(const synapse *s)
{
    demand needs = demand_of_weight(s->weight);
    needs.delays_ored = s->delay;
    return needs;
}

demand demand_of(const synapse *synapses, size_t count);

static inline bool demand_is_mixed(demand needs)
{
    return needs.lowest < 0 && needs.highest > 0;
}

/* All the weights are multiples of 1 << this. */
static inline unsigned demand_shift(demand needs)
{
    return (unsigned)__builtin_ctz(needs.weights_ored | 1U << 14);
}

/* The bits that a weight field needs. */
static inline unsigned demand_bits(demand needs)
{
    bool mixed = demand_is_mixed(needs);
    unsigned magnitude = (unsigned)MAX(needs.highest, -needs.lowest - mixed);
    return bit_width(magnitude >> demand_shift(needs) | 1) + mixed;
}

/* `widths` is a chip's set of weight_bits. */
static inline bool demand_fits(demand needs, uint32_t widths)
{
    return widths >> demand_bits(needs);
}

/* The narrowest of the widths that has so many bits; the bits themselves if none has. */
static inline unsigned field_width(unsigned bits, uint32_t widths)
{
    return widths >> bits ? bits + (unsigned)__builtin_ctz(widths >> bits) : bits;
}

static inline unsigned demand_weight_bits(demand needs, uint32_t widths)
{
    return field_width(demand_bits(needs), widths);
}

/* Gives the format the narrowest weights and delays that meet the demand. False if none do. */
bool format_meet(spk_format *format, demand needs, uint32_t widths);

/* The widest demand that the format meets. */
demand format_capacity(const spk_format *format);

static inline bool demand_within(demand needs, demand capacity)
{
    return (needs.lowest >= capacity.lowest) & (needs.highest <= capacity.highest) &
           !(needs.weights_ored & ~capacity.weights_ored) & !(needs.delays_ored & ~capacity.delays_ored);
}

/* value * 2^exponent, rounded down as the chip does. */
static inline int32_t scaled_weight(int32_t value, int exponent)
{
    return exponent < 0 ? value >> -exponent : value * (1 << exponent);
}

/* A weight is its field times 2 to this power, which may be negative. */
static inline int format_shift(const spk_format *format)
{
    return MAX_WEIGHT_BITS - format->weight_bits + (format->sign == SPK_MIXED) + format->weight_exp;
}

static inline unsigned format_stride(const spk_format *format)
{
    return format->index_mult + 1U;
}

/* Division by multiplying with a reciprocal: exact for compartments, and much faster in a loop. */
_Static_assert(MOST_COMPARTMENTS *MAX_STRIDE <= 1 << 16, "a reciprocal's error stays below one");
static inline unsigned stride_quotient(unsigned compartment, unsigned stride)
{
    static const uint32_t reciprocals[MAX_STRIDE + 1] = {0,     65536, 32768, 21846, 16384, 13108,
                                                         10923, 9363,  8192,  7282,  6554,  5958,
                                                         5462,  5042,  4682,  4370,  4096};
    return compartment * reciprocals[stride] >> 16;
}

static inline unsigned stride_remainder(unsigned compartment, unsigned stride)
{
    return compartment - stride * stride_quotient(compartment, stride);
}

/* The furthest that one synapse of a DENSE or RUNLENGTH entry can be from the one before, in indices. */
static inline unsigned format_reach(const spk_format *format)
{
    return format->compression == SPK_DENSE ? 1 : (1U << format->skip_bits) - 1;
}

/* The last compartment that a prefix or a SPARSE index can name. */
static inline unsigned format_last_compartment(const spk_format *format)
{
    return format->index_offset + ((1U << format->index_bits) - 1) * format_stride(format);
}

static inline unsigned index_bits_for(unsigned index)
{
    return MAX(bit_width(index), MIN_INDEX_BITS);
}

static inline unsigned header_bits(const spk_format *format)
{
    return COUNT_BITS + FORMAT_ID_BITS + (format->compression == SPK_SPARSE ? 0U : format->index_bits);
}

static inline unsigned entry_bits(const spk_format *format, unsigned synapses)
{
    return header_bits(format) + synapses * synapse_bits(format);
}

/* The words of a list whose entries take this many bits. */
static inline uint64_t list_words(uint64_t bits)
{
    return divide_up(bits + COUNT_BITS, 64);
}

static inline bool formats_equal(const spk_format *a, const spk_format *b)
{
    return !memcmp(a, b, sizeof *a);
}

#endif
