/* What fills this core? */
#include "base/error.h"
#include "base/numbers.h"
#include "chip/board.h"
#include "chip/chip.h"
#include "chip/names.h"
#include "image/json.h"
#include "inspect/show.h"

/* A mapper spends formats freely, and profiles and thresholds limit a core only when they run out. */
static bool can_limit(const spk_usage *usage, spk_resource resource)
{
    if (resource == SPK_PROFILES || resource == SPK_THRESHOLDS)
        return usage->used[resource] == usage->available[resource];
    return resource != SPK_FORMATS;
}

static spk_resource fullest_resource(const spk_usage *usage)
{
    spk_resource fullest = 0;
    for (spk_resource i = 1; i < SPK_RESOURCE_COUNT; i++)
        if (can_limit(usage, i) && (uint64_t)usage->used[i] * usage->available[fullest] >
                                       (uint64_t)usage->used[fullest] * usage->available[i])
            fullest = i;
    return fullest;
}

phrase core_answer(const spk_image *image, uint32_t index)
{
    enum { NAMED = 3 };
    const spk_core_info *info = spk_image_core_info(image, index);
    spk_resource fullest = fullest_resource(&info->usage);
    phrase answer = phrase_of("Core %s uses %s of its %s, and holds %s", core_label(image, index).text,
                              percent(info->usage.used[fullest], info->usage.available[fullest]).text,
                              spk_resource_name(fullest), counted(info->neuron_count, "neuron").text);
    if (info->span_count > NAMED)
        phrase_add(&answer, " of %s", counted(info->span_count, "population").text);
    else if (info->span_count == 1)
        phrase_add(&answer, " of %s", population_label(image, info->spans->population).text);
    else
        for (uint32_t i = 0; i < info->span_count; i++)
            phrase_add(&answer, "%s %s of %s", i ? "," : ":", grouped(info->spans[i].count).text,
                       population_label(image, info->spans[i].population).text);
    phrase_add(&answer, ".");
    return answer;
}

typedef struct wide_usage {
    uint64_t used[SPK_RESOURCE_COUNT], available[SPK_RESOURCE_COUNT];
} wide_usage;

static wide_usage usage_of(const spk_image *image, uint32_t index)
{
    const spk_usage *usage = &spk_image_core_info(image, index)->usage;
    wide_usage wide;
    for (spk_resource i = 0; i < SPK_RESOURCE_COUNT; i++) {
        wide.used[i] = usage->used[i];
        wide.available[i] = usage->available[i];
    }
    return wide;
}

static void write_shares(writer *out, const spk_image *image, const core_contents *contents)
{
    write_text(out, "\nPopulations, and the bits of the lists that reach them\n   neurons");
    for (bit_use use = 0; use < BIT_USES; use++)
        write_format(out, " %9s", bit_use_name(use));
    write_text(out, "  population\n");
    for (size_t i = 0; i < contents->shares.count; i++) {
        const population_share *share = &contents->shares.items[i];
        write_column(out, share->neurons, 10);
        for (bit_use use = 0; use < BIT_USES; use++)
            write_column(out, share->bits[use], 10);
        write_format(out, "  %s\n", population_label(image, share->population).text);
    }
}

void write_formats_table(writer *out, const spk_core *core, uint32_t ids_each)
{
    write_text(out, "\nFormats\n        id  compression  sign        weight bits  exponent  delay bits"
                    "  index bits  skip bits  offset  mult\n");
    for (uint32_t i = 0; i < core->format_count * ids_each; i++) {
        const spk_format *format = &core->formats[i / ids_each];
        write_format(out, "%10u  %-11s  %-10s %12u %9d %11u %11u %10u %7u %5u\n", i + 1,
                     compression_name(format->compression), sign_name(format->sign), format->weight_bits,
                     format->weight_exp, format->delay_bits, format->index_bits, format->skip_bits,
                     format->index_offset, format->index_mult);
    }
}

static void write_input_axons(writer *out, const spk_core *core)
{
    write_text(out, "\nSynapse map\n      axon  type        ptr  length  base\n");
    for (uint32_t i = 0; i < core->input_axon_count; i++) {
        const spk_input_axon *axon = &core->input_axons[i];
        write_format(out, "%10u  %-8s %6u %7u %5u\n", i, axon_type_name(axon->type), axon->ptr, axon->length,
                     axon->base);
    }
}

static shown_list shown(const stored_list *list)
{
    return (shown_list){.word = list->word, .length = list->words, .base = list->base};
}

static bool write_lists(writer *out, const spk_image *image, core_contents *contents, spk_error *err)
{
    write_text(out, "\nLists, each as the nearest input axon runs it\n");
    write_list_heading(out);
    for (size_t i = 0; i < contents->lists.count && out->status == SPK_OK; i++) {
        const stored_list *list = &contents->lists.items[i];
        write_format(out, "  list at word %u, %u word%s: ", list->word, list->words,
                     list->words == 1 ? "" : "s");
        if (list->axon == NO_AXON)
            write_text(out, "no input axon\n");
        else
            write_format(out, "input axon %u, atom %u, base %u\n", list->axon, list->atom, list->base);
        if (!write_list(out, image, contents, shown(list), err))
            return false;
    }
    if (contents->unexplained_words)
        write_format(out, "  neither list nor padding: %s\n",
                     counted(contents->unexplained_words, "word").text);
    return true;
}

static void write_output_axons(writer *out, const spk_core *core)
{
    write_text(out, "\nOutput axons\n      axon  type       chip  core  input axon\n");
    for (uint32_t i = 0; i < core->output_axon_count; i++) {
        const spk_output_axon *axon = &core->output_axons[i];
        write_format(out, "%10u  %-8s %6u %5u %11u\n", i, axon_type_name(axon->type), axon->chip, axon->core,
                     axon->axon);
    }
}

