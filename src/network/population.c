/* Adding a population. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "network/attribute.h"
#include "network/build.h"

enum { MAX_RATE = 1000000 };

static bool set_shape(population *pop, const spk_population_spec *spec, spk_error *err)
{
    if (spec->rank < 1 || spec->rank > SPK_MAX_RANK)
        return fail_input(err, "shape: has %u axes, but must have 1 to %d", spec->rank, SPK_MAX_RANK);
    uint64_t size = shape_count(spec->rank, spec->shape);
    if (size == 0)
        return fail_input(err, "shape: %s holds no neuron", format_shape(spec->rank, spec->shape).text);
    if (size > MAX_NEURONS - pop->first)
        return fail_input(err, "shape: %s takes the network over the limit of %d neurons",
                          format_shape(spec->rank, spec->shape).text, MAX_NEURONS);
    pop->size = (uint32_t)size;
    pop->rank = spec->rank;
    for (uint32_t axis = 0; axis < spec->rank; axis++)
        pop->shape[axis] = (uint32_t)spec->shape[axis];
    pop->channels = pop->shape[pop->channels_first ? 0 : pop->rank - 1];
    pop->width = pop->rank == 1 ? 1 : pop->shape[pop->rank - (pop->channels_first ? 1 : 2)];
    pop->height = pop->size / pop->channels / pop->width;
    return true;
}

bool array_covers(const spk_array *array, const population *pop)
{
    uint64_t size = pop->size, shape[SPK_MAX_RANK];
    for (uint32_t axis = 0; axis < pop->rank; axis++)
        shape[axis] = pop->shape[axis];
    return array_has_shape(array, 1, &size) || array_has_shape(array, pop->rank, shape);
}

bool array_check_spread(const spk_array *array, const char *name, const population *pop, spk_error *err)
{
    if (!array_check(array, name, err))
        return false;
    uint64_t channels = pop->channels;
    if (array_count(array) == 1 || array_has_shape(array, 1, &channels) || array_covers(array, pop))
        return true;
    shape_text shape = format_shape(array->rank, array->shape);
    if (pop->channels == pop->size || pop->channels == 1)
        return fail_input(err, "%s: has shape %s, but needs one value, or one per neuron (%u)", name,
                          shape.text, pop->size);
    return fail_input(err,
                      "%s: has shape %s, but needs one value, one per channel (%u), or one per neuron (%u, "
                      "flat or in the population's shape)",
                      name, shape.text, pop->channels, pop->size);
}

/* Keeps one value, or one per channel, if that says the same. Values are any four bytes each. */
static void *condense(pool *memory, const population *pop, void *values, uint32_t *count)
{
    enum { SIZE = sizeof(int32_t) };
    char *bytes = values;
    if (memcmp(bytes, bytes + SIZE, (size_t)(*count - 1) * SIZE) == 0) {
        *count = 1;
    } else if (*count > pop->channels) {
        for (uint32_t neuron = 0; neuron < pop->size; neuron++) {
            size_t first = neuron_at(pop, 0, neuron_channel(pop, neuron));
            if (memcmp(bytes + (size_t)neuron * SIZE, bytes + first * SIZE, SIZE) != 0)
                return values;
        }
        *count = pop->channels;
        for (uint32_t channel = 0; channel < *count; channel++)
            memmove(bytes + (size_t)channel * SIZE, bytes + (size_t)neuron_at(pop, 0, channel) * SIZE, SIZE);
    }
    return pool_resize(memory, values, *count, SIZE);
}

static bool set_parameter(pool *memory, const population *pop, parameter *values, const spk_array *given,
                          const field *range, int32_t fallback, spk_error *err)
{
    const spk_array *array =
        given->type == SPK_ABSENT ? &(spk_array){.data = &fallback, .type = SPK_INT32} : given;
    if (!array_check_spread(array, range->name, pop, err))
        return false;
    values->count = (uint32_t)array_count(array);
    values->values = POOL_NEW(memory, int32_t, values->count);
    if (!values->values)
        return fail_memory(err);
    if (!array_read(array, range, 0, values->count, values->values, err))
        return false;
    values->values = condense(memory, pop, values->values, &values->count);
    return values->values || fail_memory(err);
}

