#include "mapper/build/tables.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Formats are chosen on a sample, whose luck is worth a few percent. So lists that are too long by at most
 * one part in so many get some more samples. */
enum { NEAR_MISS = 3, MOST_DRAWS = 6 };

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
    uint32_t part_size, most_words;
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
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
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
    if (design->word_count > work->most_words)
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

/* The first of its axons, one for each part of its block. They are added if no equal link has them. */
static uint32_t axon_for(tabling *work, const block_link *link)
{
    core_design *design = work->design;
    uint32_t fresh = (uint32_t)design->axons.count;
    uint32_t axon =
        intern(&work->space->table, &work->space->memory, block_link_axon_key(link), fresh, NULL, NULL);
    for (uint32_t i = work->first_group[link->block]; axon == fresh && i < work->first_group[link->block + 1];
         i++) {
        const stored_group *group = &work->groups.items[i];
        spk_input_axon entry = {(uint16_t)(group->start - (size_t)link->first_atom * group->length),
                                (uint16_t)group->length, link->base, link->type};
        if (!VEC_PUSH(&design->memory, &design->axons, entry))
            break;
    }
    return axon;
}

static bool connect_link(tabling *work, const block_link *link)
{
    core_design *design = work->design;
    uint32_t axon = axon_for(work, link);
    for (uint32_t i = work->first_group[link->block]; i < work->first_group[link->block + 1]; i++, axon++) {
        inlet way_in = {link->group, (uint16_t)axon, link->first_atom,
                        (uint16_t)(link->first_atom + work->groups.items[i].list_count - 1)};
        if (!VEC_PUSH(&design->memory, &design->inlets, way_in))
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
    for (size_t link = 0; link < set->links.count; link++)
        if (set->links.items[link].type == SPK_POP16)
            axon_for(work, &set->links.items[link]);
    design->pop16_axons = (uint32_t)design->axons.count;
    size_t link = 0;
    for (size_t span = 0; span <= design->spans.count; span++) {
        bool rows = span == design->spans.count;
        for (size_t end = rows ? set->links.count : design->spans.items[span].end; link < end; link++)
            if (!connect_link(work, &set->links.items[link]))
                return false;
        if (!rows)
            design->spans.items[span].end = (uint32_t)design->inlets.count;
    }
    return !work->space->memory.failed && !design->memory.failed;
}

static bool try_tables(workspace *space, encoder_choice encoder, core_design *design)
{
    tabling work = {.space = space, .design = design, .most_words = encoder.chip->capacity[SPK_WORDS]};
    spk_error why;
    design->word_count = design->axons.count = 0;
    design->lacks_formats = !encode_within_axons(&work, encoder, &why);
    design->format_count = work.packed.format_count;
    memcpy(design->formats, work.packed.formats, sizeof design->formats);
    bool written = design->lacks_formats ? why.status == SPK_NO_FIT
                                         : list_groups(&work) && lay_out(&work) &&
                                               (design->word_count > work.most_words || connect_links(&work));
    pool_free(&work.scratch);
    return written;
}

bool write_tables(workspace *space, encoder_choice encoder, core_design *design, spk_error *err)
{
    const uint32_t most = encoder.chip->capacity[SPK_WORDS];
    if (encoder.spares_synapses && space->blocks.blocks.count) {
        if (!try_tables(space, encoder, design))
            return fail_memory(err);
        if (!design->lacks_formats && design->word_count <= most)
            return true;
    }
    encoder.spares_synapses = false;
    size_t fewest = SIZE_MAX;
    for (encoder.draw = 0; space->blocks.blocks.count && encoder.draw < MOST_DRAWS; encoder.draw++) {
        if (!try_tables(space, encoder, design))
            return fail_memory(err);
        fewest = design->word_count = MIN(fewest, design->word_count);
        if (fewest <= most || fewest > most + most / NEAR_MISS)
            break;
    }
    /* A core that is too full has no inlets, but may still be routed on the way to its error. */
    for (size_t span = 0; !design->inlets.count && span < design->spans.count; span++)
        design->spans.items[span].end = 0;
    return true;
}
