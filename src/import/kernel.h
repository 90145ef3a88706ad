/* Linear maps that are convolutions. */
#ifndef IMPORT_KERNEL_H
#define IMPORT_KERNEL_H

#include "import/linear.h"

/* How a kernel moves over its input. Pairs are y, x. */
typedef struct window {
    uint32_t taps[2], stride[2], dilation[2], pad_before[2], pad_after[2];
    bool same; /* pad so that the output is the input over the stride, with the odd row at the end */
} window;

/* One tap, with no stride or padding. */
#define PLAIN_WINDOW ((window){.taps = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}})

/* Leaves only the x of a window that was read as pairs. */
void window_drop_height(window *w);

/* The weights are laid out as a linear map's, and are not copied. */
bool kernel_create(importer *im, const grid *in, const window *w, uint32_t out_channels, uint32_t groups,
                   const double *weights, linear *result);
/* Each channel on its own, with one weight for all taps, or one for each. */
bool kernel_pool(importer *im, const grid *in, const window *w, values taps, linear *result);
/* From a gain for each element, the same throughout each channel. */
bool kernel_from_gains(importer *im, const grid *g, values gains, linear *result);

/* Whether one kernel does exactly what these two do in turn. */
bool kernels_merge(const linear *first, const linear *second);
bool kernel_compose(importer *im, const linear *first, const linear *second, linear *result);
size_t kernel_row(const linear *map, uint32_t input, linear_entry *entries);

#endif
