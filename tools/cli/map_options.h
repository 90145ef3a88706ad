/* What the commands that map share: the chip, the assignment and the budget. */
#ifndef CLI_MAP_OPTIONS_H
#define CLI_MAP_OPTIONS_H

#include "cli.h"

/* clang-format off */
#define CHIP_PARAMETER \
    {.name = "chip", .kind = INPUT_FILE, .value = "CHIP.json", \
     .help = "the chip and its dead cores (default: what `synpack chip` prints)"}

#define BOARD_PARAMETERS \
    CHIP_PARAMETER, \
    {.name = "assign", .kind = INPUT_FILE, .value = "TABLE.csv", \
     .help = "keep the neurons that it lists on their cores, as `dump --assignment` writes them"}, \
    {.name = "confine", .kind = TEXT, .value = "NAME=CHIP[:CORES]", .repeats = true, \
     .help = "keep a population to a chip, or to cores such as 0:5 or 0:16-31; repeats add up"}
/* clang-format on */

/* Leaves NULL, for the default, if there is no --chip. */
bool read_chip(const call *args, spk_chip **chip, spk_error *err);

/* All that is to be mapped. One of zeros is empty. */
typedef struct map_request {
    spk_chip *chip;
    spk_network *network;
    spk_home *assignment;
    spk_map_options options;
} map_request;

/* Reads BOARD_PARAMETERS, the network, --rates, --cores and --chips. Free the request after a failure too. */
bool read_map_request(const call *args, map_request *request, spk_error *err);
void free_map_request(map_request *request);

#endif
