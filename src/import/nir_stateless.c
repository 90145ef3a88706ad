/* What each of NIR's stateless nodes does to a flow. */
#include <math.h>
#include <string.h>

#include "import/h5.h"
#include "import/nir.h"
#include "import/torch.h"

typedef struct stateless_visit {
    importer *im;
    const nir_node *node;
    const convention *how;
    flow *flow;
} stateless_visit;

static bool add_bias(const stateless_visit *s)
{
    tensor bias;
    return h5_optional_numbers(s->im, s->node->group, "bias", &bias) &&
           flow_add_bias(s->im, s->flow, &bias, true);
}

static bool apply_affine(const stateless_visit *s)
{
    tensor weight;
    if (!h5_numbers(s->im, s->node->group, "weight", &weight))
        return false;
    tensor_shape *axes = &weight.shape;
    while (axes->rank > 2 && axes->axes[0] == 1) /* a batch axis */
        memmove(axes->axes, axes->axes + 1, --axes->rank * sizeof *axes->axes);
    if (axes->rank != 2)
        return fail_input(s->im->err, "weight: has shape %s, but needs [out, in]", SHAPE_TEXT(*axes));
    return torch_dense(s->im, &weight, "weight", axes->axes[0], s->flow) && add_bias(s);
}

/* A flow that has lost its axes, as after a Linear, gets them back from input_shape. */
static bool apply_conv(const stateless_visit *s, unsigned spatial_axes)
{
    tensor given;
    tensor_shape picture;
    if (!h5_is_text(s->im, s->node->group, "input_shape") && s->flow->shape.rank == 1) {
        if (!h5_optional_numbers(s->im, s->node->group, "input_shape", &given) ||
            !shape_from_tensor(s->im, &given, "input_shape", &picture))
            return false;
        size_t size = shape_size(&s->flow->shape), pixels = shape_size(&picture);
        if (given.count == spatial_axes && size % pixels == 0)
            s->flow->shape =
                (tensor_shape){1 + spatial_axes, {size / pixels, picture.axes[0], picture.axes[1]}};
    }
    tensor weight;
    return h5_numbers(s->im, s->node->group, "weight", &weight) &&
           torch_conv(s->im, s->node->group, spatial_axes, &weight, s->flow) && add_bias(s);
}

static bool apply_conv1d(const stateless_visit *s)
{
    return apply_conv(s, 1);
}

static bool apply_conv2d(const stateless_visit *s)
{
    return apply_conv(s, 2);
}

/* An average counts the padding, as PyTorch's does. */
static bool apply_pool(const stateless_visit *s)
{
    window w = PLAIN_WINDOW;
    tensor size;
    if (!h5_numbers(s->im, s->node->group, "kernel_size", &size) ||
        !pair_from_tensor(s->im, &size, "kernel_size", 1, w.taps))
        return false;
    memcpy(w.stride, w.taps, sizeof w.stride);
    double weight = strcmp(s->node->type, "AvgPool2d") == 0 ? 1.0 / w.taps[0] / w.taps[1] : 1;
    grid in;
    linear kernel;
    if (!torch_read_window(s->im, s->node->group, &w))
        return false;
    for (int axis = 0; s->how->writer->pads_in_total && axis < 2; axis++)
        w.pad_after[axis] -= w.pad_before[axis] /= 2;
    return shape_as_grid(s->im, &s->flow->shape, 2, true, &in) &&
           kernel_pool(s->im, &in, &w, (values){&weight, 1}, &kernel) &&
           flow_convolve(s->im, s->flow, &kernel, 2);
}

static bool read_values(const stateless_visit *s, const char *name, values *result)
{
    tensor given;
    return h5_numbers(s->im, s->node->group, name, &given) &&
           tensor_spread(s->im, &given, name, &s->flow->shape, true, result);
}

static bool apply_scale(const stateless_visit *s)
{
    values gains;
    return read_values(s, "scale", &gains) && flow_scale(s->im, s->flow, gains);
}

