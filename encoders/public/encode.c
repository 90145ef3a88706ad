/* The public calls that give lists of entries. */
#include <stddef.h>

#include "base/error.h"
#include "encoders/optimal/optimal.h"
#include "encoders/public/spec.h"

typedef struct owned_lists {
    pool memory;
    size_t count; /* filled so far */
    spk_list lists[];
} owned_lists;

static owned_lists *lists_create(size_t capacity)
{
    pool memory = {0};
    /* Two more lists make room for the fields before them. */
    owned_lists *out = capacity < SIZE_MAX - 2 ? pool_alloc(&memory, capacity + 2, sizeof(spk_list)) : NULL;
    if (out)
        out->memory = memory;
    return out;
}

void spk_list_free(spk_list *list)
{
    if (!list)
        return;
    pool memory = ((owned_lists *)((char *)list - offsetof(owned_lists, lists)))->memory;
    pool_free(&memory);
}

static spk_list *lists_finish(owned_lists *out, bool done)
{
    if (out && !done)
        spk_list_free(out->lists);
    return done ? out->lists : NULL;
}

static spk_entry export_entry(const entry *source, const int32_t *kernel_ids, spk_synapse *synapses)
{
    const spk_format format = source->format;
    entry_row rows[SPK_MAX_ENTRY_SYNAPSES];
    entry_rows(source, rows);
    unsigned prefix = format.compression == SPK_SPARSE ? 0 : rows[0].index, origin = prefix;
    for (unsigned i = 0; i < source->rows; i++) {
        uint16_t compartment = (uint16_t)(format.index_offset + rows[i].index * format_stride(&format));
        synapses[i] =
            (spk_synapse){(uint16_t)(rows[i].index - origin), compartment, rows[i].weight, rows[i].delay,
                          kernel_ids && !rows[i].filler ? kernel_ids[compartment] : 0};
        if (format.compression == SPK_RUNLENGTH)
            origin = rows[i].index;
    }
    return (spk_entry){format,       false,   (uint16_t)prefix, entry_bits(&format, source->rows),
                       source->rows, synapses};
}

typedef struct list_exporter {
    owned_lists *out;
    const checked_list *sources;
} list_exporter;

static bool export_list(void *context, const entry *entries, size_t count)
{
    const list_exporter *to = context;
    const checked_list *source = &to->sources[to->out->count];
    size_t rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += entries[i].rows;
    spk_entry *exported =
        pool_resize(&to->out->memory, NULL, 1, count * sizeof(spk_entry) + rows * sizeof(spk_synapse));
    if (!exported)
        return false;
    spk_synapse *synapses = (spk_synapse *)(exported + count);
    for (size_t i = 0; i < count; synapses += entries[i++].rows) {
        exported[i] = export_entry(&entries[i], source->kernel_ids, synapses);
        exported[i].soft_reset = source->rule.soft_reset;
    }
    uint64_t bits = entries_bits(entries, count);
    to->out->lists[to->out->count++] =
        (spk_list){(uint32_t)bits, (uint32_t)list_words(bits), (uint32_t)count, exported};
    return true;
}

/* Adds the list's classic entries to the table. False if memory runs out. */
static bool classic_cut_checked(const checked_list *checked, pool *owner, entry_table *table)
{
    synapse_list list = checked->list;
    classic_rule rule = checked->rule;
    synapse *taken = POOL_NEW(owner, synapse, list.count);
    if (!taken || !VEC_RESERVE(owner, &table->entries, list.count))
        return false;
    for (int negative = 0; negative <= checked->shared_sign; negative++) {
        size_t count = 0;
        for (uint32_t i = 0; i < list.count; i++)
            if (!checked->shared_sign || (list.synapses[i].weight < 0) == negative)
                taken[count++] = list.synapses[i];
        if (checked->shared_sign)
            rule.format.sign = negative ? SPK_INHIBITORY : SPK_EXCITATORY;
        table->entries.count += classic_cut(&rule, taken, count, table->entries.items + table->entries.count);
        taken += count;
    }
    return entry_table_end_list(table, owner);
}

static bool encode_alone(const checked_list *source, pool *scratch, entry_sink sink)
{
    if (source->rule.encoder != SPK_ENCODER_OPTIMAL) {
        entry_table table = {0};
        return classic_cut_checked(source, scratch, &table) && entry_table_pour(&table, sink);
    }
    size_t count;
    const entry *entries = optimal_encode_alone(source->list, scratch, &count);
    return entries && sink.take(sink.context, entries, count);
}

spk_list *spk_list_encode(const spk_list_spec *spec, spk_encoder encoder, spk_error *err)
{
    pool scratch = {0};
    checked_list source;
    list_exporter to = {lists_create(1), &source};
    bool done = (to.out || fail_memory(err)) && check_list_spec(spec, encoder, &scratch, &source, err) &&
                (encode_alone(&source, &scratch, (entry_sink){export_list, &to}) || fail_memory(err));
    pool_free(&scratch);
    return lists_finish(to.out, done);
}

static bool encode_classic_together(const checked_list *sources, size_t count, unsigned max_formats,
                                    pool *scratch, entry_sink sink, spk_error *err)
{
    entry_table table = {0};
    for (size_t i = 0; i < count; i++)
        if (!classic_cut_checked(&sources[i], scratch, &table))
            return fail_memory(err);
    return merge_formats(table.entries.items, table.entries.count, max_formats, err) &&
           (entry_table_pour(&table, sink) || fail_memory(err));
}

