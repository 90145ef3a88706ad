#include "quantise/cells/cells.h"

#include <float.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"
#include "network/attribute.h"
#include "quantise/cells/times.h"
#include "quantise/cells/unit.h"
#include "quantise/fold.h"

/* Taken for sources whose rate only a run can tell, and only for their excitation: in a network that is
 * alive, enough of it comes to bring a cell to its threshold. */
#define USUAL_HZ 10.0

static bool fail_in_input(const scale_group *group, const group_input *input)
{
    return fail_in_list("projections", (size_t)(input->spec - group->projections), group->err);
}

static bool survey_input(cell_group *cells, const group_input *input)
{
    const spk_array *weights = &input->spec->weights;
    spk_error *err = cells->group->err;
    if (input->spec->weight_exp)
        return fail_input(err, "weight_exp: weights into a cell are in %s, and have none",
                          has_current(cells) ? "nA" : "mV");
    double sums[SIGNS] = {0}, squares = 0;
    for (size_t i = 0; i < input->count; i++) {
        double weight = array_real(weights, i);
        if (!(fabs(weight) <= FLT_MAX))
            return fail_input(err, " is not a finite number of 32 bits") ||
                   array_blame(weights, "weights", i, err);
        if (weight != 0)
            cells->bringer[weight < 0] = input;
        sums[weight < 0] += weight;
        squares += weight * weight;
    }
    const population *to = cells->group->outline;
    double spikes = poisson_spikes(cells, input).mean,
           sum = sums[EXCITATORY] + (spikes < 0 ? 0 : sums[INHIBITORY]);
    double synapses = (double)shape_count(input->rank, input->shape) /
                      (input->spec->type == SPK_PROJECTION_CONV ? to->channels : to->size);
    double arrivals = (spikes < 0 ? poisson_mean(USUAL_HZ, cells->dt_ms) : spikes) * synapses /
                      (double)MAX(input->count, 1);
    cells->mean_input += arrivals * sum;
    cells->input_variance += arrivals * squares;
    return true;
}

/* From a weight to spans. It is one number unless neurons differ in it. */
static bool set_gains(const cell_group *cells)
{
    scale_group *group = cells->group;
    const population *pop = group->outline;
    double *gains = POOL_NEW(group->scratch, double, cells->count);
    if (!gains)
        return fail_memory(group->err);
    bool differ = false, differ_within_channels = false;
    for (uint32_t n = 0; n < cells->count; n++) {
        gains[n] = cells->neurons[n].input_gain * cells->neurons[n].correction;
        differ |= gains[n] != gains[0];
        differ_within_channels |= gains[n] != gains[neuron_at(pop, 0, neuron_channel(pop, n))];
    }
    group->gains = gains;
    group->gain_count = differ ? cells->count : 1;
    if (differ && differ_within_channels && !can_unroll_kernels(group))
        return fail_input(
            group->err,
            "cell: its parameters differ within a channel, so its kernels would have to be listed "
            "as synapses, which are too many");
    return differ ? spell_out_weights(group, differ_within_channels) : group_find_targets(group);
}

/* Points the array at a value for each of `count` neurons, or at one for all. */
static void *new_values(const scale_group *group, spk_array *array, spk_type type, uint32_t count)
{
    *array = (spk_array){.rank = count > 1, .shape = {count}};
    return group_replace_elements(group, array, type);
}

static bool fill_spec_parameters(const cell_group *cells, const cell_unit *unit)
{
    const scale_group *group = cells->group;
    spk_population_spec *spec = group->spec;
    int32_t *threshold = new_values(group, &spec->threshold, SPK_INT32, 1),
            *voltage_decays = new_values(group, &spec->voltage_decay, SPK_INT32, cells->count),
            *current_decays = new_values(group, &spec->current_decay, SPK_INT32, cells->count),
            *refractories = new_values(group, &spec->refractory, SPK_INT32, cells->count),
            *biases = new_values(group, &spec->bias, SPK_INT32, cells->count),
            *exponents = new_values(group, &spec->bias_exp, SPK_INT32, cells->count);
    if (group->memory->failed)
        return false;
    *threshold = unit->threshold;
    for (uint32_t n = 0; n < cells->count; n++) {
        const dynamics *own = &cells->neurons[n];
        voltage_decays[n] = own->voltage_decay;
        current_decays[n] = own->current_decay;
        refractories[n] = own->refractory;
        biases[n] = split_bias(own->bias * unit->threshold * STATE_PER_UNIT + own->truncated, &exponents[n]);
    }
    return true;
}

static bool fill_spec_attributes(const cell_group *cells, const cell_unit *unit)
{
    const scale_group *group = cells->group;
    spk_population_spec *spec = group->spec;
    uint32_t start_count = array_count(&cells->cell.v) > 1 ? group->outline->size : cells->count;
    double *starts = new_values(group, &spec->start_voltage, SPK_FLOAT64, start_count),
           *zeros = new_values(group, &spec->zero_mv, SPK_FLOAT64, cells->count),
           *voltages = new_values(group, &spec->voltage_mv, SPK_FLOAT64, cells->count),
           *currents =
               has_current(cells) ? new_values(group, &spec->current_na, SPK_FLOAT64, cells->count) : NULL;
    if (group->memory->failed)
        return false;
    double per_span = (double)unit->threshold * STATE_PER_UNIT;
    for (uint32_t n = 0; n < start_count; n++) {
        const dynamics *own = dynamics_of(cells, n);
        starts[n] = rint((cell_value(cells, V_START, n) - own->zero_mv) / own->span_mv * per_span);
    }
    for (uint32_t n = 0; n < cells->count; n++) {
        zeros[n] = cells->neurons[n].zero_mv;
        voltages[n] = cells->neurons[n].span_mv / per_span;
        if (currents)
            currents[n] = 1 / per_span / cells->neurons[n].input_gain;
    }
    return true;
}

