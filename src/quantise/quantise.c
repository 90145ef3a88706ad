/* Rounding each population's numbers, and saying what that changed. */
#include "quantise/quantise.h"

#include <string.h>

#include "base/error.h"
#include "base/name_table.h"
#include "base/note.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "network/network.h"
#include "quantise/scale.h"

enum { DEFAULT_WEIGHT_BITS = 8, FEWEST_WEIGHT_BITS = 2, MOST_WEIGHT_BITS = 16, BIAS_PER_WEIGHT = 64 };
/* Smaller errors are the noise of floating point, and not worth a note. */
static const double NEGLIGIBLE = 1e-6;

typedef struct quantiser {
    const spk_read_options *options;
    pool *memory, scratch;
    int32_t weight_limit;
    spk_error *err;
} quantiser;

/* Points the array at new elements of the same shape, and returns them. */
static void *replace_elements(quantiser *q, spk_array *array, spk_type type)
{
    void *elements = pool_alloc(q->memory, array_count(array), type_size(type));
    if (elements) {
        array->data = elements;
        array->type = type;
    }
    return elements;
}

static bool round_weights(quantiser *q, const scale_group *group, double scale)
{
    double worst = 0, total = 0;
    size_t synapses = 0, lost = 0;
    for (size_t k = 0; k < group->inputs.count; k++) {
        spk_projection_spec *input = group->inputs.items[k];
        spk_array real = input->weights;
        double factor = scale * weight_unit(input);
        int16_t *weights = replace_elements(q, &input->weights, SPK_INT16);
        if (!weights)
            return fail_memory(q->err);
        if (abs(input->weight_exp) <= MAX_WEIGHT_EXP) /* or else the builder refuses it */
            input->weight_exp = 0;
        for (size_t i = 0, count = array_count(&real); i < count; i++) {
            double exact = array_real(&real, i) * factor, rounded = rint(exact);
            weights[i] = (int16_t)rounded;
            worst = MAX(worst, fabs(rounded - exact));
            total += fabs(rounded - exact);
            synapses += exact != 0;
            lost += exact != 0 && rounded == 0;
        }
    }
    const char *name = group->population->name;
    if (synapses)
        note(q->options,
             "\"%s\": scale %.6g; weights up to %.4g, largest error %.2g, mean error %.2g; %zu of %zu became "
             "0",
             name, scale, group->largest_weight, worst / scale, total / scale / (double)synapses, lost,
             synapses);
    else
        note(q->options, "\"%s\": scale %.6g; no weights", name, scale);
    return true;
}

/* Notes the value that changed by the largest share. offset turns a value into the quantity that it stands
 * for. Values stay doubles, so that the builder can name one that is out of range. */
static bool round_parameter(quantiser *q, const char *owner, const char *name, spk_array *array, double scale,
                            double offset)
{
    if (array->type == SPK_ABSENT)
        return true;
    if (!array_check(array, name, q->err))
        return false;
    spk_array real = *array;
    double *values = replace_elements(q, array, SPK_FLOAT64), worst_share = 0, worst = 0;
    if (!values)
        return fail_memory(q->err);
    for (size_t i = 0, count = array_count(&real); i < count; i++) {
        double exact = array_real(&real, i) * scale;
        values[i] = exact == INFINITY ? MAX_THRESHOLD : rint(exact);
        if (!isfinite(exact) || exact == values[i] || exact + offset <= 0)
            continue;
        double share = fabs(values[i] - exact) / (exact + offset);
        if (share > worst_share) {
            worst_share = share;
            worst = exact;
        }
    }
    if (worst_share > NEGLIGIBLE)
        note(q->options, "\"%s\": %s %.6g became %.0f, %s error of %.3g%%", owner, name, worst, rint(worst),
             array_count(&real) > 1 ? "the largest" : "an", 100 * worst_share);
    return true;
}

/* Which of a shorter array's values, one or one per channel, belongs to element index of a longer one. */
static size_t spread_index(const spk_population_spec *spec, size_t count, size_t longer, size_t index)
{
    return spec->channels_first ? index / divide_up(longer, count) : index % count;
}

/* Joins the mantissas and exponents, and leaves the bias with the shape of the longer of the two. */
static bool join_biases(quantiser *q, scale_group *group)
{
    static const uint8_t zero = 0;
    spk_population_spec *spec = group->population;
    if (spec->bias.type == SPK_ABSENT)
        return true;
    spk_array mantissas = spec->bias, exponents = spec->bias_exp;
    if (exponents.type == SPK_ABSENT)
        exponents = (spk_array){.data = &zero, .type = SPK_UINT8};
    if (!array_check(&mantissas, "bias", q->err) || !array_check(&exponents, "bias_exp", q->err))
        return false;
    size_t mantissa_count = array_count(&mantissas), exponent_count = array_count(&exponents);
    size_t count = MAX(mantissa_count, exponent_count);
    if (!mantissa_count || !exponent_count || count % mantissa_count || count % exponent_count)
        return fail_input(q->err, "bias: its %zu values do not match the %zu of bias_exp", mantissa_count,
                          exponent_count);
    group->biases = POOL_NEW(&q->scratch, double, count);
    if (!group->biases)
        return fail_memory(q->err);
    group->bias_count = count;
    for (size_t i = 0; i < count; i++)
        group->biases[i] = array_real(&mantissas, spread_index(spec, mantissa_count, count, i)) *
                           exp2(array_real(&exponents, spread_index(spec, exponent_count, count, i)));
    spec->bias = spec->bias_exp = mantissa_count == count ? mantissas : exponents;
    return true;
}

