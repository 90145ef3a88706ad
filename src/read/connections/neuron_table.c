#include "read/connections/neuron_table.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "table/records.h"

enum { NAME, FIRST_PARAMETER, INHIBITORY = FIRST_PARAMETER + NEURON_PARAMETERS, COLUMNS };

#define PARAMETER(name, heading)                                                                             \
    {                                                                                                        \
#name, {heading, NULL }, offsetof(spk_population_spec, name)                                         \
    }

static const struct {
    const char *name, *headings[2];
    size_t offset;
} parameters[NEURON_PARAMETERS] = {PARAMETER(threshold, "threshold"),
                                   PARAMETER(current_decay, "currentdecay"),
                                   PARAMETER(voltage_decay, "voltagedecay"),
                                   PARAMETER(refractory, "refractory"),
                                   PARAMETER(bias, "bias"),
                                   PARAMETER(bias_exp, "biasexp"),
                                   PARAMETER(rate, "rate")};

static const char KNOWN[] = "threshold, current_decay, voltage_decay, refractory, bias, bias_exp and rate";

static spk_array *parameter_array(spk_population_spec *spec, size_t parameter)
{
    return (spk_array *)((char *)spec + parameters[parameter].offset);
}

bool set_common_parameters(const table_wiring *w, spk_population_spec *spec)
{
    for (const spk_setting *given = w->options->table.neuron; given && given->name; given++) {
        size_t p = 0;
        while (p < NEURON_PARAMETERS && strcmp(parameters[p].name, given->name) != 0)
            p++;
        if (p == NEURON_PARAMETERS)
            return fail_input(w->err, "--neuron: \"%s\" is none of %s", given->name, KNOWN);
        if (parameter_array(spec, p)->type != SPK_ABSENT)
            return fail_input(w->err, "--neuron: %s is given twice", given->name);
        *parameter_array(spec, p) = (spk_array){.data = &given->value, .type = SPK_FLOAT64};
    }
    return true;
}

typedef struct neuron_reader {
    table_wiring *w;
    neuron_table *neurons;
    table table;
    bool has_signs;
} neuron_reader;

static bool read_neuron(void *context, const table_cell *cells, spk_error *err)
{
    neuron_reader *r = context;
    table_wiring *w = r->w;
    neuron_row row = {.line = r->table.line};
    for (size_t p = 0; p < NEURON_PARAMETERS; p++)
        if (r->neurons->has[p] && !number_read(&r->table.numbers, cells[FIRST_PARAMETER + p],
                                               parameters[p].name, &row.values[p], err))
            return false;
    if (name_table_find(&w->names, cells[NAME].text, cells[NAME].length) == NAME_ABSENT &&
        heading_is_total(cells[NAME].text) && !w->options->table.exact_names)
        return fail_input(err, "\"%s\" may be a total: remove it, or give --exact-names if it is a neuron",
                          cells[NAME].text);
    return wiring_neuron(w, cells[NAME], &row.id) &&
           (!r->has_signs ||
            choice_test(&w->inhibitory, cells[INHIBITORY], &w->memory, &row.inhibitory, err)) &&
           (VEC_PUSH(&w->memory, &r->neurons->rows, row) || fail_memory(err));
}

bool neuron_table_read(table_wiring *w, neuron_table *neurons)
{
    const spk_table_options *given = &w->options->table;
    neuron_reader r = {w, neurons, .has_signs = given->inhibitory.column && !w->inhibitory.picked.count};
    table_format format = {
        .columns = {{WORDS("neuron", "name", "id", "node"),
                     WORDS("neuron", "node", "cell", "root", "pt", "body"), .chosen = given->neuron_column}},
        .count = COLUMNS,
        .required = FIRST_PARAMETER,
        .ignored = given->ignored,
        .header_advice = "; it needs a header such as neuron,threshold, or --columns neuron=HEADING",
        .column_advice =
            "; name the ids' column with --columns neuron=HEADING, and a parameter's as in a network "
            "file, or pass a column over with --ignore"};
    for (size_t p = 0; p < NEURON_PARAMETERS; p++)
        format.columns[FIRST_PARAMETER + p].names = parameters[p].headings;
    if (r.has_signs)
        format.columns[INHIBITORY] = choice_column(&w->inhibitory);
    input in;
    table_layout layout;
    bool read = input_open(&in, given->neurons, w->err) &&
                table_open(&r.table, &in, given->decimal_mark, w->err) &&
                table_find_layout(&r.table, &format, &layout, w->err);
    for (size_t p = 0; read && p < NEURON_PARAMETERS; p++)
        neurons->has[p] = layout.place[FIRST_PARAMETER + p] != NO_PLACE;
    read = read && table_read_records(&r.table, &layout, read_neuron, &r, w->job, w->err);
    if (read)
        note_passed_columns(&layout, w->options);
    table_close(&r.table);
    input_close(&in);
    return read || fail_within(w->err, "%s: ", given->neurons);
}

static bool find_rows(table_wiring *w, const neuron_table *neurons, const neuron_order *order,
                      const neuron_row **rows)
{
    const char *path = w->options->table.neurons;
    for (const neuron_row *row = neurons->rows.items; row < VEC_END(&neurons->rows); row++) {
        uint32_t neuron = order->neurons[row->id];
        if (rows[neuron])
            return fail_input(w->err, "%s: line %" PRIu64 ": \"%s\" is in line %" PRIu64 " too", path,
                              row->line, order->names[neuron], rows[neuron]->line);
        rows[neuron] = row;
    }
    for (uint32_t neuron = 0; neuron < order->size; neuron++)
        if (!rows[neuron])
            return fail_input(w->err, "%s: has no row for the neuron \"%s\"", path, order->names[neuron]);
    return true;
}

bool neuron_table_apply(table_wiring *w, const neuron_table *neurons, const neuron_order *order,
                        spk_population_spec *spec)
{
    const neuron_row **rows = POOL_NEW(&w->memory, const neuron_row *, order->size);
    if (!rows)
        return fail_memory(w->err);
    if (!find_rows(w, neurons, order, rows))
        return false;
    for (size_t p = 0; p < NEURON_PARAMETERS; p++) {
        if (!neurons->has[p])
            continue;
        if (parameter_array(spec, p)->type != SPK_ABSENT)
            return fail_input(w->err, "both --neuron and %s give the %s", w->options->table.neurons,
                              parameters[p].name);
        double *values = POOL_NEW(&w->memory, double, order->size);
        if (!values)
            return fail_memory(w->err);
        for (uint32_t neuron = 0; neuron < order->size; neuron++)
            values[neuron] = rows[neuron]->values[p];
        *parameter_array(spec, p) = (spk_array){values, SPK_FLOAT64, 1, {order->size}};
    }
    for (size_t edge = 0; edge < w->pre.count; edge++)
        if (rows[w->pre.items[edge]]->inhibitory)
            wiring_inhibit(w, edge);
    return true;
}
