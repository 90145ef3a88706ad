/* A shape as a convolution sees it. */
#ifndef NETWORK_GRID_H
#define NETWORK_GRID_H

#include <stdbool.h>
#include <stdint.h>

typedef struct grid {
    uint32_t channels, height, width;
    bool channels_first;
} grid;

static inline uint32_t grid_index(const grid *g, uint32_t channel, uint32_t y, uint32_t x)
{
    uint32_t pixel = y * g->width + x;
    return g->channels_first ? channel * g->height * g->width + pixel : pixel * g->channels + channel;
}

static inline uint32_t grid_channel(const grid *g, uint32_t index)
{
    return g->channels_first ? index / (g->height * g->width) : index % g->channels;
}

static inline uint32_t grid_pixel(const grid *g, uint32_t index)
{
    return g->channels_first ? index % (g->height * g->width) : index / g->channels;
}

#endif
