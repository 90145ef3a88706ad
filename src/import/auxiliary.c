#include "import/auxiliary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/build.h"

/* A clock's input is constant from its third step on, so it takes up to three weights. */
enum { CLOCK_DELAYS = 3 };

typedef struct adder {
    spk_network *network;
    pool memory;
    uint32_t first_clock,
        clock_count; /* they follow the other populations, in the order of their first spikes */
    spk_error *err;
} adder;

/* Adding a population moves the others. */
static population *population_at(const adder *a, uint32_t index)
{
    return &a->network->populations.items[index];
}

static bool all_zero(const int32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i])
            return false;
    return true;
}

static int32_t nearest(double value)
{
    return (int32_t)rint(fmax(fmin(value, 1 << 24), -(1 << 24))); /* the builder refuses what is that large */
}

static bool add_auxiliary_weights(const adder *a, uint32_t from, uint32_t to, const int32_t *weights,
                                  uint8_t delay)
{
    const population *target = population_at(a, to);
    spk_projection_spec spec = {.from = population_at(a, from)->name,
                                .to = target->name,
                                .type = from == to ? SPK_PROJECTION_ONE_TO_ONE : SPK_PROJECTION_DENSE,
                                .weights = {weights, SPK_INT32, 1, {target->size}},
                                .delays = {.data = &delay, .type = SPK_UINT8}};
    size_t place = a->network->projections.count;
    if (!spk_network_add_projection(a->network, &spec, a->err))
        return fail_within(a->err, "\"%s\" to \"%s\": ", spec.from, spec.to);
    a->network->projections.items[place].auxiliary = true;
    return true;
}

/* The first fires by its bias, and each later one a step after the one before. */
static bool add_next_clock(adder *a)
{
    static const int32_t zero = 0, one = 1, forgets = MAX_VOLTAGE_DECAY;
    char name[64];
    snprintf(name, sizeof name, "clock%u", a->clock_count);
    for (uint32_t other = 2;
         name_table_find(&a->network->population_names, name, strlen(name)) != NAME_ABSENT; other++)
        snprintf(name, sizeof name, "clock%u_%u", a->clock_count, other);
    spk_population_spec spec = {.name = name,
                                .rank = 1,
                                .shape = {1},
                                .threshold = {.data = &zero, .type = SPK_INT32},
                                .voltage_decay = {.data = &forgets, .type = SPK_INT32},
                                .bias = {.data = a->clock_count ? &zero : &one, .type = SPK_INT32}};
    uint32_t index = (uint32_t)a->network->populations.count;
    if (!spk_network_add_population(a->network, &spec, a->err) ||
        (a->clock_count && !add_auxiliary_weights(a, index - 1, index, &one, 0)))
        return false;
    population_at(a, index)->role = (trained_role){.depth = a->clock_count, .clock = true};
    a->clock_count++;
    return true;
}

/* Gives what the clock must bring the neuron in each of its first steps, and returns the remainder of
 * rounding. A weight enters the current, so one that is meant for the voltage alone is cancelled in the next
 * step, as far as the current has kept it. */
static double clock_inputs(const population *pop, uint32_t n, double correction, int32_t inputs[CLOCK_DELAYS])
{
    const unrounded *exact = pop->unrounded;
    double kept = current_kept(pop, n), lost = 1 - kept;
    double into_current = real_at(pop, exact->current_bias, n);
    double into_voltage = real_at(pop, exact->voltage_bias, n) + correction + (kept == 0 ? into_current : 0);
    double once = (double)real_at(pop, exact->start, n) * real_at(pop, exact->voltage_kept, n);
    int32_t steady = kept == 0 ? 0 : nearest(into_current), upkeep = nearest(into_voltage * lost);
    inputs[0] = steady + nearest(upkeep / lost + once);
    inputs[1] = steady + upkeep - nearest(once * kept);
    inputs[2] = steady + upkeep;
    return into_voltage - upkeep / lost;
}

