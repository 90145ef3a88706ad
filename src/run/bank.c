#include "run/bank.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/decode.h"

enum { MIN_BLOCK_WEIGHTS = 4 }; /* fewer are quicker one at a time */

typedef struct bank_scratch {
    decoded_list list;
    unsigned pair_bits;
    /* By delay and lane, and all 0 between lists. Rows stand apart, so that no block spans two. */
    int16_t sums[RING_CELLS + (BLOCK_WIDTH << MAX_DELAY_BITS)];
    single_synapse singles[COUNT_OF(((decoded_list *)0)->synapses)];
} bank_scratch;

static unsigned count_weights(const int16_t *sums)
{
    uint16_t count = 0;
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
    for (int i = 0; i < BLOCK_WIDTH; i++)
        count += sums[i] != 0;
    return count;
}

static int16_t *sum_of(bank_scratch *work, decoded_synapse synapse, uint32_t lanes)
{
    return &work->sums[synapse.delay * (lanes + BLOCK_WIDTH) + (synapse.compartment >> work->pair_bits)];
}

static uint16_t offset_of(const bank_scratch *work, decoded_synapse synapse, uint32_t lanes)
{
    return (uint16_t)(synapse.delay * lanes + (synapse.compartment >> work->pair_bits));
}

/* Sums the synapses of each target, which drops fillers and patches. One that its sum cannot hold stays
 * single. Returns how many did. */
static uint16_t sum_synapses(bank_scratch *work, uint32_t lanes)
{
    uint16_t singles = 0;
    for (uint32_t i = 0; i < work->list.count; i++) {
        decoded_synapse synapse = work->list.synapses[i];
        if (synapse.compartment & work->pair_bits)
            continue;
        int16_t *sum = sum_of(work, synapse, lanes);
        if (abs(*sum + synapse.weight) <= INT16_MAX)
            *sum = (int16_t)(*sum + synapse.weight);
        else
            work->singles[singles++] = (single_synapse){offset_of(work, synapse, lanes), synapse.weight};
    }
    return singles;
}

/* Covers the sums with blocks where they lie close together. Returns the end of what it wrote. */
static void *write_blocks_and_singles(list_head *head, bank_scratch *work, uint32_t lanes)
{
    const decoded_synapse *synapses = work->list.synapses;
    weight_block *blocks = (weight_block *)(head + 1);
    list_head counts = {.singles = sum_synapses(work, lanes)};
    for (uint32_t i = 0; i < work->list.count; i++) {
        int16_t *sum = sum_of(work, synapses[i], lanes);
        if (*sum == 0)
            continue;
        uint16_t offset = offset_of(work, synapses[i], lanes);
        if (count_weights(sum) >= MIN_BLOCK_WEIGHTS) {
            weight_block *block = &blocks[counts.blocks++];
            block->offset = offset;
            memcpy(block->weights, sum, sizeof block->weights);
            memset(sum, 0, sizeof block->weights);
        } else {
            work->singles[counts.singles++] = (single_synapse){offset, *sum};
            *sum = 0;
        }
    }
    *head = counts;
    size_t size = counts.singles * sizeof(single_synapse);
    return (char *)memcpy(blocks + counts.blocks, work->singles, size) + size;
}

static bool decode_into_bank(bank *target, const spk_core *core, uint32_t word, list_demand demand,
                             bank_scratch *work, spk_error *err)
{
    if (!decode_list(core, word, demand.length, &work->list, err))
        return false;
    if (!check_list_reach(core, work->list.reach, demand.base, err))
        return fail_within(err, "word %u: ", word);
    size_t most_bytes =
        sizeof(list_head) + divide_up(work->list.count, MIN_BLOCK_WEIGHTS) * sizeof(weight_block);
    if (!VEC_RESERVE(&target->memory, &target->lists, most_bytes / sizeof(uint16_t)))
        return fail_memory(err);

    for (uint32_t i = 0; i < work->list.count; i++)
        target->max_delay = MAX(target->max_delay, work->list.synapses[i].delay);
    target->places[word] = (list_place){(uint32_t)target->lists.count, work->list.count};
    uint16_t *end = write_blocks_and_singles((list_head *)(target->lists.items + target->lists.count), work,
                                             ring_lanes(core, work->pair_bits));
    target->lists.count = (size_t)(end - target->lists.items);
    return true;
}

bool bank_decode(bank *target, const spk_core *core, unsigned pair_bits, const list_demand *demands,
                 spk_error *err)
{
    bank_scratch *work = POOL_NEW(&target->memory, bank_scratch, 1);
    if (!work)
        return fail_memory(err);
    work->pair_bits = pair_bits;
    for (uint32_t word = 0; word < core->word_count; word++)
        if (demands[word].used && !decode_into_bank(target, core, word, demands[word], work, err))
            return false;
    pool_release(&target->memory, work);
    return true;
}
