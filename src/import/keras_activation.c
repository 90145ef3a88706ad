/* Keras's activations as neurons that integrate and fire, whose rate is the activation. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "import/keras.h"

bool keras_rectify(importer *im, model *m, const char *name, double cap, keras_value *value)
{
    static const double threshold = 1;
    const spk_read_options *options = im->options;
    model_population pop = {.name = value->owner ? value->owner : name,
                            .shape = value->flow.shape,
                            .channels_first = value->channels_first,
                            .soft_reset =
                                options->soft_reset || (options->calibration.type && !options->hard_reset),
                            .threshold = {&threshold, 1},
                            .input = value->flow};
    value->owner = NULL;
    value->never_negative = true;
    return values_constant(im, cap, &pop.ceiling) && model_add(im, m, &pop, &value->flow);
}

bool keras_settle(importer *im, model *m, keras_value *value)
{
    const char *unkept = value->unkept;
    value->unkept = NULL;
    if (!unkept)
        return true;
    if (im->options->calibration.type)
        return fail_input(im->err,
                          "no spiking neuron computes the %s of \"%s\"; train with a ReLU in its place",
                          unkept, value->unkept_in);
    note(im->options, "\"%s\": its %s is sized as a ReLU, and cannot be calibrated", value->unkept_in,
         unkept);
    return keras_rectify(im, m, value->unkept_in, INFINITY, value);
}

/* Rates cannot be negative, so a leaky rectifier gets a second population for its negative side. */
static bool apply_rectifier(keras_layer *l, values slopes, double cap)
{
    static const double minus_one = -1;
    importer *im = l->im;
    keras_value *value = l->value, negative = *value;
    if (value->never_negative && cap == INFINITY)
        return true;
    if (value->never_negative || (values_uniform(slopes) && value_at(slopes, 0) == 0))
        return keras_rectify(im, l->model, l->name, cap, value);
    const values negation = {&minus_one, 1};
    negative.owner = import_text(im, "%s.negative", value->owner ? value->owner : l->name);
    if (!negative.owner || !keras_rectify(im, l->model, l->name, cap, value) ||
        !flow_scale(im, &negative.flow, negation) ||
        !keras_rectify(im, l->model, NULL, INFINITY, &negative) ||
        !flow_scale(im, &negative.flow, negation) || !flow_scale(im, &negative.flow, slopes))
        return false;
    value->never_negative = false;
    return flow_add(im, &value->flow, &negative.flow);
}

/* For an activation that no neuron computes. One that keeps the order of its inputs may end a model, since
 * the predicted class is the same without it. */
static bool pass_over(keras_layer *l, const char *activation)
{
    static const char *const ordering[] = {"softmax", "log_softmax", "LogSoftmax", "sigmoid", "tanh"};
    l->value->unkept = activation;
    l->value->unkept_in = l->name;
    for (size_t i = 0; i < COUNT_OF(ordering); i++)
        if (strcasecmp(activation, ordering[i]) == 0)
            return true;
    return keras_settle(l->im, l->model, l->value);
}

static bool apply_function(keras_layer *l, const char *name)
{
    static const double default_slope = 0.2;
    if (!*name || strcmp(name, "linear") == 0)
        return true;
    if (strcasecmp(name, "relu") == 0 || strcasecmp(name, "relu6") == 0)
        return apply_rectifier(l, (values){0}, name[4] ? 6 : INFINITY);
    if (strcmp(name, "leaky_relu") == 0)
        return apply_rectifier(l, (values){&default_slope, 1}, INFINITY);
    return pass_over(l, name);
}

static bool apply_by_class(keras_layer *l, const keras_type *type)
{
    return apply_function(l, type->name);
}

static bool apply_relu(keras_layer *l, const keras_type *type)
{
    (void)type;
    tensor cap, slope, alpha, threshold;
    if (!keras_setting(l, "max_value", &cap) || !keras_setting(l, "negative_slope", &slope) ||
        !keras_setting(l, "alpha", &alpha) || !keras_setting(l, "threshold", &threshold))
        return false;
    if (threshold.count && threshold.data[0] != 0)
        return pass_over(l, "jump at a threshold");
    if (cap.count && cap.data[0] <= 0)
        return fail_input(l->im->err, "max_value: %g must be positive", cap.data[0]);
    return apply_rectifier(l, (values){slope.count ? slope.data : alpha.data, 1},
                           cap.count && cap.data[0] < FLT_MAX ? cap.data[0] : INFINITY);
}

static bool apply_prelu(keras_layer *l, const keras_type *type)
{
    (void)type;
    tensor alpha;
    values slopes;
    if (!keras_next_weights(l, "alpha", &alpha))
        return false;
    bool by_first_axis = alpha.shape.rank > 1 && alpha.shape.axes[0] == alpha.count;
    if (alpha.count != shape_size(&l->flow->shape) && !by_first_axis && alpha.shape.rank &&
        alpha.shape.axes[alpha.shape.rank - 1] != alpha.count)
        return fail_input(l->im->err, "shared_axes: its slopes must be one for each channel or each element");
    return tensor_spread(l->im, &alpha, "alpha", &l->flow->shape, by_first_axis, &slopes) &&
           apply_rectifier(l, slopes, INFINITY);
}

/* The activation is a function's name, that name in an object, or a layer. */
bool keras_activate(keras_layer *layer)
{
    const json_t *given = json_object_get(layer->config, "activation");
    if (!json_is_object(given))
        return apply_function(layer, keras_text(layer->config, "activation"));
    if (*keras_text(given, "config"))
        return apply_function(layer, keras_text(given, "config"));
    const keras_type *type = keras_find_activation(keras_text(given, "class_name"));
    keras_layer inner = *layer;
    inner.config = json_object_get(given, "config");
    bool done = type ? type->apply(&inner, type) : pass_over(layer, "own activation");
    layer->weights_read = inner.weights_read;
    return done;
}

static bool apply_activation(keras_layer *l, const keras_type *type)
{
    (void)type;
    return keras_activate(l);
}

/* Layers, and the operations of Keras 3. */
static const keras_type types[] = {
    {"Activation", KERAS_ACTIVATION, 0, apply_activation}, {"ReLU", KERAS_ACTIVATION, 0, apply_relu},
    {"LeakyReLU", KERAS_ACTIVATION, 0, apply_relu},        {"LeakyRelu", KERAS_ACTIVATION, 0, apply_relu},
    {"PReLU", KERAS_ACTIVATION, 0, apply_prelu},           {"Relu", KERAS_ACTIVATION, 0, apply_by_class},
    {"Relu6", KERAS_ACTIVATION, 0, apply_by_class},        {"Softmax", KERAS_ACTIVATION, 0, apply_by_class},
    {"LogSoftmax", KERAS_ACTIVATION, 0, apply_by_class},   {"Sigmoid", KERAS_ACTIVATION, 0, apply_by_class},
    {"Tanh", KERAS_ACTIVATION, 0, apply_by_class},
};

const keras_type *keras_find_activation(const char *class_name)
{
    return keras_find_among(types, COUNT_OF(types), class_name);
}