static void write_profiles(writer *out, const spk_core *core)
{
    write_text(out, "\nProfiles\n   profile  threshold  current decay  voltage decay  refractory  reset\n");
    for (uint32_t i = 0; i < core->profile_count; i++) {
        const spk_profile *profile = &core->profiles[i];
        write_format(out, "%10u %10u %14u %14u %11u  %s\n", i, profile->threshold, profile->current_decay,
                     profile->voltage_decay, profile->refractory, reset_name(profile->soft_reset));
    }
}

static void write_neurons(writer *out, const spk_image *image, const spk_core *core)
{
    write_format(out, "\nNeurons\n%s  first axon  axons  atom  neuron\n",
                 core->host ? "" : "  compartment  profile   bias  exponent");
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        const spk_neuron *neuron = &core->neurons[i];
        if (!core->host)
            write_format(out, "%13u %8u %6d %9u", neuron->compartment, neuron->profile, neuron->bias,
                         neuron->bias_exp);
        write_format(out, "%12u %6u %5u  %s\n", neuron->first_axon, neuron->axon_count, neuron->atom,
                     neuron_label(image, neuron->population, neuron->neuron).text);
    }
}

static void write_host_block(writer *out, const spk_image *image, const spk_core *block)
{
    write_format(out, "The host sends for %s.\n", counted(block->neuron_count, "neuron").text);
    write_output_axons(out, block);
    write_neurons(out, image, block);
}

bool write_core(writer *out, const spk_image *image, core_contents *contents, spk_error *err)
{
    const spk_core *core = contents->core;
    if (core->host) {
        write_host_block(out, image, core);
        return true;
    }
    if (!contents_find_lists(contents, err))
        return false;
    const spk_chip *chip = spk_image_summary(image)->chip;
    write_line(out, core_answer(image, contents->index));
    write_format(out, "\n  tile (%d, %d), delays up to %u, %s in %s\n\n",
                 tile_x(chip, tile_of(chip, core->core)), tile_y(chip, tile_of(chip, core->core)),
                 longest_delay(core->delay_bits), counted(contents->synapses, "stored synapse").text,
                 counted(contents->lists.count, "list").text);
    wide_usage usage = usage_of(image, contents->index);
    write_resources(out, usage.used, usage.available);
    write_shares(out, image, contents);
    write_formats_table(out, core, 1);
    write_input_axons(out, core);
    if (!write_lists(out, image, contents, err))
        return false;
    write_output_axons(out, core);
    write_profiles(out, core);
    write_neurons(out, image, core);
    return true;
}

static json_t *shares_json(const spk_image *image, const core_contents *contents)
{
    json_t *shares = json_array();
    for (size_t i = 0; i < contents->shares.count; i++) {
        const population_share *share = &contents->shares.items[i];
        json_t *bits = json_object();
        for (bit_use use = 0; use < BIT_USES; use++)
            bits = json_put(bits, bit_use_name(use), json_integer(share->bits[use]));
        shares = json_append(shares, json_pack("{ss sI so}", "population",
                                               spk_image_population(image, share->population)->name,
                                               "neurons", (json_int_t)share->neurons, "bits", bits));
    }
    return shares;
}

static bool write_tables_json(writer *out, const spk_image *image, core_contents *contents, spk_error *err)
{
    if (!contents_find_lists(contents, err))
        return false;
    write_text(out, ",\n\"populations\": ");
    write_json_value(out, shares_json(image, contents));
    write_text(out, ",\n");
    write_core_members(out, image, contents->core);
    write_format(out, ",\n\"unexplained_words\": %u,\n\"lists\": [", contents->unexplained_words);
    for (size_t i = 0; i < contents->lists.count; i++) {
        const stored_list *list = &contents->lists.items[i];
        write_format(out, "%s\n{\"word\": %u, \"words\": %u, ", i ? "," : "", list->word, list->words);
        if (list->axon != NO_AXON)
            write_format(out, "\"input_axon\": %u, \"atom\": %u, ", list->axon, list->atom);
        write_format(out, "\"base\": %u, \"entries\": ", list->base);
        if (!write_list_json(out, image, contents, shown(list), false, err))
            return false;
        write_text(out, "}");
    }
    write_text(out, "]");
    return true;
}

static bool write_core_json(writer *out, const spk_image *image, core_contents *contents, bool brief,
                            spk_error *err)
{
    wide_usage usage = usage_of(image, contents->index);
    write_text(out, "{");
    write_json_members(out, json_pack("{ss so}", "answer", core_answer(image, contents->index).text,
                                      "resources", resources_json(usage.used, usage.available)));
    if (!brief && !write_tables_json(out, image, contents, err))
        return false;
    write_text(out, "}\n");
    return true;
}

bool spk_image_show_core(const spk_image *image, uint32_t index, unsigned style, spk_sink sink,
                         spk_error *err)
{
    uint32_t cores = spk_image_summary(image)->cores;
    if (index >= cores)
        return fail_input(err, "no core has the index %u: the image has %s", index,
                          counted(cores, "core").text);
    writer out;
    writer_start(&out, sink);
    core_contents contents = {0};
    bool done = contents_load(&contents, image, index, err);
    if (done && style & SPK_SHOW_JSON)
        done = write_core_json(&out, image, &contents, style & SPK_SHOW_BRIEF, err);
    else if (done && style & SPK_SHOW_BRIEF)
        write_line(&out, core_answer(image, index));
    else if (done)
        done = write_core(&out, image, &contents, err);
    contents_free(&contents);
    return done && writer_finish(&out, err);
}
