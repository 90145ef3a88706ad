/* Encoding a file's lists, and showing them. */
#include "inspect/show.h"
#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/names.h"
#include "encoders/lists_file/lists_file.h"
#include "image/json.h"

typedef struct list_size {
    uint32_t bits, words; /* no words if the encoder cannot hold the list */
} list_size;

typedef struct list_result {
    spk_list *list; /* by the list's own encoder */
    list_size sizes[ENCODER_COUNT];
} list_result;

typedef struct encoded_file {
    lists_file file;
    list_result *results;
    bool compare;
} encoded_file;

/* With the list's settings, or else with the other sign mode. Fails only if memory runs out. */
static bool measure(spk_list_spec spec, spk_encoder encoder, list_size *size, spk_error *err)
{
    for (int mode = 0; mode < 2 && !size->words; mode++, spec.shared_sign = !spec.shared_sign) {
        spk_error refusal;
        spk_list *list = spk_list_encode(&spec, encoder, &refusal);
        if (list)
            *size = (list_size){list->bits, list->words};
        else if (refusal.status == SPK_NO_MEMORY)
            return fail_memory(err);
        spk_list_free(list);
    }
    return true;
}

static bool encode_one(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const encoded_file *all = context;
    const file_list *source = &all->file.lists[index];
    list_result *out = &all->results[index];
    if (!(out->list = spk_list_encode(&source->spec, source->encoder, err)))
        return fail_within(err, "[%zu].", index);
    out->sizes[source->encoder] = (list_size){out->list->bits, out->list->words};
    for (int encoder = 0; all->compare && encoder < ENCODER_COUNT; encoder++)
        if (!measure(source->spec, encoder, &out->sizes[encoder], err))
            return false;
    return true;
}

typedef enum synapse_attribute {
    INDICES,
    WEIGHTS,
    DELAYS,
    KERNEL_IDS,
    COMPARTMENTS,
    ATTRIBUTES
} synapse_attribute;

/* Those that the list has a use for. */
static void write_attributes(writer *out, const file_list *source, const spk_entry *entry, bool json)
{
    static const char *const keys[ATTRIBUTES][2] = {{"    indices      ", ", \"indices\": ["},
                                                    {"    weights      ", ", \"weights\": ["},
                                                    {"    delays       ", ", \"delays\": ["},
                                                    {"    kernel ids   ", ", \"kernel_ids\": ["},
                                                    {"    compartments ", ", \"compartments\": ["}};
    for (synapse_attribute a = 0; a < ATTRIBUTES; a++) {
        if ((a == DELAYS && source->spec.delays.type == SPK_ABSENT && !entry->format.delay_bits) ||
            (a == KERNEL_IDS && source->spec.kernel_ids.type == SPK_ABSENT))
            continue;
        write_text(out, keys[a][json]);
        for (uint32_t i = 0; i < entry->synapse_count; i++) {
            const spk_synapse *s = &entry->synapses[i];
            int32_t values[ATTRIBUTES] = {s->index, s->weight, s->delay, s->kernel_id, s->compartment};
            if (json) {
                write_text(out, i ? ", " : "");
                write_integer(out, values[a]);
            } else {
                write_column(out, values[a], 5);
            }
        }
        write_text(out, json ? "]" : "\n");
    }
}

static void write_json_list(writer *out, const file_list *source, const spk_list *list)
{
    json_object_del(source->object, "entries");
    json_object_del(source->object, "words");
    write_text(out, "{");
    write_json_members(out, json_incref(source->object));
    write_text(out, ",\n  \"entries\": [");
    for (uint32_t i = 0; i < list->entry_count; i++) {
        const spk_entry *entry = &list->entries[i];
        write_text(out, i ? ",\n   {\"format\": {" : "\n   {\"format\": {");
        write_format_members(out, &entry->format,
                             source->encoder == SPK_ENCODER_OPTIMAL ||
                                 json_object_get(source->object, "weight_exp"));
        write_text(out, entry->soft_reset ? ", \"soft_reset\": true}, \"prefix\": " : "}, \"prefix\": ");
        write_integer(out, entry->prefix);
        write_attributes(out, source, entry, true);
        write_text(out, ", \"bits\": ");
        write_integer(out, entry->bits);
        write_text(out, "}");
    }
    write_format(out, "],\n  \"words\": %u}", list->words);
}

