/* A network's rates from measured spikes. */
#include "base/error.h"
#include "network/attribute.h"
#include "network/network.h"
#include "spikes/train.h"

static bool allocate_rates(spk_network *network, float **rates, spk_error *err)
{
    for (size_t p = 0; p < network->populations.count; p++) {
        rates[p] = POOL_NEW(&network->memory, float, network->populations.items[p].size);
        if (!rates[p]) {
            while (p)
                pool_release(&network->memory, rates[--p]);
            return fail_memory(err);
        }
    }
    return true;
}

static bool set_measured_rates(spk_network *network, const spike_train *train, uint32_t steps, pool *scratch,
                               spk_error *err)
{
    if (train->count == 0)
        return fail_input(err, "there are no spikes to take rates from");
    if (steps == 0)
        steps = key_step(train->items[train->count - 1]) + 1;
    uint32_t *counts = POOL_NEW(scratch, uint32_t, network->neuron_count);
    float **rates = POOL_NEW(scratch, float *, network->populations.count);
    if (!counts || !rates)
        return fail_memory(err);
    if (!allocate_rates(network, rates, err))
        return false;

    for (size_t i = 0; i < train->count; i++)
        counts[key_id(train->items[i])]++;
    for (size_t p = 0; p < network->populations.count; p++) {
        population *pop = &network->populations.items[p];
        spk_values hz = pop->attributes[SPK_POISSON_HZ]; /* known, seldom recorded, and with repeats */
        for (uint32_t n = 0; n < pop->size; n++)
            rates[p][n] = (float)(hz.count ? poisson_mean(value_of_neuron(hz, n), network->step_ms)
                                           : (double)counts[pop->first + n] / steps);
        pool_release(&network->memory, pop->rates);
        pop->rates = rates[p];
        pop->rate_count = pop->size;
    }
    return true;
}

static bool make_train(spike_train *train, const roster *list, const spk_spike *spikes, size_t count,
                       pool *memory, spk_error *err)
{
    if (!VEC_RESERVE(memory, train, count))
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        train->items[train->count++] = spike_key(list, spikes[i]);
    return train_sort(train, memory, err);
}

bool spk_network_set_rates(spk_network *network, const spk_spike *spikes, size_t count, uint32_t steps,
                           spk_error *err)
{
    pool scratch = {0};
    roster list;
    spike_train train = {0};
    bool done = roster_of_network(&list, network, &scratch, err) &&
                roster_check_spikes(&list, spikes, count, steps ? steps : MAX_STEP + 1, err) &&
                make_train(&train, &list, spikes, count, &scratch, err) &&
                set_measured_rates(network, &train, steps, &scratch, err);
    pool_free(&scratch);
    return done;
}

bool spk_network_read_rates(spk_network *network, const char *path, spk_error *err)
{
    pool scratch = {0};
    roster list;
    spike_train train = {0};
    bool done = roster_of_network(&list, network, &scratch, err) &&
                train_read(&train, &list, path, &scratch, err) &&
                (set_measured_rates(network, &train, 0, &scratch, err) || fail_within(err, "%s: ", path));
    pool_free(&scratch);
    return done;
}