static bool apply_delay(const stateless_visit *s)
{
    values times;
    if (!read_values(s, "delay", &times))
        return false;
    double *steps = IMPORT_NEW(s->im, double, times.count), worst = 0;
    if (!steps)
        return false;
    for (size_t i = 0; i < times.count; i++) {
        if (times.data[i] < 0)
            return fail_input(s->im->err, "delay: %g is negative", times.data[i]);
        steps[i] = rint(times.data[i] / s->how->dt);
        if (nearly_equal(1 + steps[i], 1 + times.data[i] / s->how->dt))
            continue;
        if (!s->im->options->quantise)
            return fail_input(s->im->err,
                              "delay: %g is %.4g steps of %g, but the chip's delays are whole steps; give a "
                              "--dt that divides it, or --quantise to round it",
                              times.data[i], times.data[i] / s->how->dt, s->how->dt);
        worst = MAX(worst, fabs(times.data[i] / s->how->dt - steps[i]));
    }
    if (worst > 0)
        note(s->im->options, "\"%s\": delays were rounded to whole steps, by up to %.2g of a step",
             s->node->name, worst);
    return flow_delay(s->im, s->flow, (values){steps, times.count});
}

/* Leaves *axis alone if it is absent. A negative one counts from the end. */
static bool read_axis(const stateless_visit *s, const char *name, uint32_t *axis)
{
    tensor given;
    if (!h5_optional_numbers(s->im, s->node->group, name, &given))
        return false;
    double rank = s->flow->shape.rank;
    if (given.count)
        *axis = (uint32_t)fmin(fmax(given.data[0] < 0 ? given.data[0] + rank : given.data[0], 0), rank - 1);
    return true;
}

/* Writers disagree on whether a batch axis counts, so an axis out of range is no fault. */
static bool apply_flatten(const stateless_visit *s)
{
    if (s->how->writer->channels_last && !flow_put_channels_last(s->im, s->flow))
        return false;
    const tensor_shape *old = &s->flow->shape;
    uint32_t start = 0, end = old->rank - 1;
    if (!read_axis(s, "start_dim", &start) || !read_axis(s, "end_dim", &end))
        return false;
    tensor_shape joined = {0};
    for (uint32_t axis = 0; axis < old->rank; axis++) {
        if (axis > start && axis <= end)
            joined.axes[joined.rank - 1] *= old->axes[axis];
        else
            joined.axes[joined.rank++] = old->axes[axis];
    }
    s->flow->shape = joined;
    return true;
}

static bool pass_on(const stateless_visit *s)
{
    (void)s;
    return true;
}

static const struct stateless {
    const char *type;
    bool (*apply)(const stateless_visit *s);
} types[] = {{"Affine", apply_affine}, {"Linear", apply_affine},  {"Conv1d", apply_conv1d},
             {"Conv2d", apply_conv2d}, {"SumPool2d", apply_pool}, {"AvgPool2d", apply_pool},
             {"Scale", apply_scale},   {"Delay", apply_delay},    {"Flatten", apply_flatten},
             {"Identity", pass_on},    {"Input", pass_on},        {"Output", pass_on}};

static const struct stateless *find_type(const char *type)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(type, types[i].type) == 0)
            return &types[i];
    return NULL;
}

bool nir_is_stateless(const char *type)
{
    return find_type(type) != NULL;
}

bool nir_apply(importer *im, const nir_node *node, const convention *how, flow *f)
{
    return find_type(node->type)->apply(&(stateless_visit){im, node, how, f});
}

bool nir_input_rank(importer *im, const nir_node *node, const tensor_shape *offered, uint32_t *rank)
{
    bool (*apply)(const stateless_visit *s) = find_type(node->type)->apply;
    *rank = apply == apply_conv1d ? 2 : apply == apply_conv2d || apply == apply_pool ? 3 : SPK_MAX_RANK;
    uint64_t last = offered->axes[offered->rank - 1];
    if (apply != apply_affine || last == shape_size(offered))
        return true;
    tensor weight;
    if (!h5_numbers(im, node->group, "weight", &weight))
        return fail_within(im->err, "feeds \"%s\": ", node->name);
    if (weight.shape.rank == 2 && weight.shape.axes[1] == last)
        *rank = 1;
    return true;
}
