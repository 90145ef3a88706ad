/* The columns that a reader wants, and which of a table's they are. */
#ifndef TABLE_COLUMNS_H
#define TABLE_COLUMNS_H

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

/* Whether the heading is one that a wanted column may have. */
bool format_knows(const table_format *format, const char *heading);
/* Whether the row has a known heading for each required column. If so, the places are set. */
bool match_header(const table_row *row, table_layout *layout);
/* The same, leaving the layout alone. */
bool layout_is_header(const table_layout *layout, const table_row *row);
/* Whether the user said to pass over this column. heading is NULL without a header. */
bool layout_ignores(const table_layout *layout, const char *heading, uint32_t place);
/* Sets the places, once the layout has its width and any headings. Refuses a column that is absent or in
 * doubt. */
bool place_columns(table *t, table_layout *layout, spk_error *err);

#endif
