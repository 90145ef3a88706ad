#include "map_options.h"
#include "network_input.h"
#include "show_options.h"

static bool find_trade(const call *args, spk_trade *trade, spk_error *err)
{
    map_request request = {0};
    bool done = read_map_request(args, &request, err) &&
                (spk_network_trade(request.network, &request.options, call_job(args), trade, err) ||
                 fail_in(err, argument_text(args, "NETWORK")));
    free_map_request(&request);
    return done;
}

static bool run_trade(const call *args, spk_error *err)
{
    const char *path = argument_text(args, "plot");
    spk_file *plot = path ? spk_file_create(path, err) : NULL;
    if (path && !plot)
        return false;
    spk_trade trade;
    bool done = find_trade(args, &trade, err);
    if (plot)
        done = spk_file_finish(plot, done && spk_trade_write_plot(&trade, spk_file_sink(plot), err), err);
    return done && spk_trade_show(&trade, show_style(args), summary_sink(args), err);
}

/* clang-format off */
static const cli_parameter parameters[] = {
    NETWORK_OPERAND,
    BOARD_PARAMETERS,
    {.name = "cores", .kind = INTEGER, .value = "N", .min = 1, .max = UINT32_MAX,
     .help = "the largest budget (default: twice the fewest chips)"},
    {.name = "chips", .kind = INTEGER, .value = "N", .min = 1, .max = UINT32_MAX,
     .help = "the same in chips"},
    {.name = "plot", .kind = OUTPUT_FILE, .value = "PLOT.svg", .help = "also draw the table"},
    {.name = "rates", .kind = INPUT_FILE, .value = "SPIKES.csv",
     .help = "map and estimate by the activity in a spike file, as `synpack run` writes it"},
    NETWORK_OPTIONS,
    THREADS_PARAMETER,
    JSON_PARAMETER,
    {0},
};
/* clang-format on */

const command trade_command = {
    .name = "trade",
    .summary = "show what more cores gain in time, and cost in energy",
    .description =
        "Maps a network within a range of budgets, and prints the estimated time and energy of a step "
        "for each. `synpack map --cores BUDGET` makes the image of a row.",
    .example = "synpack trade net.json --plot trade.svg\n"
               "synpack trade net.json --rates spikes.csv --chips 4",
    .parameters = parameters,
    .run = run_trade,
};
