#include "read/json_spec.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "chip/chip.h"
#include "network/attribute.h"
#include "read/json_model.h"

#define PROJECTION_KEYS "from", "to", "type", "weights", "delays", "weight_exp"

enum { POOL = SPK_PROJECTION_CONV + 1, RANDOM };

const char *const projection_types[] = {[SPK_PROJECTION_DENSE] = "dense",
                                        [SPK_PROJECTION_SPARSE] = "sparse",
                                        [SPK_PROJECTION_ONE_TO_ONE] = "one_to_one",
                                        [SPK_PROJECTION_CONV] = "conv",
                                        [POOL] = "pool",
                                        [RANDOM] = "random",
                                        NULL};
const char *const reset_modes[] = {"hard", "soft", NULL};

static const char *const *const projection_keys[] = {
    [SPK_PROJECTION_DENSE] = KEYS(PROJECTION_KEYS),
    [SPK_PROJECTION_SPARSE] = KEYS(PROJECTION_KEYS, "pre", "post"),
    [SPK_PROJECTION_ONE_TO_ONE] = KEYS(PROJECTION_KEYS),
    [SPK_PROJECTION_CONV] = KEYS(PROJECTION_KEYS, "kernel", "stride", "dilation", "padding", "groups"),
    [POOL] = KEYS(PROJECTION_KEYS, "kernel", "stride", "dilation", "padding"),
    [RANDOM] = KEYS(PROJECTION_KEYS, RULE_KEYS)};

static bool read_shape(const json_t *object, double scale, spk_population_spec *spec, spk_error *err)
{
    int32_t size = 0;
    uint32_t shape[SPK_MAX_RANK];
    if (!key_integer(object, "size", 1, INT32_MAX, &size, err) ||
        !key_integers(object, "shape", 1, shape, &spec->rank, err))
        return false;
    for (uint32_t axis = 0; axis < spec->rank; axis++)
        spec->shape[axis] = shape[axis];
    if (spec->rank && scale != 1)
        return fail_input(err, "shape: cannot follow the network's \"scale\"; only a \"size\" does");
    if (!spec->rank) {
        spec->shape[spec->rank++] = (uint64_t)fmin(fmax(rint(size * scale), 1), UINT32_MAX);
        return size || fail_input(err, "size: missing; a population needs a \"size\" or a \"shape\"");
    }
    if (size && (uint64_t)size != shape_count(spec->rank, spec->shape))
        return fail_input(err, "size: %d does not agree with the shape %s", size,
                          format_shape(spec->rank, spec->shape).text);
    return true;
}

static bool read_neuron(spec_reader *reader, json_t *neuron, spk_population_spec *spec, spk_error *err)
{
    if (!json_is_object(neuron))
        return fail_kind(neuron, "an object", err);
    size_t reset = 0;
    if (!check_keys(neuron, KEYS("threshold", "current_decay", "voltage_decay", "refractory", "reset"),
                    err) ||
        !key_array(&reader->arrays, neuron, "threshold", &spec->threshold, err) ||
        !key_array(&reader->arrays, neuron, "current_decay", &spec->current_decay, err) ||
        !key_array(&reader->arrays, neuron, "voltage_decay", &spec->voltage_decay, err) ||
        !key_array(&reader->arrays, neuron, "refractory", &spec->refractory, err) ||
        !key_choice(neuron, "reset", reset_modes, &reset, err))
        return fail_within(err, ".");
    spec->soft_reset = reset;
    return true;
}

static bool read_names(spec_reader *reader, const json_t *list, spk_population_spec *spec, spk_error *err)
{
    size_t count = json_array_size(list);
    uint64_t size = shape_count(spec->rank, spec->shape);
    if (count != size)
        return fail_input(err, "names: has %zu, but needs one per neuron (%" PRIu64 ")", count, size);
    const char **names = POOL_NEW(&reader->arrays.store.memory, const char *, count);
    if (!names)
        return fail_as(err, SPK_NO_MEMORY, "names: out of memory");
    for (size_t i = 0; i < count; i++)
        if (!(names[i] = json_string_value(json_array_get(list, i))))
            return fail_kind(json_array_get(list, i), "a string", err) || fail_within(err, "names[%zu]", i);
    spec->names = names;
    return true;
}

/* A name that stands twice is the builder's to refuse. */
static bool remember_shape(spec_reader *reader, const spk_population_spec *spec, spk_error *err)
{
    source_shape shape = {spec->rank, (uint32_t)spec->shape[spec->channels_first ? 0 : spec->rank - 1]};
    return name_table_find(&reader->populations, spec->name, strlen(spec->name)) != NAME_ABSENT ||
           (VEC_PUSH(&reader->memory, &reader->shapes, shape) &&
            name_table_add(&reader->memory, &reader->populations, spec->name)) ||
           fail_as(err, SPK_NO_MEMORY, "name: out of memory");
}

static bool read_attributes(spec_reader *reader, const json_t *object, spk_population_spec *spec,
                            spk_error *err)
{
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++)
        if (!key_array(&reader->arrays, object, attribute_kinds[which].key, spec_attribute(spec, which), err))
            return false;
    return true;
}

