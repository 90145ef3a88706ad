/* The parameters of a connection table's neurons: the same for all, or from a table with a row for each. */
#ifndef READ_CONNECTIONS_NEURON_TABLE_H
#define READ_CONNECTIONS_NEURON_TABLE_H

#include "read/connections/neuron_names.h"

enum { NEURON_PARAMETERS = 7 };

typedef struct neuron_row {
    uint32_t id; /* the wiring's number for it */
    bool inhibitory;
    uint64_t line;
    double values[NEURON_PARAMETERS];
} neuron_row;

typedef struct neuron_table {
    VEC(neuron_row) rows;
    bool has[NEURON_PARAMETERS];
} neuron_table;

/* Sets what the options give to every neuron. */
bool set_common_parameters(const table_wiring *w, spk_population_spec *spec);
/* Reads the table that the options name, and adds its ids to the wiring. Unless the edges had the column that
 * makes them inhibitory, this table must. */
bool neuron_table_read(table_wiring *w, neuron_table *neurons);
/* Once the neurons are in order. Each must have one row. */
bool neuron_table_apply(table_wiring *w, const neuron_table *neurons, const neuron_order *order,
                        spk_population_spec *spec);

#endif
