#include "quantise/scale_group.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

group_input group_input_of(spk_projection_spec *spec, const spk_population_spec *from_spec,
                           const population *from, const population *to)
{
    group_input input = {.spec = spec,
                         .from = from,
                         .from_spec = from_spec,
                         .rank = 1,
                         .shape = {from->size},
                         .unit = ldexp(1, spec->weight_exp)};
    if (spec->type == SPK_PROJECTION_DENSE)
        input.shape[input.rank++] = to->size;
    if (spec->type == SPK_PROJECTION_SPARSE)
        input.shape[0] = array_count(spec->pre.rank ? &spec->pre : &spec->post);
    if (spec->type == SPK_PROJECTION_CONV &&
        conv_prepare(&(projection){0}, spec, from, to, input.shape, NULL))
        input.rank = 4;
    input.count = MIN(array_count(&spec->weights), shape_count(input.rank, input.shape));
    return input;
}

static bool check_parameter(const scale_group *group, const spk_array *array, const char *name)
{
    if (array->type == SPK_ABSENT)
        return true;
    if (!array_check_spread(array, name, group->outline, group->err))
        return false;
    for (size_t i = 0, count = array_count(array); i < count; i++) {
        double value = array_real(array, i);
        bool threshold = array == &group->spec->threshold;
        if (threshold ? value >= 0 : isfinite(value))
            continue;
        error_set(group->err, SPK_BAD_INPUT,
                  threshold ? ", but a threshold must be 0 or more" : " is not a finite number");
        return array_blame(array, name, i, group->err);
    }
    return true;
}

static bool join_biases(scale_group *group)
{
    const spk_array *mantissas = &group->spec->bias, *exponents = &group->spec->bias_exp;
    bool shifted = exponents->type != SPK_ABSENT;
    uint32_t count = (uint32_t)MAX(array_count(mantissas), shifted ? array_count(exponents) : 1);
    group->biases = POOL_NEW(group->scratch, double, count);
    if (!group->biases)
        return fail_memory(group->err);
    group->bias_count = count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t neuron = neuron_of_value(group->outline, count, i);
        group->biases[i] = neuron_value(group->outline, mantissas, neuron) *
                           (shifted ? exp2(neuron_value(group->outline, exponents, neuron)) : 1);
    }
    return true;
}

bool group_prepare(scale_group *group)
{
    static const int32_t default_threshold = DEFAULT_THRESHOLD;
    spk_population_spec *spec = group->spec;
    if (spec->threshold.type == SPK_ABSENT)
        spec->threshold = (spk_array){.data = &default_threshold, .type = SPK_INT32};
    return check_parameter(group, &spec->threshold, "threshold") &&
           check_parameter(group, &spec->current_decay, "current_decay") &&
           check_parameter(group, &spec->voltage_decay, "voltage_decay") &&
           check_parameter(group, &spec->bias, "bias") &&
           check_parameter(group, &spec->bias_exp, "bias_exp") &&
           (spec->bias.type == SPK_ABSENT || join_biases(group));
}

bool group_find_targets(scale_group *group)
{
    field range = {.name = "post",
                   .high = (int32_t)group->outline->size - 1,
                   .limit = "the target population's limit of"};
    for (size_t k = 0; k < group->inputs.count; k++) {
        group_input *input = &group->inputs.items[k];
        if (input->spec->type != SPK_PROJECTION_SPARSE || input->post)
            continue;
        input->post = POOL_NEW(group->scratch, int32_t, input->shape[0]);
        if (!input->post)
            return fail_memory(group->err);
        if (input->shape[0] &&
            !array_read(&input->spec->post, &range, 0, input->shape[0], input->post, group->err))
            return fail_within(group->err, "from \"%s\": ", input->from->name);
    }
    return true;
}

void *group_replace_elements(const scale_group *group, spk_array *array, spk_type type)
{
    void *elements = pool_alloc(group->memory, array_count(array), type_size(type));
    if (!elements)
        return (void)fail_memory(group->err), NULL;
    array->data = elements;
    array->type = type;
    return elements;
}

int16_t *input_new_weights(const scale_group *group, const group_input *input, spk_array *rounded)
{
    *rounded = input->spec->weights;
    if (input->count != array_count(rounded)) {
        rounded->rank = input->rank;
        memcpy(rounded->shape, input->shape, sizeof input->shape);
    }
    return group_replace_elements(group, rounded, SPK_INT16);
}

int32_t split_bias(double exact, int32_t *exponent)
{
    for (*exponent = 0; rint(exact) > MAX_BIAS || rint(exact) < -MAX_BIAS - 1; ++*exponent)
        exact /= 2;
    return (int32_t)rint(exact);
}
