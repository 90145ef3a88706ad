/* A list's entries and synapses, with their places in memory. A core holds up to a million synapses, so their
 * rows avoid printf and Jansson. */
#include "base/error.h"
#include "chip/decode.h"
#include "chip/names.h"
#include "image/image.h"
#include "inspect/show.h"

void write_list_heading(writer *out)
{
    write_text(out, "      word  bit  compartment  weight  delay  target\n");
}

static void write_place(writer *out, uint32_t position)
{
    write_column(out, position / WORD_BITS, 10);
    write_column(out, position % WORD_BITS, 5);
}

static const char *target_label(const spk_image *image, core_contents *contents, uint32_t compartment)
{
    const spk_neuron *neuron = contents_neuron(contents, compartment);
    if (!neuron)
        return "  (no neuron)\n";
    if (!contents->labels[compartment])
        contents->labels[compartment] = pool_string(
            &contents->memory,
            phrase_of("  %s\n", neuron_label(image, neuron->population, neuron->neuron).text).text);
    return contents->labels[compartment];
}

static void write_entry_header(writer *out, const decoded_entry *entry)
{
    write_place(out, entry->word * WORD_BITS + entry->bit);
    write_text(out, "  entry: format ");
    write_integer(out, entry->format_id);
    write_text(out, ", ");
    write_text(out, compression_name(entry->format->compression));
    if (entry->format->compression != SPK_SPARSE) {
        write_text(out, " from index ");
        write_integer(out, entry->prefix);
    }
    write_text(out, ", ");
    write_integer(out, entry->count);
    write_text(out, entry->count == 1 ? " synapse in " : " synapses in ");
    write_integer(out, entry->bits);
    write_text(out, " bits\n");
}

static bool write_entry(writer *out, const spk_image *image, core_contents *contents,
                        const decoded_entry *entry, const decoded_synapse *synapses, uint32_t base,
                        spk_error *err)
{
    write_entry_header(out, entry);
    for (uint32_t i = 0; i < entry->count; i++) {
        const char *target = target_label(image, contents, base + synapses[i].compartment);
        if (!target)
            return fail_memory(err);
        write_place(out, synapse_position(entry, i));
        write_column(out, base + synapses[i].compartment, 13);
        write_column(out, synapses[i].weight, 8);
        write_column(out, synapses[i].delay, 7);
        write_text(out, target);
    }
    return true;
}

bool write_list(writer *out, const spk_image *image, core_contents *contents, shown_list list, spk_error *err)
{
    list_decoder decoder;
    decoded_entry entry;
    decoded_synapse synapses[SPK_MAX_ENTRY_SYNAPSES];
    bool sound = decode_start(&decoder, contents->core, list.word, list.length, err);
    while (sound && (sound = decode_entry(&decoder, &entry, synapses, err)) && entry.count)
        if (!write_entry(out, image, contents, &entry, synapses, list.base, err))
            return false;
    return sound || fail_loading(image, contents->index, err);
}

static void write_after(writer *out, const char *text, int64_t value)
{
    write_text(out, text);
    write_integer(out, value);
}

static void write_entry_members(writer *out, const decoded_entry *entry, const decoded_synapse *synapses,
                                uint32_t base)
{
    write_after(out, "\"word\": ", entry->word);
    write_after(out, ", \"bit\": ", entry->bit);
    write_after(out, ", \"bits\": ", entry->bits);
    write_after(out, ", \"format\": ", entry->format_id);
    write_after(out, ", \"prefix\": ", entry->prefix);
    for (uint32_t i = 0; i < entry->count; i++)
        write_after(out, i ? "," : ", \"compartments\": [", base + synapses[i].compartment);
    for (uint32_t i = 0; i < entry->count; i++)
        write_after(out, i ? "," : "], \"weights\": [", synapses[i].weight);
    for (uint32_t i = 0; i < entry->count; i++)
        write_after(out, i ? "," : "], \"delays\": [", synapses[i].delay);
    write_text(out, "]");
}

static json_t *targets_json(const spk_image *image, const core_contents *contents, const decoded_entry *entry,
                            const decoded_synapse *synapses, uint32_t base)
{
    json_t *targets = json_array();
    for (uint32_t i = 0; i < entry->count; i++) {
        const spk_neuron *target = contents_neuron(contents, base + synapses[i].compartment);
        targets = json_append(targets,
                              target ? neuron_json(image, target->population, target->neuron) : json_null());
    }
    return targets;
}

bool write_list_json(writer *out, const spk_image *image, const core_contents *contents, shown_list list,
                     bool with_targets, spk_error *err)
{
    list_decoder decoder;
    decoded_entry entry;
    decoded_synapse synapses[SPK_MAX_ENTRY_SYNAPSES];
    bool sound = decode_start(&decoder, contents->core, list.word, list.length, err);
    write_text(out, "[");
    for (size_t i = 0; sound && (sound = decode_entry(&decoder, &entry, synapses, err)) && entry.count; i++) {
        write_text(out, i ? ", {" : "{");
        write_entry_members(out, &entry, synapses, list.base);
        if (with_targets) {
            write_text(out, ", \"targets\": ");
            write_json_value(out, targets_json(image, contents, &entry, synapses, list.base));
        }
        write_text(out, "}");
    }
    write_text(out, "]");
    return sound || fail_loading(image, contents->index, err);
}
