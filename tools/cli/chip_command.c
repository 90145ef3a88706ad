#include "map_options.h"

static bool run_chip(const call *args, spk_error *err)
{
    spk_chip *chip;
    bool done = read_chip(args, &chip, err) &&
                spk_chip_write(chip ? chip : spk_chip_default(), standard_output(), err);
    spk_chip_free(chip);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    {.name = "chip", .kind = INPUT_FILE, .value = "CHIP.json",
     .help = "check this file, and print it with the keys that it leaves out"},
    {0},
};
/* clang-format on */

const command chip_command = {
    .name = "chip",
    .summary = "print the default chip as a file to start from",
    .description = "Prints a chip file with every key. Change it, and give it to `synpack map --chip`.",
    .example = "synpack chip > mine.json\n"
               "synpack chip --chip mine.json",
    .parameters = parameters,
    .run = run_chip,
};
