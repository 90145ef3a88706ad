/* What the readers of a connection table gather: one population, and a sparse projection onto itself. */
#ifndef READ_CONNECTIONS_TABLE_WIRING_H
#define READ_CONNECTIONS_TABLE_WIRING_H

#include "base/name_table.h"
#include "network/array.h"
#include "read/connections/row_choice.h"

typedef struct table_wiring {
    const spk_read_options *options;
    const spk_job *job;
    spk_error *err;
    pool memory;
    table table;
    name_table names; /* in the order of their first rows */
    uint32_t unnamed; /* the neurons of a matrix that only numbers them */
    VEC(uint32_t) pre, post;
    VEC(int16_t) weights;
    VEC(double) real_weights; /* in their place, if they are to be quantised */
    VEC(uint8_t) delays;
    row_choice inhibitory;
} table_wiring;

/* Finds a neuron's number, or gives it the next. */
bool wiring_neuron(table_wiring *w, table_cell name, uint32_t *number);
/* range is NULL for any real number. */
bool wiring_number(table_wiring *w, table_cell cell, const char *what, const field *range, double *value);
bool wiring_weight(table_wiring *w, table_cell cell, double *weight);
bool wiring_add(table_wiring *w, uint32_t pre, uint32_t post, double weight, uint8_t delay);
/* Makes the edge's weight negative. */
void wiring_inhibit(table_wiring *w, size_t edge);

#endif
