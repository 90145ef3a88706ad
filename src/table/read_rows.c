/* Reading a table's rows. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "table/table.h"

/* A spreadsheet can end in a million empty rows. */
enum { MAX_EMPTY_ROWS = 1 << 22 };

typedef struct row_parser {
    table *t;
    struct csv_parser parser;
    table_row_reader *read_row;
    void *context;
    spk_error *err;
    bool failed, after_return;
    bool quotes; /* one was seen, so a cell may hold a line break */
    uint64_t empty_rows;
} row_parser;

static bool row_is_whole(row_parser *r)
{
    if (r->t->row.memory.failed)
        return fail_memory(r->err);
    return (!r->t->row.too_long && r->parser.entry_size <= MAX_CELL_BYTES) ||
           fail_input(
               r->err,
               "the row is over the limit of %d cells, %d bytes, or %d in a cell; is a quote left open?",
               MAX_ROW_CELLS, MAX_ROW_BYTES, MAX_CELL_BYTES);
}

static bool deliver_row(row_parser *r)
{
    if (!row_is_whole(r))
        return false;
    if (!r->t->row.width)
        return ++r->empty_rows <= MAX_EMPTY_ROWS ||
               fail_input(r->err, "over the limit of %d empty rows in a run", MAX_EMPTY_ROWS);
    r->empty_rows = 0;
    return r->read_row(r->context, &r->t->row, r->err);
}

static void on_cell(void *text, size_t length, void *context)
{
    row_add_cell(text, length, &((row_parser *)context)->t->row);
}

static void end_row(int terminator, void *context)
{
    row_parser *r = context;
    table_row *row = &r->t->row;
    bool ends_crlf = terminator == '\n' && r->after_return && !row->cells.count;
    r->after_return = terminator == '\r';
    if (r->failed || ends_crlf)
        return;
    r->failed = !deliver_row(r);
    if (r->failed)
        return;
    r->t->line++;
    for (size_t i = 0; r->quotes && i < row->text.count; i++)
        r->t->line += row->text.items[i] == '\n';
    row_clear(row);
}

static bool parse_piece(row_parser *r, const char *bytes, size_t size)
{
    size_t text_size = strnlen(bytes, size);
    r->quotes = r->quotes || memchr(bytes, '"', size);
    size_t parsed = csv_parse(&r->parser, bytes, text_size, on_cell, end_row, r);
    if (r->failed)
        return false;
    if (parsed < text_size)
        return csv_error(&r->parser) == CSV_EPARSE
                   ? fail_input(r->err,
                                "a quote is out of place: put the cell in quotes, and double those within it")
                   : fail_memory(r->err);
    if (text_size < size)
        return fail_input(r->err, "holds a NUL byte, so it is not UTF-8 text");
    return row_is_whole(r);
}

static bool parse_end(row_parser *r)
{
    if (csv_fini(&r->parser, on_cell, end_row, r) != 0)
        return fail_input(r->err, "a quote is left open");
    return !r->failed;
}

static bool parse_input(row_parser *r, size_t start, const spk_job *job)
{
    input *in = r->t->in;
    for (;; start = 0) {
        if (!parse_piece(r, in->bytes + start, in->size - start) || (in->last && !parse_end(r)))
            return fail_within(r->err, "line %" PRIu64 ": ", r->t->line);
        if (in->last)
            return true;
        if (!input_report(in, job, r->err) || !input_next(in, r->err))
            return false;
    }
}

bool table_read_rows(table *t, table_row_reader *read_row, void *context, const spk_job *job, spk_error *err)
{
    /* A header may be the top's last line. The rest of that line then reads as an empty row. */
    const table_line *line = &t->top.items[t->first < t->top.count ? t->first : t->top.count - 1];
    size_t start = (size_t)(line->text - t->in->bytes) + (t->first < t->top.count ? 0 : line->length);
    row_parser r = {.t = t, .read_row = read_row, .context = context, .err = err};
    csv_init(&r.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_blk_size(&r.parser, MAX_CELL_BYTES);
    csv_set_delim(&r.parser, (unsigned char)t->separator);
    row_clear(&t->row);
    t->row.spaced = t->separator == ' ';
    t->line = line->number;
    bool done = parse_input(&r, start, job);
    csv_free(&r.parser);
    return done;
}
