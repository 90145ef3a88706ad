#include "table/row.h"

#include <string.h>

table_row *row_create(unsigned char csv_options)
{
    table_row *row = calloc(1, sizeof *row);
    if (row) {
        csv_init(&row->parser, csv_options);
        csv_set_blk_size(&row->parser, TABLE_MAX_ROW_BYTES);
    }
    return row;
}

void row_free(table_row *row)
{
    if (row)
        csv_free(&row->parser);
    free(row);
}

void row_set_separator(table_row *row, char separator)
{
    csv_set_delim(&row->parser, (unsigned char)separator);
    row->spaced = separator == ' ';
}

void row_add_cell(void *text, size_t length, void *context)
{
    table_row *row = context;
    if (!length && row->spaced)
        return;
    if (row->count == TABLE_MAX_CELLS || length >= sizeof row->text - row->used) {
        row->too_long = true;
        return;
    }
    char *copy = row->text + row->used;
    row->cells[row->count++] = (table_cell){copy, length};
    row->used += length + 1;
    if (length) {
        row->width = row->count;
        memcpy(copy, text, length);
    }
    copy[length] = '\0';
}

void row_clear(table_row *row)
{
    row->count = row->width = 0;
    row->used = 0;
    row->too_long = false;
}

bool row_is_comment(const table_row *row, uint32_t least_width, uint32_t most_width)
{
    return row->width && row->text[0] == '#' &&
           (row->width < least_width || row->width > most_width || !row->text[1] || row->text[1] == ' ');
}
