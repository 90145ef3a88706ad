/* The synapses of steady Poisson sources, as strips. */
#include "base/error.h"
#include "base/numbers.h"
#include "run/axon_reader.h"
#include "run/poisson_sources.h"

typedef struct strip_maker {
    loader *load;
    axon_reader *lists;
    direct_synapses synapses; /* of one list */
    strip_list *by_core;
} strip_maker;

static bool add_strip(pool *memory, strip_list *list, strip added, const int32_t *weights, uint32_t slots)
{
    strip *last = list->strips.count ? &list->strips.items[list->strips.count - 1] : NULL;
    if (last && last->source + last->length == added.source && last->cell + last->length == added.cell &&
        added.cell % slots && last->core == added.core && last->messages == added.messages &&
        last->synapses == added.synapses)
        last->length += added.length;
    else if (!VEC_PUSH(memory, &list->strips, added))
        return false;
    for (uint32_t i = 0; i < added.length; i++)
        if (!VEC_PUSH(memory, &list->weights, weights[i]))
            return false;
    return true;
}

static bool add_list(strip_maker *maker, uint32_t source, uint32_t n, uint32_t a, spk_error *err)
{
    const destination *to = &maker->lists->destinations.items[a];
    maker->synapses.count = 0;
    if (!axon_reader_add_list(maker->lists, n, a, &maker->synapses, err))
        return false;
    /* Even a message that brings nothing takes its time. */
    for (size_t i = 0; to->lanes && i < MAX(maker->synapses.count, 1); i++) {
        direct_synapse own =
            maker->synapses.count ? maker->synapses.items[i] : (direct_synapse){to->first_slot, 0};
        strip added = {source,    own.cell, 1,
                       to->index, i == 0,   i == 0 ? (uint16_t)maker->lists->list.count : 0};
        if (!add_strip(&maker->load->scratch, &maker->by_core[to->index], added, &(int32_t){own.weight},
                       maker->lists->slots))
            return fail_memory(err);
    }
    return true;
}

static bool add_host_block(strip_maker *maker, uint32_t index, spk_error *err)
{
    machine *chip = maker->load->chip;
    const spk_core *block = maker->load->cores[index];
    if (!axon_reader_start(maker->lists, maker->load, index, err))
        return false;
    for (uint32_t n = 0; n < block->neuron_count; n++) {
        const spk_neuron *neuron = &block->neurons[n];
        const poisson_source *source = chip->sources->of_population[neuron->population];
        for (uint32_t a = neuron->first_axon; source && a < neuron->first_axon + neuron->axon_count; a++) {
            const uint32_t target = maker->lists->destinations.items[a].index;
            chip->direct->reached[target] = chip->dendrites[target].watched = true;
            if (source->steady && !add_list(maker, source->first + neuron->neuron, n, a, err))
                return false;
        }
    }
    return true;
}

bool load_strips(loader *load, axon_reader *lists, spk_error *err)
{
    machine *chip = load->chip;
    strip_maker maker = {load, lists, .by_core = POOL_NEW(&load->scratch, strip_list, chip->core_count)};
    if (!maker.by_core)
        return fail_memory(err);
    for (uint32_t u = chip->core_count; u < chip->unit_count; u++)
        if (!add_host_block(&maker, u, err))
            return false;
    for (uint32_t c = 0; c < chip->core_count; c++) {
        const strip_list *own = &maker.by_core[c];
        const int32_t *weights = own->weights.items;
        for (const strip *next = own->strips.items; next != VEC_END(&own->strips); weights += next++->length)
            if (!add_strip(&chip->memory, &chip->direct->steady[chip->units[c].shard], *next, weights,
                           lists->slots))
                return fail_memory(err);
        chip->direct->steady_count += own->weights.count;
    }
    return true;
}
