/* Shapes, and real numbers that have one. */
#ifndef IMPORT_TENSOR_H
#define IMPORT_TENSOR_H

#include "import/importer.h"
#include "network/array.h"
#include "network/grid.h"
#include "network/network.h"

typedef struct tensor_shape {
    uint32_t rank;
    uint64_t axes[SPK_MAX_RANK];
} tensor_shape;

typedef struct tensor {
    tensor_shape shape;
    size_t count;
    const double *data; /* row-major; NULL if the tensor is absent */
} tensor;

/* One value for all elements of a node, or one for each. No data stands for zeros. */
typedef struct values {
    const double *data;
    size_t count;
} values;

static inline double value_at(values v, size_t index)
{
    return v.data ? v.data[v.count > 1 ? index : 0] : 0;
}

static inline size_t shape_size(const tensor_shape *s)
{
    return shape_count(s->rank, s->axes);
}

static inline tensor_shape flat_shape(uint64_t size)
{
    return (tensor_shape){1, {size}};
}

#define SHAPE_TEXT(s) (format_shape((s).rank, (s).axes).text)

bool grid_equal(const grid *a, const grid *b);
/* Without its height, if it has only one spatial axis. */
tensor_shape grid_shape(const grid *g, unsigned spatial_axes);
/* Takes the last spatial axes of a shape (or, channels last, those before the last axis) as the picture, and
 * the rest as channels. */
bool shape_as_grid(importer *im, const tensor_shape *s, unsigned spatial_axes, bool channels_first,
                   grid *result);

/* Refuses a shape with no element, or more than a node may have. */
bool shape_check(importer *im, const tensor_shape *s);
/* The shape that a tensor's elements spell. */
bool shape_from_tensor(importer *im, const tensor *t, const char *name, tensor_shape *result);
/* The options' input shape, which has no axes if they give none. */
bool shape_from_options(importer *im, tensor_shape *result);
/* Reads one whole number of at least `least`, or a pair of them. An absent tensor leaves the pair alone. */
bool pair_from_tensor(importer *im, const tensor *t, const char *name, uint32_t least, uint32_t pair[2]);

/* Gives each element of a shape its value from a tensor that has one value, one per element, or one per
 * channel. An absent tensor gives no data. */
bool tensor_spread(importer *im, const tensor *t, const char *name, const tensor_shape *over,
                   bool channels_first, values *result);
bool values_constant(importer *im, double value, values *result);
bool values_uniform(values v);
bool values_per_channel(values v, const grid *g);
bool values_add(importer *im, values a, values b, values *sum);

#endif
