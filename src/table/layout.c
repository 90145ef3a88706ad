/* Finding a table's separator and header. Each line from the top is tried with each separator, until one
 * reads as the header. Failing that, the table starts at the first line that reads as data. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "table/row.h"

enum { MAX_TITLE_LINES = 200, LONGEST_HEADING = 40, SHOWN_BYTES = 80 };

static const char separators[] = "\t;,| ";

typedef struct line {
    const char *text;
    size_t length, next; /* next is the offset of the line below */
    uint64_t number;
} line;

static bool next_line(const input *in, line *at)
{
    size_t start = at->next, end = start;
    while (end < in->size && in->bytes[end] != '\n' && in->bytes[end] != '\r')
        end++;
    bool crlf = end + 1 < in->size && in->bytes[end] == '\r' && in->bytes[end + 1] == '\n';
    *at = (line){in->bytes + start, end - start, MIN(end + 1 + crlf, in->size), at->number + 1};
    return start < in->size && at->number <= MAX_TITLE_LINES && (end + 1 < in->size || in->last);
}

static void split_line(table_row *row, const line *at, char separator)
{
    row_clear(row);
    row_set_separator(row, separator);
    csv_parse(&row->parser, at->text, at->length, row_add_cell, NULL, row);
    row->no_memory |= csv_error(&row->parser) != CSV_SUCCESS;
    csv_fini(&row->parser, row_add_cell, NULL, row);
}

