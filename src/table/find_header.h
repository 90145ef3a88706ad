/* Finding a table's header. */
#ifndef TABLE_FIND_HEADER_H
#define TABLE_FIND_HEADER_H

#include "table/columns.h"

/* The header may be a comment. The row below it becomes the table's first. */
bool table_find_layout(table *t, const table_format *format, table_layout *layout, spk_error *err);
/* Refuses a comment among the rows that names the columns in another order. */
bool layout_check_comment(const table_layout *layout, const table_row *comment, spk_error *err);

#endif
