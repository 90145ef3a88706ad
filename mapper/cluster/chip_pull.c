#include "mapper/cluster/chip_pull.h"

#include "base/error.h"
#include "base/job.h"

/* A slot is half of an axon to another chip. A little less takes as few slots, and fewer messages. */
static const float SLOT_WEIGHT = 0.4F;

static connectivity_set own_set(const chip_pull *chips, uint32_t v)
{
    return chips->own_net[v] ? chips->table->sets[chips->own_net[v] - 1] : (connectivity_set){0};
}

/* Sets each load to its slots, times its load per slot. A vertex counts one more, so that none has none. */
static bool weigh_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const chip_pull *chips = context;
    for (uint32_t v = block * BLOCK; v < block_end(block, chips->state->count); v++) {
        connectivity_set own = own_set(chips, v);
        uint32_t slots = 1 + own.count, home = chips->chip_of[chips->state->part[v]];
        if (!own.count && chips->own_net[v]) /* refinement leaves it out */
            slots +=
                2 * MIN(net_size(&chips->table->links->graph, chips->own_net[v] - 1), chips->state->parts);
        for (uint32_t i = 0; i < own.count; i++)
            slots += chips->chip_of[own.entries[i] >> PIN_BITS] != home;
        chips->bulks[v].of[LOAD] = chips->load_per_slot[v] * (float)slots;
    }
    return true;
}

static bool weigh_all(chip_pull *chips, const spk_job *job, spk_error *err)
{
    return job_for_each(job, "refine", divide_up(chips->state->count, BLOCK), weigh_block, chips, err);
}

bool chip_pull_start(pool *memory, chip_pull *made, bool counted, const spk_job *job, spk_error *err)
{
    const hypergraph *graph = &made->table->links->graph;
    partition *state = made->state;
    made->own_net = POOL_NEW(memory, uint32_t, state->count);
    made->source_chip = POOL_NEW(memory, uint32_t, graph->net_count);
    made->load_per_slot = POOL_NEW(memory, float, state->count);
    made->bulks = POOL_NEW(memory, bulk, state->count);
    if (memory->failed)
        return fail_memory(err);
    for (uint32_t net = 0; net < graph->net_count; net++) {
        made->source_chip[net] = chip_pull_keys(made->chip_of, state->parts) - 1;
        if (graph->net_source[net] != NO_VERTEX)
            made->own_net[graph->net_source[net]] = net + 1;
    }
    for (uint32_t v = 0; v < state->count; v++) {
        chip_pull_move(made, v, state->part[v]);
        made->load_per_slot[v] = 1;
    }
    if (counted && !weigh_all(made, job, err))
        return false;
    for (uint32_t v = 0; v < state->count; v++) {
        if (counted)
            made->load_per_slot[v] = (float)(state->bulks[v].of[LOAD] / made->bulks[v].of[LOAD]);
        made->bulks[v] = state->bulks[v];
    }
    state->bulks = made->bulks;
    return true;
}

void chip_pull_sum(const chip_pull *chips, uint32_t v, key_sums *by_chip)
{
    const incidence *links = chips->table->links;
    for (uint32_t i = links->first_net[v]; i < links->first_net[v + 1]; i++)
        sums_add(by_chip, chips->source_chip[links->nets[i]], SLOT_WEIGHT);
    connectivity_set own = own_set(chips, v);
    for (uint32_t i = 0; i < own.count; i++)
        sums_add(by_chip, chips->chip_of[own.entries[i] >> PIN_BITS], SLOT_WEIGHT);
}

bool chip_pull_reweigh(chip_pull *chips, const spk_job *job, spk_error *err)
{
    partition *state = chips->state;
    if (!weigh_all(chips, job, err))
        return false;
    double total = 0;
    for (uint32_t v = 0; v < state->count; v++)
        total += chips->bulks[v].of[LOAD];
    double scale = total > 0 ? state->mean.of[LOAD] * state->count / total : 0;
    for (uint32_t v = 0; v < state->count; v++)
        chips->bulks[v].of[LOAD] = (double)(uint64_t)(chips->bulks[v].of[LOAD] * scale);
    partition_assign(state, state->count, chips->bulks, state->part);
    return true;
}
