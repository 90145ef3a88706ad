/* Streams the tables, one row to a line. A tree of JSON values would take gigabytes for a large image. */
#include "image/json.h"

#include "base/job.h"
#include "chip/names.h"
#include "chip/write.h"
#include "image/attributes.h"

/* `before` ends with the key and its colon. */
static void write_number(writer *out, const char *before, int64_t value)
{
    write_text(out, before);
    write_integer(out, value);
}

static void write_row_start(writer *out, bool first)
{
    write_text(out, first ? "\n    {" : ",\n    {");
}

void write_format_members(writer *out, const spk_format *format, bool with_exponent)
{
    write_text(out, "\"compression\": \"");
    write_text(out, compression_name(format->compression));
    write_text(out, "\", \"sign\": \"");
    write_text(out, sign_name(format->sign));
    write_number(out, "\", \"weight_bits\": ", format->weight_bits);
    if (with_exponent)
        write_number(out, ", \"weight_exp\": ", format->weight_exp);
    write_number(out, ", \"delay_bits\": ", format->delay_bits);
    write_number(out, ", \"index_bits\": ", format->index_bits);
    write_number(out, ", \"skip_bits\": ", format->skip_bits);
    write_number(out, ", \"index_offset\": ", format->index_offset);
    write_number(out, ", \"index_mult\": ", format->index_mult);
}

static void write_formats(writer *out, const spk_core *core)
{
    write_text(out, ",\n   \"formats\": [");
    for (uint32_t i = 0; i < core->format_count; i++) {
        write_row_start(out, i == 0);
        write_number(out, "\"id\": ", i + 1);
        write_text(out, ", ");
        write_format_members(out, &core->formats[i], true);
        write_text(out, "}");
    }
    write_text(out, "]");
}

static void write_memory(writer *out, const spk_core *core)
{
    static const char hex[] = "0123456789abcdef";
    write_text(out, ",\n   \"memory\": \"");
    for (uint32_t i = 0; i < core->word_count; i++) {
        char digits[2 * sizeof *core->memory];
        uint64_t word = core->memory[i];
        for (size_t digit = 0; digit < sizeof digits; digit += 2, word >>= 8) {
            digits[digit] = hex[word >> 4 & 15];
            digits[digit + 1] = hex[word & 15];
        }
        write_bytes(out, digits, sizeof digits);
    }
    write_text(out, "\"");
}

static void write_axon_type(writer *out, spk_axon_type type)
{
    write_text(out, "\"type\": \"");
    write_text(out, axon_type_name(type));
}

static void write_input_axons(writer *out, const spk_core *core)
{
    write_text(out, ",\n   \"input_axons\": [");
    for (uint32_t i = 0; i < core->input_axon_count; i++) {
        const spk_input_axon *axon = &core->input_axons[i];
        write_row_start(out, i == 0);
        write_axon_type(out, axon->type);
        write_number(out, "\", \"ptr\": ", axon->ptr);
        write_number(out, ", \"length\": ", axon->length);
        write_number(out, ", \"base\": ", axon->base);
        write_text(out, "}");
    }
    write_text(out, "]");
}

static void write_output_axons(writer *out, const char *before, const spk_output_axon *axons, uint32_t count)
{
    write_text(out, before);
    for (uint32_t i = 0; i < count; i++) {
        write_row_start(out, i == 0);
        write_axon_type(out, axons[i].type);
        write_number(out, "\", \"chip\": ", axons[i].chip);
        write_number(out, ", \"core\": ", axons[i].core);
        write_number(out, ", \"axon\": ", axons[i].axon);
        write_text(out, "}");
    }
    write_text(out, "]");
}

static void write_profiles(writer *out, const spk_core *core)
{
    write_text(out, ",\n   \"profiles\": [");
    for (uint32_t i = 0; i < core->profile_count; i++) {
        const spk_profile *profile = &core->profiles[i];
        write_row_start(out, i == 0);
        write_format(out,
                     "\"threshold\": %u, \"current_decay\": %u, \"voltage_decay\": %u, \"refractory\": %u, "
                     "\"reset\": \"%s\"}",
                     profile->threshold, profile->current_decay, profile->voltage_decay, profile->refractory,
                     reset_name(profile->soft_reset));
    }
    write_text(out, "]");
}

static void write_identity(writer *out, const spk_image *image, const spk_neuron *neuron)
{
    const spk_population_info *pop = spk_image_population(image, neuron->population);
    write_text(out, "\"population\": ");
    write_json_string(out, pop->name);
    write_number(out, ", \"neuron\": ", neuron->neuron);
    if (pop->names) {
        write_text(out, ", \"name\": ");
        write_json_string(out, pop->names[neuron->neuron]);
    }
}

