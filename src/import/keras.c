/* A Keras model's graph of layers. Each activation becomes a population, and the linear layers between two of
 * them one projection. */
#include "import/keras.h"

#include <math.h>
#include <string.h>

#include "base/name_table.h"
#include "import/calibrate.h"
#include "import/formats.h"

/* One model, which may be a layer of another. */
typedef struct scope {
    importer *im;
    model *model;
    const char *prefix; /* of its populations' names */
    keras_store store;
    unsigned depth;
    const keras_value *given; /* a nested model's input */
    const json_t *layers;
    bool sequential;
    name_table names;
    struct layer_state {
        VEC(uint32_t) sources;
        size_t readers;
        keras_value value;
    } * states;
} scope;

static bool read_model(scope *s, const json_t *description, keras_value *result);

/* The options fill in what the file leaves open, and must agree with the rest. */
static bool find_input_shape(importer *im, const json_t *config, tensor_shape *result)
{
    static const char *const keys[] = {"batch_input_shape", "batch_shape", "build_input_shape"};
    tensor axes = {0};
    for (size_t i = 0; i < COUNT_OF(keys) && !axes.data; i++)
        if (!keras_open_numbers(im, json_object_get(config, keys[i]), 1, &axes))
            return false;
    if (!shape_from_options(im, result))
        return false;
    bool open = !axes.data, agrees = !axes.data || axes.count == result->rank;
    for (size_t i = 0; axes.data && i < axes.count; i++) {
        open |= isnan(axes.data[i]);
        agrees = agrees && (isnan(axes.data[i]) || axes.data[i] == (double)result->axes[i]);
    }
    if (result->rank)
        return agrees || fail_input(im->err, "--input-shape: %s contradicts the shape in the file",
                                    SHAPE_TEXT(*result));
    if (open)
        return fail_input(
            im->err, "the file leaves the input's shape open; give it with --input-shape, such as 32,32,3");
    return shape_from_tensor(im, &axes, "input shape", result);
}

static bool add_input(const scope *s, const json_t *config, const char *name, keras_value *value)
{
    if (s->given) {
        *value = *s->given;
        return true;
    }
    model_population host = {.name = name, .host = true};
    return find_input_shape(s->im, config, &host.shape) && model_add(s->im, s->model, &host, &value->flow);
}

/* `a + b` and the like are operations in Keras 3, and calls of TensorFlow in Keras 2. */
static const keras_type *find_type(const char *class_name, const json_t *config)
{
    static const char *const calls[][2] = {{"__operators__.add", "Add"},
                                           {"math.add", "Add"},
                                           {"nn.relu", "Relu"},
                                           {"nn.relu6", "Relu6"},
                                           {"nn.softmax", "Softmax"}};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(keras_text(config, "function"), calls[i][0]) == 0)
            class_name = calls[i][1];
    const keras_type *type = keras_find_linear(class_name);
    type = type ? type : keras_find_merge(class_name);
    return type ? type : keras_find_activation(class_name);
}

/* Averages of spikes get neurons of their own, which keeps the kernel after them small. */
static bool finish_layer(keras_layer *layer, const keras_type *type)
{
    keras_value *value = layer->value;
    if (type->role == KERAS_SYNAPSES || type->role == KERAS_POOL)
        value->owner = layer->name;
    if (type->role == KERAS_SYNAPSES || type->role == KERAS_AFFINE)
        value->never_negative = false;
    if (type->role == KERAS_POOL && value->never_negative)
        return keras_rectify(layer->im, layer->model, layer->name, INFINITY, value);
    return type->role != KERAS_SYNAPSES || keras_activate(layer);
}

static bool has_weights(const keras_type *type)
{
    return type->role == KERAS_SYNAPSES || type->role == KERAS_AFFINE || strcmp(type->name, "PReLU") == 0;
}

static bool apply_layer(scope *s, const char *class_name, keras_layer *layer)
{
    const keras_type *type = find_type(class_name, layer->config);
    if (!type)
        return fail_input(s->im->err,
                          strstr(class_name, "MaxPool")
                              ? "%s takes a maximum, but the chip only adds; train with average pooling"
                              : "%s layers are not supported",
                          class_name);
    if (type->role == KERAS_MERGE ? layer->input_count < 2 : layer->input_count > 1)
        return fail_input(s->im->err, layer->input_count < 2
                                          ? "a merge needs two layers or more"
                                          : "has several inputs, which only a merge may have");
    if (!type->apply)
        return true;
    if ((type->role != KERAS_MOVE || type->spatial_axes) && !keras_settle(s->im, s->model, layer->value))
        return false;
    if (has_weights(type) &&
        !keras_find_weights(&s->store, class_name, layer->name + strlen(s->prefix), layer))
        return false;
    if (!type->apply(layer, type) || !finish_layer(layer, type))
        return false;
    return layer->weights_read == layer->weights.count ||
           fail_input(s->im->err, "has %zu arrays of weights, but a %s like it takes %zu",
                      layer->weights.count, class_name, layer->weights_read);
}

static bool is_model(const char *class_name)
{
    return strcmp(class_name, "Sequential") == 0 || strcmp(class_name, "Model") == 0 ||
           strcmp(class_name, "Functional") == 0;
}