/* "Pre ID", "pre_id" and "# PreId" are all "preid". */
static void simplify_heading(const char *text, char simple[LONGEST_HEADING + 1])
{
    size_t used = 0;
    for (; *text && used < LONGEST_HEADING; text++)
        if (!strchr(" \t_-.#%()[]:", *text))
            simple[used++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
    simple[used] = '\0';
}

/* The first cell from `start` on whose heading is `name`, or only starts with it; or -1. */
static int32_t find_heading(const table_row *row, uint32_t start, const char *name, bool whole)
{
    for (uint32_t place = start; place < row->width; place++) {
        char simple[LONGEST_HEADING + 1];
        simplify_heading(row->cells[place].text, simple);
        if (strncmp(simple, name, strlen(name) + whole) == 0)
            return (int32_t)place;
    }
    return -1;
}

/* The heading's place among a column's names, or UINT32_MAX. */
static uint32_t name_rank(const char *const *names, const char *simple)
{
    for (uint32_t rank = 0; names[rank]; rank++)
        if (names[rank][0] == simple[0] && strcmp(names[rank], simple) == 0)
            return rank;
    return UINT32_MAX;
}

/* Returns how many of the required columns the row names. */
static uint32_t match_header(const table_row *row, table_layout *layout)
{
    const table_format *format = layout->format;
    uint32_t best[TABLE_MAX_COLUMNS], found = 0;
    memset(best, UINT8_MAX, sizeof best);
    memset(layout->cell, -1, sizeof layout->cell);
    for (uint32_t place = 0; place < row->width; place++) {
        char simple[LONGEST_HEADING + 1];
        simplify_heading(row->cells[place].text, simple);
        for (uint32_t column = 0; column < format->count; column++) {
            uint32_t rank = name_rank(format->columns[column], simple);
            if (rank < best[column]) {
                found += column < format->required && layout->cell[column] < 0;
                best[column] = rank;
                layout->cell[column] = (int32_t)place;
            }
        }
    }
    return found;
}

static bool holds_number(const table_row *row)
{
    double value;
    for (uint32_t place = 0; place < row->width; place++)
        if (cell_number(row->cells[place], &value))
            return true;
    return false;
}

/* Loosely, so that "9,5" or "3 ms" is refused as a value and not passed over as text. */
static bool starts_as_number(const table_row *row, uint32_t place)
{
    const char *text = place < row->width ? row->cells[place].text : "";
    text += strspn(text, "+-.");
    return *text >= '0' && *text <= '9';
}

/* A column that is named twice, or is passed over for a unit in its name, could be misread silently. */
static bool check_headings(const table_row *row, const table_layout *layout, spk_error *err)
{
    for (uint32_t column = 0; column < layout->format->count; column++) {
        const char *name = layout->format->columns[column][0];
        int32_t place = layout->cell[column];
        char simple[LONGEST_HEADING + 1];
        if (place >= 0) {
            simplify_heading(row->cells[place].text, simple);
            if (find_heading(row, (uint32_t)place + 1, simple, true) >= 0)
                return fail_input(err, "two columns are named \"%s\"", row->cells[place].text);
        } else if ((place = find_heading(row, 0, name, false)) >= 0) {
            return fail_input(err,
                              "column \"%s\" may be the %s: name it \"%s\" to use it, or something unlike "
                              "that to pass it over",
                              row->cells[place].text, name, name);
        }
    }
    return true;
}

static void list_unused(const table_row *row, table_layout *layout)
{
    size_t used = 0;
    for (uint32_t place = 0; place < row->width && used < sizeof layout->unused; place++) {
        const char *heading = row->cells[place].text;
        bool skip = !*heading || strncmp(heading, "Unnamed: ", 9) == 0; /* pandas' index */
        for (uint32_t column = 0; column < layout->format->count; column++)
            skip |= layout->cell[column] == (int32_t)place;
        if (!skip)
            used += (size_t)snprintf(layout->unused + used, sizeof layout->unused - used, "%s\"%s\"",
                                     used ? ", " : "", heading);
    }
}

static bool read_as_header(table_row *row, line at, char separator, table_layout *layout)
{
    while (separator == ' ' && at.length &&
           (*at.text == '#' || *at.text == '%')) { /* not a cell of its own */
        at.text++;
        at.length--;
    }
    split_line(row, &at, separator);
    if (match_header(row, layout) < layout->format->required || holds_number(row))
        return false;
    layout->has_header = true;
    layout->separator = separator;
    layout->width = row->width;
    layout->offset = at.next;
    layout->line = at.number + 1;
    return true;
}

static bool read_as_data(table_row *row, const input *in, const line *at, char separator,
                         table_layout *layout)
{
    const table_format *format = layout->format;
    split_line(row, at, separator);
    uint32_t numeric = row->width > format->required && format->count > format->required
                           ? format->required
                           : format->required - 1;
    if (row_is_comment(row, 0, TABLE_MAX_CELLS) || !starts_as_number(row, numeric))
        return false;
    layout->separator = separator;
    layout->width = row->width;
    layout->offset = (size_t)(at->text - in->bytes);
    layout->line = at->number;
    for (uint32_t column = 0; column < format->count; column++)
        layout->cell[column] =
            column < format->required || starts_as_number(row, column) ? (int32_t)column : -1;
    return true;
}

/* Spaces separate cells only in a file that has no other separator, since titles and names hold them too. */
static const char *likely_separators(const input *in, table_row *row)
{
    line last = {0};
    for (line at = {0}; next_line(in, &at);)
        if (at.length && at.text[0] != '#' && strspn(at.text, separators) < at.length)
            last = at;
    for (const char *separator = separators; *separator != ' '; separator++) {
        split_line(row, &last, *separator);
        if (row->width > 1)
            return "\t;,|";
    }
    return separators;
}

/* Finds a line above the table that may be more than a title. Above a header, that is one like a row of data.
 * Without a header it is any with several cells: a header that we do not know, or a faulty row. */
static bool find_stray_line(const input *in, table_row *row, const table_layout *layout, line *stray)
{
    for (*stray = (line){0}; next_line(in, stray) && stray->number + layout->has_header < layout->line;) {
        split_line(row, stray, layout->separator);
        if (row->width > 1 && row->text[0] != '#' && row->text[0] != '%' &&
            (!layout->has_header || (row->width == layout->width && holds_number(row))))
            return true;
    }
    return false;
}

static bool accept_header(const input *in, table_row *row, table_layout *layout, spk_error *err)
{
    uint64_t header = layout->line - 1;
    line stray;
    list_unused(row, layout);
    if (!check_headings(row, layout, err))
        return fail_within(err, "line %" PRIu64 ": ", header);
    if (find_stray_line(in, row, layout, &stray))
        return fail_input(err,
                          "line %" PRIu64 ": looks like data, but stands above the header in line %" PRIu64,
                          stray.number, header);
    return true;
}

static bool fail_no_header(const table_format *format, const line *suspect, spk_error *err)
{
    char header[TABLE_MAX_COLUMNS * (LONGEST_HEADING + 1)];
    size_t used = 0;
    for (uint32_t column = 0; column < format->count; column++)
        used += (size_t)snprintf(header + used, sizeof header - used, "%s%s", column ? "," : "",
                                 format->columns[column][0]);
    if (!suspect->length)
        return fail_input(err, "is empty; it needs a header such as %s", header);
    return fail_input(err, "line %" PRIu64 ": \"%.*s\" is %s a header such as %s", suspect->number,
                      (int)MIN(suspect->length, SHOWN_BYTES), suspect->text,
                      format->header_optional ? "neither a row of data nor" : "not", header);
}

static bool find_layout(const input *in, table_row *row, table_layout *layout, spk_error *err)
{
    const char *choices = likely_separators(in, row);
    line suspect = {0};
    uint32_t most_matched = 0;
    for (line at = {0}; next_line(in, &at);) {
        for (const char *separator = choices; *separator; separator++) {
            if (read_as_header(row, at, *separator, layout))
                return accept_header(in, row, layout, err);
            uint32_t matched = match_header(row, layout);
            if (matched > most_matched || !suspect.length) {
                most_matched = matched;
                suspect = at;
            }
        }
    }
    for (line at = {0}; layout->format->header_optional && next_line(in, &at);)
        for (const char *separator = choices; *separator; separator++)
            if (read_as_data(row, in, &at, *separator, layout))
                return !find_stray_line(in, row, layout, &suspect) ||
                       fail_no_header(layout->format, &suspect, err);
    return fail_no_header(layout->format, &suspect, err);
}

bool table_find_layout(const input *in, const table_format *format, table_layout *layout, spk_error *err)
{
    *layout = (table_layout){.format = format};
    if (memchr(in->bytes, '\0', in->size))
        return fail_input(err, "holds NUL bytes, so it is not UTF-8 text");
    table_row *row = row_create(0);
    if (!row)
        return fail_memory(err);
    bool found = find_layout(in, row, layout, err);
    if (row->no_memory)
        found = fail_memory(err);
    row_free(row);
    return found;
}
