/* The shapes that an entry can take, and what a run of synapses costs in each. */
#ifndef ENCODERS_SPAN_H
#define ENCODERS_SPAN_H

#include "encoders/format.h"
#include "encoders/lanes.h"

/* A shape is a lane: DENSE, RUNLENGTH with each width of skip, SPARSE. */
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

static inline void format_set_shape(spk_format *format, unsigned shape)
{
    format->compression = shape == SHAPE_DENSE    ? SPK_DENSE
                          : shape == SHAPE_SPARSE ? SPK_SPARSE
                                                  : SPK_RUNLENGTH;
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

/* Up to 60 neighbours in a strand. */
typedef struct span {
    lanes rows; /* by shape, with fillers */
    demand needs;
    uint16_t first, last; /* compartments */
    uint8_t stride, offset;
} span;

/* The bits of the span as one entry of each shape with the narrowest fields; INT16_MAX where it is too long.
 * The weights must fit some format. */
static inline lanes span_bits(const span *run, unsigned first_index, unsigned last_index)
{
    const lanes sparse = lane_numbers() == SHAPE_SPARSE, unused = lane_numbers() >= SHAPE_COUNT;
    int payload = (int)(demand_weight_bits(run->needs) + bit_width(run->needs.delays_ored));
    lanes per_row =
        shape_skip_bits() + (sparse & lanes_of((int)index_bits_for(last_index))) + lanes_of(payload);
    lanes header = COUNT_BITS + FORMAT_ID_BITS + (~sparse & lanes_of((int)index_bits_for(first_index)));
    lanes too_long = (run->rows > SPK_MAX_ENTRY_SYNAPSES) | unused;
    return (header + (run->rows & ~too_long) * per_row) | (too_long & INT16_MAX);
}

/* The format that span_bits priced. */
static inline spk_format span_format(const span *run, unsigned shape)
{
    spk_format format = {.index_offset = run->offset, .index_mult = (uint8_t)(run->stride - 1)};
    format_set_shape(&format, shape);
    format_meet(&format, run->needs);
    unsigned named = shape == SHAPE_SPARSE ? run->last : run->first;
    format.index_bits = (uint8_t)index_bits_for((named - run->offset) / run->stride);
    return format;
}

/* The first shape with the least of these costs. */
static inline unsigned cheapest_shape(lanes costs)
{
    return (unsigned)__builtin_ctz(lanes_mask(costs == lanes_least(costs), (lanes){0}));
}

#endif
