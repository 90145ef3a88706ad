/* What the commands that map share: the chip. */
#ifndef CLI_CHIP_OPTIONS_H
#define CLI_CHIP_OPTIONS_H

#include "cli.h"

/* clang-format off */
#define CHIP_PARAMETER \
    {.name = "chip", .kind = INPUT_FILE, .value = "CHIP.json", \
     .help = "the chip and its dead cores (default: what `synpack chip` prints)"}
/* clang-format on */

/* Leaves NULL, for the default, if there is no --chip. */
static inline bool read_chip(const call *args, spk_chip **chip, spk_error *err)
{
    const char *path = argument_text(args, "chip");
    *chip = path ? spk_chip_read(path, err) : NULL;
    return *chip || !path;
}

#endif
