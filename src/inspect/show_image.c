/* A whole image as text. */
#include "base/job.h"
#include "inspect/show.h"

static void write_populations(writer *out, const spk_image *image)
{
    write_format(out, "\nPopulations\n  %13s  %-20s  %s\n", "neurons", "shape", "name");
    for (uint32_t i = 0; i < spk_image_summary(image)->populations; i++) {
        const spk_population_info *info = spk_image_population(image, i);
        phrase shape = {""};
        for (uint32_t axis = 0; axis < info->rank; axis++)
            phrase_add(&shape, "%s%u", axis ? " x " : "", info->shape[axis]);
        write_format(out, "  %13s  %-20s  ", grouped(info->size).text, shape.text);
        write_printable(out, info->name);
        write_text(out, info->host ? " (on the host)\n" : "\n");
    }
}

static bool write_cores(writer *out, const spk_image *image, const spk_job *job, spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    uint32_t count = summary->cores + summary->host_blocks;
    core_contents contents = {0};
    bool done = true;
    for (uint32_t i = 0; done && i < count && out->status == SPK_OK; i++) {
        write_text(out, "\n");
        done = job_report(job, "writing cores", i, count, err) && contents_load(&contents, image, i, err) &&
               write_core(out, image, &contents, err);
    }
    contents_free(&contents);
    return done;
}

bool spk_image_show(const spk_image *image, bool brief, spk_sink sink, const spk_job *job, spk_error *err)
{
    writer out;
    writer_start(&out, sink);
    write_summary(&out, image, SPK_SHOW_TEXT);
    write_populations(&out, image);
    if (!brief)
        return write_cores(&out, image, job, err) && writer_finish(&out, err);
    write_text(&out, "\n");
    for (uint32_t i = 0; i < spk_image_summary(image)->cores; i++)
        write_line(&out, core_answer(image, i));
    return writer_finish(&out, err);
}
