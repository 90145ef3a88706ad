/* Reading a table's rows. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "table/row.h"

/* A spreadsheet can end in a million empty rows. */
enum { MAX_EMPTY_ROWS = 1 << 22 };

typedef struct reader {
    table_row *row;
    const table_layout *layout;
    table_row_reader *read_row;
    void *context;
    spk_error *err;
    bool failed, after_return;
    bool quotes;          /* one was seen, so a cell may hold a line break */
    uint32_t least_width; /* that reaches every column in use */
    uint64_t line, empty_rows;
} reader;

static bool fail_long_row(spk_error *err)
{
    return fail_input(err, "the row is over the limit of %d cells and %d bytes; is a quote left open?",
                      TABLE_MAX_CELLS, TABLE_MAX_ROW_BYTES);
}

static bool deliver_row(reader *r)
{
    const table_row *row = r->row;
    const table_layout *layout = r->layout;
    if (row->too_long)
        return fail_long_row(r->err);
    if (!row->width || (row->text[0] == '#' && row_is_comment(row, r->least_width, layout->width)))
        return ++r->empty_rows <= MAX_EMPTY_ROWS ||
               fail_input(r->err, "over the limit of %d empty rows in a run", MAX_EMPTY_ROWS);
    r->empty_rows = 0;
    if (row->width > layout->width)
        return fail_input(r->err, "has %u cells, but the %s has %u", row->width,
                          layout->has_header ? "header" : "first row", layout->width);
    table_cell cells[TABLE_MAX_COLUMNS];
    for (uint32_t column = 0; column < layout->format->count; column++) {
        int32_t place = layout->cell[column];
        if (place >= 0 && ((uint32_t)place >= row->width || !row->cells[place].length))
            return fail_input(r->err, "the %s is missing", layout->format->columns[column][0]);
        cells[column] = place < 0 ? (table_cell){"", 0} : row->cells[place];
    }
    return r->read_row(r->context, cells, r->err);
}

static void add_cell(void *text, size_t length, void *context)
{
    row_add_cell(text, length, ((reader *)context)->row);
}

static void end_row(int terminator, void *context)
{
    reader *r = context;
    bool ends_crlf = terminator == '\n' && r->after_return && !r->row->count;
    r->after_return = terminator == '\r';
    if (r->failed || ends_crlf)
        return;
    r->failed = !deliver_row(r);
    if (r->failed)
        return;
    r->line++;
    for (size_t i = 0; r->quotes && i < r->row->used; i++)
        r->line += r->row->text[i] == '\n';
    row_clear(r->row);
}

static bool parse_piece(reader *r, const char *bytes, size_t size)
{
    struct csv_parser *parser = &r->row->parser;
    size_t text_size = strnlen(bytes, size);
    r->quotes = r->quotes || memchr(bytes, '"', size);
    size_t parsed = csv_parse(parser, bytes, text_size, add_cell, end_row, r);
    if (r->failed)
        return false;
    if (parsed < text_size)
        return csv_error(parser) == CSV_EPARSE
                   ? fail_input(r->err,
                                "a quote is out of place: put the cell in quotes, and double those within it")
                   : fail_memory(r->err);
    if (text_size < size)
        return fail_input(r->err, "holds a NUL byte, so it is not UTF-8 text");
    return (csv_get_buffer_size(parser) <= TABLE_MAX_ROW_BYTES && !r->row->too_long) || fail_long_row(r->err);
}

static bool parse_end(reader *r)
{
    if (csv_fini(&r->row->parser, add_cell, end_row, r) != 0)
        return fail_input(r->err, "a quote is left open");
    return !r->failed;
}

static bool parse_input(reader *r, input *in, const spk_job *job)
{
    for (size_t start = r->layout->offset;; start = 0) {
        if (!parse_piece(r, in->bytes + start, in->size - start) || (in->last && !parse_end(r)))
            return fail_within(r->err, "line %" PRIu64 ": ", r->line);
        if (in->last)
            return true;
        if (!input_report(in, job, r->err) || !input_next(in, r->err))
            return false;
    }
}

bool table_read_rows(input *in, const table_layout *layout, table_row_reader *read_row, void *context,
                     const spk_job *job, spk_error *err)
{
    reader r = {.row = row_create(CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL),
                .layout = layout,
                .read_row = read_row,
                .context = context,
                .err = err,
                .line = layout->line};
    if (!r.row)
        return fail_memory(err);
    for (uint32_t column = 0; column < layout->format->count; column++)
        r.least_width = MAX(r.least_width, (uint32_t)(layout->cell[column] + 1));
    row_set_separator(r.row, layout->separator);
    bool done = parse_input(&r, in, job);
    row_free(r.row);
    return done;
}
