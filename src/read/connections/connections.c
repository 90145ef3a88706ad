/* From a connection table in any of its forms to a network. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/note.h"
#include "network/network.h"
#include "read/connections/forms.h"
#include "read/connections/neuron_table.h"
#include "read/readers.h"

static bool check_options(const spk_read_options *options, spk_error *err)
{
    const spk_table_options *given = &options->table;
    if ((unsigned)given->matrix > SPK_MATRIX_COLUMNS || (unsigned)given->header > SPK_HEADER_NO ||
        (given->decimal_mark && !strchr(".,", given->decimal_mark)))
        return fail_input(err, "the table's matrix, header or decimal_mark is none of its choices");
    if (!(options->dt >= 0 && isfinite(options->dt)))
        return fail_input(err, "--dt: %g is not a positive time", options->dt);
    if ((given->inhibitory.column && !given->inhibitory.values) ||
        (given->only.column && !given->only.values))
        return fail_input(err, "--inhibitory and --only need a column and its values");
    return !given->neuron_column || given->neurons ||
           fail_input(err, "--columns: neuron is a column of the table that --neuron-table names");
}

static bool read_form(table_wiring *w)
{
    const spk_table_options *given = &w->options->table;
    bool market = is_matrix_market(&w->table);
    if (!market && !given->matrix)
        return read_edge_list(w);
    if (given->source || given->target || given->weight || given->delay || given->undirected.column ||
        given->only.column || (!given->neurons && (given->inhibitory.column || given->ignored)))
        return fail_input(
            w->err, "a matrix has no columns for --columns, --undirected or --only, and --inhibitory and "
                    "--ignore need a --neuron-table");
    if (w->options->dt != 0)
        note(w->options, "the time step (--dt) has no effect: a matrix has no delays");
    return market ? read_matrix_market(w) : read_matrix(w);
}

/* So that a table of neurons can name those of a matrix by their numbers. */
static bool name_by_number(table_wiring *w)
{
    for (uint32_t neuron = 0, number; neuron < w->unnamed; neuron++) {
        char name[16];
        int length = snprintf(name, sizeof name, "%u", neuron);
        if (!wiring_neuron(w, (table_cell){name, (size_t)length}, &number))
            return false;
    }
    return true;
}

/* Digits sort first, so the last name tells whether all are numbers. */
static void note_renumbering(const table_wiring *w, const neuron_order *order)
{
    const char *last = order->names ? order->names[order->size - 1] : "";
    if (*last && !last[strspn(last, "0123456789")] && strtoull(last, NULL, 10) != order->size - 1)
        note(w->options, "ids are names: spike files number the neurons from 0, so that \"%s\" is %u", last,
             order->size - 1);
}

static bool describe_neurons(table_wiring *w, spk_population_spec *spec)
{
    bool listed = w->options->table.neurons;
    neuron_table neurons = {0};
    neuron_order order = {.size = w->unnamed};
    if ((listed && !(name_by_number(w) && neuron_table_read(w, &neurons))) ||
        !choice_finish(&w->inhibitory, w->options, w->err) ||
        (w->names.names.count && !order_neurons(w, &order)) ||
        !number_style_check(&w->table.numbers, w->err) ||
        (listed && !neuron_table_apply(w, &neurons, &order, spec)))
        return false;
    spec->shape[0] = order.size;
    spec->names = order.names;
    note_renumbering(w, &order);
    if (spec->threshold.type == SPK_ABSENT)
        note(w->options, "the table has no threshold: took %d; --neuron sets that and the other parameters",
             DEFAULT_THRESHOLD);
    return true;
}

static spk_network *build_network(table_wiring *w, const spk_population_spec *neurons)
{
    uint64_t edges = w->pre.count;
    spk_projection_spec synapses = {.from = neurons->name,
                                    .to = neurons->name,
                                    .type = SPK_PROJECTION_SPARSE,
                                    .pre = {w->pre.items, SPK_UINT32, 1, {edges}},
                                    .post = {w->post.items, SPK_UINT32, 1, {edges}},
                                    .weights = {w->weights.items, SPK_INT16, 1, {edges}},
                                    .delays = {w->delays.items, SPK_UINT8, 1, {edges}}};
    if (w->options->quantise)
        synapses.weights = (spk_array){w->real_weights.items, SPK_FLOAT64, 1, {edges}};
    spk_network *network = spk_network_build(NULL, neurons, 1, &synapses, edges > 0, w->options, w->err);
    const char *listed = w->options->table.neurons;
    if (!network || !listed || network_add_file(network, listed, w->err))
        return network;
    spk_network_free(network);
    return NULL;
}

spk_network *read_connections(input *in, const spk_read_options *options, const spk_job *job, spk_error *err)
{
    table_wiring w = {.options = options,
                      .job = job,
                      .err = err,
                      .inhibitory = {.option = "--inhibitory", .wanted = &options->table.inhibitory}};
    spk_population_spec neurons = {.name = "neurons", .rank = 1, .soft_reset = options->soft_reset};
    bool read = check_options(options, err) && set_common_parameters(&w, &neurons) &&
                table_open(&w.table, in, options->table.decimal_mark, err) && read_form(&w) &&
                describe_neurons(&w, &neurons);
    spk_network *network = read ? build_network(&w, &neurons) : NULL;
    table_close(&w.table);
    pool_free(&w.memory);
    return network;
}
