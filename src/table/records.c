#include "table/records.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"

typedef enum column_use { WANTED, INDEX, PASSED_OVER, UNACCOUNTED } column_use;

static column_use use_of(const table_layout *layout, uint32_t place)
{
    const table_format *format = layout->format;
    const char *heading = layout->headings ? layout->headings[place] : NULL;
    bool displaced = false, all_ignored = false;
    for (uint32_t column = 0; column < format->count; column++) {
        const wanted_column *wanted = &format->columns[column];
        if (layout->place[column] == (int32_t)place)
            return WANTED;
        displaced |= heading && wanted->chosen && heading_is(heading, wanted->names, wanted->affixes);
    }
    for (const char *const *word = format->ignored; word && *word; word++)
        all_ignored |= strcmp(*word, "*") == 0;
    if (displaced || all_ignored || layout_ignores(layout, heading, place))
        return PASSED_OVER;
    if (!heading || !*heading)
        return heading && !place ? INDEX : UNACCOUNTED;
    heading_kind kind = heading_kind_of(heading);
    return kind == HEADING_DESCRIBES || (kind == HEADING_UNKNOWN && format->lenient) ? PASSED_OVER
                                                                                     : UNACCOUNTED;
}

typedef struct column_list {
    char text[400];
    uint32_t count;
} column_list;

static column_list list_columns(const table_layout *layout, column_use use)
{
    column_list list = {0};
    size_t used = 0;
    for (uint32_t place = 0; place < layout->width; place++) {
        if (use_of(layout, place) != use)
            continue;
        const char *comma = list.count++ ? ", " : "";
        if (used + 64 > sizeof list.text) {
            strcpy(list.text + used, " and more");
            break;
        }
        used += (size_t)(layout->headings && *layout->headings[place]
                             ? sprintf(list.text + used, "%s\"%.40s\"", comma, layout->headings[place])
                             : sprintf(list.text + used, "%s%u", comma, place + 1));
    }
    return list;
}

void note_passed_columns(const table_layout *layout, const spk_read_options *options)
{
    column_list list = list_columns(layout, PASSED_OVER);
    if (list.count)
        note(options, "passed over the column%s %s", list.count > 1 ? "s" : "", list.text);
}

typedef struct record_parser {
    const table_layout *layout;
    VEC(uint32_t) unaccounted;                           /* places, which must stay empty */
    uint32_t least_width;                                /* that reaches every wanted column */
    uint32_t present[MAX_WANTED_COLUMNS], present_count; /* the wanted columns that the table has */
    table_cell cells[MAX_WANTED_COLUMNS];
    record_reader *read_record;
    void *context;
} record_parser;

/* Where files were joined. A header of numbers cannot be told from a row. */
static bool repeats_header(const table_layout *layout, const table_row *row)
{
    uint32_t last = layout->width - 1;
    if (!layout->headings || row_cell(row, last).text[0] != layout->headings[last][0] ||
        cell_starts_as_number(row_cell(row, last)))
        return false;
    for (uint32_t place = 0; place <= last; place++) {
        const char *text = row_cell(row, place).text;
        if (strcmp(text + (strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0), layout->headings[place]) != 0)
            return false;
    }
    return row->width == layout->width;
}

static bool fail_unaccounted(const table_layout *layout, spk_error *err)
{
    column_list list = list_columns(layout, UNACCOUNTED);
    return fail_input(err, "the column%s %s could change what the rows mean%s", list.count > 1 ? "s" : "",
                      list.text, layout->format->column_advice);
}

static bool take_cells(record_parser *r, const table_row *row, spk_error *err)
{
    const table_layout *layout = r->layout;
    if (row->width > layout->width)
        return fail_input(err, "has %u cells, but the %s has %u", row->width,
                          layout->headings ? "header" : "first row", layout->width);
    for (size_t i = 0; i < r->unaccounted.count; i++)
        if (row_cell(row, r->unaccounted.items[i]).length)
            return fail_unaccounted(layout, err);
    for (uint32_t i = 0; i < r->present_count; i++) {
        uint32_t column = r->present[i];
        const wanted_column *wanted = &layout->format->columns[column];
        r->cells[column] = row_cell(row, (uint32_t)layout->place[column]);
        if (!r->cells[column].length && !wanted->may_be_empty)
            return fail_input(err, "the %s is missing", wanted->names[0]);
    }
    return r->read_record(r->context, r->cells, err);
}

/* A mark alone does not make a comment of a row that has a width that data can have. */
static bool read_row(void *context, const table_row *row, spk_error *err)
{
    record_parser *r = context;
    const table_layout *layout = r->layout;
    const char *first = row_cell(row, 0).text;
    if (is_marked(first)) {
        if (is_comment(first) || row->width < r->least_width || row->width > layout->width ||
            layout_is_header(layout, row))
            return layout_check_comment(layout, row, err);
        if (use_of(layout, 0) != WANTED)
            return fail_input(
                err, "may be a row or a comment; to make it a comment, put a space after the %c", *first);
    }
    return repeats_header(layout, row) || take_cells(r, row, err);
}

bool table_read_records(table *t, const table_layout *layout, record_reader *read_record, void *context,
                        const spk_job *job, spk_error *err)
{
    record_parser r = {.layout = layout, .read_record = read_record, .context = context};
    for (uint32_t column = 0; column < layout->format->count; column++) {
        r.cells[column] = (table_cell){"", 0};
        if (layout->place[column] != NO_PLACE)
            r.present[r.present_count++] = column;
        if (!layout->format->columns[column].may_be_empty)
            r.least_width = MAX(r.least_width, (uint32_t)(layout->place[column] + 1));
    }
    for (uint32_t place = 0; place < layout->width; place++)
        if (use_of(layout, place) == UNACCOUNTED && !VEC_PUSH(&t->memory, &r.unaccounted, place))
            return fail_memory(err);
    return table_read_rows(t, read_row, &r, job, err) && number_style_check(&t->numbers, err);
}
