/* Numbers in cells, with a decimal point or a decimal comma, in any locale. */
#ifndef TABLE_NUMBER_H
#define TABLE_NUMBER_H

#include <synpack/base.h>

#include "table/row.h"

/* What is known of how one table writes its numbers. 2.000 is 2 or 2000, and only another cell can tell. */
typedef struct number_style {
    char given; /* the decimal mark that the user named, which lets the other one group thousands; or 0 */
    char seen;  /* the mark of the cells that leave no doubt; or 0 */
    bool points_group;    /* the table's separator suggests a country where a point groups thousands */
    char doubtful[2][16]; /* the first number whose point, and whose comma, might have grouped them */
} number_style;

/* Whether the cell is a finite decimal number with a point, such as 3, -3.0 or 1e2. */
bool cell_number(table_cell cell, double *value);
uint32_t row_count_numbers(const table_row *row);
/* Loosely, so that "9,5" or "3 ms" is refused as a value and not passed over as text. */
bool cell_starts_as_number(table_cell cell);
/* Whether it is how a program writes that a value is missing, such as NaN. */
bool cell_is_missing(table_cell cell);

/* Takes a doubtful mark as the decimal one. A failure names the cell and how to mend it. */
bool number_read(number_style *style, table_cell cell, const char *what, double *value, spk_error *err);
/* Fails unless the numbers that were read bear out every doubtful mark. */
bool number_style_check(const number_style *style, spk_error *err);

#endif
