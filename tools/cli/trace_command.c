#include "show_options.h"

/* Digits are a neuron's number if the population has so many. Anything else is a name. */
static bool find_neuron(const call *args, const spk_image *image, uint32_t population, uint32_t *neuron,
                        spk_error *err)
{
    const char *text = argument_text(args, "NEURON");
    uint64_t number = 0;
    const char *rest = argument_given(args, "name") ? NULL : parse_integer(text, &number);
    if (!rest || *rest || number >= spk_image_population(image, population)->size)
        return spk_image_find_named_neuron(image, population, text, neuron, err);
    *neuron = (uint32_t)number;
    return true;
}

static bool trace(const call *args, const spk_image *image, spk_error *err)
{
    uint32_t population, neuron;
    if (!spk_image_find_population(image, argument_text(args, "POPULATION"), &population, err) ||
        !find_neuron(args, image, population, &neuron, err))
        return false;
    if (argument_given(args, "reverse"))
        return spk_image_show_sources(image, population, neuron, show_style(args), standard_output(),
                                      call_job(args), err);
    return spk_image_show_targets(image, population, neuron, show_style(args), standard_output(), err);
}

static bool run_trace(const call *args, spk_error *err)
{
    spk_image *image = spk_image_read(argument_text(args, "IMAGE"), err);
    bool done = image && trace(args, image, err);
    spk_image_free(image);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    IMAGE_OPERAND,
    {.name = "POPULATION", .kind = TEXT, .operand = true, .help = "a population's name"},
    {.name = "NEURON", .kind = TEXT, .operand = true, .help = "a neuron's number, from 0, or its name"},
    {.name = "reverse", .letter = 'r', .kind = FLAG, .help = "show who feeds the neuron"},
    {.name = "name", .kind = FLAG, .help = "take NEURON as a name, even if it could be a number"},
    BRIEF_PARAMETER,
    JSON_PARAMETER,
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command trace_command = {
    .name = "trace",
    .summary = "show where a neuron lives, and the way of its spike",
    .description =
        "Shows a neuron's core and compartment, and follows its spike through each output axon, "
        "input axon, list and entry to the target neurons. In reverse, lists every synapse into it.",
    .example = "synpack trace net.spk edges 40\n"
               "synpack trace net.spk out 1 --reverse",
    .parameters = parameters,
    .run = run_trace,
};
