#include "import/kernel.h"

#include <inttypes.h>

void window_drop_height(window *w)
{
    w->taps[0] = w->stride[0] = w->dilation[0] = 1;
    w->pad_before[0] = w->pad_after[0] = 0;
}

static uint64_t axis_span(const conv_axis *axis)
{
    return (uint64_t)(axis->taps - 1) * axis->dilation + 1;
}

static bool set_axis(importer *im, const window *w, int direction, uint32_t source, conv_axis *axis,
                     uint32_t *target)
{
    *axis = (conv_axis){w->taps[direction], w->stride[direction], w->dilation[direction],
                        w->pad_before[direction], w->pad_after[direction]};
    uint64_t span = axis_span(axis);
    if (w->same && span <= MAX_IMPORT_NEURONS)
        conv_pad_same(axis, source);
    uint64_t padded = (uint64_t)source + axis->pad_before + axis->pad_after;
    if (span > padded)
        return fail_input(im->err, "the kernel spans a %s of %" PRIu64 ", but its padded input has %" PRIu64,
                          direction ? "width" : "height", span, padded);
    *target = (uint32_t)((padded - span) / axis->stride + 1);
    return true;
}

static uint32_t group_inputs(const linear *map)
{
    return map->in.channels / map->groups;
}

static uint32_t group_outputs(const linear *map)
{
    return map->out.channels / map->groups;
}

static size_t weight_count(const linear *map)
{
    return shape_count(4, (uint64_t[]){map->y.taps, map->x.taps, group_inputs(map), map->out.channels});
}

/* Of the weight to output channel 0. */
static size_t weight_place(const linear *map, size_t y_tap, size_t x_tap, uint32_t channel)
{
    return ((y_tap * map->x.taps + x_tap) * group_inputs(map) + channel % group_inputs(map)) *
           map->out.channels;
}

bool kernel_create(importer *im, const grid *in, const window *w, uint32_t out_channels, uint32_t groups,
                   const double *weights, linear *result)
{
    if (!groups || in->channels % groups || out_channels % groups)
        return fail_input(im->err, "groups: %u must divide both its %u input and its %u output channels",
                          groups, in->channels, out_channels);
    linear map = {.type = SPK_PROJECTION_CONV,
                  .inputs = in->channels * in->height * in->width,
                  .in = *in,
                  .out = {.channels = out_channels, .channels_first = in->channels_first},
                  .groups = groups};
    if (!set_axis(im, w, 0, in->height, &map.y, &map.out.height) ||
        !set_axis(im, w, 1, in->width, &map.x, &map.out.width))
        return false;
    tensor_shape out = grid_shape(&map.out, 2);
    if (!shape_check(im, &out))
        return false;
    map.outputs = (uint32_t)shape_size(&out);
    map.weights = (values){weights, weight_count(&map)};
    *result = map;
    return true;
}

/* Gives a kernel zeroed weights, to be filled. */
static double *new_weights(importer *im, linear *map)
{
    double *weights = IMPORT_NEW(im, double, weight_count(map));
    map->weights = (values){weights, weight_count(map)};
    return weights;
}

bool kernel_pool(importer *im, const grid *in, const window *w, values taps, linear *result)
{
    if (!kernel_create(im, in, w, in->channels, in->channels, NULL, result))
        return false;
    double *weights = new_weights(im, result);
    for (size_t i = 0; weights && i < result->weights.count; i++)
        weights[i] = value_at(taps, i / in->channels);
    return weights != NULL;
}

bool kernel_from_gains(importer *im, const grid *g, values gains, linear *result)
{
    double *weights = IMPORT_NEW(im, double, g->channels);
    for (uint32_t channel = 0; weights && channel < g->channels; channel++)
        weights[channel] = value_at(gains, grid_index(g, channel, 0, 0));
    return weights && kernel_create(im, g, &PLAIN_WINDOW, g->channels, g->channels, weights, result);
}

/* The second kernel's padding reads zeros. In a merged kernel it reads what the first would have given
 * beyond its output's edge, so that must be zero too: the first's window there must miss its whole input. */
static bool axes_merge(const conv_axis *first, const conv_axis *second, uint32_t source, uint32_t middle,
                       uint32_t target)
{
    bool reads_after =
        (uint64_t)(target - 1) * second->stride + axis_span(second) > second->pad_before + middle;
    bool clear_before = axis_span(first) <= (uint64_t)first->stride + first->pad_before;
    bool clear_after = (uint64_t)middle * first->stride >= (uint64_t)source + first->pad_before;
    uint64_t reach =
        (uint64_t)first->stride * (middle + second->pad_before + second->pad_after + second->stride);
    return (!second->pad_before || clear_before) && (!reads_after || clear_after) && reach <= MAX_NEURONS;
}

