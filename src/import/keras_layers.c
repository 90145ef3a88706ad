/* What each linear Keras layer does to a flow. */
#include <math.h>
#include <string.h>

#include "import/keras.h"

static bool read_pair(const keras_layer *l, const char *key, uint32_t pair[2])
{
    tensor given;
    return keras_setting(l, key, &given) && pair_from_tensor(l->im, &given, key, 1, pair);
}

static bool is_on(const keras_layer *l, const char *key)
{
    return !json_is_false(json_object_get(l->config, key));
}

static bool is_channels_first(const keras_layer *l)
{
    return strcmp(keras_text(l->config, "data_format"), "channels_first") == 0;
}

static bool add_bias(keras_layer *l)
{
    tensor bias;
    return !is_on(l, "use_bias") || (keras_next_weights(l, "bias", &bias) &&
                                     flow_add_bias(l->im, l->flow, &bias, is_channels_first(l)));
}

static bool find_grid(const keras_layer *l, unsigned spatial_axes, grid *result)
{
    if (l->flow->shape.rank != spatial_axes + 1)
        return fail_input(l->im->err, "its input has shape %s, but needs %u axes", SHAPE_TEXT(l->flow->shape),
                          spatial_axes + 1);
    l->value->channels_first = is_channels_first(l);
    return shape_as_grid(l->im, &l->flow->shape, spatial_axes, is_channels_first(l), result);
}

/* Completes a window that has its taps and its default stride. */
static bool read_window(const keras_layer *l, unsigned spatial_axes, window *w)
{
    if (!read_pair(l, "strides", w->stride) || !read_pair(l, "dilation_rate", w->dilation))
        return false;
    const char *padding = keras_text(l->config, "padding");
    w->same = strcmp(padding, "same") == 0;
    if (strcmp(padding, "causal") == 0)
        w->pad_before[1] = (uint32_t)MIN((uint64_t)(w->taps[1] - 1) * w->dilation[1], MAX_IMPORT_NEURONS);
    else if (!w->same && *padding && strcmp(padding, "valid") != 0)
        return fail_input(l->im->err, "padding: \"%s\" is none of \"valid\", \"same\" and \"causal\"",
                          padding);
    if (spatial_axes == 1)
        window_drop_height(w);
    return true;
}

typedef enum conv_kind { FULL, DEPTHWISE, POINTWISE } conv_kind;

/* A depthwise kernel [height, width, channels, multiplier] is laid out as a grouped one already. */
static bool convolve(keras_layer *l, unsigned spatial_axes, conv_kind kind)
{
    tensor weights;
    grid in;
    uint32_t groups[2] = {1, 1};
    if (!keras_next_weights(l, "kernel", &weights) || !find_grid(l, spatial_axes, &in) ||
        (kind == FULL && !read_pair(l, "groups", groups)))
        return false;
    const uint64_t *axes = weights.shape.axes, *channels = axes + spatial_axes;
    if (weights.shape.rank != spatial_axes + 2 || !weights.count || channels[0] * groups[0] != in.channels)
        return fail_input(l->im->err, "its kernel has shape %s, which does not suit an input of shape %s",
                          SHAPE_TEXT(weights.shape), SHAPE_TEXT(l->flow->shape));
    window w = PLAIN_WINDOW;
    w.taps[0] = spatial_axes == 2 ? (uint32_t)axes[0] : 1;
    w.taps[1] = (uint32_t)axes[spatial_axes - 1];
    uint32_t outputs = (uint32_t)channels[1] * (kind == DEPTHWISE ? in.channels : 1);
    linear kernel;
    return (kind == POINTWISE || read_window(l, spatial_axes, &w)) &&
           kernel_create(l->im, &in, &w, outputs, kind == DEPTHWISE ? in.channels : groups[0], weights.data,
                         &kernel) &&
           flow_convolve(l->im, l->flow, &kernel, spatial_axes);
}

static bool apply_conv(keras_layer *l, const keras_type *type)
{
    return convolve(l, type->spatial_axes, FULL) && add_bias(l);
}

static bool apply_depthwise(keras_layer *l, const keras_type *type)
{
    return convolve(l, type->spatial_axes, DEPTHWISE) && add_bias(l);
}

static bool apply_separable(keras_layer *l, const keras_type *type)
{
    return convolve(l, type->spatial_axes, DEPTHWISE) && convolve(l, type->spatial_axes, POINTWISE) &&
           add_bias(l);
}

