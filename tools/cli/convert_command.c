#include "network_input.h"

static bool run_convert(const call *args, spk_error *err)
{
    spk_network *network = read_network(args, err);
    bool done = network && spk_network_write(network, argument_text(args, "output"), call_job(args), err);
    spk_network_free(network);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    NETWORK_OPERAND,
    {.name = "output", .letter = 'o', .kind = OUTPUT_FILE, .value = "JSON", .required = true,
     .help = "where the network file goes; its larger arrays go beside it, as .npy files"},
    NETWORK_OPTIONS,
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command convert_command = {
    .name = "convert",
    .summary = "write any network as a plain network file",
    .description =
        "Reads a network in any supported format, and writes it as a plain network file of integers that "
        "maps to the same image. Use it to see what was drawn, or what an import made of a file, or to edit "
        "the result.",
    .example = "synpack convert model.nir --dt 0.001 -o model.json\n"
               "synpack convert connectome.csv -o connectome.json",
    .parameters = parameters,
    .run = run_convert,
};
