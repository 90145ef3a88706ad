/* Gathering libcsv's cells into rows. */
#ifndef TABLE_ROW_H
#define TABLE_ROW_H

#include <csv.h>
#include <stdint.h>

#include "base/pool.h"

enum { MAX_CELL_BYTES = 1 << 16, MAX_ROW_CELLS = 1 << 20, MAX_ROW_BYTES = 1 << 25 };

/* Without quotes or padding, and ended by a NUL. */
typedef struct table_cell {
    const char *text;
    size_t length;
} table_cell;

/* One of zeros is empty. */
typedef struct table_row {
    pool memory;
    bool spaced;    /* a run of spaces and tabs is one separator */
    bool too_long;  /* cells were left out */
    uint32_t width; /* up to the last cell that is not empty */
    VEC(table_cell) cells;
    VEC(char) text;
} table_row;

/* libcsv's callback for a cell; the context is the row. A failed allocation shows in the row's pool. */
void row_add_cell(void *text, size_t length, void *context);
void row_clear(table_row *row);
/* Makes the row that of one line, and forgives stray quotes. */
void row_split(table_row *row, const char *line, size_t length, char separator);

/* An empty one past the row's end. */
static inline table_cell row_cell(const table_row *row, uint32_t place)
{
    return place < row->width ? row->cells.items[place] : (table_cell){"", 0};
}

#endif
