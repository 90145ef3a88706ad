/* The geometry of a convolution. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/build.h"

/* Keeps every position along an axis, padded and dilated, within 31 bits. */
enum { MAX_CONV_STEP = 1 << 16, MAX_CONV_SPAN = MAX_NEURONS };

static bool find_kernel_shape(const spk_projection_spec *spec, uint64_t shape[4], spk_error *err)
{
    const spk_array *weights = &spec->weights;
    shape_text given = format_shape(weights->rank, weights->shape);
    if (weights->rank == 0) {
        shape[0] = spec->kernel[0];
        shape[1] = spec->kernel[1];
        return (shape[0] && shape[1]) ||
               fail_input(err, "weights: one number needs the size of the kernel, as \"kernel\"");
    }
    if (weights->rank != 3 && weights->rank != 4)
        return fail_input(
            err, "weights: has shape %s, but a kernel is [height, width, in channels / groups, out channels]",
            given.text);
    const uint64_t *last = weights->shape + weights->rank - 3;
    shape[0] = weights->rank == 4 ? weights->shape[0] : 1;
    shape[1] = last[0];
    if (last[1] != shape[2] || last[2] != shape[3] || !shape[0] || !shape[1])
        return fail_input(err,
                          "weights: has shape %s, but needs [%s, %" PRIu64 ", %" PRIu64
                          "]: the kernel, in channels / groups, out channels",
                          given.text, weights->rank == 4 ? "height, width" : "length", shape[2], shape[3]);
    for (int axis = 0; axis < 2; axis++)
        if (spec->kernel[axis] && spec->kernel[axis] != shape[axis])
            return fail_input(err, "kernel: is [%u, %u], but the weights have shape %s", spec->kernel[0],
                              spec->kernel[1], given.text);
    return true;
}

void conv_pad_same(conv_axis *axis, uint32_t source)
{
    uint64_t covered = (divide_up(source, axis->stride) - 1) * axis->stride +
                       (uint64_t)(axis->taps - 1) * axis->dilation + 1;
    uint32_t padding = covered > source ? (uint32_t)(covered - source) : 0;
    axis->pad_before = padding / 2;
    axis->pad_after = padding - axis->pad_before;
}

/* direction is 0 for y and 1 for x. */
static bool set_axis(conv_axis *axis, const spk_projection_spec *spec, size_t direction, uint64_t taps,
                     uint32_t source, uint32_t target, spk_error *err)
{
    const char *extent = direction ? "width" : "height";
    *axis = (conv_axis){.taps = (uint32_t)taps,
                        .stride = MAX(spec->stride[direction], 1),
                        .dilation = MAX(spec->dilation[direction], 1),
                        .pad_before = spec->padding[2 * direction],
                        .pad_after = spec->padding[2 * direction + 1]};
    if (MAX(axis->stride, axis->dilation) > MAX_CONV_STEP)
        return fail_input(err, "%s: %u is over the limit of %d",
                          axis->stride > axis->dilation ? "stride" : "dilation",
                          MAX(axis->stride, axis->dilation), MAX_CONV_STEP);
    if (MAX(axis->pad_before, axis->pad_after) > MAX_CONV_SPAN)
        return fail_input(err, "padding: %u is over the limit of %d", MAX(axis->pad_before, axis->pad_after),
                          MAX_CONV_SPAN);
    uint64_t span = (taps - 1) * axis->dilation + 1;
    if (taps > MAX_CONV_SPAN || span > MAX_CONV_SPAN)
        return fail_input(err, "weights: the dilated kernel's %s is over the limit of %d", extent,
                          MAX_CONV_SPAN);
    if (spec->same_padding) {
        if (axis->pad_before || axis->pad_after)
            return fail_input(err, "padding: cannot be both \"same\" and numbers");
        conv_pad_same(axis, source);
    }
    uint64_t padded = (uint64_t)source + axis->pad_before + axis->pad_after;
    if (span > padded)
        return fail_input(
            err, "weights: the kernel spans a %s of %" PRIu64 ", but \"%s\" has %" PRIu64 " with its padding",
            extent, span, spec->from, padded);
    uint64_t result = (padded - span) / axis->stride + 1;
    if (result != target)
        return fail_input(err,
                          "to: \"%s\" has a %s of %u, but the convolution gives %" PRIu64
                          " (source %u, kernel %u, stride %u, dilation %u, padding %u + %u)",
                          spec->to, extent, target, result, source, axis->taps, axis->stride, axis->dilation,
                          axis->pad_before, axis->pad_after);
    return true;
}

bool conv_prepare(projection *proj, const spk_projection_spec *spec, const population *from,
                  const population *to, uint64_t kernel_shape[4], spk_error *err)
{
    if (MAX(from->rank, to->rank) > 3)
        return fail_input(err, "%s: has %u axes, but a convolution takes at most 3",
                          from->rank > to->rank ? "from" : "to", MAX(from->rank, to->rank));
    proj->groups = MAX(spec->groups, 1);
    if (from->channels % proj->groups || to->channels % proj->groups)
        return fail_input(err, "groups: %u must divide the channels of both \"%s\" (%u) and \"%s\" (%u)",
                          proj->groups, from->name, from->channels, to->name, to->channels);
    kernel_shape[2] = from->channels / proj->groups;
    kernel_shape[3] = to->channels;
    return find_kernel_shape(spec, kernel_shape, err) &&
           set_axis(&proj->y, spec, 0, kernel_shape[0], from->height, to->height, err) &&
           set_axis(&proj->x, spec, 1, kernel_shape[1], from->width, to->width, err);
}

void conv_expand_shape(population *pop)
{
    uint32_t axes[] = {pop->channels, pop->height, pop->width, pop->channels};
    pop->rank = 3;
    memcpy(pop->shape, axes + !pop->channels_first, 3 * sizeof *axes);
}
