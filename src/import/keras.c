/* A Keras model's graph of layers. Each layer with synapses becomes a population, but only once something
 * needs its spikes: until then, normalisation and additions fold into it. */
#include "import/keras.h"

#include <string.h>

#include "base/json_text.h"
#include "base/name_table.h"
#include "import/formats.h"

typedef struct output {
    flow flow;
    const char *owner; /* the layer whose neurons the flow is for; NULL if it has only come from spikes */
} output;

/* One model, which may be a layer of another. */
typedef struct scope {
    importer *im;
    model *model;
    const char *prefix; /* of its populations' names */
    const char *group;  /* that holds all of a nested model's weights; NULL at the top */
    unsigned depth;
    const output *given; /* a nested model's input */
    const json_t *layers;
    bool sequential;
    name_table names;
    struct layer_state {
        VEC(uint32_t) sources;
        size_t readers;
        output output;
    } * states;
} scope;

static bool read_model(scope *s, const json_t *description, output *result);

/* Integrate-and-fire neurons whose rate is the activation: 1 is a spike in every step. */
static bool make_neurons(const scope *s, const char *name, output *out)
{
    static const double threshold = 1;
    model_population pop = {.name = out->owner ? out->owner : name,
                            .shape = out->flow.shape,
                            .soft_reset = s->im->options->soft_reset,
                            .threshold = {&threshold, 1},
                            .input = out->flow};
    out->owner = NULL;
    return model_add(s->im, s->model, &pop, &out->flow);
}

static bool need_spikes(const scope *s, output *out)
{
    return !out->owner || make_neurons(s, NULL, out);
}

static bool add_input(const scope *s, const json_t *config, const char *name, output *out)
{
    if (s->given) {
        *out = *s->given;
        return true;
    }
    static const char *const keys[] = {"batch_input_shape", "batch_shape", "build_input_shape"};
    tensor axes = {0};
    for (size_t i = 0; i < COUNT_OF(keys) && !axes.data; i++)
        if (!keras_numbers(s->im, json_object_get(config, keys[i]), keys[i], 1, &axes))
            return false;
    if (!axes.data)
        return fail_input(s->im->err,
                          "the input's shape is not in the file; build the model before saving it");
    model_population host = {.name = name, .host = true};
    return shape_from_tensor(s->im, &axes, "input shape", &host.shape) &&
           model_add(s->im, s->model, &host, &out->flow);
}

/* Whether a weight's path is ".../layer/weight". */
static bool belongs_to(const char *path, const char *layer)
{
    const char *end = strrchr(path, '/');
    size_t length = strlen(layer);
    if (!end || (size_t)(end - path) < length)
        return false;
    const char *start = end - length;
    return strncmp(start, layer, length) == 0 && (start == path || start[-1] == '/');
}

static bool list_weights(const scope *s, const char *name, keras_layer *layer)
{
    layer->group = s->group ? s->group : import_text(s->im, "model_weights/%s", name);
    if (!layer->group)
        return false;
    if (!s->group && !h5_has(s->im, "model_weights", name))
        return true;
    if (!h5_attribute_strings(s->im, layer->group, "weight_names", &layer->weights))
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < layer->weights.count; i++)
        if (!s->group || belongs_to(layer->weights.items[i], name))
            layer->weights.items[kept++] = layer->weights.items[i];
    layer->weights.count = kept;
    return true;
}

static bool activate(const scope *s, const keras_type *type, const json_t *config, const char *name,
                     output *out)
{
    const char *activation = keras_text(config, "activation");
    if (json_is_object(json_object_get(config, "activation")))
        activation = "activation";
    if (type->role == KERAS_ACTIVATION && !*activation)
        activation = type->name;
    if (!*activation || strcmp(activation, "linear") == 0)
        return true;
    if (strcasecmp(activation, "relu") != 0)
        note(s->im->options, "\"%s\": its %s acts as a ReLU", name, activation);
    return (!out->owner && flow_is_spikes(&out->flow)) || make_neurons(s, name, out);
}