/* It acts on the last axis alone, so on a picture it is a kernel of one tap. */
static bool apply_dense(keras_layer *l, const keras_type *type)
{
    (void)type;
    tensor weights;
    if (!keras_next_weights(l, "kernel", &weights))
        return false;
    tensor_shape result = l->flow->shape;
    uint64_t inputs = result.axes[result.rank - 1], outputs = weights.shape.axes[1];
    if (weights.shape.rank != 2 || weights.shape.axes[0] != inputs)
        return fail_input(l->im->err, "its kernel has shape %s, which does not suit an input of shape %s",
                          SHAPE_TEXT(weights.shape), SHAPE_TEXT(result));
    result.axes[result.rank - 1] = outputs;
    if (!shape_check(l->im, &result))
        return false;
    linear map = {.type = SPK_PROJECTION_DENSE,
                  .inputs = (uint32_t)inputs,
                  .outputs = (uint32_t)outputs,
                  .weights = {weights.data, weights.count}};
    size_t pixels = shape_size(&result) / outputs;
    if (pixels > 1) {
        uint32_t width = (uint32_t)result.axes[result.rank - 2];
        grid in = {map.inputs, (uint32_t)(pixels / width), width, false};
        if (!kernel_create(l->im, &in, &PLAIN_WINDOW, map.outputs, 1, weights.data, &map))
            return false;
    }
    return flow_map(l->im, l->flow, &map, &result) && add_bias(l);
}

/* Keras leaves the padding out of an average, so each output is divided by the inputs that it really has. */
static bool average(keras_layer *l, const grid *in, const window *w, unsigned spatial_axes)
{
    static const double one = 1;
    linear sum;
    values counts;
    if (!kernel_pool(l->im, in, w, (values){&one, 1}, &sum) ||
        !linear_apply(l->im, &sum, (values){&one, 1}, &counts))
        return false;
    double *shares = IMPORT_NEW(l->im, double, counts.count);
    for (size_t i = 0; shares && i < counts.count; i++)
        shares[i] = 1 / MAX(counts.data[i], 1);
    return shares && flow_convolve(l->im, l->flow, &sum, spatial_axes) &&
           flow_scale(l->im, l->flow, (values){shares, counts.count});
}

static bool apply_pool(keras_layer *l, const keras_type *type)
{
    window w = PLAIN_WINDOW;
    grid in;
    if (!find_grid(l, type->spatial_axes, &in) || !read_pair(l, "pool_size", w.taps))
        return false;
    memcpy(w.stride, w.taps, sizeof w.stride);
    return read_window(l, type->spatial_axes, &w) && average(l, &in, &w, type->spatial_axes);
}

static bool flatten_flow(keras_layer *l)
{
    l->flow->shape = flat_shape(shape_size(&l->flow->shape));
    return true;
}

/* The order that comes out is always that of channels last. */
static bool apply_flatten(keras_layer *l, const keras_type *type)
{
    (void)type;
    return (!is_channels_first(l) || flow_put_channels_last(l->im, l->flow)) && flatten_flow(l);
}

static bool apply_permute(keras_layer *l, const keras_type *type)
{
    (void)type;
    tensor dims;
    uint32_t order[SPK_MAX_RANK], seen = 0, rank = l->flow->shape.rank;
    if (!keras_setting(l, "dims", &dims))
        return false;
    for (uint32_t i = 0; dims.count == rank && i < rank && dims.data[i] >= 1 && dims.data[i] <= rank; i++)
        seen |= 1U << (order[i] = (uint32_t)dims.data[i] - 1);
    if (seen != (1U << rank) - 1)
        return fail_input(l->im->err, "dims: must name each axis of its input of shape %s once",
                          SHAPE_TEXT(l->flow->shape));
    return flow_transpose(l->im, l->flow, order);
}

static bool apply_global_pool(keras_layer *l, const keras_type *type)
{
    window w = PLAIN_WINDOW;
    grid in;
    if (!find_grid(l, type->spatial_axes, &in))
        return false;
    w.taps[0] = in.height;
    w.taps[1] = in.width;
    return average(l, &in, &w, type->spatial_axes) &&
           (json_is_true(json_object_get(l->config, "keepdims")) || flatten_flow(l));
}

