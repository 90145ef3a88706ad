#include "quantise/cells/dynamics.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/attribute.h"
#include "quantise/cells/times.h"

/* As for weights, a larger error is refused. */
#define WORST_TIME_ERROR 0.1
/* A time constant of this many steps is a way to say that there is no leak. */
#define LEAKLESS_STEPS 1e6

static bool check_values(const cell_group *cells, cell_parameter which)
{
    const cell_parameter_kind *kind = &cell_parameters[which];
    const spk_array *array = cell_array(&cells->cell, which);
    spk_error *err = cells->group->err;
    if (!array_check_spread(array, kind->key, cells->group->outline, err))
        return false;
    for (size_t i = 0, count = array_count(array); i < count; i++) {
        double value = array_real(array, i);
        const char *fault = !(fabs(value) <= FLT_MAX)               ? " is not a finite number of 32 bits"
                            : kind->positive && !(value >= FLT_MIN) ? ", but it must be over 0"
                            : which == TAU_REFRAC && value < 0      ? " is negative"
                                                                    : NULL;
        if (fault)
            return fail_input(err, "%s", fault) || array_blame(array, kind->key, i, err);
    }
    return true;
}

static bool has_chip_parameters(const spk_population_spec *spec)
{
    bool any = spec->soft_reset || spec->threshold.type || spec->current_decay.type ||
               spec->voltage_decay.type || spec->refractory.type || spec->bias.type || spec->bias_exp.type;
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++)
        any |= !attribute_kinds[which].on_host && spec_attribute(spec, which)->type;
    return any;
}

static bool check_role(const cell_group *cells)
{
    const spk_population_spec *spec = cells->group->spec;
    spk_error *err = cells->group->err;
    if (!cells->dt_ms)
        return fail_input(err, "cell: needs the length of a step: give \"dt\", in ms");
    if (spec->host)
        return fail_input(err, "cell: a host population has none; for random spikes, give it \"poisson_hz\"");
    if (has_chip_parameters(spec))
        return fail_input(err,
                          "cell: stands in place of the chip's \"neuron\", \"bias\" and voltages; a constant "
                          "current is its \"i_offset\", and the first voltage its \"v\"");
    return (unsigned)spec->cell->type <= SPK_IF_CURR_EXP ||
           fail_input(err, "cell.type: %d is not an spk_cell_type", (int)spec->cell->type);
}

bool cell_prepare(cell_group *cells)
{
    if (!check_role(cells))
        return false;
    cells->cell = *cells->group->spec->cell;
    cells->count = 1;
    for (cell_parameter which = 0; which < CELL_PARAMETERS; which++) {
        spk_array *array = cell_array(&cells->cell, which);
        if (array->type && which >= TAU_SYN_E && !has_current(cells))
            return fail_input(cells->group->err, "cell.%s: IF_curr_delta has no current; IF_curr_exp has",
                              cell_parameters[which].key);
        if (!array->type)
            *array = which == V_START
                         ? cells->cell.v_rest
                         : (spk_array){.data = &cell_parameters[which].fallback, .type = SPK_FLOAT64};
        if (!check_values(cells, which))
            return fail_within(cells->group->err, "cell.");
        if (which != V_START && array_count(array) > 1)
            cells->count = cells->group->outline->size;
    }
    return true;
}

/* The builder has not checked their rates yet. */
spike_means poisson_spikes(const cell_group *cells, const group_input *input)
{
    const spk_array *rates = &input->from_spec->poisson_hz;
    if (!array_check_spread(rates, "", input->from, NULL))
        return (spike_means){-1, -1};
    spike_means found = {0};
    for (size_t i = 0, count = array_count(rates); i < count; i++) {
        double spikes = fmin(fmax(poisson_mean(array_real(rates, i), cells->dt_ms), 0), MAX_POISSON_MEAN);
        found = (spike_means){found.mean + spikes / (double)count, MAX(found.most, spikes)};
    }
    return found;
}

cell_parameter cell_tau_syn(const cell_group *cells)
{
    return cells->bringer[INHIBITORY] && !cells->bringer[EXCITATORY] ? TAU_SYN_I : TAU_SYN_E;
}

double decay_time(double decay, double dt_ms)
{
    return decay ? -dt_ms / log1p(-decay / FULL_DECAY) : INFINITY;
}

static bool blame(const cell_group *cells, cell_parameter which, uint32_t neuron)
{
    const spk_array *array = cell_array(&cells->cell, which);
    return array_blame(array, cell_parameters[which].key,
                       value_index(cells->group->outline, (uint32_t)array_count(array), neuron),
                       cells->group->err);
}

static double share_lost(const cell_group *cells, cell_parameter which, uint32_t neuron)
{
    return -expm1(-cells->dt_ms / cell_value(cells, which, neuron));
}

static bool round_decay(const cell_group *cells, cell_parameter which, uint32_t neuron, int32_t *decay)
{
    double tau = cell_value(cells, which, neuron), exact = FULL_DECAY * share_lost(cells, which, neuron);
    *decay = (int32_t)rint(exact);
    if (fabs(*decay - exact) <= WORST_TIME_ERROR * exact ||
        (which == TAU_M && tau >= LEAKLESS_STEPS * cells->dt_ms))
        return true;
    error_set(cells->group->err, SPK_BAD_INPUT,
              " ms is too long for the chip's decays in steps of %g ms; the nearest that it has is %.4g ms, "
              "or take a "
              "dt of %.2g ms or more",
              cells->dt_ms, decay_time(MAX(*decay, 1), cells->dt_ms),
              1.05 * tau / FULL_DECAY / (2 * WORST_TIME_ERROR));
    return blame(cells, which, neuron);
}

