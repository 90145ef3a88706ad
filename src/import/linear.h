/* Linear maps between the elements of two nodes, and their products. A map never changes once made. */
#ifndef IMPORT_LINEAR_H
#define IMPORT_LINEAR_H

#include "import/tensor.h"

typedef struct linear {
    spk_projection_type type;
    uint32_t inputs, outputs;
    /* Dense: [input][output]. Sparse: by edge. One to one: one for all, or by element. Convolution:
     * [y tap][x tap][input channel / groups][output channel]. */
    values weights;
    const uint32_t *row_start, *post; /* sparse */
    grid in, out;                     /* convolution, as the rest */
    conv_axis y, x;
    uint32_t groups;
    bool unrolled; /* a sparse map with a kernel among its factors */
} linear;

typedef struct linear_entry {
    uint32_t output;
    double weight;
} linear_entry;

linear linear_diagonal(uint32_t size, values gains);
linear linear_identity(uint32_t size);
bool linear_is_identity(const linear *map);
/* From a matrix [output][input]. */
bool linear_from_rows(importer *im, const double *rows, uint32_t inputs, uint32_t outputs, linear *result);

/* The map that does first, then second. Kernels stay kernels wherever that is exact. */
bool linear_compose(importer *im, const linear *first, const linear *second, linear *result);
/* The same map, edge by edge. */
bool linear_unroll(importer *im, const linear *map, linear *result);
bool linear_apply(importer *im, const linear *map, values input, values *output);

#endif