/* Where its voltage would end without input or threshold, in spans. */
static double settled_on_chip(const cell_group *cells, const cell_unit *unit, uint32_t neuron)
{
    const spk_population_spec *spec = cells->group->spec;
    const dynamics *own = &cells->neurons[neuron];
    double bias = ldexp(array_real(&spec->bias, neuron), (int)array_real(&spec->bias_exp, neuron));
    return own->voltage_decay ? bias * FULL_DECAY / own->voltage_decay / STATE_PER_UNIT / unit->threshold
                              : own->settled;
}

static void note_population(const cell_group *cells, const cell_unit *unit)
{
    change tau_m = {0}, tau_syn = {0}, tau_refrac = {0}, rest = {0};
    spread unit_mv = {0};
    for (uint32_t n = 0; n < cells->count; n++) {
        const dynamics *own = &cells->neurons[n];
        change_add(&tau_m, cell_value(cells, TAU_M, n), decay_time(own->voltage_decay, cells->dt_ms));
        change_add(&tau_syn, cell_value(cells, cell_tau_syn(cells), n),
                   decay_time(own->current_decay + 1, cells->dt_ms));
        change_add(&tau_refrac, cell_value(cells, TAU_REFRAC, n), (own->refractory - 1) * cells->dt_ms);
        change_add(&rest, own->zero_mv + own->settled * own->span_mv,
                   own->zero_mv + settled_on_chip(cells, unit, n) * own->span_mv);
        spread_add(&unit_mv, own->span_mv / unit->threshold);
    }
    note(cells->group->options, "\"%s\": %s; %s%s%s; %s; the threshold is %d units of %s",
         cells->group->spec->name, describe_change("tau_m", &tau_m, " ms").text,
         has_current(cells) ? describe_change(cell_parameters[cell_tau_syn(cells)].key, &tau_syn, " ms").text
                            : "",
         has_current(cells) ? "; " : "", describe_change("tau_refrac", &tau_refrac, " ms").text,
         describe_change("resting voltage", &rest, " mV").text, unit->threshold,
         spread_text(&unit_mv, " mV").text);
}

static bool round_to_grains(const cell_group *cells, const group_input *input, const cell_unit *unit,
                            change_text *told)
{
    const scale_group *group = cells->group;
    spk_array rounded;
    int16_t *weights = input_new_weights(group, input, &rounded);
    if (!weights)
        return false;
    const int32_t most = SPK_MAX_WEIGHT / unit->units_per_grain;
    change all = {0};
    size_t lost = 0;
    for (size_t i = 0; i < input->count; i++) {
        double exact = input_weight(group, input, i),
               grains = MAX(-most, MIN(rint(exact / unit->grain), most));
        weights[i] = (int16_t)(grains * unit->units_per_grain);
        lost += exact != 0 && grains == 0;
        double gain = dynamics_of(cells, input_target(group, input, i))->input_gain;
        change_add(&all, array_real(&input->spec->weights, i), (double)weights[i] / unit->threshold / gain);
    }
    input->spec->weights = rounded;
    *told = input->count ? describe_change("weights", &all, has_current(cells) ? " nA" : " mV")
                         : (change_text){"no weights"};
    size_t used = strlen(told->text);
    if (lost)
        snprintf(told->text + used, sizeof told->text - used, ", with %zu rounded to 0", lost);
    return true;
}

static bool round_input(const cell_group *cells, const group_input *input, const cell_unit *unit)
{
    const scale_group *group = cells->group;
    change_text weights, delays = {"delays are in steps"};
    if (!round_to_grains(cells, input, unit, &weights) ||
        (group->record->delays_in_ms && !round_delays(group, input, cells->dt_ms, &delays)))
        return false;
    note(group->options, "\"%s\" to \"%s\": %s; %s", input->from->name, group->spec->name, weights.text,
         delays.text);
    return true;
}

bool quantise_cells(scale_group *group, size_t index, uint32_t bits, recorded_population *kept)
{
    cell_group cells = {.group = group, .dt_ms = group->record->dt_ms};
    cell_unit unit;
    if (!cell_prepare(&cells))
        return fail_in_list("populations", index, group->err);
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++)
        if (!survey_input(&cells, input))
            return fail_in_input(group, input);
    if (!cell_solve(&cells) || !set_gains(&cells) || !choose_unit(&cells, bits, &unit) ||
        !fill_spec_parameters(&cells, &unit) || !fill_spec_attributes(&cells, &unit))
        return fail_in_list("populations", index, group->err);
    note_population(&cells, &unit);
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++)
        if (!round_input(&cells, input, &unit))
            return false;
    group->spec->cell = NULL;
    kept->scale = unit.threshold;
    return true;
}

bool quantise_delays(const scale_group *group)
{
    for (const group_input *input = group->inputs.items; input < VEC_END(&group->inputs); input++) {
        change_text delays;
        if (!round_delays(group, input, group->record->dt_ms, &delays))
            return false;
        note(group->options, "\"%s\" to \"%s\": %s", input->from->name, group->spec->name, delays.text);
    }
    return true;
}
