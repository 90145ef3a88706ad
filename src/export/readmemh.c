/* An image's tables as files for Verilog's $readmemh. docs/testbench.md has the layout. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <synpack/export.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "base/writer.h"
#include "image/image.h"
#include "inspect/phrase.h"
#include "network/network.h"

/* Whole hex digits, and the same on every chip. A row's fields stand from its highest bits down. */
typedef struct hex_field {
    const char *name;
    unsigned bits;
} hex_field;

static const hex_field core_fields[] = {{"chip", 16},         {"core", 8},      {"delay_bits", 4},
                                        {"formats", 4},       {"words", 20},    {"input_axons", 16},
                                        {"output_axons", 16}, {"profiles", 12}, {0}};
static const hex_field format_fields[] = {
    {"compression", 4}, {"sign", 4},      {"weight_bits", 4},  {"weight_exp", 4}, {"delay_bits", 4},
    {"index_bits", 4},  {"skip_bits", 4}, {"index_offset", 4}, {"index_mult", 4}, {0}};
static const hex_field word_fields[] = {{"word", 64}, {0}};
static const hex_field input_fields[] = {{"type", 4}, {"ptr", 16}, {"length", 12}, {"base", 8}, {0}};
static const hex_field output_fields[] = {{"type", 4}, {"chip", 16}, {"core", 8}, {"axon", 16}, {0}};
static const hex_field profile_fields[] = {{"threshold", 20}, {"current_decay", 12}, {"voltage_decay", 16},
                                           {"refractory", 8}, {"soft_reset", 4},     {0}};
static const hex_field compartment_fields[] = {
    {"used", 4},     {"population", 20}, {"neuron", 28},     {"profile", 8}, {"bias", 16},
    {"bias_exp", 4}, {"first_axon", 16}, {"axon_count", 16}, {"atom", 12},   {0}};
static const hex_field host_fields[] = {{"population", 20}, {"neuron", 28}, {"first_axon", 48},
                                        {"axon_count", 28}, {"atom", 12},   {0}};

_Static_assert(MAX_POPULATIONS <= 1 << 20 && MAX_NEURONS <= 1 << 28 && MOST_CHIPS <= 1 << 16 &&
                   MOST_CHIP_CORES <= 1 << 8 && MOST_WORDS <= 1 << 16 && MOST_INPUT_AXONS < 1 << 16 &&
                   MOST_OUTPUT_SLOTS < 1 << 16,
               "the fields have room");

typedef struct hex_exporter {
    const spk_image *image;
    const char *folder;
} hex_exporter;

/* With an address, a simulator does not warn of a file that leaves some of its memory unset. */
static void start_hex_file(writer *out, const hex_field *fields, unsigned first_address)
{
    write_text(out, "//");
    for (; fields->name; fields++)
        write_format(out, " %s:%u", fields->name, fields->bits);
    write_format(out, "\n@%x\n", first_address);
}

static void write_row(writer *out, const hex_field *fields, const uint64_t *values)
{
    for (; fields->name; fields++, values++) {
        char text[sizeof *values * 2 + 1], *at = text;
        for (unsigned bit = fields->bits; bit; bit -= 4)
            *at++ = "0123456789abcdef"[*values >> (bit - 4) & 15];
        *at++ = fields[1].name ? '_' : '\n';
        write_bytes(out, text, (size_t)(at - text));
    }
}

#define ROW(...) ((const uint64_t[]){__VA_ARGS__})

static void write_formats(writer *out, const spk_core *core)
{
    start_hex_file(out, format_fields, 1);
    for (const spk_format *f = core->formats; f < core->formats + core->format_count; f++)
        write_row(out, format_fields,
                  ROW(f->compression, f->sign, f->weight_bits, (uint8_t)f->weight_exp, f->delay_bits,
                      f->index_bits, f->skip_bits, f->index_offset, f->index_mult));
}

static void write_memory(writer *out, const spk_core *core)
{
    start_hex_file(out, word_fields, 0);
    for (uint32_t i = 0; i < core->word_count; i++)
        write_row(out, word_fields, &core->memory[i]);
}

static void write_input_axons(writer *out, const spk_core *core)
{
    start_hex_file(out, input_fields, 0);
    for (const spk_input_axon *a = core->input_axons; a < core->input_axons + core->input_axon_count; a++)
        write_row(out, input_fields, ROW(a->type, a->ptr, a->length, a->base));
}

static void write_axon_rows(writer *out, const spk_core *core)
{
    for (const spk_output_axon *a = core->output_axons; a < core->output_axons + core->output_axon_count; a++)
        write_row(out, output_fields, ROW(a->type, a->chip, a->core, a->axon));
}

static void write_output_axons(writer *out, const spk_core *core)
{
    start_hex_file(out, output_fields, 0);
    write_axon_rows(out, core);
}

static void write_profiles(writer *out, const spk_core *core)
{
    start_hex_file(out, profile_fields, 0);
    for (const spk_profile *p = core->profiles; p < core->profiles + core->profile_count; p++)
        write_row(out, profile_fields,
                  ROW(p->threshold, p->current_decay, p->voltage_decay, p->refractory, p->soft_reset));
}

static void write_compartments(writer *out, const spk_core *core)
{
    static const uint64_t empty[COUNT_OF(compartment_fields)];
    start_hex_file(out, compartment_fields, 0);
    for (uint32_t compartment = 0, next = 0; compartment < core->compartments; compartment++) {
        const spk_neuron *n = next < core->neuron_count && core->neurons[next].compartment == compartment
                                  ? &core->neurons[next++]
                                  : NULL;
        write_row(out, compartment_fields,
                  n ? ROW(1, n->population, n->neuron, n->profile, (uint16_t)n->bias, n->bias_exp,
                          n->first_axon, n->axon_count, n->atom)
                    : empty);
    }
}

