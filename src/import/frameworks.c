#include "import/frameworks.h"

#include <math.h>

#include "base/error.h"
#include "chip/chip.h"

static const double TOLERANCE = 1e-4;
static const double SNNTORCH_DT = 1e-4;

bool nearly_equal(double a, double b)
{
    return a == b || fabs(a - b) <= TOLERANCE * fmin(fabs(a), fabs(b));
}

static double only_if(bool written, double dt)
{
    return written ? dt : NAN;
}

static double any_dt(const written_neuron *n)
{
    (void)n;
    return 0;
}

static double snntorch_dt(const written_neuron *n)
{
    return only_if(nearly_equal(n->tau_mem, n->r * SNNTORCH_DT) &&
                       (!n->tau_syn || nearly_equal(n->tau_syn, n->w_in * SNNTORCH_DT)),
                   SNNTORCH_DT);
}

/* Its time constants count steps. */
static double sinabs_dt(const written_neuron *n)
{
    return only_if(n->r == 1, n->tau_mem != 0);
}

/* r is exp(-x) / x, with x = dt / tau. Newton's method finds the logarithm of x. */
static double rockpool_dt(const written_neuron *n)
{
    if (!(n->r > 0 && n->tau_mem > 0 && n->w_in == 1))
        return NAN;
    double log_r = log(n->r), log_x = n->r > 1 ? -log_r : log(1 - log_r);
    for (int i = 0; i < 8; i++)
        log_x -= (exp(log_x) + log_x + log_r) / (exp(log_x) + 1);
    return exp(log_x) * n->tau_mem;
}

/* r is the share of the voltage that a step keeps. */
static double spyx_dt(const written_neuron *n)
{
    if (n->r == 1)
        return only_if(!n->tau_mem || isinf(n->tau_mem), 0);
    double dt = n->tau_mem * (1 - n->r);
    return only_if(dt > 0 && n->w_in == 1, dt);
}

static double norse_dt(const written_neuron *n)
{
    return only_if(n->r == 1 && n->w_in == 1, 0);
}

/* r is 1 / dt, or for a LIF whose input does not decay tau / dt. */
static double spikingjelly_dt(const written_neuron *n)
{
    if (n->type == NIR_IF)
        return only_if(n->r > 0, 1 / n->r);
    return only_if(n->r >= 1 && n->v_leak == n->v_reset, n->r == 1 ? 0 : n->tau_mem / n->r);
}

/* clang-format off */
#define READOUT(gain)                 {gain, 0, false}
#define SUBTRACTS_LAST(gain, resets)  {gain, resets, false}
#define SUBTRACTS_FIRST(gain, resets) {gain, resets, true}
#define ZEROES(gain)                  {gain, HARD_RESET, false}

const framework frameworks[FRAMEWORK_COUNT] = {
    {.name = "snntorch", .written_dt = snntorch_dt, .usual_dt = 1e-4, .usual_reset = SOFT_RESET,
     .usual_input = "input", .decay = CLAMPED_EULER,
     .rules = {[NIR_LIF] = SUBTRACTS_LAST(WHOLE, EITHER_RESET),
               [NIR_CUBA_LIF] = SUBTRACTS_LAST(WHOLE, EITHER_RESET)},
     .unmistakable = true, .rests_after_zero = true},

    {.name = "sinabs", .written_dt = sinabs_dt, .usual_dt = 1, .usual_reset = SOFT_RESET,
     .usual_input = "input", .naming = ONLY_USUAL_NAME, .decay = EXPONENTIAL,
     .rules = {[NIR_IF] = SUBTRACTS_FIRST(WHOLE, EITHER_RESET),
               [NIR_LI] = READOUT(WHOLE),
               [NIR_LIF] = SUBTRACTS_FIRST(AS_LEAKED, EITHER_RESET)},
     .fires_at_threshold = true, .may_burst = true},

    {.name = "rockpool", .written_dt = rockpool_dt, .usual_dt = 1e-3, .usual_reset = SOFT_RESET,
     .usual_input = "input", .naming = ONLY_USUAL_NAME, .decay = EXPONENTIAL,
     .rules = {[NIR_LI] = READOUT(DECAYED),
               [NIR_LIF] = SUBTRACTS_FIRST(WHOLE, SOFT_RESET),
               [NIR_CUBA_LIF] = SUBTRACTS_FIRST(DECAYED, SOFT_RESET)},
     .fires_at_threshold = true, .may_burst = true},

    {.name = "spyx", .written_dt = spyx_dt, .usual_dt = 1, .usual_reset = SOFT_RESET,
     .usual_input = "input", .naming = ONLY_USUAL_NAME, .decay = CLAMPED_EULER,
     .rules = {[NIR_IF] = SUBTRACTS_LAST(WHOLE, SOFT_RESET),
               [NIR_LIF] = SUBTRACTS_LAST(WHOLE, SOFT_RESET),
               [NIR_CUBA_LIF] = SUBTRACTS_FIRST(WHOLE, SOFT_RESET)},
     .late = true, .channels_last = true, .pads_in_total = true, .input_joins_loop = true},

    {.name = "norse", .written_dt = norse_dt, .usual_dt = 1e-3, .usual_reset = HARD_RESET,
     .usual_input = "input_tensor", .decay = EULER,
     .rules = {[NIR_IF] = ZEROES(WHOLE),
               [NIR_LI] = READOUT(AS_LEAKED),
               [NIR_LIF] = SUBTRACTS_FIRST(AS_LEAKED, EITHER_RESET),
               [NIR_CUBA_LI] = READOUT(AS_LEAKED),
               [NIR_CUBA_LIF] = ZEROES(AS_LEAKED)},
     .starts_at_leak = true},

    {.name = "spikingjelly", .written_dt = spikingjelly_dt, .usual_dt = 1e-4, .usual_reset = HARD_RESET,
     .usual_input = "input_1", .naming = NEVER_NAMED_INPUT, .decay = EULER,
     .rules = {[NIR_IF] = SUBTRACTS_FIRST(WHOLE, EITHER_RESET),
               [NIR_LIF] = SUBTRACTS_FIRST(BY_EQUATIONS, EITHER_RESET)},
     .fires_at_threshold = true},

    {.name = "nir", .written_dt = any_dt, .usual_reset = HARD_RESET, .usual_input = "", .decay = EULER,
     .rules = {[NIR_I] = READOUT(BY_EQUATIONS),
               [NIR_IF] = SUBTRACTS_LAST(BY_EQUATIONS, EITHER_RESET),
               [NIR_LI] = READOUT(BY_EQUATIONS),
               [NIR_LIF] = SUBTRACTS_LAST(BY_EQUATIONS, EITHER_RESET),
               [NIR_CUBA_LI] = READOUT(BY_EQUATIONS),
               [NIR_CUBA_LIF] = SUBTRACTS_LAST(BY_EQUATIONS, EITHER_RESET)},
     .starts_at_zero = true},
};
/* clang-format on */

