#include "import/remember.h"

/* Each value, times or over the neuron's unit. What the model lacks stays as it is. */
static void keep_scaled(spk_network *network, const population *pop, values given, reals unit, bool over,
                        reals *kept)
{
    if (!given.data)
        return;
    uint32_t count = given.count > 1 || unit.count > 1 ? pop->size : 1;
    float *converted = POOL_NEW(&network->memory, float, count);
    for (uint32_t n = 0; converted && n < count; n++) {
        double factor = unit.count ? real_at(pop, unit, n) : 1;
        converted[n] = (float)(over ? value_at(given, n) / factor : value_at(given, n) * factor);
    }
    *kept = (reals){converted, count};
}

static void remember_population(spk_network *network, population *pop, const model_population *from)
{
    static const double one = 1;
    unrounded *exact = pop->unrounded;
    reals unit = exact ? exact->unit : (reals){0}, none = {0};
    pop->role = (trained_role){.depth = from->depth, .late = from->late};
    if (population_is_readout(pop))
        keep_scaled(network, pop, from->worth.data ? from->worth : (values){&one, 1}, unit, true,
                    &pop->role.worth);
    else
        keep_scaled(network, pop, from->worth, none, false, &pop->role.worth);
    if (!exact)
        return;
    exact->voltage_bias = none;
    exact->fires_at_threshold = from->fires_at_threshold;
    keep_scaled(network, pop, from->bias, unit, false, &exact->voltage_bias);
    keep_scaled(network, pop, from->input.bias, unit, false, &exact->current_bias);
    keep_scaled(network, pop, from->subtracted, unit, false, &exact->subtracted);
    keep_scaled(network, pop, from->start, unit, false, &exact->start);
    keep_scaled(network, pop, from->ceiling, none, false, &exact->ceiling);
}

bool remember_training(spk_network *network, const model *m, spk_error *err)
{
    network->training = m->training;
    for (size_t i = 0; i < m->populations.count; i++)
        remember_population(network, &network->populations.items[i], &m->populations.items[i]);
    if (m->training.has_output)
        keep_scaled(network, &network->populations.items[m->training.output], m->output_delays, (reals){0},
                    false, &network->training.output_delays);
    return !network->memory.failed || fail_memory(err);
}
