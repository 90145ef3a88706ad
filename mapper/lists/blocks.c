#include "mapper/lists/blocks.h"

#include <string.h>

#include "base/numbers.h"
#include "mapper/model/address.h"

void blocks_clear(block_set *set)
{
    set->synapses.count = set->list_end.count = set->blocks.count = set->links.count = set->open_list = 0;
    intern_clear(&set->known);
}

static size_t list_start(const block_set *set, size_t list)
{
    return list ? set->list_end.items[list - 1] : 0;
}

synapse *blocks_begin_list(block_set *set, size_t most_synapses)
{
    if (!VEC_RESERVE(set->memory, &set->synapses, most_synapses) ||
        !VEC_RESERVE(set->memory, &set->list_end, 1))
        return NULL;
    return set->synapses.items + set->synapses.count;
}

void blocks_end_list(block_set *set, size_t synapses)
{
    set->synapses.count += synapses;
    set->list_end.items[set->list_end.count++] = set->synapses.count;
}

synapse_list blocks_list(const block_set *set, const block *of, uint32_t atom)
{
    size_t list = (size_t)of->first_list + atom, start = list_start(set, list);
    return (synapse_list){set->synapses.items + start, (uint32_t)(set->list_end.items[list] - start),
                          of->stride, atom > 0};
}

static bool same_block(const void *context, uint32_t known, uint32_t item)
{
    const block_set *set = context;
    const block *a = &set->blocks.items[known], *b = &set->blocks.items[item];
    if (a->list_count != b->list_count)
        return false;
    for (uint32_t atom = 0; atom < a->list_count; atom++) {
        synapse_list left = blocks_list(set, a, atom), right = blocks_list(set, b, atom);
        if (left.count != right.count ||
            memcmp(left.synapses, right.synapses, left.count * sizeof(synapse)) != 0)
            return false;
    }
    return true;
}

/* The highest base gives the smallest indices. The lowest compartment stays a multiple of the stride above
 * it, so that blocks need the same index offsets, and share formats. */
static uint32_t choose_base(uint32_t lowest_compartment, uint32_t stride, uint32_t highest_base)
{
    uint32_t remainder = lowest_compartment % stride;
    if (remainder > highest_base)
        return 0;
    return remainder + (MIN(lowest_compartment, highest_base) - remainder) / stride * stride;
}

static void drop_open_lists(block_set *set)
{
    set->list_end.count = set->open_list;
    set->synapses.count = list_start(set, set->open_list);
}

bool blocks_close(block_set *set, uint32_t stride, uint32_t highest_base, block_link *link)
{
    block made = {(uint32_t)set->open_list, (uint32_t)(set->list_end.count - set->open_list), stride, 0};
    uint32_t lowest = UINT32_MAX;
    for (uint32_t atom = 0; atom < made.list_count; atom++) {
        synapse_list list = blocks_list(set, &made, atom);
        made.longest = MAX(made.longest, list.count);
        if (list.count)
            lowest = MIN(lowest, list.synapses[0].compartment);
    }
    if (!made.longest || !VEC_PUSH(set->memory, &set->blocks, made)) {
        drop_open_lists(set);
        return false;
    }

    uint32_t step = base_step(link->type);
    uint16_t base = (uint16_t)(choose_base(lowest, stride, highest_base) / step * step);
    synapse *synapses = set->synapses.items + list_start(set, set->open_list);
    size_t count = set->synapses.count - list_start(set, set->open_list);
    for (size_t i = 0; base && i < count; i++)
        synapses[i].compartment -= base;

    uint32_t index = (uint32_t)set->blocks.count - 1;
    uint64_t hash = hash_bytes(made.list_count, synapses, count * sizeof *synapses);
    link->base = (uint8_t)base;
    link->block = intern(&set->known, set->memory, hash, index, same_block, set);
    if (link->block == index) {
        set->open_list = set->list_end.count;
    } else {
        set->blocks.count--;
        drop_open_lists(set);
    }
    return true;
}
