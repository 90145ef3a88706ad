/* An image's assignment. */
#include <stdlib.h>

#include <synpack/map.h>

#include "base/error.h"
#include "base/job.h"
#include "image/image.h"
#include "spikes/csv_cells.h"

typedef struct home_rows {
    const spk_image *image;
    uint32_t *first_row; /* by population */
    spk_home *rows;
} home_rows;

static bool gather_core(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const home_rows *work = context;
    spk_core *core = spk_image_load_core(work->image, (uint32_t)index, err);
    if (!core)
        return false;
    for (const spk_neuron *own = core->neurons; own < core->neurons + core->neuron_count; own++) {
        spk_home *row = &work->rows[work->first_row[own->population] + own->neuron];
        /* Atomic only because a faulty image may hold a neuron twice. */
        if (__atomic_exchange_n(&row->neuron, own->neuron, __ATOMIC_RELAXED) != SPK_ANY)
            continue;
        row->chip = core->chip;
        row->core = core->core;
        row->compartment = own->compartment;
    }
    spk_core_free(core);
    return true;
}

static bool gather_homes(home_rows *work, const spk_job *job, spk_error *err)
{
    const spk_image *image = work->image;
    for (uint32_t p = 0, row = 0; p < image->summary.populations; p++) {
        work->first_row[p] = row;
        for (uint32_t n = 0; !image->populations[p].host && n < image->populations[p].size; n++)
            work->rows[row++] = (spk_home){.population = p, .neuron = SPK_ANY};
    }
    if (!job_for_each(job, "read cores", image->summary.cores, gather_core, work, err))
        return false;
    for (uint32_t i = 0; i < image->summary.neurons; i++) {
        uint32_t p = work->rows[i].population;
        if (work->rows[i].neuron != SPK_ANY)
            continue;
        error_set(err, SPK_BAD_INPUT, "damaged: neuron %u of \"%s\" is on no core", i - work->first_row[p],
                  image->populations[p].name);
        return fail_in_image(image, err);
    }
    return true;
}

spk_home *spk_image_assignment(const spk_image *image, const spk_job *job, spk_error *err)
{
    home_rows work = {image, calloc(image->summary.populations + 1, sizeof *work.first_row),
                      calloc(image->summary.neurons + 1, sizeof *work.rows)};
    bool done = work.first_row && work.rows ? gather_homes(&work, job, err) : fail_memory(err);
    free(work.first_row);
    if (done)
        return work.rows;
    free(work.rows);
    return NULL;
}

static void write_row(writer *out, const spk_population_info *pop, spk_home row, bool has_names)
{
    const uint32_t numbers[] = {row.neuron, row.chip, row.core, row.compartment};
    write_cell(out, pop->name);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        write_bytes(out, ",", 1);
        write_integer(out, numbers[i]);
    }
    if (has_names) {
        write_bytes(out, ",", 1);
        write_cell(out, pop->names ? pop->names[row.neuron] : "");
    }
    write_bytes(out, "\n", 1);
}

bool spk_image_write_assignment(const spk_image *image, spk_sink sink, const spk_job *job, spk_error *err)
{
    spk_home *rows = spk_image_assignment(image, job, err);
    if (!rows)
        return false;
    bool has_names = false;
    for (uint32_t p = 0; p < image->summary.populations; p++)
        has_names |= image->populations[p].names && !image->populations[p].host;
    writer out;
    writer_start(&out, sink);
    write_format(&out, "population,neuron,chip,core,compartment%s\n", has_names ? ",name" : "");
    for (uint64_t i = 0; i < image->summary.neurons && out.status == SPK_OK; i++)
        write_row(&out, &image->populations[rows[i].population], rows[i], has_names);
    free(rows);
    return writer_finish(&out, err);
}
