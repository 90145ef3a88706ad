/* Along one axis of a convolution: which outputs a source coordinate reaches, and through which taps. */
#ifndef MAPPER_MODEL_REACH_H
#define MAPPER_MODEL_REACH_H

#include "network/network.h"

/* Output i, for i below count, is offset + i * output_step, and takes tap - i * tap_step. */
typedef struct reach {
    uint32_t source;
    uint32_t offset; /* from the window's first output */
    uint32_t tap, count;
} reach;

/* A range of outputs. */
typedef struct axis_window {
    conv_axis axis;
    uint32_t first_output, outputs;
    uint32_t first_source, end_source; /* no source outside these reaches the window */
    uint32_t tap_step, output_step;
    bool clipped; /* it looks into the padding */
} axis_window;

axis_window axis_window_of(conv_axis axis, uint32_t sources, uint32_t first_output, uint32_t outputs);

/* count is 0 if the source falls between the taps. */
reach axis_reach(const axis_window *window, uint32_t source);

/* The reach of one of its taps alone. */
static inline reach reach_of_tap(const axis_window *window, reach whole, uint32_t i)
{
    return (reach){whole.source, whole.offset + i * window->output_step, whole.tap - i * window->tap_step, 1};
}

/* The axons that a source takes along this axis: one for all its taps or, if they are split, one for each. */
static inline uint32_t reach_axons(reach whole, bool split)
{
    return split ? whole.count : whole.count > 0;
}

/* What one of those axons reaches. A uniform kernel always uses its first taps, so that more lists are equal.
 */
static inline reach reach_of_axon(const axis_window *window, reach whole, bool split, bool uniform,
                                  uint32_t axon)
{
    reach own = split ? reach_of_tap(window, whole, axon) : whole;
    if (uniform)
        own.tap = (own.count - 1) * window->tap_step;
    return own;
}

/* Whether the tap of this output falls on a source, and not into the padding. */
static inline bool tap_meets_source(conv_axis axis, uint32_t sources, uint32_t output, uint32_t tap)
{
    int64_t source = (int64_t)output * axis.stride + (int64_t)tap * axis.dilation - axis.pad_before;
    return source >= 0 && source < sources;
}

#endif
