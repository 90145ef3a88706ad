/* Keras's layers of several inputs. */
#include <string.h>

#include "import/keras.h"

static bool apply_sum(keras_layer *l, const keras_type *type)
{
    static const double minus_one = -1;
    bool subtracts = strcmp(type->name, "Subtract") == 0;
    for (size_t i = 1; i < l->input_count; i++) {
        flow added = l->inputs[i].flow;
        if ((subtracts && !flow_scale(l->im, &added, (values){&minus_one, 1})) ||
            !flow_add(l->im, l->flow, &added))
            return false;
        l->value->never_negative &= l->inputs[i].never_negative && !subtracts;
    }
    values share;
    l->value->owner = l->name;
    return strcmp(type->name, "Average") != 0 ||
           (values_constant(l->im, 1 / (double)l->input_count, &share) && flow_scale(l->im, l->flow, share));
}

/* Along a picture's channels it is a kernel of one tap, so that the kernels after it stay kernels. */
static bool embed_channels(importer *im, flow *operand, uint32_t axis, uint32_t first,
                           const tensor_shape *whole)
{
    grid in;
    linear kernel;
    uint32_t channels = (uint32_t)whole->axes[axis];
    if (!shape_as_grid(im, &operand->shape, whole->rank - 1, axis == 0, &in))
        return false;
    double *weights = IMPORT_NEW(im, double, (size_t)in.channels *channels);
    for (size_t i = 0; weights && i < in.channels; i++)
        weights[i * channels + first + i] = 1;
    return weights && kernel_create(im, &in, &PLAIN_WINDOW, channels, 1, weights, &kernel) &&
           flow_map(im, operand, &kernel, whole);
}

/* Puts an operand of a concatenation into the whole, from place `first` along an axis. */
static bool embed(importer *im, flow *operand, uint32_t axis, uint32_t first, const tensor_shape *whole)
{
    if ((whole->rank == 2 || whole->rank == 3) && (axis == 0 || axis == whole->rank - 1))
        return embed_channels(im, operand, axis, first, whole);
    uint32_t size = (uint32_t)shape_size(&operand->shape), *places = IMPORT_NEW(im, uint32_t, size);
    uint32_t inner = (uint32_t)shape_count(whole->rank - axis - 1, whole->axes + axis + 1);
    uint32_t run = inner * (uint32_t)operand->shape.axes[axis], stride = inner * (uint32_t)whole->axes[axis];
    for (uint32_t i = 0; places && i < size; i++)
        places[i] = i / run * stride + first * inner + i % run;
    return places && flow_move(im, operand, places, whole);
}

static bool find_joined_shape(const keras_layer *l, uint32_t axis, tensor_shape *whole)
{
    *whole = l->flow->shape;
    for (size_t i = 1; i < l->input_count; i++) {
        const tensor_shape *operand = &l->inputs[i].flow.shape;
        bool fits = operand->rank == whole->rank;
        for (uint32_t other = 0; fits && other < whole->rank; other++)
            fits = other == axis || operand->axes[other] == whole->axes[other];
        if (!fits)
            return fail_input(l->im->err, "its inputs have shapes %s and %s, which do not join",
                              SHAPE_TEXT(l->flow->shape), SHAPE_TEXT(*operand));
        whole->axes[axis] += operand->axes[axis];
    }
    return shape_check(l->im, whole);
}

static bool apply_concatenate(keras_layer *l, const keras_type *type)
{
    (void)type;
    uint32_t axis, first = 0;
    tensor_shape whole;
    if (!keras_axis(l, &axis) || !find_joined_shape(l, axis, &whole))
        return false;
    *l->flow = (flow){0};
    l->value->owner = l->name;
    for (const keras_value *input = l->inputs; input < l->inputs + l->input_count; input++) {
        flow operand = input->flow;
        if (!embed(l->im, &operand, axis, first, &whole) || !flow_add(l->im, l->flow, &operand))
            return false;
        first += (uint32_t)input->flow.shape.axes[axis];
        l->value->never_negative &= input->never_negative;
    }
    return true;
}

static const keras_type types[] = {{"Add", KERAS_MERGE, 0, apply_sum},
                                   {"Subtract", KERAS_MERGE, 0, apply_sum},
                                   {"Average", KERAS_MERGE, 0, apply_sum},
                                   {"Concatenate", KERAS_MERGE, 0, apply_concatenate}};

const keras_type *keras_find_merge(const char *class_name)
{
    return keras_find_among(types, COUNT_OF(types), class_name);
}
