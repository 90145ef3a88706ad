/* Rounding each population's numbers, and saying what that changed. */
#include "quantise/quantise.h"

#include <math.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"
#include "quantise/cells/cells.h"
#include "quantise/decays.h"
#include "quantise/scale.h"
#include "quantise/unrounded.h"

static bool round_weights(scale_group *group, const scale_choice *choice)
{
    double scale = choice->scale, worst = 0, total = 0;
    size_t synapses = 0, lost = 0;
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++) {
        spk_array rounded;
        int16_t *weights = input_new_weights(group, input, &rounded);
        float *kept = POOL_NEW(&group->record->memory, float, input->count);
        if (!weights || !kept)
            return fail_memory(group->err);
        bool changed = false;
        for (size_t i = 0; i < input->count; i++) {
            double exact = input_weight(group, input, i) * scale;
            weights[i] = (int16_t)rint(exact);
            kept[i] = (float)exact;
            changed |= fabs(weights[i] - exact) > NEGLIGIBLE_ERROR * fabs(exact);
            worst = MAX(worst, fabs(weights[i] - exact));
            total += fabs(weights[i] - exact);
            synapses += exact != 0;
            lost += exact != 0 && weights[i] == 0;
        }
        if (changed)
            group->record->weights[input->spec - group->projections] = (reals){kept, (uint32_t)input->count};
        else
            pool_release(&group->record->memory, kept);
        input->spec->weights = rounded;
        if (abs(input->spec->weight_exp) <= MAX_WEIGHT_EXP) /* or else the builder refuses it */
            input->spec->weight_exp = 0;
    }
    if (synapses)
        note(group->options,
             "\"%s\": scale %.6g; weights up to %.4g in %u bits, largest error %.2g, mean error %.2g; %zu of "
             "%zu "
             "became 0",
             group->spec->name, scale, choice->largest_weight,
             bit_width((uint64_t)rint(choice->largest_weight * scale)) + 1, worst / scale,
             total / scale / (double)synapses, lost, synapses);
    else
        note(group->options, "\"%s\": scale %.6g; no weights", group->spec->name, scale);
    return true;
}

static bool round_thresholds(scale_group *group, double scale)
{
    spk_array real = group->spec->threshold;
    int32_t *values = group_replace_elements(group, &group->spec->threshold, SPK_INT32);
    double worst_share = 0, worst = 0;
    for (size_t i = 0, count = array_count(&real); values && i < count; i++) {
        double exact = array_real(&real, i) * scale;
        values[i] = isfinite(exact) ? (int32_t)rint(exact) : MAX_THRESHOLD;
        if (isfinite(exact) && fabs(values[i] - exact) > worst_share * exact) {
            worst_share = fabs(values[i] - exact) / exact;
            worst = exact;
        }
    }
    if (worst_share > NEGLIGIBLE_ERROR)
        note(group->options, "\"%s\": threshold %.6g became %.0f, %s error of %.3g%%", group->spec->name,
             worst, rint(worst), array_count(&real) > 1 ? "the largest" : "an", 100 * worst_share);
    return values;
}

static bool round_biases(scale_group *group, const scale_choice *choice)
{
    spk_population_spec *spec = group->spec;
    spec->bias = spec->bias_exp = (spk_array){.rank = 1, .shape = {group->bias_count}};
    int32_t *mantissas = group_replace_elements(group, &spec->bias, SPK_INT32);
    int32_t *exponents = group_replace_elements(group, &spec->bias_exp, SPK_INT32);
    if (!mantissas || !exponents)
        return false;
    double worst = 0, largest = 0;
    for (size_t i = 0; i < group->bias_count; i++) {
        largest = MAX(largest, fabs(group->biases[i]));
        double exact = group->biases[i] * choice->scale;
        mantissas[i] = split_bias(exact, &exponents[i]);
        worst = MAX(worst, fabs(ldexp(mantissas[i], exponents[i]) - exact));
    }
    if (worst > NEGLIGIBLE_ERROR)
        note(group->options, "\"%s\": biases up to %.4g in the weights' unit, largest error %.2g", spec->name,
             largest / STATE_PER_UNIT, worst / choice->scale / STATE_PER_UNIT);
    return true;
}

static bool quantise_group(scale_group *group, uint32_t bits, recorded_population *kept)
{
    scale_choice choice;
    if (!group_prepare(group) || !scale_choose(group, bits, &choice))
        return false;
    kept->scale = choice.scale != 1 || group->gains ? choice.scale : 0;
    const spk_population_spec *spec = group->spec;
    if (kept->scale && (spec->start_voltage.type || spec->voltage_mv.type || spec->current_na.type))
        return fail_input(group->err,
                          "start_voltage, voltage_mv and current_na count in the chip's units, which "
                          "quantisation would change");
    kept->neurons = record_neurons(group, choice.scale);
    return kept->neurons && round_weights(group, &choice) && round_thresholds(group, choice.scale) &&
           (!group->biases || round_biases(group, &choice)) && round_decays(group);
}

