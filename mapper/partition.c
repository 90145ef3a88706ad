/* Laying out a caller's own partition of one core. */
#include <synpack/encode.h>

#include "base/error.h"
#include "encoders/pack.h"
#include "encoders/public/own_entries.h"
#include "encoders/public/spec.h"
#include "mapper/layout.h"

typedef struct owned_layout {
    spk_layout layout;
    pool memory;
    packed_lists packed;
} owned_layout;

typedef struct placed_group {
    size_t first_list;
    uint32_t ptr, length;
    uint32_t reach; /* one more than its last compartment */
} placed_group;

typedef struct layout_builder {
    const spk_partition *partition;
    owned_layout *out;
    pool scratch;
    placed_group *groups;
    entry_table table;
    unsigned longest_delay;
    VEC(spk_input_axon) axons;
    VEC(spk_atom_range) atoms;
} layout_builder;

static void measure_entries(layout_builder *b, size_t first, placed_group *group)
{
    for (size_t i = first; i < b->table.entries.count; i++) {
        const entry *e = &b->table.entries.items[i];
        for (const synapse *s = e->synapses; s < e->synapses + e->count; s++) {
            group->reach = MAX(group->reach, s->compartment + 1U);
            b->longest_delay = MAX(b->longest_delay, s->delay);
        }
    }
}

static bool import_groups(layout_builder *b, spk_error *err)
{
    for (uint32_t g = 0; g < b->partition->synapse_group_count; g++) {
        const spk_synapse_group *group = &b->partition->synapse_groups[g];
        size_t first_entry = b->table.entries.count;
        b->groups[g].first_list = b->table.ends.count;
        if (b->table.ends.count + group->list_count > SPK_MAX_WORDS)
            return fail_as(err, SPK_NO_FIT,
                           "synapse_groups[%u]: the lists so far outnumber a core's %d words", g,
                           SPK_MAX_WORDS);
        for (uint32_t i = 0; i < group->list_count; i++)
            if (!import_list(&group->lists[i], &b->scratch, &b->table, err))
                return !b->scratch.failed && fail_within(err, "synapse_groups[%u].lists[%u].", g, i);
        measure_entries(b, first_entry, &b->groups[g]);
    }
    return true;
}

static bool pack_groups(layout_builder *b, spk_error *err)
{
    uint32_t max_formats = b->partition->max_formats;
    if (!check_format_limit(&max_formats, err) ||
        !merge_formats(b->table.entries.items, b->table.entries.count, max_formats, err))
        return false;
    list_packer packer;
    if (!packer_start(&packer, b->table.ends.count, &b->out->memory, &b->out->packed) ||
        !entry_table_pour(&b->table, packer_sink(&packer)))
        return fail_memory(err);
    memcpy(b->out->layout.soft_reset, packer.soft_reset, sizeof packer.soft_reset);
    b->out->layout.core.formats = b->out->packed.formats;
    b->out->layout.core.format_count = b->out->packed.format_count;
    b->out->layout.core.delay_bits = (uint8_t)core_delay_bits(b->longest_delay);
    return true;
}

static bool fill_memory(layout_builder *b, spk_error *err)
{
    synapse_memory memory = {0};
    for (uint32_t g = 0; g < b->partition->synapse_group_count; g++) {
        placed_group *group = &b->groups[g];
        uint32_t lists = b->partition->synapse_groups[g].list_count;
        group->ptr = (uint32_t)memory.count;
        group->length = layout_group_length(&b->out->packed, group->first_list, lists);
        if (group->length > SPK_MAX_LIST_WORDS)
            return fail_as(err, SPK_NO_FIT,
                           "synapse_groups[%u]: its longest list takes %u words, over the chip's limit of %d",
                           g, group->length, SPK_MAX_LIST_WORDS);
        if (group->ptr + group->length * lists > SPK_MAX_WORDS)
            return fail_as(err, SPK_NO_FIT, "synapse_groups[%u]: it ends at word %u, but a core has %d", g,
                           group->ptr + group->length * lists, SPK_MAX_WORDS);
        if (!layout_append_group(&memory, &b->out->memory, &b->out->packed, group->first_list, lists))
            return fail_memory(err);
    }
    b->out->layout.core.memory = memory.items;
    b->out->layout.core.word_count = (uint32_t)memory.count;
    return true;
}

static uint32_t multiplicity(const spk_axon_group *group, uint32_t source)
{
    return group->multiplicities ? group->multiplicities[source] : 1;
}

