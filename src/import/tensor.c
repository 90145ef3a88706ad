#include "import/tensor.h"

#include <math.h>

bool grid_equal(const grid *a, const grid *b)
{
    return a->channels == b->channels && a->height == b->height && a->width == b->width &&
           a->channels_first == b->channels_first;
}

tensor_shape grid_shape(const grid *g, unsigned spatial_axes)
{
    tensor_shape s = {0};
    if (g->channels_first)
        s.axes[s.rank++] = g->channels;
    if (spatial_axes == 2)
        s.axes[s.rank++] = g->height;
    s.axes[s.rank++] = g->width;
    if (!g->channels_first)
        s.axes[s.rank++] = g->channels;
    return s;
}

bool shape_as_grid(importer *im, const tensor_shape *s, unsigned spatial_axes, bool channels_first,
                   grid *result)
{
    if (s->rank < spatial_axes + !channels_first)
        return fail_input(im->err, "its input has shape %s, which lacks the axes of a %u-D picture",
                          SHAPE_TEXT(*s), spatial_axes);
    const uint64_t *width = s->axes + s->rank - (channels_first ? 1 : 2);
    *result = (grid){.height = spatial_axes == 2 ? (uint32_t)width[-1] : 1,
                     .width = (uint32_t)*width,
                     .channels_first = channels_first};
    result->channels = (uint32_t)(shape_size(s) / result->height / result->width);
    return true;
}

bool shape_check(importer *im, const tensor_shape *s)
{
    size_t size = shape_size(s);
    return (size > 0 && size <= MAX_IMPORT_NEURONS) ||
           fail_input(im->err, "shape %s must hold 1 to %d neurons", SHAPE_TEXT(*s), MAX_IMPORT_NEURONS);
}

static bool check_whole(importer *im, const char *name, double value, uint32_t least)
{
    return (value >= least && value <= MAX_IMPORT_NEURONS && value == floor(value)) ||
           fail_input(im->err, "%s: %.12g is not a whole number from %u to %d", name, value, least,
                      MAX_IMPORT_NEURONS);
}

bool shape_from_tensor(importer *im, const tensor *t, const char *name, tensor_shape *result)
{
    if (t->count > SPK_MAX_RANK)
        return fail_input(im->err, "%s: %zu axes are over the limit of %d", name, t->count, SPK_MAX_RANK);
    *result = flat_shape(1);
    for (uint32_t axis = 0; axis < t->count; axis++) {
        if (!check_whole(im, name, t->data[axis], 1))
            return false;
        result->axes[axis] = (uint64_t)t->data[axis];
        result->rank = axis + 1;
    }
    return shape_check(im, result);
}

bool shape_from_options(importer *im, tensor_shape *result)
{
    *result = (tensor_shape){.rank = im->options->input_rank};
    if (result->rank > SPK_MAX_RANK)
        return fail_input(im->err, "--input-shape: %u axes are over the limit of %d", result->rank,
                          SPK_MAX_RANK);
    for (uint32_t axis = 0; axis < result->rank; axis++)
        result->axes[axis] = im->options->input_shape[axis];
    return shape_check(im, result) || fail_within(im->err, "--input-shape: ");
}

bool pair_from_tensor(importer *im, const tensor *t, const char *name, uint32_t least, uint32_t pair[2])
{
    if (!t->data)
        return true;
    if (t->count != 1 && t->count != 2)
        return fail_input(im->err, "%s: has %zu values, but needs one or two", name, t->count);
    for (size_t i = 0; i < 2; i++) {
        double value = t->data[i % t->count];
        if (!check_whole(im, name, value, least))
            return false;
        pair[i] = (uint32_t)value;
    }
    return true;
}

bool tensor_spread(importer *im, const tensor *t, const char *name, const tensor_shape *over,
                   bool channels_first, values *result)
{
    size_t size = shape_size(over);
    *result = (values){t->data, t->count};
    if (!t->data || t->count == 1 || t->count == size)
        return true;
    uint32_t axis = channels_first ? 0 : over->rank - 1;
    while (over->axes[axis] == 1 && axis + 1 < over->rank) /* a batch axis */
        axis++;
    if (t->count != over->axes[axis])
        return fail_input(im->err,
                          "%s: has shape %s, but needs one value, or one per channel or element of %s", name,
                          SHAPE_TEXT(t->shape), SHAPE_TEXT(*over));
    double *spread = IMPORT_NEW(im, double, size);
    if (!spread)
        return false;
    grid g = {(uint32_t)t->count, 1, (uint32_t)(size / t->count), channels_first};
    for (uint32_t i = 0; i < size; i++)
        spread[i] = t->data[grid_channel(&g, i)];
    *result = (values){spread, size};
    return true;
}

bool values_constant(importer *im, double value, values *result)
{
    double *data = IMPORT_NEW(im, double, 1);
    if (!data)
        return false;
    *data = value;
    *result = (values){data, 1};
    return true;
}

bool values_uniform(values v)
{
    for (size_t i = 1; i < v.count; i++)
        if (v.data[i] != v.data[0])
            return false;
    return true;
}

bool values_per_channel(values v, const grid *g)
{
    for (uint32_t i = 1; i < v.count; i++)
        if (v.data[i] != v.data[grid_index(g, grid_channel(g, i), 0, 0)])
            return false;
    return true;
}

bool values_add(importer *im, values a, values b, values *sum)
{
    if (!a.data || !b.data) {
        *sum = a.data ? a : b;
        return true;
    }
    size_t count = MAX(a.count, b.count);
    double *data = IMPORT_NEW(im, double, count);
    if (!data)
        return false;
    for (size_t i = 0; i < count; i++)
        data[i] = value_at(a, i) + value_at(b, i);
    *sum = (values){data, count};
    return true;
}