static void write_json_lists(writer *out, const encoded_file *all)
{
    write_text(out, "[");
    for (size_t i = 0; i < all->file.count && out->status == SPK_OK; i++) {
        write_text(out, i ? ",\n " : "");
        write_json_list(out, &all->file.lists[i], all->results[i].list);
    }
    write_text(out, "]\n");
}

static uint64_t synapse_count(const file_list *source)
{
    return source->spec.ids.shape[0];
}

static void write_text_list(writer *out, size_t number, const file_list *source, const spk_list *list)
{
    write_format(out, "List %zu, %s: %s in %s, %s\n", number, spk_encoder_name(source->encoder),
                 counted(synapse_count(source), "synapse").text, counted(list->bits, "bit").text,
                 counted(list->words, "word").text);
    for (const spk_entry *entry = list->entries; entry < list->entries + list->entry_count; entry++) {
        const spk_format *f = &entry->format;
        write_format(out, "  %u bits: %s", entry->bits, compression_name(f->compression));
        if (f->compression != SPK_SPARSE)
            write_format(out, " from index %u", entry->prefix);
        write_format(out, ", %s, weight bits %u, exponent %d, delay bits %u, index bits %u",
                     sign_name(f->sign), f->weight_bits, f->weight_exp, f->delay_bits, f->index_bits);
        if (f->skip_bits)
            write_format(out, ", skip bits %u", f->skip_bits);
        write_format(out, ", offset %u, mult %u%s\n", f->index_offset, f->index_mult,
                     entry->soft_reset ? ", soft reset" : "");
        write_attributes(out, source, entry, false);
    }
    write_text(out, "\n");
}

static void write_total(writer *out, const encoded_file *all, spk_encoder encoder)
{
    uint64_t bits = 0, words = 0, synapses = 0, refused = 0;
    for (size_t i = 0; i < all->file.count; i++) {
        list_size size = all->results[i].sizes[encoder];
        bits += size.bits;
        words += size.words;
        synapses += synapse_count(&all->file.lists[i]);
        refused += !size.words;
    }
    write_format(out, "  %-9s", spk_encoder_name(encoder));
    if (refused) {
        write_format(out, "  cannot hold %s\n", counted(refused, "list").text);
        return;
    }
    write_format(out, " %13s %11s", grouped(bits).text, grouped(words).text);
    if (synapses)
        write_format(out, " %17s", amount((double)bits / (double)synapses).text);
    write_text(out, "\n");
}

static void write_text_lists(writer *out, const encoded_file *all, bool brief)
{
    for (size_t i = 0; !brief && i < all->file.count && out->status == SPK_OK; i++)
        write_text_list(out, i, &all->file.lists[i], all->results[i].list);
    write_format(out, "Totals for %s\n  encoder            bits       words  bits per synapse\n",
                 counted(all->file.count, "list").text);
    for (int encoder = 0; encoder < ENCODER_COUNT; encoder++)
        write_total(out, all, encoder);
}

static bool encode_file(encoded_file *all, const char *path, const spk_job *job, spk_error *err)
{
    if (!lists_file_read(&all->file, path, job, err))
        return false;
    if (!(all->results = POOL_NEW(&all->file.memory, list_result, all->file.count)))
        return fail_memory(err);
    return job_for_each(job, "encoding", all->file.count, encode_one, all, err);
}

bool spk_lists_show_file(const char *path, unsigned style, spk_sink sink, const spk_job *job, spk_error *err)
{
    encoded_file all = {.compare = !(style & SPK_SHOW_JSON)};
    bool done = encode_file(&all, path, job, err) || fail_within(err, "%s: ", path);
    if (done) {
        writer out;
        writer_start(&out, sink);
        if (style & SPK_SHOW_JSON)
            write_json_lists(&out, &all);
        else
            write_text_lists(&out, &all, style & SPK_SHOW_BRIEF);
        done = writer_finish(&out, err);
    }
    for (size_t i = 0; all.results && i < all.file.count; i++)
        spk_list_free(all.results[i].list);
    lists_file_free(&all.file);
    return done;
}