static bool apply_layer(const scope *s, const char *class_name, const json_t *config, const char *name,
                        output *out)
{
    const keras_type *type = keras_find_type(class_name);
    if (!type)
        return fail_input(s->im->err,
                          strstr(class_name, "MaxPool")
                              ? "%s takes a maximum, but the chip only adds; train with average pooling"
                              : "%s layers are not supported",
                          class_name);
    if (strcmp(keras_text(config, "data_format"), "channels_first") == 0)
        return fail_input(s->im->err, "data_format: only channels_last is supported");
    /* Padding is no part of the neurons before it. */
    if ((type->role == KERAS_SYNAPSES || type->spatial_axes) && !need_spikes(s, out))
        return false;
    keras_layer layer = {.im = s->im, .config = config, .flow = &out->flow};
    if (type->apply && !(list_weights(s, name + strlen(s->prefix), &layer) && type->apply(&layer, type)))
        return false;
    if (layer.weights_read < layer.weights.count)
        return fail_input(s->im->err, "has %zu arrays of weights, but a %s like it takes %zu",
                          layer.weights.count, class_name, layer.weights_read);
    if (type->role == KERAS_SYNAPSES)
        out->owner = name;
    return activate(s, type, config, name, out);
}

static bool is_model(const char *class_name)
{
    return strcmp(class_name, "Sequential") == 0 || strcmp(class_name, "Model") == 0 ||
           strcmp(class_name, "Functional") == 0;
}

static bool apply_nested(const scope *s, const json_t *layer, const char *name, output *out)
{
    if (s->depth == MAX_IMPORT_DEPTH)
        return fail_input(s->im->err, "models are nested over %d deep, the limit", MAX_IMPORT_DEPTH);
    if (!need_spikes(s, out))
        return false;
    output given = *out;
    scope inner = {.im = s->im, .model = s->model, .depth = s->depth + 1, .given = &given};
    return (inner.prefix = import_text(s->im, "%s.", name)) &&
           (inner.group = s->group ? s->group : import_text(s->im, "model_weights/%s", name)) &&
           read_model(&inner, layer, out);
}

/* `a + b` is an Add in Keras 3, and this function in Keras 2. */
static bool is_addition(const char *class_name, const json_t *config)
{
    return strcmp(class_name, "Add") == 0 || strcmp(keras_text(config, "function"), "__operators__.add") == 0;
}

static bool read_layer(const scope *s, const json_t *model_config, size_t index)
{
    const json_t *layer = json_array_get(s->layers, index), *config = json_object_get(layer, "config");
    const char *class_name = keras_text(layer, "class_name");
    struct layer_state *state = &s->states[index];
    output *out = &state->output;
    const char *name = import_text(s->im, "%s%s", s->prefix, s->names.names.items[index]);
    if (!name)
        return false;
    if (strcmp(class_name, "InputLayer") == 0)
        return add_input(s, config, name, out);
    if (is_addition(class_name, config)) {
        out->owner = name;
        for (size_t i = 0; i < state->sources.count; i++)
            if (!flow_add(s->im, &out->flow, &s->states[state->sources.items[i]].output.flow))
                return false;
        return state->sources.count > 1 || fail_input(s->im->err, "an addition needs two layers or more");
    }
    if (state->sources.count)
        *out = s->states[state->sources.items[0]].output;
    else if (!s->sequential)
        return fail_input(s->im->err, "has no input");
    else if (!add_input(s, json_object_get(config, "batch_input_shape") ? config : model_config, "input",
                        out))
        return false;
    if (!(is_model(class_name) ? apply_nested(s, layer, name, out)
                               : apply_layer(s, class_name, config, name, out)))
        return false;
    return state->sources.count <= 1 ||
           fail_input(s->im->err, "has several inputs, which only an Add may have");
}

