/* The flat view of a core: its lists decoded into rows. */
#include <synpack/encode.h>

#include "base/error.h"
#include "encoders/format.h"

typedef struct owned_flat {
    spk_flat flat;
    pool memory;
} owned_flat;

typedef struct flat_list {
    uint32_t first_row, rows;
    bool known;
} flat_list;

typedef struct numbered_axon {
    spk_input_axon axon;
    spk_atom_range atoms;
    uint32_t number;
} numbered_axon;

typedef struct flattener {
    const spk_core *core;
    pool *memory;
    VEC(spk_flat_row) rows;
    flat_list *list_at; /* by word */
} flattener;

static spk_flat_row flat_row(const spk_format *format, decoded_synapse s, unsigned format_id)
{
    int mantissa = scaled_weight(s.weight, -format->weight_exp);
    return (spk_flat_row){
        .index = (uint16_t)((s.compartment - format->index_offset) / format_stride(format)),
        .weight = s.weight,
        .mantissa = (int16_t)(format->sign == SPK_INHIBITORY ? MAX(mantissa, -UINT8_MAX) : mantissa),
        .delay = s.delay,
        .format_id = (uint8_t)format_id};
}

static bool append_list(flattener *f, uint32_t word, uint32_t length, spk_error *err)
{
    list_decoder decoder;
    if (!decode_start(&decoder, f->core, word, length, err))
        return false;
    size_t first = f->rows.count;
    decoded_entry found;
    for (unsigned previous_id = 0;;) {
        decoded_synapse synapses[SPK_MAX_ENTRY_SYNAPSES];
        if (!decode_entry(&decoder, &found, synapses, err))
            return false;
        if (!found.count)
            break;
        if (f->rows.count + found.count > UINT32_MAX || !VEC_RESERVE(f->memory, &f->rows, found.count))
            return fail_memory(err);
        unsigned id = 2 * found.format_id - 1;
        previous_id = id += id == previous_id;
        for (uint32_t i = 0; i < found.count; i++)
            f->rows.items[f->rows.count++] = flat_row(found.format, synapses[i], id);
    }
    f->list_at[word] = (flat_list){(uint32_t)first, (uint32_t)(f->rows.count - first), true};
    return true;
}

/* Whether the axon's lists follow each other among the rows, as far as they are there, and the rest can be
 * appended to them. */
static bool continues_rows(const flattener *f, const numbered_axon *next, uint32_t *known)
{
    uint32_t next_row = 0;
    for (*known = next->atoms.first; *known < next->atoms.end; ++*known) {
        flat_list list = f->list_at[list_word(&next->axon, *known)];
        if (!list.known || (*known > next->atoms.first && list.first_row != next_row))
            return next_row == f->rows.count;
        next_row = list.first_row + list.rows;
    }
    return true;
}

static bool flatten_axon(flattener *f, const numbered_axon *next, spk_flat_axon *out, spk_error *err)
{
    if (next->atoms.first >= next->atoms.end)
        return true;
    if (!next->axon.length || list_word(&next->axon, next->atoms.end) > f->core->word_count)
        return fail_input(err, "the list of atom %u is not within the %u words in use", next->atoms.end - 1U,
                          f->core->word_count);
    uint32_t *lengths = POOL_NEW(f->memory, uint32_t, next->atoms.end), known;
    if (!lengths)
        return fail_memory(err);
    if (!continues_rows(f, next, &known))
        known = next->atoms.first;
    for (uint32_t atom = next->atoms.first; atom < next->atoms.end; atom++) {
        uint32_t word = list_word(&next->axon, atom);
        if (atom >= known && !append_list(f, word, next->axon.length, err))
            return false;
        lengths[atom] = f->list_at[word].rows;
    }
    *out = (spk_flat_axon){f->list_at[list_word(&next->axon, next->atoms.first)].first_row, next->atoms.end,
                           lengths};
    return true;
}

/* In the order of the memory, a group before the axons that point into it. */
static int by_first_word(const void *left, const void *right)
{
    const numbered_axon *a = left, *b = right;
    int words = (int)list_word(&a->axon, a->atoms.first) - (int)list_word(&b->axon, b->atoms.first);
    int atoms = (b->atoms.end - b->atoms.first) - (a->atoms.end - a->atoms.first);
    return words ? words : atoms ? atoms : (int)a->number - (int)b->number;
}

static bool flatten(const spk_core *core, const spk_atom_range *atoms, pool *scratch, owned_flat *out,
                    spk_error *err)
{
    uint32_t count = core->input_axon_count;
    flattener f = {core, &out->memory, .list_at = POOL_NEW(scratch, flat_list, core->word_count)};
    numbered_axon *order = POOL_NEW(scratch, numbered_axon, count);
    spk_flat_axon *axons = POOL_NEW(&out->memory, spk_flat_axon, count);
    if (!f.list_at || !order || !axons)
        return fail_memory(err);
    for (uint32_t i = 0; i < count; i++) {
        if (atoms[i].first > atoms[i].end || atoms[i].end > POP32_ATOMS)
            return fail_input(err, "atoms[%u]: %u up to %u is no range within the chip's %d", i,
                              atoms[i].first, atoms[i].end, POP32_ATOMS);
        order[i] = (numbered_axon){core->input_axons[i], atoms[i], i};
    }
    qsort(order, count, sizeof *order, by_first_word);
    for (uint32_t i = 0; i < count; i++)
        if (!flatten_axon(&f, &order[i], &axons[order[i].number], err))
            return !out->memory.failed && fail_within(err, "input axon %u: ", order[i].number);
    out->flat =
        (spk_flat){core->format_count, (uint32_t)f.rows.count, count, .rows = f.rows.items, .axons = axons};
    for (uint32_t i = 0; i < core->format_count; i++)
        out->flat.formats[i] = core->formats[i];
    return true;
}

spk_flat *spk_core_flatten(const spk_core *core, const spk_atom_range *atoms, spk_error *err)
{
    const spk_chip chip = chip_of_core(core);
    if (!check_flat_formats(core->format_count, err) || !check_core_formats(&chip, core, err))
        return NULL;
    pool memory = {0}, scratch = {0};
    owned_flat *out = POOL_NEW(&memory, owned_flat, 1);
    if (!out)
        return (void)fail_memory(err), NULL;
    out->memory = memory;
    bool done = flatten(core, atoms, &scratch, out, err);
    pool_free(&scratch);
    if (!done)
        spk_flat_free(&out->flat);
    return done ? &out->flat : NULL;
}

void spk_flat_free(spk_flat *flat)
{
    if (!flat)
        return;
    pool memory = ((owned_flat *)flat)->memory;
    pool_free(&memory);
}