bool kernels_merge(const linear *first, const linear *second)
{
    return axes_merge(&first->y, &second->y, first->in.height, first->out.height, second->out.height) &&
           axes_merge(&first->x, &second->x, first->in.width, first->out.width, second->out.width);
}

/* steps gets the merged taps from one tap to the next, of the first kernel and of the second. */
static conv_axis merge_axes(const conv_axis *first, const conv_axis *second, size_t steps[2])
{
    uint32_t inner = first->taps > 1 ? first->dilation : 0;
    uint32_t outer = second->taps > 1 ? second->dilation * first->stride : 0;
    uint32_t dilation = MAX(common_divisor(inner, outer), 1);
    steps[0] = inner / dilation;
    steps[1] = outer / dilation;
    return (conv_axis){.taps = (uint32_t)((first->taps - 1) * steps[0] + (second->taps - 1) * steps[1] + 1),
                       .stride = first->stride * second->stride,
                       .dilation = dilation,
                       .pad_before = first->pad_before + second->pad_before * first->stride,
                       .pad_after = first->pad_after + second->pad_after * first->stride};
}

/* Adds the second kernel, times one weight of the first, into the merged one from a tap on. */
static void add_scaled(const linear *merged, double *weights, const linear *second, const size_t y[2],
                       const size_t x[2], uint32_t channel, uint32_t middle, double factor)
{
    size_t begin = (size_t)(middle / group_inputs(second)) * group_outputs(second);
    size_t end = begin + group_outputs(second);
    for (size_t y_tap = 0; y_tap < second->y.taps; y_tap++) {
        for (size_t x_tap = 0; x_tap < second->x.taps; x_tap++) {
            const double *from = second->weights.data + weight_place(second, y_tap, x_tap, middle);
            double *to = weights + weight_place(merged, y[0] + y_tap * y[1], x[0] + x_tap * x[1], channel);
            for (size_t output = begin; output < end; output++)
                to[output] += factor * from[output];
        }
    }
}

bool kernel_compose(importer *im, const linear *first, const linear *second, linear *result)
{
    size_t y_steps[2], x_steps[2];
    linear merged = {.type = SPK_PROJECTION_CONV,
                     .inputs = first->inputs,
                     .outputs = second->outputs,
                     .in = first->in,
                     .out = second->out,
                     .y = merge_axes(&first->y, &second->y, y_steps),
                     .x = merge_axes(&first->x, &second->x, x_steps),
                     .groups = common_divisor(first->groups, second->groups)};
    double *weights = new_weights(im, &merged);
    if (!weights)
        return false;
    for (size_t i = 0; i < first->weights.count; i++) {
        uint32_t middle = (uint32_t)(i % first->out.channels);
        size_t row = i / first->out.channels, tap = row / group_inputs(first);
        uint32_t channel = middle / group_outputs(first) * group_inputs(first) + row % group_inputs(first);
        size_t y[] = {tap / first->x.taps * y_steps[0], y_steps[1]};
        size_t x[] = {tap % first->x.taps * x_steps[0], x_steps[1]};
        if (first->weights.data[i] != 0)
            add_scaled(&merged, weights, second, y, x, channel, middle, first->weights.data[i]);
    }
    *result = merged;
    return true;
}

/* The position that reads a source position through a tap, or -1. */
static int64_t target_of(const conv_axis *axis, uint32_t source, uint32_t tap, uint32_t targets)
{
    int64_t offset = (int64_t)source + axis->pad_before - (int64_t)tap * axis->dilation;
    return offset >= 0 && offset % axis->stride == 0 && offset / axis->stride < targets
               ? offset / axis->stride
               : -1;
}

size_t kernel_row(const linear *map, uint32_t input, linear_entry *entries)
{
    uint32_t channel = grid_channel(&map->in, input), pixel = grid_pixel(&map->in, input);
    uint32_t begin = channel / group_inputs(map) * group_outputs(map), end = begin + group_outputs(map);
    size_t count = 0;
    for (uint32_t y_tap = 0; y_tap < map->y.taps; y_tap++) {
        int64_t y = target_of(&map->y, pixel / map->in.width, y_tap, map->out.height);
        for (uint32_t x_tap = 0; y >= 0 && x_tap < map->x.taps; x_tap++) {
            int64_t x = target_of(&map->x, pixel % map->in.width, x_tap, map->out.width);
            const double *weights = map->weights.data + weight_place(map, y_tap, x_tap, channel);
            for (uint32_t output = begin; x >= 0 && output < end; output++)
                entries[count++] =
                    (linear_entry){grid_index(&map->out, output, (uint32_t)y, (uint32_t)x), weights[output]};
        }
    }
    return count;
}
