/* The cells of the tables that name neurons: spike files and assignments. */
#ifndef SPIKES_CSV_CELLS_H
#define SPIKES_CSV_CELLS_H

#include "base/name_table.h"
#include "base/writer.h"
#include "table/number.h"

/* Up to UINT32_MAX - 1. */
bool read_whole_number(number_style *style, table_cell cell, const char *what, uint32_t *number,
                       spk_error *err);
bool read_population_cell(const name_table *names, table_cell cell, uint32_t *population, spk_error *err);
/* Whether write_cell would have made this cell of the text. */
bool cell_holds(table_cell cell, const char *text);

/* The length of a text that can stand as it is; otherwise 0. */
size_t plain_length(const char *text);
void write_cell(writer *out, const char *text);

#endif
