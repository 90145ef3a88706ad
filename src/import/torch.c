#include "import/torch.h"

#include <inttypes.h>
#include <string.h>

#include "import/h5.h"

bool torch_read_pair(importer *im, const char *group, const char *name, uint32_t least, uint32_t pair[2])
{
    tensor given;
    return h5_optional_numbers(im, group, name, &given) && pair_from_tensor(im, &given, name, least, pair);
}

bool torch_read_window(importer *im, const char *group, window *w)
{
    if (!torch_read_pair(im, group, "stride", 1, w->stride) ||
        !torch_read_pair(im, group, "dilation", 1, w->dilation))
        return false;
    if (!h5_is_text(im, group, "padding")) {
        if (!torch_read_pair(im, group, "padding", 0, w->pad_before))
            return false;
        memcpy(w->pad_after, w->pad_before, sizeof w->pad_after);
        return true;
    }
    const char *padding;
    if (!h5_string(im, group, "padding", &padding))
        return false;
    w->same = strcmp(padding, "same") == 0;
    return w->same || strcmp(padding, "valid") == 0 ||
           fail_input(im->err, "padding: \"%s\" is neither \"same\" nor \"valid\"", padding);
}

bool torch_dense(importer *im, const tensor *weight, const char *name, uint64_t outputs, flow *f)
{
    tensor_shape result = flat_shape(outputs);
    size_t inputs = shape_size(&f->shape);
    if (!shape_check(im, &result))
        return false;
    bool rows_match = weight->shape.rank < 2 || weight->shape.axes[0] == outputs;
    if (weight->count != outputs * inputs || !rows_match)
        return fail_input(im->err, "%s: has shape %s, but an input of shape %s needs [%" PRIu64 ", %zu]",
                          name, SHAPE_TEXT(weight->shape), SHAPE_TEXT(f->shape), outputs, inputs);
    linear map;
    return linear_from_rows(im, weight->data, (uint32_t)inputs, (uint32_t)outputs, &map) &&
           flow_map(im, f, &map, &result);
}

bool torch_read_conv(importer *im, const char *group, unsigned spatial_axes, const tensor *weight, window *w,
                     uint32_t *groups)
{
    uint32_t pair[2] = {1, 1};
    *w = PLAIN_WINDOW;
    if (!torch_read_window(im, group, w) || !torch_read_pair(im, group, "groups", 1, pair))
        return false;
    const tensor_shape *s = &weight->shape;
    if (s->rank < 2 + spatial_axes || !weight->count ||
        shape_count(2 + spatial_axes, s->axes) != weight->count)
        return fail_input(im->err, "weight: has shape %s, but needs [out, in / groups, %s]", SHAPE_TEXT(*s),
                          spatial_axes == 2 ? "height, width" : "length");
    *groups = pair[0];
    w->taps[0] = (uint32_t)s->axes[2];
    w->taps[1] = (uint32_t)s->axes[1 + spatial_axes];
    if (spatial_axes == 1)
        window_drop_height(w);
    return true;
}

bool torch_conv(importer *im, const char *group, unsigned spatial_axes, const tensor *weight, flow *f)
{
    window w;
    uint32_t groups;
    grid in;
    if (!torch_read_conv(im, group, spatial_axes, weight, &w, &groups) ||
        !shape_as_grid(im, &f->shape, spatial_axes, true, &in))
        return false;
    size_t outputs = weight->shape.axes[0], inputs = weight->shape.axes[1],
           taps = (size_t)w.taps[0] * w.taps[1];
    if (inputs * groups != in.channels)
        return fail_input(im->err,
                          "weight: has shape %s, which takes %zu channels, but its input has shape %s",
                          SHAPE_TEXT(weight->shape), inputs * groups, SHAPE_TEXT(f->shape));
    double *weights = IMPORT_NEW(im, double, weight->count);
    if (!weights)
        return false;
    for (size_t i = 0; i < weight->count; i++)
        weights[(i % taps * inputs + i / taps % inputs) * outputs + i / taps / inputs] = weight->data[i];
    linear kernel;
    return kernel_create(im, &in, &w, (uint32_t)outputs, groups, weights, &kernel) &&
           flow_convolve(im, f, &kernel, spatial_axes);
}
