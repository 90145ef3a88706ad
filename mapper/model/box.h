/* A box of a tiled population, and the order of its neurons on a core. */
#ifndef MAPPER_MODEL_BOX_H
#define MAPPER_MODEL_BOX_H

#include "base/numbers.h"
#include "mapper/model/reach.h"
#include "mapper/model/wiring.h"

/* Moving by a pixel moves every channel by the same step, so sources that meet the box with the same taps
 * can share their lists and differ in base. */
typedef struct box_order {
    uint16_t y_step, x_step;
    uint16_t block, block_step; /* channels lie side by side in blocks */
    uint16_t stride;            /* above 1: so many pixels are interleaved, for the index multiplier */
} box_order;

/* Giving each row of taps, or each tap, an axon of its own takes less memory and more messages. */
typedef enum tap_split { SPLIT_NONE, SPLIT_ROWS, SPLIT_TAPS, TAP_SPLITS } tap_split;

typedef struct box {
    uint32_t population;
    /* The anchored core whose fixed neurons it holds, plus 1. With 0 it is free, and leaves their places
     * empty.
     */
    uint32_t anchor;
    uint32_t origin[AXES], size[AXES];
    box_order order;
    uint8_t split; /* tap_split */
    uint8_t layer; /* of its node's kinds */
} box;

static inline uint32_t box_pixels(const box *area)
{
    return area->size[AXIS_Y] * area->size[AXIS_X];
}

static inline uint32_t box_neurons(const box *area)
{
    return box_pixels(area) * area->size[AXIS_CHANNEL];
}

/* The neuron of its population at place `i`, by pixel and then by channel. */
static inline uint32_t box_place(const node *at, const box *area, uint32_t i)
{
    uint32_t pixel = i / area->size[AXIS_CHANNEL];
    uint32_t y = area->origin[AXIS_Y] + pixel / area->size[AXIS_X];
    uint32_t x = area->origin[AXIS_X] + pixel % area->size[AXIS_X];
    return node_neuron(at, y * at->pop->width + x, area->origin[AXIS_CHANNEL] + i % area->size[AXIS_CHANNEL]);
}

/* Whether a neuron within its bounds is its own, and not another layer's or anchored core's. */
static inline bool box_holds(const wiring *wires, const box *area, uint32_t neuron)
{
    const node *at = &wires->nodes[area->population];
    const uint32_t *anchor_of = wires->assigned.anchor_of;
    return node_in_layer(at, neuron, area->layer) &&
           (!anchor_of || anchor_of[at->pop->first + neuron] + 1 == area->anchor);
}

/* How far a channel's compartment lies from that of the pixel's first. */
static inline uint32_t box_channel_place(const box_order *order, uint32_t channel)
{
    return channel / order->block * order->block_step + channel % order->block;
}

/* The box's outputs along one axis of a kernel. A source there is a pooling window; the last may lack pixels.
 */
static inline axis_window box_window(const box *area, const feed *kernel, const population *from, int axis)
{
    uint32_t pixels = axis == AXIS_Y ? from->height : from->width, each = kernel->window[axis];
    axis_window window =
        axis_window_of(axis == AXIS_Y ? kernel->synapses.y : kernel->synapses.x,
                       (uint32_t)divide_up(pixels, each), area->origin[axis], area->size[axis]);
    window.clipped |= window.end_source * each > pixels;
    return window;
}

static inline bool box_splits_axis(const box *area, int axis)
{
    return area->split >= (axis == AXIS_Y ? SPLIT_ROWS : SPLIT_TAPS);
}

typedef struct channel_range {
    uint32_t first, count;
} channel_range;

/* The source channels that reach the box. */
static inline channel_range box_source_channels(const box *area, const projection *conv,
                                                const population *from, const population *to)
{
    uint32_t inputs = from->channels / conv->groups, outputs = to->channels / conv->groups;
    uint32_t first = area->origin[AXIS_CHANNEL] / outputs;
    uint32_t last = (area->origin[AXIS_CHANNEL] + area->size[AXIS_CHANNEL] - 1) / outputs;
    return (channel_range){first * inputs, (last - first + 1) * inputs};
}

#endif
