/* Sums of 16 bits are fast, but hide their own wrapping. So a core is watched, with sums of 32 bits, unless
 * none of its neurons could wrap even if all that excite it, or all that inhibit it, fired in every step. */
#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "run/load.h"

/* The magnitudes of the weights into each lane of a core. They stop growing once they are too large. */
typedef struct weight_sums {
    uint16_t excitatory[SPK_MAX_COMPARTMENTS + BLOCK_WIDTH], inhibitory[SPK_MAX_COMPARTMENTS + BLOCK_WIDTH];
} weight_sums;

typedef struct watch {
    const loader *load;
    weight_sums *sums; /* by core */
} watch;

static inline void add_weights(weight_sums *restrict sums, uint32_t lane, const int16_t *restrict weights,
                               uint32_t count)
{
    const uint16_t too_large = MAX_INPUT_SUM + 1;
    uint16_t *excitatory = sums->excitatory + lane, *inhibitory = sums->inhibitory + lane;
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
    for (uint32_t i = 0; i < count; i++) {
        int16_t positive = MAX(weights[i], 0);
        excitatory[i] = (uint16_t)(MIN(excitatory[i], too_large) + positive);
        inhibitory[i] = (uint16_t)(MIN(inhibitory[i], too_large) + positive - weights[i]);
    }
}

static void add_list(weight_sums *sums, const dendrites *core, message sent)
{
    const uint32_t base = sent.target % (1U << BASE_BITS), lane_mask = (1U << core->row_bits) - 1;
    const list_head *head = (const list_head *)(core->lists + sent.list);
    const weight_block *blocks = (const weight_block *)(head + 1);
    const single_synapse *singles = (const single_synapse *)(blocks + head->blocks);
    for (uint32_t i = 0; i < head->blocks; i++)
        add_weights(sums, (blocks[i].offset + base) & lane_mask, blocks[i].weights, BLOCK_WIDTH);
    for (uint32_t i = 0; i < head->singles; i++)
        add_weights(sums, (singles[i].offset + base) & lane_mask, &singles[i].weight, 1);
}

static void fire_unit(const watch *w, const unit *from, size_t target_shard)
{
    const machine *chip = w->load->chip;
    const sender *neuron = chip->senders + (size_t)from->first_group * LANES;
    for (const sender *end = neuron + (size_t)from->groups * LANES; neuron < end; neuron++) {
        for (uint32_t i = 0; i < neuron->route_count; i++) {
            const route *way = &from->routes[neuron->first_route + i];
            uint32_t core = way->target >> BASE_BITS;
            if (way->shard == target_shard)
                add_list(&w->sums[core], &chip->dendrites[core], message_on(way, neuron->atom));
        }
    }
}

static bool core_can_wrap(const watch *w, uint32_t index)
{
    const spk_core *core = w->load->cores[index];
    for (uint32_t n = 0; n < core->neuron_count; n++) {
        uint32_t lane = core->neurons[n].compartment >> w->load->pair_bits[index];
        int64_t sum = MAX(w->sums[index].excitatory[lane], w->sums[index].inhibitory[lane]);
        /* Any bias, since the host may rewrite it. */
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
    watch w = {load, POOL_NEW(&load->scratch, weight_sums, load->chip->core_count)};
    return w.sums ? job_for_each(load->job, "bound", load->chip->shard_count, watch_shard, &w, err)
                  : fail_memory(err);
}
