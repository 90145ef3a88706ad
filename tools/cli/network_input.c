#include "network_input.h"

#include <stdlib.h>
#include <string.h>

#include "call.h"
#include "console.h"

enum { HARD_RESET, SOFT_RESET };
const char *const reset_choices[] = {[HARD_RESET] = "hard", [SOFT_RESET] = "soft", NULL};
const char *const framework_choices[] = {"snntorch",     "norse", "sinabs", "rockpool",
                                         "spikingjelly", "spyx",  "nir",    NULL};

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

/* The list and its names are one block. A name may hold = too. */
static spk_population_bits *parse_population_bits(const call *args, size_t count)
{
    size_t size = (count + 1) * sizeof(spk_population_bits);
    for (size_t i = 0; i < count; i++)
        size += strlen(argument_text_at(args, "population-bits", i));
    spk_population_bits *list = calloc(1, size);
    char *name = list ? (char *)(list + count) : NULL;
    for (size_t i = 0; list && i < count; i++) {
        const char *text = argument_text_at(args, "population-bits", i), *sign = strrchr(text, '=');
        uint64_t bits = 0;
        const char *end = sign ? parse_integer(sign + 1, &bits) : NULL;
        if (!end || *end || bits < 2 || bits > 16) {
            free(list);
            wrong_call(args, "--population-bits takes NAME=N with N from 2 to 16, not \"%s\"", text);
        }
        list[i] = (spk_population_bits){memcpy(name, text, (size_t)(sign - text)), (uint32_t)bits};
        name += sign - text + 1;
    }
    return list;
}

static void parse_input_shape(const call *args, spk_read_options *options)
{
    const char *text = argument_text(args, "input-shape");
    for (const char *next = text; next; next = *next ? next + 1 : NULL) {
        uint64_t length = 0;
        next = parse_integer(next, &length);
        if (!next || (*next && *next != ',' && *next != 'x') || !length ||
            options->input_rank == SPK_MAX_RANK)
            wrong_call(args, "--input-shape takes up to %d lengths, as in 2,34,34, not \"%s\"", SPK_MAX_RANK,
                       text);
        options->input_shape[options->input_rank++] = length;
    }
}

static spk_network *read_calibrated(const call *args, spk_read_options *options, spk_error *err)
{
    const char *path = argument_text(args, "calibrate");
    spk_data *data = path ? spk_data_read(path, err) : NULL;
    if (path && !data)
        return NULL;
    if (data)
        options->calibration = data->x;
    spk_network *network = spk_network_read(argument_text(args, "NETWORK"), options, call_job(args), err);
    spk_data_free(data);
    return network;
}

spk_network *read_network_for(const call *args, spk_array test_inputs, spk_error *err)
{
    spk_read_options options = {
        .quantise = argument_given(args, "quantise"),
        .weight_bits = (uint32_t)argument_integer(args, "weight-bits", 0),
        .dt = argument_real(args, "dt", 0),
        .soft_reset = argument_integer(args, "reset", HARD_RESET) == SOFT_RESET,
        .hard_reset = argument_integer(args, "reset", SOFT_RESET) == HARD_RESET,
        .framework = argument_text(args, "framework"),
        .test_inputs = test_inputs,
        .note = show_note,
        .population_bits_count = argument_count(args, "population-bits"),
        .decays = (uint32_t)argument_integer(args, "decays", 0),
    };
    parse_input_shape(args, &options);
    if (argument_given(args, "dt") && options.dt == 0)
        wrong_call(args, "--dt must be more than 0");
    spk_population_bits *bits = parse_population_bits(args, options.population_bits_count);
    void *lists = parse_table_options(args, &options.table);
    options.population_bits = bits;
    spk_network *network = NULL;
    if (bits && lists)
        network = read_calibrated(args, &options, err);
    else
        fail(err, SPK_NO_MEMORY, "out of memory");
    free(bits);
    free(lists);
    if (network && !spares_sources(args, network, err)) {
        spk_network_free(network);
        return NULL;
    }
    return network;
}

spk_network *read_network(const call *args, spk_error *err)
{
    return read_network_for(args, (spk_array){0}, err);
}
