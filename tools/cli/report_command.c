#include "show_options.h"

static bool run_report(const call *args, spk_error *err)
{
    spk_image *image = spk_image_read(argument_text(args, "IMAGE"), err);
    spk_file *file = image ? spk_file_create(argument_text(args, "output"), err) : NULL;
    bool done =
        file && spk_file_finish(
                    file, spk_image_write_report(image, NULL, spk_file_sink(file), call_job(args), err), err);
    spk_image_free(image);
    return done;
}

/* clang-format off */
static const cli_parameter parameters[] = {
    IMAGE_OPERAND,
    {.name = "output", .letter = 'o', .kind = OUTPUT_FILE, .value = "PAGE", .required = true,
     .help = "where the HTML page goes"},
    THREADS_PARAMETER,
    {0},
};
/* clang-format on */

const command report_command = {
    .name = "report",
    .summary = "draw an image as one HTML page",
    .description =
        "Writes one page that needs no network: each chip's mesh, link traffic, where the bits go, "
        "and a core's details on a click.",
    .example = "synpack report net.spk -o report.html",
    .parameters = parameters,
    .run = run_report,
};