bool read_population_spec(spec_reader *reader, json_t *object, spk_population_spec *spec, spk_error *err)
{
    *spec = (spk_population_spec){.name = ""};
    json_t *neuron = json_object_get(object, "neuron");
    const json_t *names = NULL;
    return check_keys(object,
                      KEYS("name", "size", "shape", "channels_first", "host", "neuron", "bias", "bias_exp",
                           "names", "rate", "cell", "poisson_hz", "positions", "dimensions", "spacing",
                           "start_voltage", "zero_mv", "voltage_mv", "current_na"),
                      err) &&
           require_key(object, "name", err) && key_text(object, "name", &spec->name, err) &&
           read_shape(object, reader->scale, spec, err) &&
           key_flag(object, "channels_first", &spec->channels_first, err) &&
           key_flag(object, "host", &spec->host, err) &&
           (!neuron || read_neuron(reader, neuron, spec, err) || fail_within(err, "neuron")) &&
           key_array(&reader->arrays, object, "bias", &spec->bias, err) &&
           key_array(&reader->arrays, object, "bias_exp", &spec->bias_exp, err) &&
           key_array(&reader->arrays, object, "rate", &spec->rate, err) &&
           read_attributes(reader, object, spec, err) &&
           read_model_keys(&reader->arrays, object, spec, err) && key_list(object, "names", &names, err) &&
           (!names || read_names(reader, names, spec, err)) && remember_shape(reader, spec, err);
}

/* [y, x], or one number: for both, or in one dimension for x alone. */
static bool key_pair(const json_t *object, const char *key, bool one_dimension, uint32_t pair[2],
                     spk_error *err)
{
    uint32_t values[SPK_MAX_RANK], count = 0;
    if (!key_integers(object, key, 1, values, &count, err))
        return false;
    if (count > 2)
        return fail_input(err, "%s: has %u numbers, but needs one, or two: [y, x]", key, count);
    if (count) {
        pair[0] = count == 1 && one_dimension ? 1 : values[0];
        pair[1] = values[count - 1];
    }
    return true;
}

static bool read_padding(const json_t *object, bool one_dimension, spk_projection_spec *spec, spk_error *err)
{
    if (json_is_string(json_object_get(object, "padding"))) {
        size_t mode = 0;
        bool known = key_choice(object, "padding", KEYS("valid", "same"), &mode, err);
        spec->same_padding = mode;
        return known;
    }
    uint32_t values[SPK_MAX_RANK] = {0}, count = 1;
    if (!key_integers(object, "padding", 0, values, &count, err))
        return false;
    if (count == 3 || count > 4)
        return fail_input(
            err, "padding: has %u numbers, but needs one, two, or four: [top, bottom, left, right]", count);
    for (uint32_t side = 0; side < 4; side++) {
        if (one_dimension && count < 4)
            spec->padding[side] = side < 2 ? 0 : values[(side - 2) % count];
        else
            spec->padding[side] = values[side * count / 4];
    }
    return true;
}

/* A pool is a convolution that keeps each channel to itself, and steps by its own size. */
static bool read_convolution(const spec_reader *reader, const json_t *object, bool is_pool,
                             spk_projection_spec *spec, spk_error *err)
{
    static const int8_t one = 1;
    uint32_t source = name_table_find(&reader->populations, spec->from, strlen(spec->from));
    source_shape shape = source == NAME_ABSENT ? (source_shape){0} : reader->shapes.items[source];
    bool one_dimension = spec->weights.rank ? spec->weights.rank == 3 : shape.rank == 2;
    if ((is_pool && !require_key(object, "kernel", err)) ||
        !key_pair(object, "kernel", one_dimension, spec->kernel, err))
        return false;
    if (is_pool) {
        if (spec->weights.type == SPK_ABSENT)
            spec->weights = (spk_array){.data = &one, .type = SPK_INT8};
        spec->groups = shape.channels;
        memcpy(spec->stride, spec->kernel, sizeof spec->stride);
    }
    return key_pair(object, "stride", one_dimension, spec->stride, err) &&
           key_pair(object, "dilation", one_dimension, spec->dilation, err) &&
           read_padding(object, one_dimension, spec, err) &&
           key_integer(object, "groups", 1, INT32_MAX, (int32_t *)&spec->groups, err);
}

bool read_projection_spec(spec_reader *reader, json_t *object, spk_projection_spec *spec, spk_error *err)
{
    size_t type = SPK_PROJECTION_DENSE;
    if (!json_object_get(object, "type")) /* it may be there, misspelt */
        return check_keys(object,
                          KEYS(PROJECTION_KEYS, "pre", "post", "kernel", "stride", "dilation", "padding",
                               "groups", RULE_KEYS),
                          err) &&
               fail_input(err, "type: missing");
    if (!key_choice(object, "type", projection_types, &type, err))
        return false;
    *spec = (spk_projection_spec){.from = "",
                                  .type = type == POOL     ? SPK_PROJECTION_CONV
                                          : type == RANDOM ? SPK_PROJECTION_SPARSE
                                                           : (spk_projection_type)type};
    return check_keys(object, projection_keys[type], err) && require_key(object, "from", err) &&
           key_text(object, "from", &spec->from, err) && key_text(object, "to", &spec->to, err) &&
           key_integer(object, "weight_exp", -MAX_WEIGHT_EXP, MAX_WEIGHT_EXP, &spec->weight_exp, err) &&
           key_array(&reader->arrays, object, "weights", &spec->weights, err) &&
           key_array(&reader->arrays, object, "delays", &spec->delays, err) &&
           key_array(&reader->arrays, object, "pre", &spec->pre, err) &&
           key_array(&reader->arrays, object, "post", &spec->post, err) &&
           (type != RANDOM ||
            read_rule(&reader->arrays.store.memory, object, reader->scale, &spec->rule, err)) &&
           (spec->type != SPK_PROJECTION_CONV || read_convolution(reader, object, type == POOL, spec, err));
}
