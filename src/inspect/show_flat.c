/* The flat view of an image's cores. */
#include <synpack/encode.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "chip/names.h"
#include "image/json.h"
#include "inspect/show.h"

/* The atoms that reach each input axon of some cores. */
typedef struct atom_survey {
    const spk_image *image;
    uint32_t first, count;
    pool memory;
    spk_atom_range **by_core;
} atom_survey;

static bool note_senders(atom_survey *s, const spk_core *sender, spk_error *err)
{
    for (const spk_neuron *n = sender->neurons; n < sender->neurons + sender->neuron_count; n++) {
        for (uint32_t i = 0, target; i < n->axon_count; i++) {
            const spk_output_axon *axon = &sender->output_axons[n->first_axon + i];
            if (!spk_image_find_core(s->image, axon->chip, axon->core, &target, err))
                return false;
            if (target - s->first >= s->count)
                continue;
            spk_atom_range *atoms = &s->by_core[target - s->first][axon->axon];
            atoms->first = atoms->end ? MIN(atoms->first, n->atom) : n->atom;
            atoms->end = MAX(atoms->end, n->atom + 1);
        }
    }
    return true;
}

/* Refuses a core with too many formats first, before any work or output. */
static bool start_survey(atom_survey *s, spk_error *err)
{
    uint32_t cores = spk_image_summary(s->image)->cores;
    if (s->first > cores || s->count > cores - s->first)
        return fail_input(err, "no core has the index %u: the image has %s", MAX(s->first, cores),
                          counted(cores, "core").text);
    if (!(s->by_core = POOL_NEW(&s->memory, spk_atom_range *, s->count)))
        return fail_memory(err);
    for (uint32_t i = 0; i < s->count; i++) {
        const uint32_t *used = spk_image_core_info(s->image, s->first + i)->usage.used;
        if (!check_flat_formats(used[SPK_FORMATS], err))
            return fail_within(err, "core %s: ", core_label(s->image, s->first + i).text);
        if (!(s->by_core[i] = POOL_NEW(&s->memory, spk_atom_range, used[SPK_INPUT_AXONS])))
            return fail_memory(err);
    }
    return true;
}

static bool survey_atoms(atom_survey *s, const spk_job *job, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(s->image);
    uint32_t blocks = summary->cores + summary->host_blocks;
    bool done = start_survey(s, err);
    for (uint32_t i = 0; done && i < blocks; i++) {
        spk_core *sender =
            job_report(job, "finding senders", i, blocks, err) ? spk_image_load_core(s->image, i, err) : NULL;
        done = sender && note_senders(s, sender, err);
        spk_core_free(sender);
    }
    return done;
}

spk_flat *spk_image_flatten_core(const spk_image *image, uint32_t index, const spk_job *job, spk_error *err)
{
    atom_survey s = {.image = image, .first = index, .count = 1};
    spk_core *core = survey_atoms(&s, job, err) ? spk_image_load_core(image, index, err) : NULL;
    spk_flat *flat = core ? spk_core_flatten(core, s.by_core[0], err) : NULL;
    spk_core_free(core);
    pool_free(&s.memory);
    return flat;
}

static void write_flat_text(writer *out, const spk_core *core, const spk_flat *flat)
{
    write_format(out, "Core %u:%u has %s for %s.\n", core->chip, core->core,
                 counted(flat->row_count, "row").text, counted(flat->axon_count, "input axon").text);
    write_formats_table(out, core, 2);
    write_text(out, "\n   axon  type      base  pointer  lengths\n");
    for (uint32_t i = 0; i < flat->axon_count; i++) {
        const spk_input_axon *axon = &core->input_axons[i];
        write_format(out, "%7u  %-8s %5u %8u ", i, axon_type_name(axon->type), axon->base,
                     flat->axons[i].pointer);
        for (uint32_t atom = 0; atom < flat->axons[i].list_count; atom++)
            write_column(out, flat->axons[i].lengths[atom], 0);
        write_text(out, "\n");
    }
    write_text(out, "\n     row   index  weight mantissa  delay  format\n");
    for (uint32_t i = 0; i < flat->row_count; i++) {
        const spk_flat_row *row = &flat->rows[i];
        int64_t cells[] = {i, row->index, row->weight, row->mantissa, row->delay, row->format_id};
        for (size_t k = 0; k < COUNT_OF(cells); k++)
            write_column(out, cells[k], 8);
        write_text(out, "\n");
    }
}

static void write_element(writer *out, size_t place, int64_t value)
{
    write_text(out, place ? ", " : "");
    write_integer(out, value);
}

static void write_flat_json(writer *out, const spk_core *core, const spk_flat *flat)
{
    write_format(out, "  {\"chip\": %u, \"core\": %u,\n   \"formats\": [", core->chip, core->core);
    for (uint32_t id = 1; id <= 2 * flat->format_count; id++) {
        write_format(out, "%s\n    {\"id\": %u, ", id > 1 ? "," : "", id);
        write_format_members(out, &flat->formats[(id - 1) / 2], true);
        write_text(out, "}");
    }
    write_text(out, "],\n   \"input_axons\": [");
    for (uint32_t i = 0; i < flat->axon_count; i++) {
        write_format(out, "%s\n    {\"type\": \"%s\", \"base\": %u, \"pointer\": %u, \"lengths\": [",
                     i ? "," : "", axon_type_name(core->input_axons[i].type), core->input_axons[i].base,
                     flat->axons[i].pointer);
        for (uint32_t atom = 0; atom < flat->axons[i].list_count; atom++)
            write_element(out, atom, flat->axons[i].lengths[atom]);
        write_text(out, "]}");
    }
    write_text(out, "],\n   \"rows\": [");
    for (uint32_t i = 0; i < flat->row_count; i++) {
        const spk_flat_row *row = &flat->rows[i];
        int64_t cells[] = {row->index, row->weight, row->delay, row->format_id, row->mantissa};
        write_text(out, i ? ",\n    [" : "\n    [");
        for (size_t k = 0; k < COUNT_OF(cells); k++)
            write_element(out, k, cells[k]);
        write_text(out, "]");
    }
    write_text(out, "]}");
}

static bool write_flat(writer *out, const atom_survey *s, uint32_t place, bool json, spk_error *err)
{
    spk_core *core = spk_image_load_core(s->image, s->first + place, err);
    spk_flat *flat = core ? spk_core_flatten(core, s->by_core[place], err) : NULL;
    bool done = flat || (core && fail_within(err, "core %u:%u: ", core->chip, core->core));
    if (done) {
        write_text(out, !place ? "" : json ? ",\n" : "\n");
        (json ? write_flat_json : write_flat_text)(out, core, flat);
    }
    spk_flat_free(flat);
    spk_core_free(core);
    return done;
}

bool spk_image_show_flat(const spk_image *image, uint32_t first, uint32_t count, unsigned style,
                         spk_sink sink, const spk_job *job, spk_error *err)
{
    atom_survey s = {.image = image, .first = first, .count = count};
    bool json = style & SPK_SHOW_JSON, done = survey_atoms(&s, job, err);
    writer out;
    writer_start(&out, sink);
    if (json)
        write_text(&out, "{\"columns\": [\"index\", \"weight\", \"delay\", \"format_id\", \"mantissa\"],\n "
                         "\"cores\": [\n");
    for (uint32_t i = 0; done && i < count && out.status == SPK_OK; i++)
        done = job_report(job, "writing cores", i, count, err) && write_flat(&out, &s, i, json, err);
    write_text(&out, json ? "]}\n" : "");
    pool_free(&s.memory);
    return done && writer_finish(&out, err);
}