static bool encode_optimal_together(const checked_list *sources, size_t count, unsigned max_formats,
                                    pool *scratch, entry_sink sink, spk_error *err)
{
    synapse_list *lists = POOL_NEW(scratch, synapse_list, count);
    if (!lists)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        if (sources[i].rule.soft_reset != sources[0].rule.soft_reset)
            return fail_input(err,
                              "lists[%zu].soft_reset: differs from the first list's; the optimal encoder "
                              "takes one kind in a call",
                              i);
        lists[i] = sources[i].list;
    }
    return optimal_encode_core(
        lists, count, (encoder_choice){.chip = spk_chip_default(), .max_formats = max_formats}, sink, err);
}

static bool encode_together(const spk_list_spec *specs, size_t count, encoder_choice choice, pool *scratch,
                            owned_lists *out, spk_error *err)
{
    checked_list *sources = POOL_NEW(scratch, checked_list, count);
    if (!sources || !out)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (!check_list_spec(&specs[i], choice.encoder, scratch, &sources[i], err))
            return !scratch->failed && fail_within(err, "lists[%zu].", i);
    list_exporter to = {out, sources};
    entry_sink sink = {export_list, &to};
    if (choice.encoder == SPK_ENCODER_OPTIMAL)
        return encode_optimal_together(sources, count, choice.max_formats, scratch, sink, err);
    return encode_classic_together(sources, count, choice.max_formats, scratch, sink, err);
}

spk_list *spk_lists_encode(const spk_list_spec *specs, size_t count, spk_encoder encoder,
                           uint32_t max_formats, spk_error *err)
{
    if (!check_format_limit(&max_formats, err))
        return NULL;
    pool scratch = {0};
    owned_lists *out = lists_create(count);
    bool done = encode_together(
        specs, count, (encoder_choice){.encoder = encoder, .max_formats = max_formats}, &scratch, out, err);
    pool_free(&scratch);
    return lists_finish(out, done);
}

/* The closing count gives an entry without synapses. */
static bool decode_next(list_decoder *decoder, uint32_t compartments, pool *owner, spk_entry *exported,
                        spk_error *err)
{
    decoded_entry found;
    decoded_synapse rows[SPK_MAX_ENTRY_SYNAPSES];
    *exported = (spk_entry){0};
    if (!decode_entry(decoder, &found, rows, err))
        return false;
    if (!found.count)
        return true;
    synapse members[SPK_MAX_ENTRY_SYNAPSES];
    for (uint32_t i = 0; i < found.count; i++) {
        if (rows[i].compartment >= compartments)
            return fail_input(err, "word %u: the list names compartment %u, past the chip's last", found.word,
                              rows[i].compartment);
        members[i] = (synapse){rows[i].weight, rows[i].compartment, rows[i].delay, 0};
    }
    spk_synapse *synapses = POOL_NEW(owner, spk_synapse, found.count);
    if (!synapses)
        return fail_memory(err);
    entry source = {members, (uint8_t)found.count, (uint8_t)found.count, *found.format, false};
    *exported = export_entry(&source, NULL, synapses);
    return true;
}

static bool decode_into(const spk_core *core, uint32_t word, owned_lists *out, spk_error *err)
{
    list_decoder decoder;
    uint32_t room = word < core->word_count ? MIN(core->word_count - word, SPK_MAX_LIST_WORDS) : 1;
    const spk_chip chip = chip_of_core(core);
    if (!check_core_formats(&chip, core, err) || !decode_start(&decoder, core, word, room, err))
        return false;
    VEC(spk_entry) entries = {0};
    uint32_t bits = 0;
    for (spk_entry next; decode_next(&decoder, chip.capacity[SPK_COMPARTMENTS], &out->memory, &next, err);
         bits += next.bits) {
        if (!next.synapse_count) {
            out->lists[0] =
                (spk_list){bits, (uint32_t)list_words(bits), (uint32_t)entries.count, entries.items};
            return true;
        }
        if (!VEC_PUSH(&out->memory, &entries, next))
            return fail_memory(err);
    }
    return false;
}

spk_list *spk_core_decode_list(const spk_core *core, uint32_t word, spk_error *err)
{
    owned_lists *out = lists_create(1);
    return lists_finish(out, out ? decode_into(core, word, out, err) : fail_memory(err));
}

static bool merge_copies(spk_format *formats, const bool *soft_reset, size_t count, uint32_t limit,
                         entry *copies, spk_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!check_format(spk_chip_default(), &formats[i], err))
            return fail_within(err, "formats[%zu]: ", i);
        copies[i] = (entry){.format = formats[i], .soft_reset = soft_reset && soft_reset[i]};
    }
    if (!merge_formats(copies, count, limit, err))
        return false;
    for (size_t i = 0; i < count; i++)
        formats[i] = copies[i].format;
    return true;
}

bool spk_formats_merge(spk_format *formats, const bool *soft_reset, size_t count, uint32_t limit,
                       spk_error *err)
{
    pool scratch = {0};
    entry *copies = POOL_NEW(&scratch, entry, count);
    bool done = (copies || fail_memory(err)) && check_format_limit(&limit, err) &&
                merge_copies(formats, soft_reset, count, limit, copies, err);
    pool_free(&scratch);
    return done;
}
