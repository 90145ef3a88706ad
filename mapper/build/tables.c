#include "mapper/build/tables.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* One part of a block: a synapse group. */
typedef struct stored_group {
    uint32_t first_list, list_count, length;
    uint32_t earliest; /* an axon's ptr is that of atom 0, and cannot lie before the memory */
    size_t start;
} stored_group;

typedef struct tabling {
    workspace *space;
    core_design *design;
    pool scratch;
    packed_lists packed;
    uint32_t part_size;
    VEC(stored_group) groups;
    uint32_t *first_group; /* by block */
} tabling;

/* The synapses of the shortest list that is too long for an axon; 0 if there is none. */
static uint32_t shortest_overlong(const tabling *work)
{
    uint32_t shortest = 0;
    for (size_t i = 0; i < work->space->lists.count; i++) {
        uint32_t count = work->space->lists.items[i].count;
        if (layout_group_length(&work->packed, i, 1) > SPK_MAX_LIST_WORDS && (!shortest || count < shortest))
            shortest = count;
    }
    return shortest;
}

static bool encode_within_axons(tabling *work, encoder_choice encoder, spk_error *err)
{
    for (work->part_size = UINT32_MAX;;) {
        if (!workspace_encode(work->space, encoder, work->part_size, &work->scratch, &work->packed, err))
            return false;
        uint32_t overlong = shortest_overlong(work);
        if (!overlong)
            return true;
        work->part_size = overlong * 2 / 3;
        pool_free(&work->scratch);
    }
}

static bool list_groups(tabling *work)
{
    const block_set *set = &work->space->blocks;
    work->first_group = POOL_NEW(&work->scratch, uint32_t, set->blocks.count + 1);
    if (!work->first_group)
        return false;
    for (size_t i = 0; i < set->blocks.count; i++) {
        const block *whole = &set->blocks.items[i];
        for (uint32_t part = 0; part < block_parts(whole, work->part_size); part++) {
            uint32_t first = work->space->first_list.items[i] + part * whole->list_count;
            stored_group group = {first, whole->list_count,
                                  layout_group_length(&work->packed, first, whole->list_count), 0, 0};
            if (!VEC_PUSH(&work->scratch, &work->groups, group))
                return false;
        }
        work->first_group[i + 1] = (uint32_t)work->groups.count;
    }
    for (const block_link *link = set->links.items; link < set->links.items + set->links.count; link++) {
        for (uint32_t i = work->first_group[link->block]; i < work->first_group[link->block + 1]; i++) {
            stored_group *group = &work->groups.items[i];
            group->earliest = MAX(group->earliest, link->first_atom * group->length);
        }
    }
    return true;
}

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool lay_out(tabling *work)
{
    core_design *design = work->design;
    uint64_t *order = POOL_NEW(&work->scratch, uint64_t, work->groups.count);
    if (!order)
        return false;
    bool late = false;
    for (size_t i = 0; i < work->groups.count; i++) {
        order[i] = (uint64_t)work->groups.items[i].earliest << 32 | i;
        late |= work->groups.items[i].earliest > 0;
    }
    if (late)
        qsort(order, work->groups.count, sizeof *order, by_value);
    for (size_t i = 0; i < work->groups.count; i++) {
        stored_group *group = &work->groups.items[(uint32_t)order[i]];
        group->start = MAX(design->word_count, group->earliest);
        design->word_count = group->start + (size_t)group->length * group->list_count;
    }
    if (design->word_count > SPK_MAX_WORDS)
        return true;
    if (!VEC_RESERVE(&design->memory, &design->words, design->word_count))
        return false;
    for (size_t i = 0; i < work->groups.count; i++) {
        const stored_group *group = &work->groups.items[(uint32_t)order[i]];
        while (design->words.count < group->start)
            design->words.items[design->words.count++] = 0;
        if (!layout_append_group(&design->words, &design->memory, &work->packed, group->first_list,
                                 group->list_count))
            return false;
    }
    return true;
}

static bool connect_link(tabling *work, const block_link *link)
{
    core_design *design = work->design;
    workspace *space = work->space;
    uint32_t fresh = (uint32_t)design->axons.count;
    uint32_t axon = intern(&space->table, &space->memory, block_link_axon_key(link), fresh, NULL, NULL);
    bool is_new = axon == fresh;
    for (uint32_t i = work->first_group[link->block]; i < work->first_group[link->block + 1]; i++, axon++) {
        const stored_group *group = &work->groups.items[i];
        spk_input_axon entry = {(uint16_t)(group->start - (size_t)link->first_atom * group->length),
                                (uint16_t)group->length, link->base, link->type};
        inlet way = {link->group, (uint16_t)axon, link->first_atom,
                     (uint16_t)(link->first_atom + group->list_count - 1)};
        if ((is_new && !VEC_PUSH(&design->memory, &design->axons, entry)) ||
            !VEC_PUSH(&design->memory, &design->inlets, way))
            return false;
    }
    return true;
}

static bool connect_links(tabling *work)
{
    core_design *design = work->design;
    const block_set *set = &work->space->blocks;
    intern_clear(&work->space->table);
    if (!VEC_RESERVE(&design->memory, &design->inlets, set->links.count))
        return false;
    size_t link = 0;
    for (size_t span = 0; span <= design->spans.count; span++) {
        bool rows = span == design->spans.count;
        for (size_t end = rows ? set->links.count : design->spans.items[span].end; link < end; link++)
            if (!connect_link(work, &set->links.items[link]))
                return false;
        if (!rows)
            design->spans.items[span].end = (uint32_t)design->inlets.count;
    }
    return !work->space->memory.failed;
}

bool write_tables(workspace *space, encoder_choice encoder, core_design *design, spk_error *err)
{
    if (!space->blocks.blocks.count)
        return true;
    tabling work = {.space = space, .design = design};
    spk_error why;
    bool written;
    if (encode_within_axons(&work, encoder, &why)) {
        design->format_count = work.packed.format_count;
        memcpy(design->formats, work.packed.formats, sizeof design->formats);
        written = list_groups(&work) && lay_out(&work) && connect_links(&work);
    } else {
        design->word_count = WORDS_WITHOUT_FORMATS;
        written = why.status == SPK_NO_FIT;
    }
    pool_free(&work.scratch);
    return written || fail_memory(err);
}
