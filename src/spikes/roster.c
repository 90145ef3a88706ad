#include "spikes/roster.h"

#include <inttypes.h>

#include "base/error.h"
#include "network/network.h"

static bool roster_start(roster *list, size_t capacity, pool *memory, spk_error *err)
{
    *list = (roster){.populations = POOL_NEW(memory, roster_entry, capacity)};
    return list->populations || fail_memory(err);
}

static void roster_add(roster *list, const char *name, uint32_t size)
{
    list->populations[list->count++] = (roster_entry){name, list->neuron_count, size};
    list->neuron_count += size;
}

bool roster_of_image(roster *list, const spk_image *image, pool *memory, spk_error *err)
{
    uint32_t count = spk_image_summary(image)->populations;
    if (!roster_start(list, count, memory, err))
        return false;
    for (uint32_t p = 0; p < count; p++) {
        const spk_population_info *info = spk_image_population(image, p);
        roster_add(list, info->name, info->size);
    }
    return true;
}

bool roster_of_network(roster *list, const spk_network *network, pool *memory, spk_error *err)
{
    if (!roster_start(list, network->populations.count, memory, err))
        return false;
    for (size_t p = 0; p < network->populations.count; p++)
        roster_add(list, network->populations.items[p].name, network->populations.items[p].size);
    return true;
}

bool roster_check_population(const roster *list, uint32_t index, spk_error *err)
{
    return index < list->count ||
           fail_input(err, "there is no population %u: there are %u, from 0 on", index, list->count);
}

bool roster_check_neuron(const roster *list, uint32_t index, int64_t neuron, spk_error *err)
{
    if (!roster_check_population(list, index, err))
        return false;
    const roster_entry *entry = &list->populations[index];
    return (neuron >= 0 && neuron < entry->size) ||
           fail_input(err, "population \"%s\" has no neuron %" PRId64 ": its neurons are 0 to %u",
                      entry->name, neuron, entry->size - 1);
}

bool roster_check_spikes(const roster *list, const spk_spike *spikes, size_t count, uint32_t steps,
                         spk_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!roster_check_neuron(list, spikes[i].population, spikes[i].neuron, err))
            return fail_within(err, "spikes[%zu]: ", i);
        if (spikes[i].step >= steps)
            return fail_input(err, "spikes[%zu]: step %u is past the %u steps, which count from 0", i,
                              spikes[i].step, steps);
    }
    return true;
}
