#include "map_options.h"
#include "network_input.h"

/* In the order of spk_encoder. */
static const char *const encoders[] = {"optimal", "sparse", "runlength", "dense1", "dense2", NULL};

static bool run_map(const call *args, spk_error *err)
{
    map_request request = {
        .options = {.encoder = (spk_encoder)argument_integer(args, "encoder", SPK_ENCODER_OPTIMAL),
                    .max_formats = (uint32_t)argument_integer(args, "max-formats", 0)}};
    spk_image *image = NULL;
    if (read_map_request(args, &request, err) &&
        !(image = spk_network_map(request.network, &request.options, call_job(args), err)))
        fail_in(err, argument_text(args, "NETWORK"));
    free_map_request(&request);
    if (!image)
        return false;

    bool done = spk_image_write(image, argument_text(args, "output"), err) &&
                spk_image_show_summary(image, argument_given(args, "json") ? SPK_SHOW_JSON : SPK_SHOW_TEXT,
                                       summary_sink(args), err);
    spk_image_free(image);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    NETWORK_OPERAND,
    {.name = "output", .letter = 'o', .kind = OUTPUT_FILE, .value = "IMAGE", .required = true,
     .help = "where the image goes; a failure leaves the file as it was"},
    BOARD_PARAMETERS,
    {.name = "cores", .kind = INTEGER, .value = "N", .min = 1, .max = UINT32_MAX,
     .help = "use at most N cores, for the shortest step"},
    {.name = "chips", .kind = INTEGER, .value = "N", .min = 1, .max = UINT32_MAX,
     .help = "use at most N chips, likewise"},
    {.name = "encoder", .kind = CHOICE, .choices = encoders,
     .help = "how lists are packed (default: optimal); the others are NxTF's"},
    {.name = "max-formats", .kind = INTEGER, .value = "N", .min = 1, .max = SPK_MAX_FORMATS,
     .help = "synapse formats per core (default: all that the chip has)"},
    {.name = "rates", .kind = INPUT_FILE, .value = "SPIKES.csv",
     .help = "place by the activity in a spike file, as `synpack run` writes it"},
    NETWORK_OPTIONS,
    THREADS_PARAMETER,
    JSON_PARAMETER,
    {0},
};
/* clang-format on */

const command map_command = {
    .name = "map",
    .summary = "map a network onto cores and chips, and write its image",
    .description = "Maps a network onto the fewest cores that it can, writes the image, and prints how much "
                   "of each resource it uses.",
    .example = "synpack map net.json -o net.spk\n"
               "synpack map net.json --chip mine.json --assign kept.csv -o net.spk\n"
               "synpack map model.nir --dt 0.001 --chips 1 -o model.spk",
    .parameters = parameters,
    .run = run_map,
};