static bool apply_nested(scope *s, const json_t *description, const keras_layer *layer)
{
    if (s->depth == MAX_IMPORT_DEPTH)
        return fail_input(s->im->err, "models are nested over %d deep, the limit", MAX_IMPORT_DEPTH);
    if (layer->input_count > 1)
        return fail_input(s->im->err, "has several inputs, which a nested model may not have");
    keras_value given = *layer->value;
    scope inner = {.im = s->im, .model = s->model, .depth = s->depth + 1, .given = &given};
    return (inner.prefix = import_text(s->im, "%s.", layer->name)) &&
           keras_find_nested(s->im, &s->store, keras_text(description, "class_name"),
                             layer->name + strlen(s->prefix), &inner.store) &&
           read_model(&inner, description, layer->value);
}

static bool gather_inputs(const scope *s, const struct layer_state *state, keras_layer *layer)
{
    keras_value *inputs = IMPORT_NEW(s->im, keras_value, state->sources.count);
    for (size_t i = 0; inputs && i < state->sources.count; i++) {
        keras_value *source = &s->states[state->sources.items[i]].value;
        if (state->sources.count > 1 && !keras_settle(s->im, s->model, source))
            return false;
        inputs[i] = *source;
    }
    layer->inputs = inputs;
    layer->input_count = state->sources.count;
    if (inputs)
        *layer->value = *inputs;
    return inputs != NULL;
}

static bool read_layer(scope *s, const json_t *model_config, size_t index)
{
    const json_t *description = json_array_get(s->layers, index),
                 *config = json_object_get(description, "config");
    const char *class_name = keras_text(description, "class_name");
    struct layer_state *state = &s->states[index];
    keras_layer layer = {
        .im = s->im, .model = s->model, .config = config, .value = &state->value, .flow = &state->value.flow};
    if (!(layer.name = import_text(s->im, "%s%s", s->prefix, s->names.names.items[index])))
        return false;
    if (strcmp(class_name, "InputLayer") == 0)
        return add_input(s, config, layer.name, layer.value);
    if (!state->sources.count && !s->sequential)
        return fail_input(s->im->err, "has no input");
    if (!(state->sources.count
              ? gather_inputs(s, state, &layer)
              : add_input(s, json_object_get(config, "batch_input_shape") ? config : model_config, "input",
                          layer.value)))
        return false;
    return is_model(class_name) ? apply_nested(s, description, &layer) : apply_layer(s, class_name, &layer);
}

/* A value that several layers read gives up its layer's name, or each might give it to a population. */
static bool share_value(const scope *s, struct layer_state *state)
{
    if (state->readers < 2)
        return true;
    bool settled = keras_settle(s->im, s->model, &state->value);
    state->value.owner = NULL;
    return settled;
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

/* An output that is not simply a population's spikes gets a read-out population, which sums it. */
static bool add_output(const scope *s, uint32_t index)
{
    keras_value *value = &s->states[index].value;
    if (value->unkept)
        note(s->im->options, "\"%s\": its %s is left to the host, so the output is what goes into it",
             value->unkept_in, value->unkept);
    bool plain = flow_is_spikes(&value->flow);
    model_mark_output(s->model, plain ? value->flow.terms->source : (uint32_t)s->model->populations.count);
    if (plain)
        return true;
    model_population pop = {.name = value->owner ? value->owner
                                                 : import_text(s->im, "%s", s->names.names.items[index]),
                            .shape = value->flow.shape,
                            .channels_first = value->channels_first,
                            .input = value->flow};
    model_make_readout(s->im, s->model, &pop);
    return pop.name && model_add(s->im, s->model, &pop, &(flow){0});
}

/* result gets a nested model's one output. */
static bool read_model(scope *s, const json_t *description, keras_value *result)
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
        if (!read_layer(s, config, i) || !share_value(s, &s->states[i]))
            return fail_within(s->im->err, "layer \"%s\": ", s->names.names.items[i]);
    if (result) {
        if (outputs.sources.count != 1)
            return fail_input(s->im->err, "a nested model must have one output");
        *result = s->states[outputs.sources.items[0]].value;
        return true;
    }
    for (size_t i = 0; i < outputs.sources.count; i++)
        if (!add_output(s, outputs.sources.items[i]))
            return false;
    return true;
}

static bool read_description(importer *im, const char *text, size_t size, keras_store store, model *m)
{
    json_t *description = keras_parse(im, text, size);
    if (!description)
        return fail_within(im->err, store.archive ? "config.json: " : "model_config: ");
    bool done = read_model(&(scope){.im = im, .model = m, .prefix = "", .store = store}, description, NULL);
    json_decref(description);
    if (!done || im->options->calibration.type)
        return done && model_calibrate(im, m);
    m->name = UNCALIBRATED_NAME;
    note(im->options, "without --calibrate DATA.npz this import is for sizing a design, and cannot run%s",
         im->options->soft_reset || im->options->hard_reset
             ? ""
             : "; calibrating takes --reset soft, which doubles the compartments");
    return true;
}

bool keras_read(importer *im, model *m)
{
    strings text;
    if (!h5_attribute_strings(im, "", "model_config", &text))
        return false;
    const char *json = text.count ? text.items[0] : "";
    return read_description(im, json, strlen(json), (keras_store){0}, m);
}

bool keras_read_archived(importer *im, const char *config, size_t size, model *m)
{
    return read_description(im, config, size, (keras_store){.archive = true, .group = ""}, m);
}
