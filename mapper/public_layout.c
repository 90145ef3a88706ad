/* spk_partition_lay_out: checks a caller's synapse groups and axon groups, and hands them to layout.h. */
#include <synpack/encode.h>

#include "base/error.h"
#include "encoders/classic/classic.h"
#include "encoders/pack.h"
#include "encoders/public/own_entries.h"
#include "encoders/public/spec.h"
#include "mapper/layout.h"

typedef struct owned_layout {
    spk_layout layout;
    pool memory;
} owned_layout;

typedef struct layout_call {
    const spk_partition *partition;
    owned_layout *out;
    pool scratch;
    entry_table table;
    uint32_t *reaches; /* by synapse group: one more than its last compartment */
    unsigned longest_delay;
    packed_lists packed;
    core_layout layout;
    VEC(spk_atom_range) atoms; /* by axon */
} layout_call;

static void measure_entries(layout_call *call, size_t first, uint32_t *reach)
{
    for (size_t i = first; i < call->table.entries.count; i++) {
        const entry *e = &call->table.entries.items[i];
        for (const synapse *s = e->synapses; s < e->synapses + e->count; s++) {
            *reach = MAX(*reach, s->compartment + 1U);
            call->longest_delay = MAX(call->longest_delay, s->delay);
        }
    }
}

static bool check_synapse_groups(layout_call *call, spk_error *err)
{
    for (uint32_t g = 0; g < call->partition->synapse_group_count; g++) {
        const spk_synapse_group *group = &call->partition->synapse_groups[g];
        size_t first_entry = call->table.entries.count;
        if (call->table.ends.count + group->list_count > SPK_MAX_WORDS)
            return fail_as(err, SPK_NO_FIT,
                           "synapse_groups[%u]: the lists so far outnumber a core's %d words", g,
                           SPK_MAX_WORDS);
        for (uint32_t i = 0; i < group->list_count; i++)
            if (!check_own_list(&group->lists[i], &call->scratch, &call->table, err))
                return !call->scratch.failed && fail_within(err, "synapse_groups[%u].lists[%u].", g, i);
        measure_entries(call, first_entry, &call->reaches[g]);
    }
    return true;
}

static bool pack_lists(layout_call *call, spk_error *err)
{
    uint32_t max_formats = call->partition->max_formats;
    if (!check_format_limit(&max_formats, err) ||
        !merge_formats(call->table.entries.items, call->table.entries.count, max_formats, err))
        return false;
    list_packer packer;
    if (!packer_start(&packer, call->table.ends.count, &call->scratch, &call->packed) ||
        !entry_table_pour(&call->table, packer_sink(&packer)))
        return fail_memory(err);
    memcpy(call->out->layout.soft_reset, packer.soft_reset, sizeof packer.soft_reset);
    call->out->layout.core.delay_bits = (uint8_t)core_delay_bits(call->longest_delay);
    return true;
}

static bool add_synapse_groups(layout_call *call, spk_error *err)
{
    call->layout = (core_layout){.scratch = &call->scratch, .packed = &call->packed};
    for (uint32_t g = 0, first_list = 0; g < call->partition->synapse_group_count; g++) {
        uint32_t lists = call->partition->synapse_groups[g].list_count;
        if (!layout_add_group(&call->layout, first_list, lists))
            return fail_memory(err);
        if (call->layout.groups.items[g].length > SPK_MAX_LIST_WORDS)
            return fail_as(err, SPK_NO_FIT,
                           "synapse_groups[%u]: its longest list takes %u words, over the chip's limit of %d",
                           g, call->layout.groups.items[g].length, SPK_MAX_LIST_WORDS);
        first_list += lists;
    }
    return true;
}

static uint32_t multiplicity(const spk_axon_group *group, uint32_t source)
{
    return group->multiplicities ? group->multiplicities[source] : 1;
}

