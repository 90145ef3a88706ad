#include "show_options.h"

static bool export_sanafe(const call *args, const spk_image *image, spk_error *err)
{
    spk_file *chip = spk_file_create(argument_text(args, "architecture"), err);
    spk_file *netlist = chip ? spk_file_create(argument_text(args, "netlist"), err) : NULL;
    bool done =
        netlist && spk_file_finish(netlist,
                                   spk_image_write_sanafe(image, spk_file_sink(chip), spk_file_sink(netlist),
                                                          call_job(args), err),
                                   err);
    return chip && spk_file_finish(chip, done, err);
}

static bool run_export(const call *args, spk_error *err)
{
    const char *folder = argument_text(args, "readmemh");
    const bool sanafe = argument_given(args, "architecture");
    if (sanafe != argument_given(args, "netlist"))
        wrong_call(args, "SANA-FE needs both --architecture and --netlist");
    if (!sanafe && !folder)
        wrong_call(args, "give --readmemh, or --architecture and --netlist");
    spk_image *image = spk_image_read(argument_text(args, "IMAGE"), err);
    bool done = image && (!sanafe || export_sanafe(args, image, err)) &&
                (!folder || spk_image_write_readmemh(image, folder, call_job(args), err));
    spk_image_free(image);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    IMAGE_OPERAND,
    {.name = "readmemh", .kind = TEXT, .value = "FOLDER",
     .help = "for Verilog: where every core's tables go, as files for $readmemh"},
    {.name = "architecture", .kind = OUTPUT_FILE, .value = "CHIP.yaml",
     .help = "for SANA-FE: where the description of the chip goes"},
    {.name = "netlist", .kind = OUTPUT_FILE, .value = "MAPPED.net",
     .help = "for SANA-FE: where the neurons, their synapses and their cores go"},
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command export_command = {
    .name = "export",
    .summary = "write an image for a Verilog testbench, or for the simulator SANA-FE",
    .description = "Writes every table for a testbench, or the two files that SANA-FE runs as `sim -n "
                   "CHIP.yaml MAPPED.net STEPS`. What that "
                   "simulator cannot express, such as a second chip, is refused.",
    .example = "synpack export net.spk --readmemh tables\n"
               "synpack export net.spk --architecture chip.yaml --netlist mapped.net",
    .parameters = parameters,
    .run = run_export,
};