/* Every version names a tensor as [layer, call, output], somewhere among a call's arguments. */
static bool find_sources(scope *s, const json_t *value, struct layer_state *reader)
{
    const char *name = json_string_value(json_array_get(value, 0)), *key;
    if (name && json_is_number(json_array_get(value, 1))) {
        uint32_t source = name_table_find(&s->names, name, strlen(name));
        if (source == NAME_ABSENT)
            return fail_input(s->im->err, "takes its input from \"%s\", which is no earlier layer", name);
        s->states[source].readers++;
        if (!IMPORT_PUSH(s->im, &reader->sources, source))
            return false;
    }
    json_t *inner;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!find_sources(s, json_array_get(value, i), reader))
            return false;
    json_object_foreach((json_t *)value, key, inner)
    {
        if (!find_sources(s, inner, reader))
            return false;
    }
    return true;
}

static bool link_layer(scope *s, size_t index, const char *name)
{
    const json_t *calls = json_object_get(json_array_get(s->layers, index), "inbound_nodes");
    if (!*name || name_table_find(&s->names, name, strlen(name)) != NAME_ABSENT)
        return fail_input(s->im->err, "every layer needs a name of its own");
    if (json_array_size(calls) > 1)
        return fail_input(s->im->err, "is called %zu times; shared layers are not supported",
                          json_array_size(calls));
    if (s->sequential && index) {
        s->states[index - 1].readers++;
        if (!IMPORT_PUSH(s->im, &s->states[index].sources, (uint32_t)index - 1))
            return false;
    }
    return (s->sequential || find_sources(s, calls, &s->states[index])) &&
           (name_table_add(&s->im->memory, &s->names, name) || fail_memory(s->im->err));
}

/* result gets a nested model's one output. */
static bool read_model(scope *s, const json_t *description, output *result)
{
    const json_t *config = json_object_get(description, "config");
    s->layers = json_is_array(config) ? config : json_object_get(config, "layers");
    s->sequential = strcmp(keras_text(description, "class_name"), "Sequential") == 0;
    size_t count = json_array_size(s->layers);
    if (count == 0 || count > MAX_IMPORT_NODES)
        return fail_input(s->im->err,
                          "model_config: must be a Sequential or functional model of 1 to %d layers",
                          MAX_IMPORT_NODES);
    if (!(s->states = IMPORT_NEW(s->im, struct layer_state, count)))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = keras_text(json_object_get(json_array_get(s->layers, i), "config"), "name");
        if (!link_layer(s, i, name))
            return fail_within(s->im->err, "layer \"%s\": ", name);
    }
    struct layer_state outputs = {0};
    if (s->sequential ? !IMPORT_PUSH(s->im, &outputs.sources, (uint32_t)count - 1)
                      : !find_sources(s, json_object_get(config, "output_layers"), &outputs))
        return false;
    s->states[count - 1].readers += s->sequential;
    for (size_t i = 0; i < count; i++)
        if (!read_layer(s, config, i) || (s->states[i].readers != 1 && !need_spikes(s, &s->states[i].output)))
            return fail_within(s->im->err, "layer \"%s\": ", s->names.names.items[i]);
    if (result) {
        if (outputs.sources.count != 1)
            return fail_input(s->im->err, "a nested model must have one output");
        *result = s->states[outputs.sources.items[0]].output;
        return true;
    }
    for (size_t i = 0; i < outputs.sources.count; i++) {
        uint32_t index = outputs.sources.items[i];
        output *out = &s->states[index].output;
        const char *name = import_text(s->im, "%s", s->names.names.items[index]);
        if (!name || ((out->owner || !flow_is_spikes(&out->flow)) && !make_neurons(s, name, out)))
            return false;
    }
    return true;
}

bool keras_read(importer *im, model *m)
{
    strings text;
    if (!h5_attribute_strings(im, "", "model_config", &text))
        return false;
    const char *json = text.count ? text.items[0] : "";
    json_t *description = parse_json_text(json, strlen(json), JSON_DECODE_INT_AS_REAL, im->err);
    if (!description)
        return fail_within(im->err, "model_config: ");
    note(im->options, "a Keras model has no thresholds, so this import is for sizing a design: its neurons "
                      "integrate and fire at an activation of 1, and are not calibrated");
    bool done = read_model(&(scope){.im = im, .model = m, .prefix = ""}, description, NULL);
    json_decref(description);
    return done;
}