bool network_replace_parameter(spk_network *network, const population *pop, parameter *replaced,
                               const int32_t *values, spk_error *err)
{
    static const field any = {.name = "parameter", .low = INT32_MIN, .high = INT32_MAX};
    return set_parameter(&network->memory, pop, replaced, &(spk_array){values, SPK_INT32, 1, {pop->size}},
                         &any, 0, err);
}

static bool set_parameters(pool *memory, population *pop, const spk_population_spec *spec, spk_error *err)
{
    field threshold = {.name = "neuron.threshold", .high = MAX_THRESHOLD, .scalable = true};
    static const field current_decay = {.name = "neuron.current_decay", .high = MAX_CURRENT_DECAY};
    static const field voltage_decay = {.name = "neuron.voltage_decay", .high = MAX_VOLTAGE_DECAY};
    static const field refractory = {
        .name = "neuron.refractory", .low = 1, .high = MAX_REFRACTORY, .unit = " steps"};
    static const field bias = {.name = "bias", .low = -MAX_BIAS - 1, .high = MAX_BIAS, .scalable = true};
    static const field bias_exp = {.name = "bias_exp", .high = MAX_BIAS_EXP};
    if (pop->soft_reset) { /* the reset is a synapse, which must hold the threshold */
        threshold.high = SPK_MAX_WEIGHT;
        threshold.limit = "a soft reset's limit of";
    }
    return set_parameter(memory, pop, &pop->threshold, &spec->threshold, &threshold, DEFAULT_THRESHOLD,
                         err) &&
           set_parameter(memory, pop, &pop->current_decay, &spec->current_decay, &current_decay,
                         MAX_CURRENT_DECAY, err) &&
           set_parameter(memory, pop, &pop->voltage_decay, &spec->voltage_decay, &voltage_decay, 0, err) &&
           set_parameter(memory, pop, &pop->refractory, &spec->refractory, &refractory, 1, err) &&
           set_parameter(memory, pop, &pop->bias, &spec->bias, &bias, 0, err) &&
           set_parameter(memory, pop, &pop->bias_exp, &spec->bias_exp, &bias_exp, 0, err);
}

static bool set_rates(pool *memory, population *pop, const spk_array *given, spk_error *err)
{
    const spk_array *array =
        given->type == SPK_ABSENT ? &(spk_array){.data = &(float){1}, .type = SPK_FLOAT32} : given;
    if (!array_check_spread(array, "rate", pop, err))
        return false;
    pop->rate_count = (uint32_t)array_count(array);
    pop->rates = POOL_NEW(memory, float, pop->rate_count);
    if (!pop->rates)
        return fail_memory(err);
    for (uint32_t i = 0; i < pop->rate_count; i++) {
        double rate = array_real(array, i);
        if (!(rate >= 0 && rate <= MAX_RATE)) {
            error_set(err, SPK_BAD_INPUT, " is not a rate from 0 to %d", MAX_RATE);
            return array_blame(array, "rate", i, err);
        }
        pop->rates[i] = rate > 0 ? (float)rate : 0;
    }
    pop->rates = condense(memory, pop, pop->rates, &pop->rate_count);
    return pop->rates || fail_memory(err);
}

static bool set_attribute(pool *memory, population *pop, spk_attribute which, const spk_array *given,
                          double step_ms, spk_error *err)
{
    const attribute_kind *kind = &attribute_kinds[which];
    if (given->type == SPK_ABSENT)
        return true;
    if (kind->on_host != pop->host)
        return fail_input(err, "%s: %s", kind->key,
                          pop->host ? "a host population has no voltage or current"
                                    : "only a host population has it; give one \"host\": true, and let it "
                                      "project to this one");
    if (!array_check_spread(given, kind->key, pop, err))
        return false;
    uint32_t given_count = (uint32_t)array_count(given), count = given_count > 1 ? pop->size : 1;
    float *values = POOL_NEW(memory, float, count);
    if (!values)
        return fail_memory(err);
    bool same = true;
    for (uint32_t neuron = 0; neuron < count; neuron++) {
        uint32_t index = value_index(pop, given_count, neuron);
        if (!attribute_check(which, array_real(given, index), step_ms, err))
            return array_blame(given, kind->key, index, err);
        values[neuron] = (float)array_real(given, index) + 0.0F; /* which is never -0 */
        same &= values[neuron] == values[0];
    }
    pop->attributes[which] = (spk_values){values, same ? 1 : count};
    return true;
}

