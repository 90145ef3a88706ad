#include "mapper/model/bound.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/numbers.h"

/* Neurons with long delays need small cores, whose spare compartments any other neuron can take. */
static uint32_t cores_for_compartments(const wiring *wires)
{
    uint64_t needed[MAX_DELAY_BITS + 1] = {0};
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        if (at->neuron_delay_bits)
            for (uint32_t neuron = 0; neuron < at->pop->size; neuron++)
                needed[at->neuron_delay_bits[neuron]] += node_compartments(at);
        else if (!at->pop->host)
            needed[MIN_DELAY_BITS] += (uint64_t)at->pop->size * node_compartments(at);
    }
    uint64_t cores = 0, spare = 0;
    for (unsigned bits = MAX_DELAY_BITS; bits >= MIN_DELAY_BITS; bits--) {
        uint64_t more =
            divide_up(needed[bits] - MIN(spare, needed[bits]), core_compartments(wires->chip, bits));
        cores += more;
        spare = spare + more * core_compartments(wires->chip, bits) - needed[bits];
    }
    return (uint32_t)cores;
}

typedef struct distinct_kinds {
    pool memory;
    intern_table thresholds, profiles;
    uint64_t profile_use;
} distinct_kinds;

static void count_profile(distinct_kinds *seen, uint32_t key)
{
    if (intern_is_new(&seen->profiles, &seen->memory, key))
        seen->profile_use += profile_key_use(key);
}

static void count_kinds(distinct_kinds *seen, const node *at)
{
    const population *pop = at->pop;
    for (uint32_t i = 0; i < pop->threshold.count; i++)
        intern_is_new(&seen->thresholds, &seen->memory, (uint64_t)pop->threshold.values[i]);
    if (at->kinds_fit)
        for (uint32_t i = 0; i < at->kinds.profile_count; i++)
            count_profile(seen, at->kinds.profiles[i]);
    else
        for (uint32_t neuron = 0; neuron < pop->size; neuron++)
            count_profile(seen, profile_key(neuron_profile(pop, neuron)));
}

static void raise_bound(core_bound *bound, uint64_t cores, spk_resource resource)
{
    if (cores > bound->cores)
        *bound = (core_bound){(uint32_t)cores, resource};
}

bool lower_bound(const wiring *wires, core_bound *bound, spk_error *err)
{
    distinct_kinds seen = {0};
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        if (!at->pop->host)
            count_kinds(&seen, at);
    *bound = (core_bound){cores_for_compartments(wires), SPK_COMPARTMENTS};
    raise_bound(bound, divide_up(seen.thresholds.count, wires->chip->capacity[SPK_THRESHOLDS]),
                SPK_THRESHOLDS);
    raise_bound(bound, divide_up(seen.profile_use, wires->chip->capacity[SPK_PROFILES]), SPK_PROFILES);
    bool counted = !seen.memory.failed;
    pool_free(&seen.memory);
    return counted || fail_memory(err);
}