/* The share of its state that a neuron loses in a step. */
static bool find_share_lost(const convention *how, const char *name, double tau, double *share,
                            spk_error *err)
{
    double rate = how->dt / tau;
    if (how->writer->decay != CLAMPED_EULER && tau < 0)
        return fail_input(err, "%s: %g is negative, but a time constant must be positive", name, tau);
    *share = how->writer->decay == EXPONENTIAL ? -expm1(-rate) : fmax(0, fmin(rate, 1));
    return how->writer->decay != EULER || rate <= 1 + TOLERANCE ||
           fail_input(err, "%s: %g is shorter than the time step of %g; --dt sets another", name, tau,
                      how->dt);
}

static bool find_shares(const convention *how, const written_neuron *n, stepped_neuron *step, spk_error *err)
{
    const double least = 1.0 / (MAX_CURRENT_DECAY + 1);
    step->voltage_share = n->type == NIR_THRESHOLD;
    step->current_share = 1;
    if ((n->tau_mem &&
         !find_share_lost(how, n->tau_syn ? "tau_mem" : "tau", n->tau_mem, &step->voltage_share, err)) ||
        (n->tau_syn && !find_share_lost(how, "tau_syn", n->tau_syn, &step->current_share, err)))
        return false;
    if (how->writer->decay == CLAMPED_EULER)
        step->current_share = fmax(step->current_share, least);
    return step->current_share > least / 2 ||
           fail_input(err, "tau_syn: %g is %g steps, but the chip's current lasts at most %g", n->tau_syn,
                      1 / step->current_share, 1 / least);
}

static double find_gain(const convention *how, const written_neuron *n, const stepped_neuron *step)
{
    switch (how->writer->rules[n->type].gain) {
    case BY_EQUATIONS:
        return n->r * (n->tau_mem ? step->voltage_share : how->dt) * n->w_in * step->current_share;
    case AS_LEAKED:
        return step->voltage_share;
    case DECAYED:
        return 1 - (n->tau_syn ? step->current_share : step->voltage_share);
    default:
        return 1;
    }
}

bool step_neuron(const convention *how, const written_neuron *written, stepped_neuron *step, spk_error *err)
{
    const framework *writer = how->writer;
    const neuron_rule *rule = &writer->rules[written->type];
    *step = (stepped_neuron){.soft_reset =
                                 rule->resets == EITHER_RESET ? how->soft_reset : rule->resets == SOFT_RESET,
                             .fires_at_threshold = rule->resets && writer->fires_at_threshold,
                             .late = rule->resets && writer->late};
    step->rests =
        writer->rests_after_zero && !step->soft_reset && (written->tau_syn || written->in_recurrent_layer);
    if (!find_shares(how, written, step, err))
        return false;
    /* A Threshold node keeps no voltage, so it may take any reset. This one leaves no negative threshold. */
    double reset = written->type == NIR_THRESHOLD ? fmin(written->threshold, 0) : written->v_reset;
    if (written->threshold < reset)
        return fail_input(err, "v_reset: %g is above the threshold of %g, and cannot be shifted to 0", reset,
                          written->threshold);
    if (reset != 0 && step->soft_reset)
        return fail_input(err, "v_reset: %g contradicts --reset soft", reset);
    step->gain = find_gain(how, written, step);
    step->leak = step->voltage_share * (written->v_leak - reset);
    step->threshold = written->threshold - reset;
    if (step->soft_reset)
        step->subtracted = step->threshold * (rule->subtracts_first ? 1 - step->voltage_share : 1);
    if (writer->starts_at_leak && written->tau_mem)
        step->start = written->v_leak - reset;
    if (writer->starts_at_zero && written->threshold > 0)
        step->start = -reset;
    return isfinite(step->gain) || fail_input(err, "r or w_in is infinite");
}
