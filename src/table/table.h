/* CSV as people save it, for every reader of tables. Messages name the line, and leave the path to the
 * caller. Open an input, find its layout, then read its rows. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "base/input.h"

enum { TABLE_MAX_COLUMNS = 8, TABLE_MAX_CELLS = 4096, TABLE_MAX_ROW_BYTES = 1 << 16 };

/* The columns that a reader wants, the required ones first. */
typedef struct table_format {
    /* Each column's names, the preferred one first, in lower case and without punctuation, up to a NULL. */
    const char *const *columns[TABLE_MAX_COLUMNS];
    uint32_t count, required;
    /* Without a header the columns come in order. Optional columns, or else the last one, hold numbers. */
    bool header_optional;
} table_format;

typedef struct table_layout {
    const table_format *format;
    char separator;
    bool has_header;
    uint32_t width;                  /* of the header, or of the first row */
    int32_t cell[TABLE_MAX_COLUMNS]; /* each column's place in a row, or -1 */
    size_t offset;                   /* of the first row, in the input's first piece */
    uint64_t line;                   /* of the first row */
    char unused[256];                /* the names of the header's other columns, for a message */
} table_layout;

/* Without quotes or padding, and ended by a NUL. Never empty, unless the file lacks the column. */
typedef struct table_cell {
    const char *text;
    size_t length;
} table_cell;

/* Gets a cell for each column of the format. Its failure gets "line N: " in front. */
typedef bool table_row_reader(void *context, const table_cell *cells, spk_error *err);

/* Finds the separator and the header, below any title or comments. */
bool table_find_layout(const input *in, const table_format *format, table_layout *layout, spk_error *err);
/* Reads the rest of the input. Skips empty rows and comments. */
bool table_read_rows(input *in, const table_layout *layout, table_row_reader *read_row, void *context,
                     const spk_job *job, spk_error *err);

/* Whether the cell is a finite decimal number, such as 3, -3.0 or 1e2, in any locale. */
bool cell_number(table_cell cell, double *value);
/* The same, with a failure that names the cell and how to mend it. */
bool cell_read_number(table_cell cell, const char *what, double *value, spk_error *err);

#endif
