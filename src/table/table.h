/* CSV as people save it, as rows of cells. Messages name the line, and leave the path to the caller. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "base/input.h"
#include "table/number.h"

#define TABLE_SEPARATORS "\t;,| "

typedef struct table_line {
    const char *text;
    size_t length;
    uint64_t number;
} table_line;

typedef struct table {
    input *in;
    char separator;
    /* The lines at the top that are not blank. Those before `first` are titles and comments. Their text lasts
     * until the rows are read. */
    VEC(table_line) top;
    size_t first;
    uint64_t line; /* of the row that is being read */
    number_style numbers;
    table_row row; /* for splitting those lines, and then for the rows */
    pool memory;
} table;

/* Finds the separator, and the first line of several cells. decimal_mark is '.', ',' or 0 if it is not known.
 * Close the table whether or not this fails. */
bool table_open(table *t, input *in, char decimal_mark, spk_error *err);
void table_close(table *t);

/* Splits a line of the top into the table's row. */
const table_row *table_split(table *t, size_t index);
/* Whether it starts with # or %. */
static inline bool is_marked(const char *text)
{
    return *text == '#' || *text == '%';
}

/* Whether a space follows the marks. A name may start with one too. */
bool is_comment(const char *text);

/* Its failure gets "line N: " in front. */
typedef bool table_row_reader(void *context, const table_row *row, spk_error *err);
/* Reads every row that is not empty, from the table's first on. job may be NULL. */
bool table_read_rows(table *t, table_row_reader *read_row, void *context, const spk_job *job, spk_error *err);

#endif
