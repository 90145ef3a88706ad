#include "map_options.h"
#include "network_input.h"
#include "show_options.h"

static bool write_predictions(const call *args, const spk_evaluation *evaluation, spk_error *err)
{
    const char *path = argument_text(args, "predictions");
    if (!path)
        return true;
    spk_file *file = spk_file_create(path, err);
    return file &&
           spk_file_finish(file, spk_evaluation_write_predictions(evaluation, spk_file_sink(file), err), err);
}

/* The image that --image or --chip asks for. It stays NULL without either. */
static bool find_image(const call *args, const spk_network *network, spk_image **image, spk_error *err)
{
    const char *path = argument_text(args, "image");
    if (path)
        return (*image = spk_image_read(path, err)) && spk_image_verify(*image, network, call_job(args), err);
    spk_chip *chip;
    if (!read_chip(args, &chip, err))
        return false;
    bool found = !chip ||
                 (*image = spk_network_map(network, &(spk_map_options){.chip = chip}, call_job(args), err)) ||
                 fail_in(err, argument_text(args, "NETWORK"));
    spk_chip_free(chip);
    return found;
}

static spk_evaluation *evaluate(const call *args, const spk_network *network, const spk_data *data,
                                spk_error *err)
{
    spk_image *image = NULL;
    spk_eval_options options = {.steps = (uint32_t)argument_integer(args, "steps", 0),
                                .output = argument_text(args, "output"),
                                .wrap = argument_given(args, "wrap"),
                                .chip_only = argument_given(args, "chip-only"),
                                .single_spikes = argument_given(args, "single-spikes")};
    spk_evaluation *evaluation = NULL;
    if (find_image(args, network, &image, err)) {
        evaluation = spk_network_evaluate(network, image, data, &options, call_job(args), err);
        if (!evaluation)
            fail_in(err, argument_text(args, "NETWORK"));
    }
    spk_image_free(image);
    return evaluation;
}

static bool run_eval(const call *args, spk_error *err)
{
    if (argument_given(args, "image") && argument_given(args, "chip"))
        wrong_call(args, "--image and --chip do not go together: an image has its chip");
    spk_data *data = spk_data_read(argument_text(args, "DATA"), err);
    /* An image was made without the data, and the network must be the same. */
    spk_network *network =
        data ? read_network_for(args, argument_given(args, "image") ? (spk_array){0} : data->x, err) : NULL;
    spk_evaluation *evaluation = network ? evaluate(args, network, data, err) : NULL;
    bool done = evaluation && write_predictions(args, evaluation, err) &&
                spk_evaluation_show(evaluation, show_style(args), summary_sink(args), err);
    spk_evaluation_free(evaluation);
    spk_network_free(network);
    spk_data_free(data);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    NETWORK_OPERAND,
    {.name = "DATA", .operand = true, .kind = INPUT_FILE,
     .help = "a .npz file with the inputs x, and perhaps the labels y"},
    {.name = "steps", .kind = INTEGER, .value = "N", .min = 1, .max = INT32_MAX,
     .help = "steps for each sample; needed where x has no axis of steps"},
    {.name = "predictions", .kind = OUTPUT_FILE, .value = "PREDICTIONS.csv",
     .help = "where each sample's predicted class goes"},
    {.name = "output", .kind = TEXT, .value = "POPULATION",
     .help = "read the answer here (default: the network's output)"},
    {.name = "image", .kind = INPUT_FILE, .value = "IMAGE",
     .help = "verify and run this mapping of the network (default: map it)"},
    CHIP_PARAMETER,
    {.name = "chip-only", .kind = FLAG, .help = "do not run the unrounded network beside the chip"},
    {.name = "single-spikes", .kind = FLAG,
     .help = "the sinabs or Rockpool network was trained with at most one spike in a step"},
    WRAP_PARAMETER,
    NETWORK_OPTIONS,
    THREADS_PARAMETER,
    BRIEF_PARAMETER,
    JSON_PARAMETER,
    {0},
};
/* clang-format on */

const command eval_command = {
    .name = "eval",
    .summary = "run a test set on a mapped network, and print its accuracy",
    .description =
        "Maps a network, and runs each sample on the image from rest. Prints the accuracy beside that of the "
        "unrounded network, the layer where the two part most, and the spikes, time and energy of a sample. "
        "x is [samples, steps, input shape...], or [samples, input shape...] for values that are held.",
    .example = "synpack eval model.nir test.npz --framework snntorch --reset soft\n"
               "synpack eval model.keras test.npz --calibrate train.npz --steps 256",
    .parameters = parameters,
    .run = run_eval,
};
