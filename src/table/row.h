/* Gathering libcsv's cells into rows. */
#ifndef TABLE_ROW_H
#define TABLE_ROW_H

#include <csv.h>

#include "table/table.h"

typedef struct table_row {
    struct csv_parser parser;
    bool spaced;    /* a run of spaces is one separator */
    bool too_long;  /* cells were left out */
    bool no_memory; /* libcsv could not grow its buffer */
    uint32_t count; /* of cells */
    uint32_t width; /* up to the last that is not empty */
    size_t used;    /* of text */
    table_cell cells[TABLE_MAX_CELLS];
    char text[TABLE_MAX_ROW_BYTES];
} table_row;

/* NULL if there is no memory. */
table_row *row_create(unsigned char csv_options);
void row_free(table_row *row);
void row_set_separator(table_row *row, char separator);
/* libcsv's callback for a cell; the context is the row. */
void row_add_cell(void *text, size_t length, void *context);
void row_clear(table_row *row);
/* A name may start with #, so that alone does not make a comment of a row that has a width that data can
 * have. */
bool row_is_comment(const table_row *row, uint32_t least_width, uint32_t most_width);

#endif
