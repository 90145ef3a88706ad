/* The forms that a connection table takes. Each reads the wiring's open table to its end. */
#ifndef READ_CONNECTIONS_FORMS_H
#define READ_CONNECTIONS_FORMS_H

#include "read/connections/table_wiring.h"

/* A row for each synapse. */
bool read_edge_list(table_wiring *w);
/* A row and a column for each neuron, with or without their names. */
bool read_matrix(table_wiring *w);
bool is_matrix_market(const table *t);
bool read_matrix_market(table_wiring *w);

#endif
