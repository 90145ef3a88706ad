/* The shapes that an entry can take, and what a run of synapses costs in each. */
#ifndef ENCODERS_OPTIMAL_SPAN_H
#define ENCODERS_OPTIMAL_SPAN_H

#include "encoders/format.h"
#include "encoders/optimal/lanes.h"

/* A shape is a compression with its skip bits. Each has a lane: DENSE, RUNLENGTH with each width of skip,
 * SPARSE. */
enum { SHAPE_DENSE, SHAPE_SPARSE = MAX_SKIP_BITS, SHAPE_COUNT };

static inline lanes shape_skip_bits(void)
{
    return (lanes){0, 2, 3, 4, 5};
}

static inline unsigned format_shape(const spk_format *format)
{
    if (format->compression == SPK_RUNLENGTH)
        return format->skip_bits - 1U;
    return format->compression == SPK_DENSE ? SHAPE_DENSE : SHAPE_SPARSE;
}

static inline spk_compression shape_compression(unsigned shape)
{
    return shape == SHAPE_DENSE ? SPK_DENSE : shape == SHAPE_SPARSE ? SPK_SPARSE : SPK_RUNLENGTH;
}

/* INT16_MAX in the shapes that the chip lacks, and 0 in the others. */
static inline lanes missing_shapes(const spk_chip *chip)
{
    lanes missing = {0};
    for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
        missing[shape] = chip_has_compression(chip, shape_compression(shape)) ? 0 : INT16_MAX;
    return missing;
}

static inline void format_set_shape(spk_format *format, unsigned shape)
{
    format->compression = shape_compression(shape);
    format->skip_bits = (uint8_t)shape_skip_bits()[shape];
}

/* The fillers that bridge a gap of so many indices, up to as many as fill an entry. DENSE cannot repeat an
 * index, which counts as that many too. */
static inline lanes gap_fillers(unsigned gap)
{
    const lanes per_reach = {RECIPROCAL(1), RECIPROCAL(3), RECIPROCAL(7), RECIPROCAL(15), RECIPROCAL(31)};
    if (!gap)
        return (lanes){SPK_MAX_ENTRY_SYNAPSES};
    return lanes_min(lanes_divide(lanes_of((int)gap - 1), per_reach), lanes_of(SPK_MAX_ENTRY_SYNAPSES));
}

/* Neighbours in a strand that may become one entry. */
typedef struct span {
    lanes rows; /* by shape, with fillers */
    demand needs;
    uint16_t first, last; /* compartments */
    uint8_t stride, offset;
} span;

static inline span span_of_one(const synapse *s, unsigned stride)
{
    return (span){lanes_of(1),    demand_of_one(s), s->compartment,
                  s->compartment, (uint8_t)stride,  (uint8_t)stride_remainder(s->compartment, stride)};
}

/* The bits of an entry's header and of each of its rows, by shape. */
typedef struct shape_rates {
    lanes header, row;
} shape_rates;

static inline unsigned span_index_bits(const span *run, unsigned compartment)
{
    return index_bits_for(stride_quotient(compartment - run->offset, run->stride));
}

static inline lanes shape_headers(unsigned prefix_bits)
{
    return COUNT_BITS + FORMAT_ID_BITS + ((lane_numbers() != SHAPE_SPARSE) & lanes_of((int)prefix_bits));
}

/* With the narrowest fields, but without weights and delays. */
static inline shape_rates position_rates(const span *run)
{
    lanes indices = (lane_numbers() == SHAPE_SPARSE) & lanes_of((int)span_index_bits(run, run->last));
    return (shape_rates){shape_headers(span_index_bits(run, run->first)), shape_skip_bits() + indices};
}

static inline shape_rates with_payload(shape_rates rates, demand needs, uint32_t widths)
{
    rates.row += lanes_of((int)(demand_weight_bits(needs, widths) + bit_width(needs.delays_ored)));
    return rates;
}

/* The bits of one entry of each shape; INT16_MAX where it is too long. */
static inline lanes shape_bits(shape_rates rates, lanes rows)
{
    lanes too_long = (rows > SPK_MAX_ENTRY_SYNAPSES) | (lane_numbers() >= SHAPE_COUNT);
    return (rates.header + (rows & ~too_long) * rates.row) | (too_long & INT16_MAX);
}

/* The format with the narrowest fields. The weights must fit one. */
static inline spk_format span_format(const span *run, unsigned shape, uint32_t widths)
{
    spk_format format = {.index_offset = run->offset, .index_mult = (uint8_t)(run->stride - 1)};
    format_set_shape(&format, shape);
    format_meet(&format, run->needs, widths);
    format.index_bits = (uint8_t)span_index_bits(run, shape == SHAPE_SPARSE ? run->last : run->first);
    return format;
}

/* The first shape with the least of these costs. */
static inline unsigned cheapest_shape(lanes costs)
{
    return (unsigned)__builtin_ctz(lanes_mask(costs == lanes_least(costs), (lanes){0}));
}

#endif