static bool clock_population(adder *a, uint32_t index, reals corrections)
{
    population *pop = population_at(a, index);
    const size_t size = pop->size;
    const uint32_t depth = pop->role.depth;
    int32_t *weights = POOL_NEW(&a->memory, int32_t, (CLOCK_DELAYS + 2) * size);
    if (!weights)
        return fail_memory(a->err);
    int32_t *mantissas = weights + CLOCK_DELAYS * size, *exponents = mantissas + size;
    for (uint32_t n = 0; n < size; n++) {
        int32_t inputs[CLOCK_DELAYS];
        double rest = clock_inputs(pop, n, real_at(pop, corrections, n), inputs);
        for (int delay = 0; delay < CLOCK_DELAYS; delay++)
            weights[delay * size + n] = inputs[delay] - (delay ? inputs[delay - 1] : 0);
        /* The rest stays a bias, unless it could fire the neuron before its time. */
        if (rest * depth <= parameter_at(pop, &pop->threshold, n))
            mantissas[n] = nearest_bias(nearest(64 * rest));
        for (; abs(mantissas[n]) > MAX_BIAS; exponents[n]++)
            mantissas[n] /= 2;
    }
    bool done = network_replace_parameter(a->network, pop, &pop->bias, mantissas, a->err) &&
                network_replace_parameter(a->network, pop, &pop->bias_exp, exponents, a->err);
    for (int delay = 0; done && delay < CLOCK_DELAYS; delay++) {
        if (all_zero(weights + delay * size, size))
            continue;
        while (done && a->clock_count < depth)
            done = add_next_clock(a);
        done = done && add_auxiliary_weights(a, a->first_clock + depth - 1, index, weights + delay * size,
                                             (uint8_t)delay);
    }
    pool_release(&a->memory, weights);
    return done;
}

bool add_clocks(spk_network *network, const reals *corrections, spk_error *err)
{
    adder a = {.network = network, .first_clock = (uint32_t)network->populations.count, .err = err};
    bool done = true;
    for (uint32_t i = 0; done && i < a.first_clock; i++)
        done =
            population_at(&a, i)->host || clock_population(&a, i, corrections ? corrections[i] : (reals){0});
    pool_free(&a.memory);
    return done;
}

/* Whether the voltage is always a whole number of weights. Firing at the threshold is then the same as firing
 * above one weight less. */
static bool moves_in_whole_weights(const population *pop, uint32_t n)
{
    spk_profile profile = neuron_profile(pop, n);
    return profile.current_decay == MAX_CURRENT_DECAY && profile.voltage_decay % MAX_VOLTAGE_DECAY == 0 &&
           !parameter_at(pop, &pop->bias, n);
}

static bool adjust_population(adder *a, uint32_t index, bool rounded)
{
    population *pop = population_at(a, index);
    const unrounded *exact = pop->unrounded;
    const size_t size = pop->size;
    int32_t *weights = POOL_NEW(&a->memory, int32_t, (RESET_SYNAPSES + 1) * size);
    if (!weights)
        return fail_memory(a->err);
    int32_t *thresholds = weights + RESET_SYNAPSES * size;
    for (uint32_t n = 0; n < size; n++) {
        spk_profile profile = neuron_profile(pop, n), wanted = profile;
        double threshold = real_at(pop, exact->threshold, n), subtracted = real_at(pop, exact->subtracted, n);
        if (subtracted != threshold)
            wanted.threshold = (uint32_t)nearest(subtracted);
        if (exact->fires_at_threshold && !rounded && moves_in_whole_weights(pop, n) && profile.threshold > 0)
            profile.threshold = (uint32_t)ceil(threshold * (1 - 1e-6)) - 1;
        thresholds[n] = (int32_t)profile.threshold;
        for (unsigned delay = 0; pop->soft_reset && delay < RESET_SYNAPSES; delay++)
            weights[delay * size + n] = reset_weight(wanted, delay) - reset_weight(profile, delay);
    }
    bool done = network_replace_parameter(a->network, pop, &pop->threshold, thresholds, a->err);
    for (unsigned delay = 0; done && delay < RESET_SYNAPSES; delay++)
        done = all_zero(weights + delay * size, size) ||
               add_auxiliary_weights(a, index, index, weights + delay * size, (uint8_t)delay);
    pool_release(&a->memory, weights);
    return done;
}

bool adjust_resets(spk_network *network, spk_error *err)
{
    adder a = {.network = network, .err = err};
    bool *rounded = POOL_NEW(&a.memory, bool, network->populations.count), done = rounded || fail_memory(err);
    for (size_t i = 0; done && i < network->projections.count; i++)
        rounded[network->projections.items[i].to] |= network->projections.items[i].unrounded != NULL;
    for (uint32_t i = 0; done && i < network->populations.count; i++)
        done = !population_at(&a, i)->unrounded || adjust_population(&a, i, rounded[i]);
    pool_free(&a.memory);
    return done;
}