static bool check_one_current(const cell_group *cells, uint32_t neuron)
{
    double e = cell_value(cells, TAU_SYN_E, neuron), i = cell_value(cells, TAU_SYN_I, neuron);
    if (e == i || !cells->bringer[EXCITATORY] || !cells->bringer[INHIBITORY])
        return true;
    error_set(
        cells->group->err, SPK_BAD_INPUT,
        " ms is not tau_syn_E, %g ms, but the chip has one current for the excitation from \"%s\" and the "
        "inhibition from \"%s\"; the nearest is %g ms for both, with the negative weights times %.4g, which "
        "keeps their charge",
        e, cells->bringer[EXCITATORY]->from->name, cells->bringer[INHIBITORY]->from->name, e, i / e);
    return blame(cells, TAU_SYN_I, neuron);
}

/* The integral over a step of e^(-t / tau_syn) * e^(-(dt - t) / tau_m), in a form that holds if they are
 * equal. */
static double leaky_integral(double tau_syn, double tau_m, double dt_ms)
{
    double difference = fabs(1 / tau_syn - 1 / tau_m);
    return exp(-dt_ms / MAX(tau_syn, tau_m)) *
           (difference ? -expm1(-dt_ms * difference) / difference : dt_ms);
}

static bool solve_input(const cell_group *cells, uint32_t neuron, dynamics *own)
{
    own->input_gain = 1 / own->span_mv;
    own->current_decay = MAX_CURRENT_DECAY;
    own->correction = 1;
    if (!has_current(cells))
        return true;
    cell_parameter tau_syn = cell_tau_syn(cells);
    own->input_gain *=
        leaky_integral(cell_value(cells, tau_syn, neuron), cell_value(cells, TAU_M, neuron), cells->dt_ms) /
        cell_value(cells, CM, neuron);
    if (!check_one_current(cells, neuron) || !round_decay(cells, tau_syn, neuron, &own->current_decay))
        return false;
    own->correction = own->current_decay / FULL_DECAY / share_lost(cells, tau_syn, neuron);
    own->current_decay--; /* the chip adds 1 */
    return true;
}

static bool solve_refractory(const cell_group *cells, uint32_t neuron, dynamics *own)
{
    enum { MOST_HELD = MAX_REFRACTORY - 1 }; /* the chip's count includes the step of the spike */
    double tau = cell_value(cells, TAU_REFRAC, neuron), held = nearest_steps(tau, cells->dt_ms);
    if (held > MOST_HELD)
        return fail_too_many_steps(tau, cells->dt_ms, MOST_HELD, cells->group->err) ||
               blame(cells, TAU_REFRAC, neuron);
    own->refractory = (int32_t)held + 1;
    return true;
}

/* Rounding changes a slow leak by some percent, and near the threshold a rate by many more. The bias makes up
 * for that at one voltage: the one that the input is expected to bring the cell to, or at most the threshold.
 * So a quiet cell rests where the model's does, and a driven one starts to fire at the same input. */
static void solve_bias(const cell_group *cells, uint32_t neuron, dynamics *own)
{
    double leak = share_lost(cells, TAU_M, neuron),
           resistance = cell_value(cells, TAU_M, neuron) / cell_value(cells, CM, neuron);
    double settled_mv = cell_value(cells, V_REST, neuron) + cell_value(cells, I_OFFSET, neuron) * resistance;
    own->settled = (settled_mv - own->zero_mv) / own->span_mv;
    double gain = own->input_gain * own->correction, lasting = FULL_DECAY / (own->current_decay + 1);
    double expected = fmin(own->settled + cells->mean_input * gain * lasting / leak, 1);
    own->bias =
        leak * own->settled + (own->voltage_decay ? own->voltage_decay / FULL_DECAY - leak : 0) * expected;
    /* A decay rounds towards 0, by half a digit on average. So what it takes goes by the current's mean sign.
     */
    double current = (expected - own->settled) * leak,
           deviation = gain * sqrt(cells->input_variance * lasting / 2);
    own->truncated =
        has_current(cells) && deviation > 0 ? erf(current / deviation * M_SQRT1_2) * lasting / 2 : 0;
}

static bool solve_neuron(const cell_group *cells, uint32_t neuron, dynamics *own)
{
    own->zero_mv = cell_value(cells, V_RESET, neuron);
    own->span_mv = cell_value(cells, V_THRESH, neuron) - own->zero_mv;
    if (!(own->span_mv >= FLT_MIN))
        return fail_input(cells->group->err, " mV is not over v_reset, %g mV", own->zero_mv) ||
               blame(cells, V_THRESH, neuron);
    if (!round_decay(cells, TAU_M, neuron, &own->voltage_decay) || !solve_input(cells, neuron, own))
        return false;
    solve_bias(cells, neuron, own);
    return solve_refractory(cells, neuron, own);
}

bool cell_solve(cell_group *cells)
{
    cells->neurons = POOL_NEW(cells->group->scratch, dynamics, cells->count);
    if (!cells->neurons)
        return fail_memory(cells->group->err);
    for (uint32_t neuron = 0; neuron < cells->count; neuron++)
        if (!solve_neuron(cells, neuron, &cells->neurons[neuron]))
            return fail_within(cells->group->err, "cell.");
    return true;
}