/* Gives the atoms that its pop32 axon needs: 0 if it needs no such axon. */
static bool check_axon_group(const layout_builder *b, const spk_axon_group *group, uint32_t *atoms,
                             spk_error *err)
{
    if (group->synapse_group >= b->partition->synapse_group_count)
        return fail_input(err, "synapse_group: there is no group %u among %u", group->synapse_group,
                          b->partition->synapse_group_count);
    uint32_t lists = b->partition->synapse_groups[group->synapse_group].list_count;
    if (group->source_count != lists)
        return fail_input(err, "source_count: %u sources for %u lists", group->source_count, lists);
    if (group->base > SPK_MAX_BASE)
        return fail_input(err, "base: %u is over the chip's limit of %d", group->base, SPK_MAX_BASE);
    uint32_t reach = b->groups[group->synapse_group].reach, limit = compartments_of(&b->out->layout.core);
    if (reach && group->base + reach > limit)
        return fail_as(err, SPK_NO_FIT,
                       "base: from %u the lists reach compartment %u, but a core with delays up to %u has %u",
                       group->base, group->base + reach - 1, b->longest_delay, limit);
    *atoms = 0;
    for (uint32_t i = 0; i < lists; i++) {
        if (!multiplicity(group, i))
            return fail_input(
                err, "multiplicities[%u]: a source reaches at least this core, so it cannot be 0", i);
        if (multiplicity(group, i) > 1)
            continue;
        if (i >= POP32_ATOMS)
            return fail_as(err, SPK_NO_FIT,
                           "source_count: source %u needs an atom past a population axon's %d", i,
                           POP32_ATOMS);
        *atoms = MIN(lists, POP32_ATOMS);
    }
    return true;
}

static bool add_axon(layout_builder *b, spk_input_axon axon, uint32_t atoms, spk_output_axon *link,
                     spk_error *err)
{
    if (b->axons.count == SPK_MAX_INPUT_AXONS)
        return fail_as(err, SPK_NO_FIT, "the axon groups need more than a core's %d input axons",
                       SPK_MAX_INPUT_AXONS);
    *link = (spk_output_axon){b->partition->chip, (uint16_t)b->axons.count, (uint8_t)b->partition->core,
                              axon.type};
    return (VEC_PUSH(&b->out->memory, &b->axons, axon) &&
            VEC_PUSH(&b->out->memory, &b->atoms, (spk_atom_range){0, (uint16_t)atoms})) ||
           fail_memory(err);
}

static bool add_axon_group(layout_builder *b, const spk_axon_group *group, uint32_t atoms,
                           spk_source_axon *table, spk_error *err)
{
    const placed_group *lists = &b->groups[group->synapse_group];
    spk_output_axon shared = {0};
    spk_input_axon whole = {(uint16_t)lists->ptr, (uint16_t)lists->length, (uint8_t)group->base, SPK_POP32};
    if (atoms && !add_axon(b, whole, atoms, &shared, err))
        return false;
    for (uint32_t i = 0; i < group->source_count; i++) {
        bool own_axon = multiplicity(group, i) > 1;
        table[i] = (spk_source_axon){group->source_ids ? group->source_ids[i] : i, own_axon ? 0 : i, shared};
        spk_input_axon own = {(uint16_t)list_word(&whole, i),
                              (uint16_t)layout_group_length(&b->out->packed, lists->first_list + i, 1),
                              whole.base, SPK_DISCRETE};
        if (own_axon && !add_axon(b, own, 1, &table[i].axon, err))
            return false;
    }
    return true;
}

static bool fill_axons(layout_builder *b, spk_error *err)
{
    const spk_source_axon **tables =
        POOL_NEW(&b->out->memory, const spk_source_axon *, b->partition->axon_group_count);
    if (!tables)
        return fail_memory(err);
    for (uint32_t g = 0, atoms; g < b->partition->axon_group_count; g++) {
        const spk_axon_group *group = &b->partition->axon_groups[g];
        if (!check_axon_group(b, group, &atoms, err))
            return fail_within(err, "axon_groups[%u].", g);
        spk_source_axon *table = POOL_NEW(&b->out->memory, spk_source_axon, group->source_count);
        if (!table)
            return fail_memory(err);
        if (!add_axon_group(b, group, atoms, table, err))
            return false;
        tables[g] = table;
    }
    spk_layout *layout = &b->out->layout;
    layout->tables = tables;
    layout->atoms = b->atoms.items;
    layout->core.input_axons = b->axons.items;
    layout->core.input_axon_count = (uint32_t)b->axons.count;
    return true;
}

static bool lay_out(layout_builder *b, spk_error *err)
{
    const spk_partition *partition = b->partition;
    if (partition->core >= SPK_CORES_PER_CHIP)
        return fail_input(err, "core: %u is past the last of a chip's %d", partition->core,
                          SPK_CORES_PER_CHIP);
    pool memory = {0};
    if (!(b->groups = POOL_NEW(&b->scratch, placed_group, partition->synapse_group_count)) ||
        !(b->out = POOL_NEW(&memory, owned_layout, 1)))
        return fail_memory(err);
    b->out->memory = memory;
    b->out->layout.core = (spk_core){.chip = partition->chip, .core = (uint8_t)partition->core};
    return import_groups(b, err) && pack_groups(b, err) && fill_memory(b, err) && fill_axons(b, err);
}

spk_layout *spk_partition_lay_out(const spk_partition *partition, spk_error *err)
{
    layout_builder b = {.partition = partition};
    bool done = lay_out(&b, err);
    pool_free(&b.scratch);
    if (b.out && !done)
        spk_layout_free(&b.out->layout);
    return done ? &b.out->layout : NULL;
}

void spk_layout_free(spk_layout *layout)
{
    if (!layout)
        return;
    pool memory = ((owned_layout *)layout)->memory;
    pool_free(&memory);
}
