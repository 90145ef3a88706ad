/* Reading the rows of a table of named columns. Each of its columns must be accounted for: wanted, passed
 * over or empty. So must each row: as data, a comment, or the header again. */
#ifndef TABLE_RECORDS_H
#define TABLE_RECORDS_H

#include <synpack/read.h>

#include "table/find_header.h"

/* Gets a cell for each wanted column, which is empty only if that is absent or may be. Its failure gets
 * "line N: " in front. */
typedef bool record_reader(void *context, const table_cell *cells, spk_error *err);

/* job may be NULL. */
bool table_read_records(table *t, const table_layout *layout, record_reader *read_record, void *context,
                        const spk_job *job, spk_error *err);
/* Names the columns that are passed over, if there are any. */
void note_passed_columns(const table_layout *layout, const spk_read_options *options);

#endif