/* Gives the atoms that its pop32 axon needs: 0 if it needs no such axon. */
static bool check_axon_group(const layout_call *call, const spk_axon_group *group, uint32_t *atoms,
                             spk_error *err)
{
    if (group->synapse_group >= call->partition->synapse_group_count)
        return fail_input(err, "synapse_group: there is no group %u among %u", group->synapse_group,
                          call->partition->synapse_group_count);
    uint32_t lists = call->partition->synapse_groups[group->synapse_group].list_count;
    if (group->source_count != lists)
        return fail_input(err, "source_count: %u sources for %u lists", group->source_count, lists);
    if (group->base > SPK_MAX_BASE)
        return fail_input(err, "base: %u is over the chip's limit of %d", group->base, SPK_MAX_BASE);
    uint32_t reach = call->reaches[group->synapse_group], limit = compartments_of(&call->out->layout.core);
    if (reach && group->base + reach > limit)
        return fail_as(err, SPK_NO_FIT,
                       "base: from %u the lists reach compartment %u, but a core with delays up to %u has %u",
                       group->base, group->base + reach - 1, call->longest_delay, limit);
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

static bool add_axon(layout_call *call, layout_axon axon, uint32_t atoms, spk_output_axon *link,
                     spk_error *err)
{
    if (call->layout.axons.count == SPK_MAX_INPUT_AXONS)
        return fail_as(err, SPK_NO_FIT, "the axon groups need more than a core's %d input axons",
                       SPK_MAX_INPUT_AXONS);
    *link = (spk_output_axon){call->partition->chip, (uint16_t)call->layout.axons.count,
                              (uint8_t)call->partition->core, axon.type};
    return (layout_add_axon(&call->layout, axon) &&
            VEC_PUSH(&call->out->memory, &call->atoms, (spk_atom_range){0, (uint16_t)atoms})) ||
           fail_memory(err);
}

/* Sources that reach only this core share a pop32 axon. After it, each other one gets a discrete axon. */
static bool add_axon_group(layout_call *call, const spk_axon_group *group, uint32_t atoms,
                           spk_source_axon *table, spk_error *err)
{
    spk_output_axon shared = {0};
    const layout_axon whole = {group->synapse_group, .base = (uint8_t)group->base, .type = SPK_POP32};
    if (atoms && !add_axon(call, whole, atoms, &shared, err))
        return false;
    for (uint32_t i = 0; i < group->source_count; i++) {
        bool own_axon = multiplicity(group, i) > 1;
        table[i] = (spk_source_axon){group->source_ids ? group->source_ids[i] : i, own_axon ? 0 : i, shared};
        const layout_axon own = {whole.group, i, .base = whole.base, .type = SPK_DISCRETE};
        if (own_axon && !add_axon(call, own, 1, &table[i].axon, err))
            return false;
    }
    return true;
}

static bool add_axon_groups(layout_call *call, spk_error *err)
{
    const spk_source_axon **tables =
        POOL_NEW(&call->out->memory, const spk_source_axon *, call->partition->axon_group_count);
    if (!tables)
        return fail_memory(err);
    for (uint32_t g = 0, atoms; g < call->partition->axon_group_count; g++) {
        const spk_axon_group *group = &call->partition->axon_groups[g];
        if (!check_axon_group(call, group, &atoms, err))
            return fail_within(err, "axon_groups[%u].", g);
        spk_source_axon *table = POOL_NEW(&call->out->memory, spk_source_axon, group->source_count);
        if (!table)
            return fail_memory(err);
        if (!add_axon_group(call, group, atoms, table, err))
            return false;
        tables[g] = table;
    }
    call->out->layout.tables = tables;
    call->out->layout.atoms = call->atoms.items;
    return true;
}

static bool write_core(layout_call *call, spk_error *err)
{
    size_t words;
    if (!layout_write(&call->layout, SPK_MAX_WORDS, &call->out->memory, &call->out->layout.core, &words))
        return fail_memory(err);
    for (size_t g = 0; g < call->layout.groups.count; g++) {
        size_t end = synapse_group_end(&call->layout.groups.items[g]);
        if (end > SPK_MAX_WORDS)
            return fail_as(err, SPK_NO_FIT, "synapse_groups[%zu]: it ends at word %zu, but a core has %d", g,
                           end, SPK_MAX_WORDS);
    }
    return true;
}

static bool lay_out(layout_call *call, spk_error *err)
{
    const spk_partition *partition = call->partition;
    if (partition->core >= SPK_CORES_PER_CHIP)
        return fail_input(err, "core: %u is past the last of a chip's %d", partition->core,
                          SPK_CORES_PER_CHIP);
    pool memory = {0};
    if (!(call->reaches = POOL_NEW(&call->scratch, uint32_t, partition->synapse_group_count)) ||
        !(call->out = POOL_NEW(&memory, owned_layout, 1)))
        return fail_memory(err);
    call->out->memory = memory;
    call->out->layout.core = (spk_core){.chip = partition->chip, .core = (uint8_t)partition->core};
    return check_synapse_groups(call, err) && pack_lists(call, err) && add_synapse_groups(call, err) &&
           add_axon_groups(call, err) && write_core(call, err);
}

spk_layout *spk_partition_lay_out(const spk_partition *partition, spk_error *err)
{
    layout_call call = {.partition = partition};
    bool done = lay_out(&call, err);
    pool_free(&call.scratch);
    if (call.out && !done)
        spk_layout_free(&call.out->layout);
    return done ? &call.out->layout : NULL;
}

void spk_layout_free(spk_layout *layout)
{
    if (!layout)
        return;
    pool memory = ((owned_layout *)layout)->memory;
    pool_free(&memory);
}
