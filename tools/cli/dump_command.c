#include <string.h>

#include "show_options.h"

static spk_site parse_site(const call *args, const char *text)
{
    uint64_t chip = 0, core = 0;
    const char *rest = parse_integer(text, &chip);
    rest = rest && *rest == ':' ? parse_integer(rest + 1, &core) : NULL;
    if (!rest || *rest || chip > UINT32_MAX || core > UINT32_MAX)
        wrong_call(args, "--core takes CHIP:CORE, such as 0:5, not \"%s\"", text);
    return (spk_site){(uint32_t)chip, (uint32_t)core};
}

static void check_options(const call *args)
{
    static const char *const exclusive[][2] = {
        {"core", "summary"}, {"core", "traffic"}, {"summary", "traffic"}, {"raw", "json"},  {"raw", "brief"},
        {"flat", "summary"}, {"flat", "traffic"}, {"flat", "raw"},        {"flat", "brief"}};
    for (size_t i = 0; i < sizeof exclusive / sizeof *exclusive; i++)
        if (argument_given(args, exclusive[i][0]) && argument_given(args, exclusive[i][1]))
            wrong_call(args, "--%s and --%s do not go together", exclusive[i][0], exclusive[i][1]);
    for (const char *const *other =
             (const char *const[]){"summary", "traffic", "core", "flat", "brief", "json", NULL};
         *other; other++)
        if (argument_given(args, "assignment") && argument_given(args, *other))
            wrong_call(args, "--assignment and --%s do not go together", *other);
    if (argument_given(args, "raw") && !argument_given(args, "core"))
        wrong_call(args, "--raw needs --core CHIP:CORE");
}

static bool write_raw_file(const spk_core *core, const char *path, spk_error *err)
{
    const char *suffix = strrchr(path, '.');
    bool hex = suffix && (strcasecmp(suffix, ".hex") == 0 || strcasecmp(suffix, ".mem") == 0);
    spk_file *file = spk_file_create(path, err);
    return file && spk_file_finish(file,
                                   spk_core_write_memory(core, hex ? SPK_MEMORY_HEX : SPK_MEMORY_BINARY,
                                                         spk_file_sink(file), err),
                                   err);
}

static bool dump_core(const call *args, const spk_image *image, spk_site place, spk_error *err)
{
    uint32_t index;
    if (!spk_image_find_core(image, place.chip, place.core, &index, err))
        return false;
    if (argument_given(args, "flat"))
        return spk_image_show_flat(image, index, 1, show_style(args), standard_output(), call_job(args), err);
    if (!argument_given(args, "raw"))
        return spk_image_show_core(image, index, show_style(args), standard_output(), err);
    spk_core *core = spk_image_load_core(image, index, err);
    bool done = core;
    for (size_t i = 0; done && i < argument_count(args, "raw"); i++)
        done = write_raw_file(core, argument_text_at(args, "raw", i), err);
    spk_core_free(core);
    return done;
}

static bool dump_image(const call *args, const spk_image *image, spk_error *err)
{
    const spk_job *job = call_job(args);
    spk_sink out = standard_output();
    unsigned style = show_style(args);
    if (argument_given(args, "flat"))
        return spk_image_show_flat(image, 0, spk_image_summary(image)->cores, style, out, job, err);
    if (argument_given(args, "assignment"))
        return spk_image_write_assignment(image, out, job, err);
    if (argument_given(args, "traffic")) {
        spk_traffic traffic;
        return spk_image_traffic(image, NULL, job, &traffic, err) &&
               spk_image_show_traffic(image, &traffic, style, out, err);
    }
    /* These views load no core, and would describe a damaged image as sound. */
    bool summary = argument_given(args, "summary"), brief = style & SPK_SHOW_BRIEF;
    if ((summary || brief) && !spk_image_check(image, job, err))
        return false;
    if (summary || style == (SPK_SHOW_JSON | SPK_SHOW_BRIEF))
        return spk_image_show_summary(image, style, out, err);
    return style & SPK_SHOW_JSON ? spk_image_write_json(image, out, job, err)
                                 : spk_image_show(image, brief, out, job, err);
}

static bool run_dump(const call *args, spk_error *err)
{
    check_options(args);
    const char *core = argument_text(args, "core");
    spk_site place = core ? parse_site(args, core) : (spk_site){0};
    spk_image *image = spk_image_read(argument_text(args, "IMAGE"), err);
    bool done = image && (core ? dump_core(args, image, place, err) : dump_image(args, image, err));
    spk_image_free(image);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    IMAGE_OPERAND,
    {.name = "summary", .kind = FLAG, .help = "only whether the network fits, and why on so many cores"},
    {.name = "traffic", .kind = FLAG, .help = "only the estimate of traffic, energy and time per step"},
    {.name = "assignment", .kind = FLAG,
     .help = "where each neuron lives, as the CSV that `map --assign` takes"},
    {.name = "core", .kind = TEXT, .value = "CHIP:CORE", .help = "only this core"},
    {.name = "raw", .kind = OUTPUT_FILE, .value = "FILE", .repeats = true,
     .help = "write that core's synapse memory: as hex for Verilog if FILE ends in .hex or .mem, "
             "otherwise as binary"},
    {.name = "flat", .kind = FLAG,
     .help = "a row per synapse, as NxSDK takes it; for an image mapped with --max-formats 7"},
    BRIEF_PARAMETER,
    JSON_PARAMETER,
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command dump_command = {
    .name = "dump",
    .summary = "show an image, or one core of it",
    .description = "Shows an image's summary, then each core: its formats, synapse map, lists with their "
                   "decoded synapses, output axons and neurons.",
    .example = "synpack dump net.spk --summary\n"
               "synpack dump net.spk --assignment > kept.csv\n"
               "synpack dump net.spk --core 0:5\n"
               "synpack dump net.spk --core 0:5 --raw core.bin --raw core.hex",
    .parameters = parameters,
    .run = run_dump,
};