static spk_file *start_file(const hex_exporter *e, const char *name, writer *out, spk_error *err)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", e->folder, name) >= (int)sizeof path)
        return (void)fail_as(err, SPK_IO_ERROR, "%s: the path is too long", e->folder), NULL;
    spk_file *file = spk_file_create(path, err);
    if (file)
        writer_start(out, spk_file_sink(file));
    return file;
}

static bool write_core(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    static const struct {
        const char *name;
        void (*write)(writer *out, const spk_core *core);
    } tables[] = {{"formats", write_formats},         {"memory", write_memory},
                  {"input_axons", write_input_axons}, {"output_axons", write_output_axons},
                  {"profiles", write_profiles},       {"compartments", write_compartments}};
    const hex_exporter *e = context;
    spk_core *core = spk_image_load_core(e->image, (uint32_t)index, err);
    bool done = core;
    for (size_t i = 0; done && i < COUNT_OF(tables); i++) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "core_%u_%u_%s.hex", core->chip, core->core, tables[i].name);
        writer out;
        spk_file *file = start_file(e, name, &out, err);
        if (file)
            tables[i].write(&out, core);
        done = file && spk_file_finish(file, writer_finish(&out, err), err);
    }
    spk_core_free(core);
    return done;
}

/* Either the host's neurons or their axons, through all blocks. */
static bool write_host(const hex_exporter *e, bool neurons, uint64_t *axons, spk_error *err)
{
    writer out;
    spk_file *file = start_file(e, neurons ? "host_neurons.hex" : "host_axons.hex", &out, err);
    if (!file)
        return false;
    start_hex_file(&out, neurons ? host_fields : output_fields, 0);
    *axons = 0;
    for (uint32_t i = e->image->summary.cores; i < image_block_count(e->image); i++) {
        spk_core *block = spk_image_load_core(e->image, i, err);
        if (!block)
            return spk_file_finish(file, false, err);
        for (const spk_neuron *n = block->neurons; neurons && n < block->neurons + block->neuron_count; n++)
            write_row(&out, host_fields,
                      ROW(n->population, n->neuron, *axons + n->first_axon, n->axon_count, n->atom));
        if (!neurons)
            write_axon_rows(&out, block);
        *axons += block->output_axon_count;
        spk_core_free(block);
    }
    return spk_file_finish(file, writer_finish(&out, err), err);
}

static bool write_core_list(const hex_exporter *e, spk_error *err)
{
    writer out;
    spk_file *file = start_file(e, "cores.hex", &out, err);
    if (!file)
        return false;
    start_hex_file(&out, core_fields, 0);
    for (uint32_t i = 0; i < e->image->summary.cores; i++) {
        spk_core *core = spk_image_load_core(e->image, i, err);
        if (!core)
            return spk_file_finish(file, false, err);
        write_row(&out, core_fields,
                  ROW(core->chip, core->core, core->delay_bits, core->format_count, core->word_count,
                      core->input_axon_count, core->output_axon_count, core->profile_count));
        spk_core_free(core);
    }
    return spk_file_finish(file, writer_finish(&out, err), err);
}

static bool write_sizes(const hex_exporter *e, uint64_t host_axons, spk_error *err)
{
    const spk_summary *summary = &e->image->summary;
    const spk_chip *chip = summary->chip;
    writer out;
    spk_file *file = start_file(e, "board.vh", &out, err);
    if (!file)
        return false;
    uint32_t host_neurons = 0;
    for (uint32_t p = 0; p < summary->populations; p++) {
        host_neurons += e->image->populations[p].host ? e->image->populations[p].size : 0;
        write_format(&out, "// population %u: %s\n", p, population_label(e->image, p).text);
    }
    write_format(&out, "localparam CORES = %u, CHIPS = %u, HOST_NEURONS = %u, HOST_AXONS = %" PRIu64 ";\n",
                 summary->cores, summary->chips, host_neurons, host_axons);
    write_format(&out, "localparam MESH_WIDTH = %u, MESH_HEIGHT = %u, CORES_PER_TILE = %u;\n",
                 chip->mesh_width, chip->mesh_height, chip->cores_per_tile);
    write_format(
        &out,
        "localparam COMPARTMENTS = %u, WORDS = %u, INPUT_AXONS = %u, OUTPUT_SLOTS = %u, FORMATS = %u;\n",
        chip->capacity[SPK_COMPARTMENTS], chip->capacity[SPK_WORDS], chip->capacity[SPK_INPUT_AXONS],
        chip->capacity[SPK_OUTPUT_SLOTS], chip->capacity[SPK_FORMATS]);
    write_format(&out, "localparam PROFILE_ROWS = %u;\n",
                 chip->capacity[SPK_PROFILES] * chip->capacity[SPK_THRESHOLDS]);
    return spk_file_finish(file, writer_finish(&out, err), err);
}

bool spk_image_write_readmemh(const spk_image *image, const char *folder, const spk_job *job, spk_error *err)
{
    enum { NEW_FOLDER_MODE = 0777 };
    hex_exporter e = {image, folder};
    uint64_t host_axons;
    char cause[128];
    if (!spk_image_check(image, job, err))
        return false;
    if (mkdir(folder, NEW_FOLDER_MODE) != 0 && errno != EEXIST)
        return fail_as(err, SPK_IO_ERROR, "%s: cannot make the folder: %s", folder,
                       strerror_r(errno, cause, sizeof cause));
    return job_for_each(job, "export", image->summary.cores, write_core, &e, err) &&
           write_host(&e, true, &host_axons, err) && write_host(&e, false, &host_axons, err) &&
           write_core_list(&e, err) && write_sizes(&e, host_axons, err);
}
