/* All that a machine writes as it runs. The rest it can share with others. */
#include <string.h>

#include "base/error.h"
#include "run/direct.h"
#include "run/loader.h"

/* Rings are powers of two long, and mostly used at the start of each row. An odd number of cache lines
 * between them spreads that use over the cache, and takes the zeros of a block that overhangs the last row.
 */
enum { RING_GAP = 7 * CACHE_LINE };

static size_t ring_bytes(const dendrites *core)
{
    return (core->ring_mask + 1) * sum_size(core) + RING_GAP;
}

static void make_rings(machine *chip)
{
    chip->ring_bytes = 0;
    for (uint32_t c = 0; c < chip->core_count; c++)
        chip->ring_bytes += ring_bytes(&chip->dendrites[c]);
    char *ring = chip->rings = machine_alloc(chip, chip->ring_bytes, 1);
    for (const shard *own_shard = chip->shards; ring && own_shard < chip->shards + chip->shard_count;
         own_shard++) {
        for (uint32_t u = 0; u < own_shard->unit_count && own_shard->units[u] < chip->core_count; u++) {
            dendrites *core = &chip->dendrites[own_shard->units[u]];
            core->ring = ring;
            ring += ring_bytes(core);
        }
    }
}

static mailbox *make_outboxes(machine *chip, const size_t *traffic)
{
    mailbox *boxes = machine_alloc(chip, chip->shard_count, sizeof *boxes);
    for (uint32_t to = 0; boxes && to < chip->shard_count; to++)
        boxes[to].messages = machine_alloc(chip, traffic[to], sizeof(message));
    return boxes;
}

bool load_fused_state(machine *chip, spk_error *err)
{
    const size_t slots =
        (size_t)(chip->group_count + 1) * LANES; /* lists are written a little past their end */
    if (chip->fusion)
        chip->fused_spikes =
            (fused_spikes){.slots = machine_alloc(chip, slots, sizeof(uint32_t)),
                           .rows = machine_alloc(chip, slots, sizeof(uint32_t)),
                           .row_counts = machine_alloc(chip, chip->fusion->bundle_count, sizeof(uint32_t)),
                           .bundles = machine_alloc(chip, chip->fusion->bundle_count + 1, sizeof(uint32_t))};
    return !chip->memory.failed || fail_memory(err);
}

bool load_state(machine *chip, spk_error *err)
{
    chip->state = machine_alloc(chip, chip->group_count, sizeof *chip->state);
    chip->injected = machine_alloc(chip, chip->group_count, sizeof *chip->injected);
    chip->spike_counts = machine_alloc(chip, (size_t)chip->group_count * LANES, sizeof *chip->spike_counts);
    chip->rewritten = (lane_parameters **)machine_alloc(chip, chip->group_count, sizeof(lane_parameters *));
    make_rings(chip);
    for (size_t from = 0; from < chip->shard_count; from++) {
        shard *own_shard = &chip->shards[from];
        own_shard->fired = machine_alloc(chip, own_shard->neuron_count, sizeof *own_shard->fired);
        for (int parity = 0; parity < 2; parity++)
            own_shard->outboxes[parity] = make_outboxes(chip, chip->traffic + from * chip->shard_count);
    }
    return load_fused_state(chip, err);
}

static void *own_copy(machine *chip, const void *table, size_t count, size_t size)
{
    void *copy = machine_alloc(chip, count, size);
    return copy ? memcpy(copy, table, count * size) : NULL;
}

bool machine_fork(machine *chip, const machine *original, spk_error *err)
{
    *chip = *original;
    chip->memory = (pool){0};
    chip->bank_count = 0;
    chip->dendrites = own_copy(chip, original->dendrites, chip->core_count, sizeof *chip->dendrites);
    chip->shards = own_copy(chip, original->shards, chip->shard_count, sizeof *chip->shards);
    chip->parameters = (const lane_parameters **)own_copy(chip, (const void *)original->parameters,
                                                          chip->group_count, sizeof(lane_parameters *));
    if (chip->memory.failed)
        return fail_memory(err);
    if (!load_state(chip, err))
        return false;
    machine_reset(chip);
    return true;
}

void machine_reset(machine *chip)
{
    chip->step = 0;
    chip->fused_spikes.count = 0;
    memset(chip->state, 0, chip->group_count * sizeof *chip->state);
    memset(chip->injected, 0, chip->group_count * sizeof *chip->injected);
    memset(chip->spike_counts, 0, (size_t)chip->group_count * LANES * sizeof *chip->spike_counts);
    memset(chip->rings, 0, chip->ring_bytes);
    if (chip->direct)
        direct_reset(chip);
    if (chip->drawn_counts)
        memset(chip->drawn_counts, 0, chip->roster.neuron_count * sizeof *chip->drawn_counts);
    for (shard *own_shard = chip->shards; own_shard < chip->shards + chip->shard_count; own_shard++) {
        own_shard->fired_count = 0;
        own_shard->message_count = own_shard->wrap_count = 0;
        own_shard->first_wrap = NO_WRAP;
        for (uint32_t to = 0; to < chip->shard_count; to++)
            own_shard->outboxes[0][to].count = own_shard->outboxes[1][to].count = 0;
    }
}

bool machine_open_biases(machine *chip, uint32_t population, spk_error *err)
{
    const roster_entry *entry = &chip->roster.populations[population];
    for (uint32_t id = entry->first; id < entry->first + entry->size; id++) {
        uint32_t group = chip->slots[id] / LANES;
        if (chip->rewritten[group])
            continue;
        if (!(chip->rewritten[group] = own_copy(chip, chip->parameters[group], 1, sizeof(lane_parameters))))
            return fail_memory(err);
        chip->parameters[group] = chip->rewritten[group];
    }
    return true;
}
