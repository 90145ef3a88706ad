/* Finding where a table has the columns that a reader wants. */
#ifndef TABLE_LAYOUT_H
#define TABLE_LAYOUT_H

#include <synpack/table.h>

#include "table/heading.h"
#include "table/table.h"

enum { MAX_WANTED_COLUMNS = 10, NO_PLACE = -1 };

typedef struct wanted_column {
    const char *const *names, *const *affixes; /* as for heading_is; messages use the first name */
    const char *chosen; /* by the user, in their place: a heading, or a number from 1 */
    bool may_be_empty;  /* in a row */
    bool may_be_absent; /* though it was chosen */
} wanted_column;

typedef struct table_format {
    wanted_column columns[MAX_WANTED_COLUMNS]; /* the required ones first */
    uint32_t count, required;
    /* So many come in this order without a header; 0 if one is needed. Those not required hold numbers. */
    uint32_t in_order;
    spk_header header;
    const char *const *ignored; /* as `chosen`, up to a NULL; "*" is every other column */
    /* Columns that describe a row are passed over, and with this all that are not known to qualify it. */
    bool lenient;
    const char *header_advice, *column_advice; /* follow a refusal */
} table_format;

typedef struct table_layout {
    const table_format *format;
    uint32_t width;
    const char **headings;             /* NULL without a header */
    bool python_list;                  /* the header is "# columns = [...]", as PyNN writes it */
    int32_t place[MAX_WANTED_COLUMNS]; /* of each wanted column in a row, or NO_PLACE */
} table_layout;

/* Finds the header, which may be a comment, and makes the row below it the table's first. */
bool table_find_layout(table *t, const table_format *format, table_layout *layout, spk_error *err);
/* Whether the user said to pass over this column. heading is NULL without a header. */
bool layout_ignores(const table_layout *layout, const char *heading, uint32_t place);
/* Whether the row has known headings for the required columns. */
bool layout_is_header(const table_layout *layout, const table_row *row);
/* Refuses a comment among the rows that names the columns in another order. */
bool layout_check_comment(const table_layout *layout, const table_row *comment, spk_error *err);

#endif
