#include "show_options.h"

static bool run_encode(const call *args, spk_error *err)
{
    if (argument_given(args, "json") && argument_given(args, "brief"))
        wrong_call(args, "--json and --brief do not go together");
    return spk_lists_show_file(argument_text(args, "LISTS"), show_style(args), standard_output(),
                               call_job(args), err);
}

/* clang-format off */
static const cli_parameter parameters[] = {
    {.name = "LISTS", .kind = INPUT_FILE, .operand = true,
     .help = "a JSON array of lists, each with \"ids\", \"weights\" and optional settings"},
    {.name = "brief", .kind = FLAG, .help = "print only the totals"},
    JSON_PARAMETER,
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command encode_command = {
    .name = "encode",
    .summary = "pack lists of synapses, and compare the encoders",
    .description =
        "Shows the entries, formats and bits of each list under its \"encoder\" (default: optimal), then "
        "every encoder's total. With --json, prints the file again with each list's entries and words.",
    .example = "synpack encode lists.json\n"
               "synpack encode lists.json --json",
    .parameters = parameters,
    .run = run_encode,
};