static bool round_biases(quantiser *q, const scale_group *group, double scale)
{
    if (!group->biases)
        return true;
    spk_population_spec *spec = group->population;
    int16_t *mantissas = replace_elements(q, &spec->bias, SPK_INT16);
    uint8_t *exponents = replace_elements(q, &spec->bias_exp, SPK_UINT8);
    if (!mantissas || !exponents)
        return fail_memory(q->err);
    double worst = 0;
    for (size_t i = 0; i < group->bias_count; i++) {
        double exact = group->biases[i] * scale, unit = 1;
        for (; rint(exact / unit) > MAX_BIAS || rint(exact / unit) < -MAX_BIAS - 1; unit *= 2)
            exponents[i]++;
        mantissas[i] = (int16_t)rint(exact / unit);
        worst = MAX(worst, fabs(mantissas[i] * unit - exact));
    }
    if (worst > NEGLIGIBLE)
        note(q->options, "\"%s\": biases up to %.4g in the weights' unit, largest error %.2g", spec->name,
             group->largest_bias / BIAS_PER_WEIGHT, worst / scale / BIAS_PER_WEIGHT);
    return true;
}

static bool quantise_group(quantiser *q, scale_group *group)
{
    static const int32_t default_threshold = DEFAULT_THRESHOLD;
    spk_population_spec *spec = group->population;
    if (spec->threshold.type == SPK_ABSENT)
        spec->threshold = (spk_array){.data = &default_threshold, .type = SPK_INT32};
    for (size_t k = 0; k < group->inputs.count; k++)
        if (!array_check(&group->inputs.items[k]->weights, "weights", q->err))
            return false;
    if (!array_check(&spec->threshold, "threshold", q->err) || !join_biases(q, group) ||
        !scale_measure(group, q->err))
        return false;
    double scale = scale_choose(group, q->weight_limit, q->options->quantise);
    return round_weights(q, group, scale) &&
           round_parameter(q, spec->name, "threshold", &spec->threshold, scale, 0) &&
           round_biases(q, group, scale) &&
           round_parameter(q, spec->name, "current_decay", &spec->current_decay, 1, 1) &&
           round_parameter(q, spec->name, "voltage_decay", &spec->voltage_decay, 1, 0);
}

/* Leaves out what the builder will refuse: a population without a name of its own, a projection into none.
 */
static bool quantise_groups(quantiser *q, spk_population_spec *populations, size_t population_count,
                            spk_projection_spec *projections, size_t projection_count)
{
    name_table names = {0};
    scale_group *groups = POOL_NEW(&q->scratch, scale_group, population_count);
    if (!groups)
        return fail_memory(q->err);
    for (size_t i = 0; i < population_count; i++) {
        const char *name = populations[i].name;
        if (!name || populations[i].host || name_table_find(&names, name, strlen(name)) != NAME_ABSENT)
            continue;
        groups[names.names.count].population = &populations[i];
        if (!name_table_add(&q->scratch, &names, name))
            return fail_memory(q->err);
    }
    for (size_t i = 0; i < projection_count; i++) {
        const char *to = projections[i].to;
        uint32_t target = to ? name_table_find(&names, to, strlen(to)) : NAME_ABSENT;
        if (target != NAME_ABSENT && !VEC_PUSH(&q->scratch, &groups[target].inputs, &projections[i]))
            return fail_memory(q->err);
    }
    for (size_t i = 0; i < names.names.count; i++) {
        if (!quantise_group(q, &groups[i]))
            return fail_within(q->err, "population \"%s\": ", names.names.items[i]);
        pool_release(&q->scratch, groups[i].biases);
    }
    return true;
}

bool quantise_specs(spk_population_spec *populations, size_t population_count,
                    spk_projection_spec *projections, size_t projection_count,
                    const spk_read_options *options, pool *memory, spk_error *err)
{
    uint32_t bits = options->weight_bits ? options->weight_bits : DEFAULT_WEIGHT_BITS;
    if (bits < FEWEST_WEIGHT_BITS || bits > MOST_WEIGHT_BITS)
        return fail_input(err, "--weight-bits: %u is outside %d to %d", bits, FEWEST_WEIGHT_BITS,
                          MOST_WEIGHT_BITS);
    quantiser q = {.options = options,
                   .memory = memory,
                   .weight_limit = MIN((1 << (bits - 1)) - 1, SPK_MAX_WEIGHT),
                   .err = err};
    bool done = quantise_groups(&q, populations, population_count, projections, projection_count);
    pool_free(&q.scratch);
    return done;
}