static bool set_attributes(pool *memory, population *pop, const spk_population_spec *spec, double step_ms,
                           spk_error *err)
{
    if (spec->cell)
        return fail_input(err, "cell: " ONLY_WHOLE);
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++)
        if (!set_attribute(memory, pop, which, spec_attribute(spec, which), step_ms, err))
            return false;
    return true;
}

static bool set_neuron_names(pool *memory, population *pop, const char *const *names, spk_error *err)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < pop->size; i++) {
        if (!check_name(names[i], err))
            return fail_within(err, "names[%u]", i);
        bytes += strlen(names[i]) + 1;
    }
    pop->names = POOL_NEW(memory, char *, pop->size);
    char *text = POOL_NEW(memory, char, bytes);
    if (!pop->names || !text)
        return fail_memory(err);
    for (uint32_t i = 0; i < pop->size; i++) {
        pop->names[i] = text;
        text = stpcpy(text, names[i]) + 1;
    }
    return true;
}

static bool set_name(pool *memory, population *pop, const spk_network *network, const char *name,
                     spk_error *err)
{
    if (!check_name(name, err))
        return fail_within(err, "name");
    if (!*name)
        return fail_input(err, "name: is empty");
    if (name_table_find(&network->population_names, name, strlen(name)) != NAME_ABSENT)
        return fail_input(err, "name: another population is named \"%s\"", name);
    if (network->populations.count == MAX_POPULATIONS)
        return fail_input(err, "name: \"%s\" is over the limit of %d populations", name, MAX_POPULATIONS);
    pop->name = pool_string(memory, name);
    return pop->name || fail_memory(err);
}

bool spk_network_add_population(spk_network *network, const spk_population_spec *spec, spk_error *err)
{
    pool memory = {0};
    population pop = {.first = network->neuron_count,
                      .channels_first = spec->channels_first,
                      .host = spec->host,
                      .soft_reset = spec->soft_reset && !spec->host};
    bool built = set_name(&memory, &pop, network, spec->name, err) && set_shape(&pop, spec, err) &&
                 set_parameters(&memory, &pop, spec, err) && set_rates(&memory, &pop, &spec->rate, err) &&
                 set_attributes(&memory, &pop, spec, network->step_ms, err) &&
                 (!spec->names || set_neuron_names(&memory, &pop, spec->names, err));
    if (built && !(VEC_RESERVE(&network->memory, &network->populations, 1) &&
                   name_table_add(&network->memory, &network->population_names, pop.name)))
        built = fail_memory(err);
    if (built) {
        network->populations.items[network->populations.count++] = pop;
        network->neuron_count += pop.size;
        pool_adopt(&network->memory, &memory);
    }
    pool_free(&memory);
    return built;
}

spk_network *network_create_outline(const spk_population_spec *populations, size_t count, size_t *failed,
                                    spk_error *err)
{
    spk_network *network = spk_network_create(NULL, err);
    for (*failed = 0; network && *failed < count; ++*failed) {
        const spk_population_spec *spec = &populations[*failed];
        spk_population_spec outline = {.name = spec->name,
                                       .rank = spec->rank,
                                       .channels_first = spec->channels_first,
                                       .host = spec->host};
        memcpy(outline.shape, spec->shape, sizeof outline.shape);
        if (!spk_network_add_population(network, &outline, err)) {
            spk_network_free(network);
            return NULL;
        }
    }
    return network;
}
