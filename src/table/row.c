#include "table/row.h"

#include <string.h>

#include "base/numbers.h"

static bool make_room(table_row *row, size_t length)
{
    row->too_long |= row->cells.count >= MAX_ROW_CELLS || row->text.count + length >= MAX_ROW_BYTES;
    size_t capacity = row->text.capacity;
    if (row->too_long || !VEC_RESERVE(&row->memory, &row->cells, 1) ||
        !VEC_RESERVE(&row->memory, &row->text, length + 1))
        return false;
    for (size_t i = 0, start = 0; row->text.capacity != capacity && i < row->cells.count; i++) {
        row->cells.items[i].text = row->text.items + start;
        start += row->cells.items[i].length + 1;
    }
    row->cells.capacity = MIN(row->cells.capacity, MAX_ROW_CELLS); /* so that this is called at the limits */
    row->text.capacity = MIN(row->text.capacity, MAX_ROW_BYTES);
    return true;
}

static inline void add_cell(table_row *row, const char *text, size_t length)
{
    if ((row->cells.count == row->cells.capacity || row->text.count + length >= row->text.capacity) &&
        !make_room(row, length))
        return;
    char *copy = row->text.items + row->text.count;
    row->cells.items[row->cells.count++] = (table_cell){copy, length};
    row->text.count += length + 1;
    if (length) {
        row->width = (uint32_t)row->cells.count;
        memcpy(copy, text, length);
    }
    copy[length] = '\0';
}

void row_add_cell(void *text, size_t length, void *context)
{
    table_row *row = context;
    if (!row->spaced)
        add_cell(row, text, length);
    for (size_t start = 0, end = 0; row->spaced && start < length; start = ++end) {
        while (end < length && ((char *)text)[end] != '\t')
            end++;
        if (end > start)
            add_cell(row, (char *)text + start, end - start);
    }
}

void row_clear(table_row *row)
{
    row->cells.count = row->text.count = row->width = 0;
    row->too_long = false;
}

void row_split(table_row *row, const char *line, size_t length, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, length + 2);
    row_clear(row);
    row->spaced = separator == ' ';
    row->memory.failed |= csv_parse(&parser, line, length, row_add_cell, NULL, row) < length;
    csv_fini(&parser, row_add_cell, NULL, row);
    csv_free(&parser);
}
