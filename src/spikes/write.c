/* Spikes and samples as CSV. */
#include <math.h>

#include "base/error.h"
#include "base/writer.h"
#include "spikes/csv_cells.h"
#include "spikes/roster.h"

/* Enough to tell any two steps apart, and all that a unit of 32 bits has. */
enum { TIME_DIGITS = 12, STATE_DIGITS = 7 };

typedef struct spike_table {
    writer out;
    pool memory;
    const spk_image *image;
    roster list;
    bool has_names;
    /* Rows come in runs of one population, whose name is looked at once. */
    const spk_population_info *population;
    uint32_t population_index;
    size_t plain_length;
} spike_table;

static bool start_table(spike_table *rows, const spk_image *image, spk_sink sink, spk_error *err)
{
    writer_start(&rows->out, sink);
    rows->memory = (pool){0};
    rows->image = image;
    rows->population = NULL;
    rows->has_names = false;
    for (uint32_t p = 0; p < spk_image_summary(image)->populations; p++)
        rows->has_names |= spk_image_population(image, p)->names != NULL;
    return roster_of_image(&rows->list, image, &rows->memory, err);
}

static void write_header(spike_table *rows, const char *end)
{
    write_format(&rows->out, "step,population,neuron%s%s\n", rows->has_names ? ",name" : "", end);
}

/* The cells that say when and who. */
static void start_row(spike_table *rows, uint32_t step, uint32_t population, uint32_t neuron)
{
    if (!rows->population || population != rows->population_index) {
        rows->population = spk_image_population(rows->image, population);
        rows->population_index = population;
        rows->plain_length = plain_length(rows->population->name);
    }
    writer *out = &rows->out;
    write_integer(out, step);
    write_bytes(out, ",", 1);
    if (rows->plain_length)
        write_bytes(out, rows->population->name, rows->plain_length);
    else
        write_cell(out, rows->population->name);
    write_bytes(out, ",", 1);
    write_integer(out, neuron);
    if (rows->has_names) {
        write_bytes(out, ",", 1);
        write_cell(out, rows->population->names ? rows->population->names[neuron] : "");
    }
}

bool spk_spikes_write(const spk_image *image, const spk_spike *spikes, size_t count, bool header,
                      spk_sink sink, spk_error *err)
{
    spike_table rows;
    bool sound = start_table(&rows, image, sink, err) &&
                 roster_check_spikes(&rows.list, spikes, count, MAX_STEP + 1, err);
    if (sound && header)
        write_header(&rows, "");
    for (size_t i = 0; sound && i < count; i++) {
        start_row(&rows, spikes[i].step, spikes[i].population, spikes[i].neuron);
        write_bytes(&rows.out, "\n", 1);
    }
    pool_free(&rows.memory);
    return sound && writer_finish(&rows.out, err);
}

/* Empty for NaN. */
static void write_reading(writer *out, double value, int digits)
{
    write_bytes(out, ",", 1);
    if (isfinite(value))
        write_real(out, value, digits);
}

bool spk_samples_write(const spk_image *image, const spk_sample *samples, size_t count, bool header,
                       spk_sink sink, spk_error *err)
{
    spike_table rows;
    bool sound = start_table(&rows, image, sink, err);
    for (size_t i = 0; sound && i < count; i++)
        sound = roster_check_neuron(&rows.list, samples[i].population, samples[i].neuron, err) ||
                fail_within(err, "samples[%zu]: ", i);
    const bool has_units = spk_image_summary(image)->step_ms;
    if (sound && header)
        write_header(&rows,
                     has_units ? ",current,voltage,time_ms,current_na,voltage_mv" : ",current,voltage");
    for (size_t i = 0; sound && i < count; i++) {
        start_row(&rows, samples[i].step, samples[i].population, samples[i].neuron);
        write_format(&rows.out, ",%d,%d", samples[i].current, samples[i].voltage);
        spk_reading reading;
        if (has_units && spk_samples_read(image, &samples[i], 1, &reading, NULL)) {
            write_reading(&rows.out, reading.time_ms, TIME_DIGITS);
            write_reading(&rows.out, reading.current_na, STATE_DIGITS);
            write_reading(&rows.out, reading.voltage_mv, STATE_DIGITS);
        }
        write_bytes(&rows.out, "\n", 1);
    }
    pool_free(&rows.memory);
    return sound && writer_finish(&rows.out, err);
}