static bool round_group(scale_group *group, size_t index, uint32_t bits)
{
    const quantisation *record = group->record;
    if (group->spec->cell)
        return quantise_cells(group, index, bits, &record->populations[index]);
    if (record->delays_in_ms && !quantise_delays(group))
        return false;
    return group->spec->host || (record->of_model && !group->options->quantise) ||
           quantise_group(group, bits, &record->populations[index]) ||
           fail_within(group->err, "population \"%s\": ", group->spec->name);
}

typedef struct quantiser {
    const spk_read_options *options;
    spk_network *outline; /* the populations without their parameters, for the builder to check shapes by */
    scale_group *groups;  /* by population */
    uint32_t *bits;       /* likewise */
    bool numbered;
    pool scratch;
    spk_error *err;
} quantiser;

/* An imported file does not number its populations and projections. */
static bool add_outlines(quantiser *q, const spk_population_spec *populations, size_t count)
{
    size_t failed;
    q->outline = network_create_outline(populations, count, &failed, q->err);
    if (q->outline || failed == count)
        return q->outline;
    return q->numbered ? fail_in_list("populations", failed, q->err)
                       : fail_within(q->err, "population \"%s\": ", populations[failed].name);
}

static bool add_inputs(quantiser *q, const spk_population_spec *populations, spk_projection_spec *projections,
                       size_t count)
{
    const population *outlines = q->outline->populations.items;
    uint64_t weights = 0;
    for (size_t i = 0; i < count; i++) {
        spk_projection_spec *spec = &projections[i];
        uint32_t from, to;
        if (!network_weigh_projection(q->outline, spec, &weights, NULL, q->err) ||
            !network_find_population(q->outline, spec->from, &from, q->err) ||
            !network_find_population(q->outline, spec->to, &to, q->err))
            return q->numbered ? fail_in_list("projections", i, q->err)
                               : fail_within(q->err, "\"%s\" to \"%s\": ", spec->from, spec->to);
        if (!VEC_PUSH(&q->scratch, &q->groups[to].inputs,
                      group_input_of(spec, &populations[from], &outlines[from], &outlines[to])))
            return fail_memory(q->err);
    }
    return true;
}

static bool check_bits(uint32_t bits, spk_error *err)
{
    return (bits >= FEWEST_WEIGHT_BITS && bits <= MOST_WEIGHT_BITS) ||
           fail_input(err, "%u is outside %d to %d", bits, FEWEST_WEIGHT_BITS, MOST_WEIGHT_BITS);
}

static bool read_options(quantiser *q)
{
    const spk_read_options *options = q->options;
    if (options->decays > SPK_MAX_PROFILES)
        return fail_input(q->err, "--decays: %u is over the %d that a core holds", options->decays,
                          SPK_MAX_PROFILES);
    if (options->weight_bits && !check_bits(options->weight_bits, q->err))
        return fail_within(q->err, "--weight-bits: ");
    for (size_t i = 0; i < options->population_bits_count; i++) {
        const spk_population_bits *own = &options->population_bits[i];
        uint32_t index;
        if (!network_find_population(q->outline, own->population, &index, q->err) ||
            !check_bits(own->bits, q->err))
            return fail_within(q->err, "--population-bits: ");
        q->bits[index] = own->bits;
    }
    return true;
}

bool quantise_specs(spk_population_spec *populations, size_t population_count,
                    spk_projection_spec *projections, size_t projection_count,
                    const spk_read_options *options, pool *memory, quantisation *record, spk_error *err)
{
    quantiser q = {.options = options, .numbered = options->quantise || record->of_model, .err = err};
    q.groups = POOL_NEW(&q.scratch, scale_group, population_count);
    q.bits = POOL_NEW(&q.scratch, uint32_t, population_count);
    record->populations = POOL_NEW(&record->memory, recorded_population, population_count);
    record->weights = POOL_NEW(&record->memory, reals, projection_count);
    bool done = ((q.groups && q.bits && !record->memory.failed) || fail_memory(err)) &&
                add_outlines(&q, populations, population_count) &&
                add_inputs(&q, populations, projections, projection_count) && read_options(&q);
    for (size_t i = 0; done && i < population_count; i++) {
        pool scratch = {0};
        scale_group group = {.spec = &populations[i],
                             .outline = &q.outline->populations.items[i],
                             .inputs = q.groups[i].inputs,
                             .bias_room = record->bias_room ? record->bias_room[i] : 0,
                             .record = record,
                             .projections = projections,
                             .options = options,
                             .memory = memory,
                             .scratch = &scratch,
                             .err = err};
        done = round_group(&group, i, q.bits[i] ? q.bits[i] : options->weight_bits);
        pool_free(&scratch);
    }
    spk_network_free(q.outline);
    pool_free(&q.scratch);
    return done;
}

bool check_rounding_options(const spk_read_options *options, spk_error *err)
{
    const char *given = options->weight_bits             ? "--weight-bits"
                        : options->population_bits_count ? "--population-bits"
                        : options->decays                ? "--decays"
                                                         : NULL;
    return !given || options->quantise ||
           fail_input(err, "%s needs --quantise: without it, this network's numbers are kept exactly", given);
}
