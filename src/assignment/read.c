/* Reading an assignment's table. */
#include <string.h>

#include "assignment/check.h"
#include "base/error.h"
#include "chip/description.h"
#include "spikes/csv_cells.h"
#include "table/records.h"

enum { POPULATION, NEURON, CHIP, CORE, NAME, COMPARTMENT, COLUMNS };

static const table_format assignment_format = {
    .columns = {{.names = WORDS("population")},
                {.names = WORDS("neuron")},
                {.names = WORDS("chip")},
                {.names = WORDS("core")},
                {.names = WORDS("name"), .may_be_empty = true},
                {.names = WORDS("compartment"), .may_be_empty = true}},
    .count = COLUMNS,
    .required = NAME,
    .lenient = true,
    .header_advice = "; it needs a header such as population,neuron,chip,core",
    .column_advice = "; a row is one neuron and its core, so leave that out"};

typedef struct assignment_reader {
    pool memory;
    table table;
    name_table names;
    assignment_check check;
    VEC(spk_home) rows;
} assignment_reader;

static bool read_number_or_any(assignment_reader *reader, table_cell cell, const char *what, uint32_t *number,
                               spk_error *err)
{
    *number = SPK_ANY;
    return !strcmp(cell.text, "*") || read_whole_number(&reader->table.numbers, cell, what, number, err);
}

/* A table with other names was made for a network whose neurons have other numbers. */
static bool check_neuron_name(const spk_network *network, spk_home row, table_cell name, spk_error *err)
{
    const population *pop = &network->populations.items[row.population];
    return !name.length || !pop->names || row.neuron == SPK_ANY || cell_holds(name, pop->names[row.neuron]) ||
           fail_input(err, "neuron %u of \"%s\" is named \"%s\", not \"%s\"", row.neuron, pop->name,
                      pop->names[row.neuron], name.text);
}

static bool read_row(void *context, const table_cell *cells, spk_error *err)
{
    assignment_reader *reader = context;
    spk_home row = {0};
    return read_population_cell(&reader->names, cells[POPULATION], &row.population, err) &&
           read_number_or_any(reader, cells[NEURON], "neuron", &row.neuron, err) &&
           read_whole_number(&reader->table.numbers, cells[CHIP], "chip", &row.chip, err) &&
           read_number_or_any(reader, cells[CORE], "core", &row.core, err) &&
           (!cells[COMPARTMENT].length ||
            read_number_or_any(reader, cells[COMPARTMENT], "compartment", &row.compartment, err)) &&
           assignment_check_row(&reader->check, row, err) &&
           check_neuron_name(reader->check.network, row, cells[NAME], err) &&
           (VEC_PUSH(&reader->memory, &reader->rows, row) || fail_memory(err));
}

static bool read_table(assignment_reader *reader, const char *path, spk_error *err)
{
    const spk_network *network = reader->check.network;
    for (size_t p = 0; p < network->populations.count; p++)
        if (!name_table_add(&reader->memory, &reader->names, network->populations.items[p].name))
            return fail_memory(err);
    input in;
    table_layout layout;
    bool read = input_open(&in, path, err) && table_open(&reader->table, &in, 0, err) &&
                table_find_layout(&reader->table, &assignment_format, &layout, err) &&
                table_read_records(&reader->table, &layout, read_row, reader, NULL, err) &&
                number_style_check(&reader->table.numbers, err);
    table_close(&reader->table);
    input_close(&in);
    return read || fail_within(err, "%s: ", path);
}

spk_home *spk_assignment_read(const spk_network *network, const spk_chip *chip, const char *path,
                              size_t *count, spk_error *err)
{
    assignment_reader reader = {0};
    spk_home *rows = NULL;
    chip = chip_copy(chip, &reader.memory, err);
    if ((chip || fail_within(err, "chip: ")) &&
        assignment_check_start(&reader.check, network, chip, &reader.memory, err) &&
        read_table(&reader, path, err) &&
        ((rows = malloc((reader.rows.count + 1) * sizeof *rows)) || fail_memory(err)) && reader.rows.count)
        memcpy(rows, reader.rows.items, reader.rows.count * sizeof *rows);
    *count = rows ? reader.rows.count : 0;
    pool_free(&reader.memory);
    return rows;
}

void spk_assignment_free(spk_home *assignment)
{
    free(assignment);
}
