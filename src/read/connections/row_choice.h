/* The rows that an option such as --inhibitory picks, by their value in one column. */
#ifndef READ_CONNECTIONS_ROW_CHOICE_H
#define READ_CONNECTIONS_ROW_CHOICE_H

#include <synpack/read.h>

#include "base/name_table.h"
#include "table/columns.h"

typedef struct row_choice {
    const char *option;
    const spk_row_choice *wanted;
    name_table seen;  /* the column's different values */
    VEC(bool) picked; /* by value */
} row_choice;

/* What to look for in a table. It is absent unless the option was given. */
wanted_column choice_column(const row_choice *choice);
/* cell is the row's in that column. False only without memory. */
bool choice_test(row_choice *choice, table_cell cell, pool *memory, bool *picked, spk_error *err);
/* After the last row. Refuses values that seem mistyped, and notes what was picked and what was not. */
bool choice_finish(const row_choice *choice, const spk_read_options *options, spk_error *err);

#endif
