/* Reading a spike file. */
#include <stdlib.h>

#include "base/error.h"
#include "spikes/csv_cells.h"
#include "spikes/train.h"
#include "table/records.h"

enum { STEP, POPULATION, NEURON, COLUMNS };

static const char *const step_names[] = {"step", "timestep", NULL};
static const char *const population_names[] = {"population", NULL};
static const char *const neuron_names[] = {"neuron", NULL};
static const table_format spike_format = {
    .columns = {{.names = step_names}, {.names = population_names}, {.names = neuron_names}},
    .count = COLUMNS,
    .required = COLUMNS,
    .lenient = true,
    .header_advice = "; it needs a header such as step,population,neuron",
    .column_advice = "; a row is one spike, so leave that out"};

typedef struct spike_reader {
    const roster *list;
    table table;
    name_table names;
    spike_train *train;
    pool *memory;
} spike_reader;

static bool read_spike(void *context, const table_cell *cells, spk_error *err)
{
    spike_reader *reader = context;
    uint32_t step, population, neuron;
    if (!read_whole_number(&reader->table.numbers, cells[STEP], "step", &step, err) ||
        !read_population_cell(&reader->names, cells[POPULATION], &population, err) ||
        !read_whole_number(&reader->table.numbers, cells[NEURON], "neuron", &neuron, err) ||
        !roster_check_neuron(reader->list, population, neuron, err))
        return false;
    return VEC_PUSH(reader->memory, reader->train,
                    spike_key(reader->list, (spk_spike){step, population, neuron})) ||
           fail_memory(err);
}

bool train_read(spike_train *train, const roster *list, const char *path, pool *memory, spk_error *err)
{
    spike_reader reader = {.list = list, .train = train, .memory = memory};
    for (uint32_t p = 0; p < list->count; p++)
        if (!name_table_add(memory, &reader.names, list->populations[p].name))
            return fail_memory(err);
    input in;
    table_layout layout;
    bool read = input_open(&in, path, err) && table_open(&reader.table, &in, 0, err) &&
                table_find_layout(&reader.table, &spike_format, &layout, err) &&
                table_read_records(&reader.table, &layout, read_spike, &reader, NULL, err);
    table_close(&reader.table);
    input_close(&in);
    return read ? train_sort(train, memory, err) : fail_within(err, "%s: ", path);
}

static spk_spike *unpack_train(const spike_train *train, const roster *list, spk_error *err)
{
    spk_spike *spikes = malloc((train->count + 1) * sizeof *spikes), spike = {0};
    if (!spikes)
        return (void)fail_memory(err), NULL;
    for (size_t i = 0; i < train->count; i++)
        spikes[i] = spike =
            roster_spike(list, key_step(train->items[i]), key_id(train->items[i]), spike.population);
    return spikes;
}

spk_spike *spk_spikes_read(const spk_image *image, const char *path, size_t *count, spk_error *err)
{
    pool scratch = {0};
    roster list;
    spike_train train = {0};
    bool read =
        roster_of_image(&list, image, &scratch, err) && train_read(&train, &list, path, &scratch, err);
    spk_spike *spikes = read ? unpack_train(&train, &list, err) : NULL;
    *count = spikes ? train.count : 0;
    pool_free(&scratch);
    return spikes;
}

void spk_spikes_free(spk_spike *spikes)
{
    free(spikes);
}
