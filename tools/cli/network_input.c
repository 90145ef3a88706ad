#include "network_input.h"

#include "call.h"
#include "console.h"

enum { HARD_RESET, SOFT_RESET };
const char *const reset_choices[] = {[HARD_RESET] = "hard", [SOFT_RESET] = "soft", NULL};

static void show_note(void *context, const char *line)
{
    (void)context;
    console_say("%s", line);
}

/* Only reading tells which array files a network has. */
static bool spares_sources(const call *args, const spk_network *network, spk_error *err)
{
    spk_network_info info;
    spk_network_describe(network, &info);
    for (uint32_t i = 0; i < info.file_count; i++)
        if (!call_spares(args, info.files[i], err))
            return false;
    return true;
}

spk_network *read_network(const call *args, spk_error *err)
{
    spk_read_options options = {
        .quantise = argument_given(args, "quantise"),
        .weight_bits = (uint32_t)argument_integer(args, "weight-bits", 0),
        .dt = argument_real(args, "dt", 0),
        .soft_reset = argument_integer(args, "reset", HARD_RESET) == SOFT_RESET,
        .note = show_note,
    };
    if (argument_given(args, "dt") && options.dt == 0)
        wrong_call(args, "--dt must be more than 0");
    spk_network *network = spk_network_read(argument_text(args, "NETWORK"), &options, call_job(args), err);
    if (network && !spares_sources(args, network, err)) {
        spk_network_free(network);
        return NULL;
    }
    return network;
}
