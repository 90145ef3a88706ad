#include "read/json_model.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "draw/rule.h"
#include "network/cell.h"

#define ONE_CURRENT "the chip's synapses add to one current that decays, and the nearest is IF_curr_exp"

/* PyNN's other cells, by the start of their names. */
static const struct {
    const char *start, *advice;
} lacking[] = {
    {"IF_cond_",
     "has conductances, but " ONE_CURRENT " with weights of g * (e_rev - v) nA, at the mean voltage v"},
    {"IF_curr_alpha",
     "has a current that rises, but " ONE_CURRENT
     " with twice the tau_syn and 1.359 times the weights, which keeps their charge and mean time"},
    {"EIF_", "has conductances, adaptation and an exponential spike, but " ONE_CURRENT},
    {"GIF_", "has conductances, adaptation and a random threshold, but " ONE_CURRENT},
    {"HH_", "has conductances and gated channels, but " ONE_CURRENT},
    {"Izhikevich", "has a quadratic voltage and adaptation, but the chip's voltage only leaks; the nearest "
                   "is IF_curr_delta"},
    {"SpikeSourcePoisson", "is no cell here: give the population \"host\": true and \"poisson_hz\""},
    {"SpikeSourceArray",
     "is no cell here: give the population \"host\": true, and its spikes to run with --input"},
};

static bool has_distribution(json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (is_distribution(json_object_iter_value(at)))
            return true;
    return false;
}

bool needs_whole_model(json_t *object)
{
    const char *type = json_string_value(json_object_get(object, "type"));
    bool needs = (type && strcmp(type, "random") == 0) || has_distribution(object) ||
                 has_distribution(json_object_get(object, "neuron"));
    for (const char *const *key = KEYS("cell", "positions", "dimensions", "spacing"); *key; key++)
        needs |= json_object_get(object, *key) != NULL;
    return needs;
}

static bool read_cell_type(const json_t *object, spk_cell *cell, spk_error *err)
{
    const char *name = "";
    size_t type = 0;
    if (!require_key(object, "type", err) || !key_text(object, "type", &name, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        if (strncmp(name, lacking[i].start, strlen(lacking[i].start)) == 0)
            return fail_input(err, "type: %s %s", name, lacking[i].advice);
    bool known = key_choice(object, "type", KEYS("IF_curr_delta", "IF_curr_exp"), &type, err);
    cell->type = (spk_cell_type)type;
    return known;
}

static bool read_cell(array_reader *reader, json_t *object, spk_population_spec *spec, spk_error *err)
{
    if (!json_is_object(object))
        return fail_kind(object, "an object", err);
    spk_cell *cell = POOL_NEW(&reader->store.memory, spk_cell, 1);
    if (!cell)
        return fail_as(err, SPK_NO_MEMORY, ": out of memory");
    spec->cell = cell;
    const char *keys[CELL_PARAMETERS + 2] = {"type"};
    for (cell_parameter which = 0; which < CELL_PARAMETERS; which++)
        keys[which + 1] = cell_parameters[which].key;
    bool read = read_cell_type(object, cell, err) && check_keys(object, keys, err);
    for (cell_parameter which = 0; read && which < CELL_PARAMETERS; which++)
        read = key_array(reader, object, cell_parameters[which].key, cell_array(cell, which), err);
    return read || fail_within(err, ".");
}

bool read_model_keys(array_reader *reader, const json_t *object, spk_population_spec *spec, spk_error *err)
{
    json_t *cell = json_object_get(object, "cell");
    return (!cell || read_cell(reader, cell, spec, err) || fail_within(err, "cell")) &&
           key_array(reader, object, "positions", &spec->positions, err) &&
           key_integer(object, "dimensions", 1, SPK_MAX_DIMENSIONS, (int32_t *)&spec->dimensions, err) &&
           key_positive(object, "spacing", &spec->spacing, err);
}

static bool read_falloff(json_t *object, spk_rule *rule, spk_error *err)
{
    const char *const *shapes = KEYS("gaussian", "exponential");
    size_t shape;
    if (!json_is_object(object))
        return fail_kind(object, "an object such as {\"gaussian\": 4}", err);
    if (!check_keys(object, shapes, err) || !one_key_of(object, shapes, &shape, err) ||
        !key_positive(object, shapes[shape], &rule->falloff_length, err))
        return fail_within(err, ".");
    rule->falloff = SPK_FALLOFF_GAUSSIAN + (spk_falloff)shape;
    return true;
}

static bool read_period(const json_t *object, spk_rule *rule, spk_error *err)
{
    const json_t *period = json_object_get(object, "period");
    if (json_is_array(period))
        return key_reals(object, "period", 1, SPK_MAX_DIMENSIONS, rule->period, err);
    bool read = key_positive(object, "period", &rule->period[0], err);
    for (int axis = 1; axis < SPK_MAX_DIMENSIONS; axis++)
        rule->period[axis] = rule->period[0];
    return read;
}

bool read_rule(pool *memory, const json_t *object, double scale, const spk_rule **result, spk_error *err)
{
    spk_rule *rule = POOL_NEW(memory, spk_rule, 1);
    if (!rule)
        return fail_memory(err);
    *result = rule;
    json_t *falloff = json_object_get(object, "falloff");
    size_t type;
    bool self_connections = true;
    if (!one_key_of(object, rule_names, &type, err) ||
        !key_real(object, rule_names[type], &rule->amount, err) ||
        !key_flag(object, "with_replacement", &rule->with_replacement, err) ||
        !key_flag(object, "allow_self_connections", &self_connections, err) ||
        !key_positive(object, "max_distance", &rule->max_distance, err) || !read_period(object, rule, err))
        return false;
    rule->type = (spk_rule_type)type;
    rule->no_self_connections = !self_connections;
    if (type != SPK_RULE_PROBABILITY && rule->amount == floor(rule->amount) && rule->amount > 0)
        rule->amount = rint(rule->amount * scale * (type == SPK_RULE_TOTAL ? scale : 1));
    return !falloff || read_falloff(falloff, rule, err) || fail_within(err, "falloff");
}