/* One number, one for each axis, or one for each side. */
static bool apply_padding(keras_layer *l, const keras_type *type)
{
    tensor given;
    grid in;
    if (!keras_setting(l, "padding", &given) || !find_grid(l, type->spatial_axes, &in))
        return false;
    size_t sides = 2 * (size_t)type->spatial_axes;
    if (!given.count || sides % given.count)
        return fail_input(l->im->err, "padding: has %zu values, but needs %zu", given.count, sides);
    window w = PLAIN_WINDOW;
    for (size_t side = 0; side < sides; side++) {
        uint32_t rows[2];
        tensor one = {.count = 1, .data = given.data + side * given.count / sides};
        if (!pair_from_tensor(l->im, &one, "padding", 0, rows))
            return false;
        (side % 2 ? w.pad_after : w.pad_before)[(side + 4 - sides) / 2] = rows[0];
    }
    static const double one = 1;
    linear kernel;
    return kernel_pool(l->im, &in, &w, (values){&one, 1}, &kernel) &&
           flow_convolve(l->im, l->flow, &kernel, type->spatial_axes);
}

static bool apply_reshape(keras_layer *l, const keras_type *type)
{
    (void)type;
    tensor axes;
    if (!keras_setting(l, "target_shape", &axes))
        return false;
    if (axes.count > SPK_MAX_RANK)
        return fail_input(l->im->err, "target_shape: %zu axes are over the limit of %d", axes.count,
                          SPK_MAX_RANK);
    double filled[SPK_MAX_RANK], known = 1, size = (double)shape_size(&l->flow->shape);
    for (size_t i = 0; i < axes.count; i++)
        known *= fabs(axes.data[i]);
    for (size_t i = 0; i < axes.count; i++)
        filled[i] = axes.data[i] == -1 ? size / known : axes.data[i];
    tensor_shape result;
    if (!shape_from_tensor(l->im, &(tensor){.count = axes.count, .data = filled}, "target_shape", &result))
        return false;
    if (shape_size(&result) != shape_size(&l->flow->shape))
        return fail_input(l->im->err, "target_shape: %s does not hold an input of shape %s",
                          SHAPE_TEXT(result), SHAPE_TEXT(l->flow->shape));
    l->flow->shape = result;
    return true;
}

static bool scale_and_shift(keras_layer *l, const tensor *gains, const tensor *offsets, bool by_first_axis)
{
    values spread;
    return tensor_spread(l->im, gains, "scale", &l->flow->shape, by_first_axis, &spread) &&
           (!spread.data || flow_scale(l->im, l->flow, spread)) &&
           flow_add_bias(l->im, l->flow, offsets, by_first_axis);
}

static bool apply_rescaling(keras_layer *l, const keras_type *type)
{
    (void)type;
    tensor gains, offsets;
    return keras_setting(l, "scale", &gains) && keras_setting(l, "offset", &offsets) &&
           scale_and_shift(l, &gains, &offsets, false);
}

static bool next_channel_weights(keras_layer *l, const char *role, bool present, size_t channels,
                                 tensor *result)
{
    *result = (tensor){0};
    return !present || (keras_next_weights(l, role, result) &&
                        (result->count == channels ||
                         fail_input(l->im->err, "its %s has %zu values, but its input has %zu channels", role,
                                    result->count, channels)));
}

static bool find_channels(const keras_layer *l, size_t *channels, bool *by_first_axis)
{
    uint32_t axis, last = l->flow->shape.rank - 1;
    if (!keras_axis(l, &axis))
        return false;
    *channels = l->flow->shape.axes[axis];
    *by_first_axis = axis != last;
    return axis == 0 || axis == last ||
           fail_input(l->im->err, "axis: only the first or the last axis can be normalised");
}

/* Its statistics are weights if it was adapted to data, and otherwise settings. */
static bool apply_normalization(keras_layer *l, const keras_type *type)
{
    (void)type;
    static const double least_deviation = 1e-7;
    tensor mean, variance;
    size_t channels;
    bool by_first_axis = false, adapted = l->weights.count;
    if (!(adapted ? keras_next_weights(l, "mean", &mean) && keras_next_weights(l, "variance", &variance)
                  : keras_setting(l, "mean", &mean) && keras_setting(l, "variance", &variance)))
        return false;
    l->weights_read = l->weights.count; /* the third counts the samples that it saw */
    size_t count = MAX(mean.count, variance.count);
    if (!mean.count || !variance.count || json_is_true(json_object_get(l->config, "invert")))
        return fail_input(l->im->err, "needs a mean and a variance, and cannot be inverted");
    double *gains = IMPORT_NEW(l->im, double, 2 * count);
    if (!gains || (count > 1 && !find_channels(l, &channels, &by_first_axis)))
        return false;
    for (size_t i = 0; i < count; i++) {
        gains[i] = 1 / fmax(sqrt(variance.data[i % variance.count]), least_deviation);
        gains[count + i] = -gains[i] * mean.data[i % mean.count];
    }
    return scale_and_shift(l, &(tensor){flat_shape(count), count, gains},
                           &(tensor){flat_shape(count), count, gains + count}, by_first_axis);
}

