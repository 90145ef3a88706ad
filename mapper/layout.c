#include "mapper/layout.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

bool layout_add_group(core_layout *layout, uint32_t first_list, uint32_t list_count)
{
    synapse_group group = {first_list, list_count, 0, 0};
    for (uint32_t i = 0; i < list_count; i++)
        group.length = MAX(group.length, packed_list_words(layout->packed, first_list + i));
    return VEC_PUSH(layout->scratch, &layout->groups, group);
}

/* An axon points at the list of atom 0, which lies so many words before the group. */
static size_t words_before(const layout_axon *axon, const synapse_group *group)
{
    return (size_t)axon->first_atom * group->length;
}

bool layout_add_axon(core_layout *layout, layout_axon axon)
{
    synapse_group *group = &layout->groups.items[axon.group];
    group->start = MAX(group->start, words_before(&axon, group));
    return VEC_PUSH(layout->scratch, &layout->axons, axon);
}

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* By their earliest starts, which leaves the smallest gaps, and otherwise in the order of their numbers. */
static bool place_groups(core_layout *layout, size_t *words)
{
    uint64_t *order = POOL_NEW(layout->scratch, uint64_t, layout->groups.count);
    if (!order)
        return false;
    bool any_late = false;
    for (size_t i = 0; i < layout->groups.count; i++) {
        order[i] = (uint64_t)layout->groups.items[i].start << 32 | i;
        any_late |= layout->groups.items[i].start > 0;
    }
    if (any_late)
        qsort(order, layout->groups.count, sizeof *order, by_value);
    *words = 0;
    for (size_t i = 0; i < layout->groups.count; i++) {
        synapse_group *group = &layout->groups.items[(uint32_t)order[i]];
        group->start = MAX(*words, group->start);
        *words = synapse_group_end(group);
    }
    return true;
}

/* The memory is all zeros, which are the padding. */
static void copy_lists(const packed_lists *packed, const synapse_group *group, uint64_t *memory)
{
    for (size_t i = 0, list = group->first_list; i < group->list_count; i++, list++)
        memcpy(memory + group->start + i * group->length, packed->words + packed->start[list],
               packed_list_words(packed, list) * sizeof *memory);
}

static spk_input_axon placed_axon(const core_layout *layout, const layout_axon *axon)
{
    const synapse_group *group = &layout->groups.items[axon->group];
    size_t ptr = group->start + (size_t)axon->list * group->length - words_before(axon, group);
    uint32_t length = axon->type == SPK_DISCRETE
                          ? packed_list_words(layout->packed, group->first_list + axon->list)
                          : group->length;
    return (spk_input_axon){(uint16_t)ptr, (uint16_t)length, axon->base, axon->type};
}

bool layout_write(core_layout *layout, size_t most_words, pool *owner, spk_core *core, size_t *words)
{
    if (!place_groups(layout, words))
        return false;
    if (*words > most_words)
        return true;
    const packed_lists *packed = layout->packed;
    spk_format *formats = POOL_NEW(owner, spk_format, packed->format_count);
    uint64_t *memory = POOL_NEW(owner, uint64_t, *words);
    spk_input_axon *axons = POOL_NEW(owner, spk_input_axon, layout->axons.count);
    if (!formats || !memory || !axons)
        return false;
    memcpy(formats, packed->formats, packed->format_count * sizeof *formats);
    for (size_t i = 0; i < layout->groups.count; i++)
        copy_lists(packed, &layout->groups.items[i], memory);
    for (size_t i = 0; i < layout->axons.count; i++)
        axons[i] = placed_axon(layout, &layout->axons.items[i]);
    core->formats = formats;
    core->format_count = packed->format_count;
    core->memory = memory;
    core->word_count = (uint32_t)*words;
    core->input_axons = axons;
    core->input_axon_count = (uint32_t)layout->axons.count;
    return true;
}
