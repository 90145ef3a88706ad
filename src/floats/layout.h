/* Where a population's neurons stand in an array of floats. */
#ifndef FLOATS_LAYOUT_H
#define FLOATS_LAYOUT_H

#include "floats/vectors.h"
#include "network/grid.h"

/* With a pixel_width of 0 they have their own order. Otherwise each pixel has so many places, for its
 * channels in whole panels, which lets a kernel add straight into the array. */
typedef struct float_layout {
    grid grid;
    uint32_t pixel_width;
} float_layout;

/* In whole panels. */
static inline uint32_t layout_size(const float_layout *l)
{
    uint32_t pixels = l->grid.height * l->grid.width;
    return l->pixel_width ? pixels * l->pixel_width : whole_panels(pixels * l->grid.channels);
}

static inline uint32_t layout_place(const float_layout *l, uint32_t neuron)
{
    return l->pixel_width ? grid_pixel(&l->grid, neuron) * l->pixel_width + grid_channel(&l->grid, neuron)
                          : neuron;
}

static inline uint32_t layout_neuron(const float_layout *l, uint32_t place)
{
    return l->pixel_width ? grid_index(&l->grid, place % l->pixel_width, 0, place / l->pixel_width) : place;
}

#endif
