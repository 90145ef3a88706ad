#include "show_options.h"

static bool run_export(const call *args, spk_error *err)
{
    spk_image *image = spk_image_read(argument_text(args, "IMAGE"), err);
    spk_file *chip = image ? spk_file_create(argument_text(args, "architecture"), err) : NULL;
    spk_file *netlist = chip ? spk_file_create(argument_text(args, "netlist"), err) : NULL;
    bool done =
        netlist && spk_file_finish(netlist,
                                   spk_image_write_sanafe(image, spk_file_sink(chip), spk_file_sink(netlist),
                                                          call_job(args), err),
                                   err);
    done = chip && spk_file_finish(chip, done, err);
    spk_image_free(image);
    return done;
}

/* clang-format off */
static const parameter parameters[] = {
    IMAGE_OPERAND,
    {.name = "architecture", .kind = OUTPUT_FILE, .value = "CHIP.yaml", .required = true,
     .help = "where the description of the chip goes"},
    {.name = "netlist", .kind = OUTPUT_FILE, .value = "MAPPED.net", .required = true,
     .help = "where the neurons, their synapses and their cores go"},
    {0},
};
/* clang-format on */

const command export_command = {
    .name = "export",
    .summary = "write an image and its chip for the simulator SANA-FE",
    .description = "Writes the two files that SANA-FE runs as `sim -n CHIP.yaml MAPPED.net STEPS`. What that "
                   "simulator cannot express, such as a second chip, is refused.",
    .example = "synpack export net.spk --architecture chip.yaml --netlist mapped.net",
    .parameters = parameters,
    .run = run_export,
};