static bool apply_batch_norm(keras_layer *l, const keras_type *type)
{
    (void)type;
    size_t channels;
    bool by_first_axis;
    tensor epsilon, gamma, beta, mean, variance;
    if (!find_channels(l, &channels, &by_first_axis) || !keras_setting(l, "epsilon", &epsilon))
        return false;
    double *gains = IMPORT_NEW(l->im, double, 2 * channels);
    if (!gains || !next_channel_weights(l, "gamma", is_on(l, "scale"), channels, &gamma) ||
        !next_channel_weights(l, "beta", is_on(l, "center"), channels, &beta) ||
        !next_channel_weights(l, "mean", true, channels, &mean) ||
        !next_channel_weights(l, "variance", true, channels, &variance))
        return false;
    double *offsets = gains + channels;
    for (size_t i = 0; i < channels; i++) {
        double spread = variance.data[i] + (epsilon.data ? epsilon.data[0] : 1e-3);
        if (spread <= 0)
            return fail_input(l->im->err, "the variance of channel %zu is %g, but must be positive", i,
                              spread);
        gains[i] = (gamma.data ? gamma.data[i] : 1) / sqrt(spread);
        offsets[i] = (beta.data ? beta.data[i] : 0) - gains[i] * mean.data[i];
    }
    return scale_and_shift(l, &(tensor){mean.shape, channels, gains},
                           &(tensor){mean.shape, channels, offsets}, by_first_axis);
}

static const keras_type types[] = {
    {"Dense", KERAS_SYNAPSES, 0, apply_dense},
    {"Conv1D", KERAS_SYNAPSES, 1, apply_conv},
    {"Conv2D", KERAS_SYNAPSES, 2, apply_conv},
    {"DepthwiseConv1D", KERAS_SYNAPSES, 1, apply_depthwise},
    {"DepthwiseConv2D", KERAS_SYNAPSES, 2, apply_depthwise},
    {"SeparableConv1D", KERAS_SYNAPSES, 1, apply_separable},
    {"SeparableConv2D", KERAS_SYNAPSES, 2, apply_separable},
    {"AveragePooling1D", KERAS_POOL, 1, apply_pool},
    {"AveragePooling2D", KERAS_POOL, 2, apply_pool},
    {"GlobalAveragePooling1D", KERAS_POOL, 1, apply_global_pool},
    {"GlobalAveragePooling2D", KERAS_POOL, 2, apply_global_pool},
    {"BatchNormalization", KERAS_AFFINE, 0, apply_batch_norm},
    {"Normalization", KERAS_AFFINE, 0, apply_normalization},
    {"Rescaling", KERAS_AFFINE, 0, apply_rescaling},
    {"ZeroPadding1D", KERAS_MOVE, 1, apply_padding},
    {"ZeroPadding2D", KERAS_MOVE, 2, apply_padding},
    {"Flatten", KERAS_MOVE, 0, apply_flatten},
    {"Reshape", KERAS_MOVE, 0, apply_reshape},
    {"Permute", KERAS_MOVE, 0, apply_permute},
};

/* Regularisers and augmentations, which act only in training. */
static bool is_idle_at_inference(const char *name)
{
    /* clang-format off */
    static const char *const idle[] = {
        "Identity", "Dropout", "SpatialDropout1D", "SpatialDropout2D", "SpatialDropout3D", "AlphaDropout",
        "GaussianDropout", "GaussianNoise", "ActivityRegularization", "RandAugment", "AugMix", "CutMix",
        "MixUp", "RandomFlip", "RandomRotation", "RandomZoom", "RandomTranslation", "RandomShear",
        "RandomPerspective", "RandomContrast", "RandomBrightness", "RandomHue", "RandomSaturation",
        "RandomSharpness", "RandomColorJitter", "RandomGrayscale", "RandomInvert", "RandomErasing",
        "RandomGaussianBlur", "RandomHeight", "RandomWidth"};
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (strcmp(name, idle[i]) == 0)
            return true;
    return false;
}

const keras_type *keras_find_linear(const char *class_name)
{
    static const keras_type idle = {"Identity", KERAS_MOVE, 0, NULL};
    return is_idle_at_inference(class_name) ? &idle : keras_find_among(types, COUNT_OF(types), class_name);
}
