#include "mapper/build/tables.h"

#include "base/error.h"
#include "mapper/layout.h"

/* Formats are chosen on a sample, whose luck is worth a few percent. So a core that is too full by at most
 * 1 / NEAR_MISS is encoded again with other samples. */
enum { NEAR_MISS = 3, MOST_DRAWS = 6 };

typedef struct table_writer {
    workspace *space;
    core_design *design;
    pool scratch;
    packed_lists packed;
    uint32_t section_size;
    core_layout layout;    /* with a synapse group for each section of each block */
    uint32_t *first_group; /* by block */
    uint32_t *first_axon;  /* by link; it has an axon for each of its block's groups */
    uint32_t pop16_axons;
} table_writer;

/* The synapses of the shortest list that is too long for an axon; 0 if there is none. */
static uint32_t shortest_overlong(const table_writer *work)
{
    uint32_t shortest = 0;
    for (size_t i = 0; i < work->space->lists.count; i++) {
        uint32_t count = work->space->lists.items[i].count;
        if (packed_list_words(&work->packed, i) > SPK_MAX_LIST_WORDS && (!shortest || count < shortest))
            shortest = count;
    }
    return shortest;
}

/* Cuts lists into ever shorter sections, until an axon can run each. */
static bool encode_within_axons(table_writer *work, encoder_choice encoder, spk_error *err)
{
    for (work->section_size = UINT32_MAX;;) {
        if (!workspace_encode(work->space, encoder, work->section_size, &work->scratch, &work->packed, err))
            return false;
        uint32_t overlong = shortest_overlong(work);
        if (!overlong)
            return true;
        work->section_size = overlong * 2 / 3;
        pool_free(&work->scratch);
    }
}

static bool add_groups(table_writer *work)
{
    const block_set *set = &work->space->blocks;
    work->layout = (core_layout){.scratch = &work->scratch, .packed = &work->packed};
    work->first_group = POOL_NEW(&work->scratch, uint32_t, set->blocks.count + 1);
    if (!work->first_group)
        return false;
    for (size_t i = 0; i < set->blocks.count; i++) {
        const block *whole = &set->blocks.items[i];
        for (uint32_t section = 0; section < block_sections(whole, work->section_size); section++)
            if (!layout_add_group(&work->layout,
                                  work->space->first_list.items[i] + section * whole->list_count,
                                  whole->list_count))
                return false;
        work->first_group[i + 1] = (uint32_t)work->layout.groups.count;
    }
    return true;
}

/* Of the links that are pop16, or of the others. Equal links share their axons. */
static bool add_axons_of(table_writer *work, bool pop16)
{
    workspace *space = work->space;
    for (size_t i = 0; i < space->blocks.links.count; i++) {
        const block_link *link = &space->blocks.links.items[i];
        if ((link->type == SPK_POP16) != pop16)
            continue;
        uint32_t fresh = (uint32_t)work->layout.axons.count;
        work->first_axon[i] =
            intern(&space->table, &space->memory, block_link_axon_key(link), fresh, NULL, NULL);
        if (work->first_axon[i] != fresh)
            continue;
        for (uint32_t group = work->first_group[link->block]; group < work->first_group[link->block + 1];
             group++)
            if (!layout_add_axon(&work->layout,
                                 (layout_axon){group, 0, link->first_atom, link->base, link->type}))
                return false;
    }
    return !space->memory.failed;
}

/* A pop16 message can name only the first POP16_AXONS, so those axons go first. */
static bool add_axons(table_writer *work)
{
    intern_clear(&work->space->table);
    work->first_axon = POOL_NEW(&work->scratch, uint32_t, work->space->blocks.links.count);
    if (!work->first_axon || !add_axons_of(work, true))
        return false;
    work->pop16_axons = (uint32_t)work->layout.axons.count;
    return add_axons_of(work, false);
}

static bool add_link_inlets(const table_writer *work, size_t index)
{
    const block_set *set = &work->space->blocks;
    const block_link *link = &set->links.items[index];
    uint32_t axons = work->first_group[link->block + 1] - work->first_group[link->block];
    uint16_t last_atom = (uint16_t)(link->first_atom + set->blocks.items[link->block].list_count - 1);
    for (uint32_t i = 0; i < axons; i++)
        if (!VEC_PUSH(
                &work->design->memory, &work->design->inlets,
                (inlet){link->group, (uint16_t)(work->first_axon[index] + i), link->first_atom, last_atom}))
            return false;
    return true;
}

static bool add_inlets(const table_writer *work)
{
    core_design *design = work->design;
    const size_t links = work->space->blocks.links.count;
    if (!VEC_RESERVE(&design->memory, &design->inlets, links))
        return false;
    for (size_t span = 0, link = 0; span <= design->spans.count; span++) {
        bool rows = span == design->spans.count;
        for (size_t end = rows ? links : design->spans.items[span].end; link < end; link++)
            if (!add_link_inlets(work, link))
                return false;
        if (!rows)
            design->spans.items[span].end = (uint32_t)design->inlets.count;
    }
    return true;
}

static bool lay_out(table_writer *work, size_t most_words)
{
    core_design *design = work->design;
    if (!add_groups(work) || !add_axons(work) ||
        !layout_write(&work->layout, most_words, &design->memory, &design->tables, &design->word_count))
        return false;
    if (design->word_count > most_words)
        return true;
    design->pop16_axons = work->pop16_axons;
    return add_inlets(work);
}

/* False only if memory runs out. */
static bool try_tables(workspace *space, encoder_choice encoder, core_design *design)
{
    table_writer work = {.space = space, .design = design};
    spk_error why;
    design->word_count = 0;
    design->lacks_formats = !encode_within_axons(&work, encoder, &why);
    bool written =
        design->lacks_formats ? why.status == SPK_NO_FIT : lay_out(&work, encoder.chip->capacity[SPK_WORDS]);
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
