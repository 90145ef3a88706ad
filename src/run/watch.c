/* Sums of 16 bits are fast, but hide their own wrapping. So a core is watched, with sums of 32 bits, unless
 * none of its neurons could wrap even if all that excite it, or all that inhibit it, fired in every step. */
#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "base/vectorised.h"
#include "chip/chip.h"
#include "run/loader.h"

enum { TOO_LARGE = MAX_INPUT_SUM + 1 };

typedef struct watch {
    const loader *load;
    /* The magnitudes of the weights into each lane: by core, a row of the excitatory and one of the
     * inhibitory. They stop growing once they are too large. */
    uint16_t *sums;
    size_t row;
} watch;

static inline uint16_t *sums_of(const watch *w, uint32_t core, bool inhibitory)
{
    return w->sums + (2 * (size_t)core + inhibitory) * w->row;
}

static inline void add_block_magnitudes(uint16_t *restrict excitatory, uint16_t *restrict inhibitory,
                                        const int16_t *restrict weights)
{
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
    for (uint32_t i = 0; i < BLOCK_WIDTH; i++) {
        int16_t positive = MAX(weights[i], 0);
        excitatory[i] = (uint16_t)(MIN(excitatory[i], (uint16_t)TOO_LARGE) + positive);
        inhibitory[i] = (uint16_t)(MIN(inhibitory[i], (uint16_t)TOO_LARGE) + positive - weights[i]);
    }
}

static inline void add_list_magnitudes(uint16_t *const sums[2], const dendrites *core, message sent)
{
    const uint32_t base = sent.target % (1U << BASE_BITS), lane_mask = (1U << core->row_bits) - 1;
    const list_head *head = (const list_head *)(core->lists + sent.list);
    const weight_block *block = (const weight_block *)(head + 1);
    const single_synapse *single = (const single_synapse *)(block + head->blocks),
                         *end = single + head->singles;
    for (; (const void *)block != single; block++) {
        const uint32_t lane = (block->offset + base) & lane_mask;
        add_block_magnitudes(sums[0] + lane, sums[1] + lane, block->weights);
    }
    for (; single != end; single++) {
        uint16_t *sum = &sums[single->weight < 0][(single->offset + base) & lane_mask];
        *sum = (uint16_t)(MIN(*sum, TOO_LARGE) + abs(single->weight));
    }
}

/* Messages are gathered first, so that their lists come from memory side by side. */
VECTORISED static void fire_unit(const watch *w, const unit *from, size_t target_shard)
{
    enum { BATCH = 64 };
    const machine *chip = w->load->chip;
    const slot_sender *neuron = chip->senders + (size_t)from->first_group * LANES;
    const slot_sender *end = neuron + (size_t)from->groups * LANES;
    for (uint32_t next = 0; neuron < end;) {
        message sent[BATCH];
        size_t count = 0;
        while (count < BATCH && neuron < end) {
            if (next == neuron->route_count) {
                neuron++;
                next = 0;
                continue;
            }
            const route *way = &from->routes[neuron->first_route + next++];
            if (way->shard != target_shard)
                continue;
            sent[count] = message_on(way, neuron->atom);
            const char *list =
                (const char *)(chip->dendrites[way->target >> BASE_BITS].lists + sent[count++].list);
            __builtin_prefetch(list);
            __builtin_prefetch(list + CACHE_LINE);
        }
        for (size_t i = 0; i < count; i++) {
            const uint32_t core = sent[i].target >> BASE_BITS;
            add_list_magnitudes((uint16_t *[]){sums_of(w, core, false), sums_of(w, core, true)},
                                &chip->dendrites[core], sent[i]);
        }
    }
}

static bool core_can_wrap(const watch *w, uint32_t index)
{
    const spk_core *core = w->load->cores[index];
    for (uint32_t n = 0; n < core->neuron_count; n++) {
        uint32_t lane = core->neurons[n].compartment >> w->load->pair_bits[index];
        int64_t sum = MAX(sums_of(w, index, false)[lane], sums_of(w, index, true)[lane]);
        /* Assumes the largest bias, since the host may rewrite it. */
        if (sum > largest_safe_sum(core->profiles[core->neurons[n].profile].current_decay, -LOWEST_BIAS))
            return true;
    }
    return false;
}

static bool watch_shard(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const watch *w = context;
    machine *chip = w->load->chip;
    for (uint32_t u = 0; u < chip->unit_count; u++)
        fire_unit(w, &chip->units[u], index);
    for (uint32_t c = 0; c < chip->core_count; c++)
        if (chip->units[c].shard == index)
            chip->dendrites[c].watched = core_can_wrap(w, c);
    return true;
}

bool load_watches(loader *load, spk_error *err)
{
    const size_t row = spk_image_summary(load->image)->chip->capacity[SPK_COMPARTMENTS] + BLOCK_WIDTH;
    watch w = {load, POOL_NEW(&load->scratch, uint16_t, 2 * row * load->chip->core_count), row};
    return w.sums ? job_for_each(load->job, "bound", load->chip->shard_count, watch_shard, &w, err)
                  : fail_memory(err);
}