static void write_neurons(writer *out, const spk_image *image, const spk_core *core)
{
    write_text(out, ",\n   \"neurons\": [");
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        const spk_neuron *neuron = &core->neurons[i];
        write_row_start(out, i == 0);
        write_identity(out, image, neuron);
        write_number(out, ", \"compartment\": ", neuron->compartment);
        write_number(out, ", \"profile\": ", neuron->profile);
        write_number(out, ", \"bias\": ", neuron->bias);
        write_number(out, ", \"bias_exp\": ", neuron->bias_exp);
        write_number(out, ", \"first_axon\": ", neuron->first_axon);
        write_number(out, ", \"axon_count\": ", neuron->axon_count);
        write_number(out, ", \"atom\": ", neuron->atom);
        write_text(out, "}");
    }
    write_text(out, "]");
}

void write_core_members(writer *out, const spk_image *image, const spk_core *core)
{
    write_format(out, "\"chip\": %u, \"core\": %u, \"delay_bits\": %u", core->chip, core->core,
                 core->delay_bits);
    write_formats(out, core);
    write_memory(out, core);
    write_input_axons(out, core);
    write_output_axons(out, ",\n   \"output_axons\": [", core->output_axons, core->output_axon_count);
    write_profiles(out, core);
    write_neurons(out, image, core);
}

/* Writes what one block adds to a JSON array, which so far may be `empty`. */
typedef void block_writer(writer *out, const spk_image *image, const spk_core *block, bool *empty);

static void write_element_start(writer *out, bool *empty)
{
    write_text(out, *empty ? "\n  {" : ",\n  {");
    *empty = false;
}

static void write_core(writer *out, const spk_image *image, const spk_core *core, bool *empty)
{
    write_element_start(out, empty);
    write_core_members(out, image, core);
    write_text(out, "}");
}

static void write_host_inputs(writer *out, const spk_image *image, const spk_core *block, bool *empty)
{
    for (uint32_t i = 0; i < block->neuron_count && out->status == SPK_OK; i++) {
        const spk_neuron *neuron = &block->neurons[i];
        write_element_start(out, empty);
        write_identity(out, image, neuron);
        write_number(out, ", \"atom\": ", neuron->atom);
        write_output_axons(out, ", \"axons\": [", block->output_axons + neuron->first_axon,
                           neuron->axon_count);
        write_text(out, "}");
    }
}

static bool write_blocks(writer *out, const spk_image *image, uint32_t first, uint32_t end,
                         block_writer *write_block, const spk_job *job, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    bool empty = true;
    for (uint32_t i = first; i < end && out->status == SPK_OK; i++) {
        if (!job_report(job, "dump", i, summary->cores + summary->host_blocks, err))
            return false;
        spk_core *block = spk_image_load_core(image, i, err);
        if (!block)
            return false;
        write_block(out, image, block, &empty);
        spk_core_free(block);
    }
    return true;
}

static void write_populations(writer *out, const spk_image *image)
{
    bool empty = true;
    for (uint32_t i = 0; i < spk_image_summary(image)->populations; i++) {
        const spk_population_info *pop = spk_image_population(image, i);
        write_element_start(out, &empty);
        write_text(out, "\"name\": ");
        write_json_string(out, pop->name);
        for (uint32_t axis = 0; axis < pop->rank; axis++)
            write_number(out, axis ? ", " : ", \"shape\": [", pop->shape[axis]);
        write_format(out, "], \"channels_first\": %s, \"host\": %s", pop->channels_first ? "true" : "false",
                     pop->host ? "true" : "false");
        write_attributes(out, pop);
        write_text(out, "}");
    }
}

bool spk_image_write_json(const spk_image *image, spk_sink sink, const spk_job *job, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    writer out;
    writer_start(&out, sink);
    write_text(&out, "{\"name\": ");
    write_json_string(&out, summary->name);
    if (summary->step_ms) {
        write_text(&out, ", \"step_ms\": ");
        write_json_real(&out, summary->step_ms);
    }
    if (summary->seed)
        write_number(&out, ", \"seed\": ", (int64_t)summary->seed);
    write_text(&out, ",\n \"chip\": {");
    write_chip_keys(&out, summary->chip, ", ");
    write_text(&out, "},\n \"populations\": [");
    write_populations(&out, image);
    write_text(&out, "],\n \"cores\": [");
    if (!write_blocks(&out, image, 0, summary->cores, write_core, job, err))
        return false;
    write_text(&out, "],\n \"host_inputs\": [");
    if (!write_blocks(&out, image, summary->cores, summary->cores + summary->host_blocks, write_host_inputs,
                      job, err))
        return false;
    write_text(&out, "]}\n");
    return writer_finish(&out, err);
}
