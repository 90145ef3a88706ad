/* The inner loop of matrices and kernels. */
#ifndef FLOATS_LINES_H
#define FLOATS_LINES_H

#include "floats/active.h"
#include "floats/vectors.h"

enum { MOST_PANELS = 12 }; /* whose sums fit the registers of AVX-512 */

/* Source s has `panels` panels of weights, from weights[(s - first_source) * stride] on. */
typedef struct weight_lines {
    const float *weights;
    size_t stride, panels;
    uint32_t first_source;
} weight_lines;

/* Adds the total of the sources' lines times their values to sums, which has a place for each panel. */
typedef void line_summer(const weight_lines *lines, const active_set *active, float *const *sums);

/* Those that this processor can run, the fastest at 0; NULL past the last. */
line_summer *line_summer_available(unsigned rank);

#endif
