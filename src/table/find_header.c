/* The header is the first line that names the required columns. Failing that, it is a title or a comment that
 * does so in any punctuation. Failing that too, the columns come in order. */
#include "table/find_header.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

enum { SHOWN_BYTES = 80 };

static const char *skip_python_list(const char *text)
{
    text += strspn(text, " \t");
    if (strncasecmp(text, "columns", 7) != 0)
        return NULL;
    text += 7 + strspn(text + 7, " ");
    return *text == '=' || *text == ':' ? text + 1 : NULL;
}

/* Splits a title or a comment by each separator in turn, until it reads as a header. Failing that it is left
 * in words. */
static bool match_loosely(table_row *row, const char *text, size_t length, table_layout *layout)
{
    char *copy = pool_alloc(&row->memory, length + 1, 1);
    if (!copy)
        return false;
    memcpy(copy, text, length);
    const char *start = copy + strspn(copy, "#%"), *list = skip_python_list(start);
    layout->python_list = list && strpbrk(list, "[(");
    for (char *mark = copy; layout->python_list && (mark = strpbrk(mark, "[]()'\""));)
        *mark = ' ';
    start = list ? list : start;
    bool matched = false;
    for (const char *separator = TABLE_SEPARATORS; *separator && !matched; separator++) {
        for (char *mark = copy; *separator == ' ' && (mark = strpbrk(mark, ";,|"));)
            *mark = ' ';
        row_split(row, start, strlen(start), *separator);
        matched = match_header(row, layout);
    }
    pool_release(&row->memory, copy);
    return matched;
}

bool layout_check_comment(const table_layout *layout, const table_row *comment, spk_error *err)
{
    table_row words = {0};
    table_layout other = *layout;
    char *text = POOL_NEW(&words.memory, char, comment->text.count);
    for (size_t i = 0; text && i < comment->text.count; i++)
        text[i] = (char)(comment->text.items[i] ? comment->text.items[i] : ' ');
    bool differs = text && match_loosely(&words, text, comment->text.count, &other) &&
                   words.width == layout->width &&
                   memcmp(other.place, layout->place, sizeof other.place) != 0;
    bool failed = words.memory.failed;
    pool_free(&words.memory);
    return failed ? fail_memory(err)
                  : !differs || fail_input(err, "is another header, with the columns in another order");
}

static bool fail_line(const table *t, size_t index, const char *fault, const char *advice, spk_error *err)
{
    const table_line *line = &t->top.items[index];
    return fail_input(err, "line %" PRIu64 ": \"%.*s%s\" %s%s", line->number,
                      (int)MIN(line->length, SHOWN_BYTES), line->text,
                      line->length > SHOWN_BYTES ? "..." : "", fault, advice);
}

/* R leaves out the heading of its row names, which it puts in quotes. */
static bool lacks_first_heading(table *t, uint32_t width)
{
    double value;
    return t->first < t->top.count && t->top.items[t->first].text[0] == '"' &&
           table_split(t, t->first)->width == width + 1 && cell_number(row_cell(&t->row, 0), &value);
}

/* Takes the table's row as the header. */
static bool keep_header(table *t, table_layout *layout, spk_error *err)
{
    uint32_t width = t->row.width;
    const char **headings = POOL_NEW(&t->memory, const char *, width + 1);
    for (uint32_t place = 0; headings && place <= width; place++)
        headings[place] = pool_string(&t->memory, place ? row_cell(&t->row, place - 1).text : "");
    bool shifted = lacks_first_heading(t, width);
    layout->headings = headings ? headings + !shifted : NULL;
    layout->width = width + shifted;
    return !t->memory.failed || fail_memory(err);
}

static bool accept_header(table *t, size_t index, table_layout *layout, spk_error *err)
{
    t->first = index + 1;
    if (!keep_header(t, layout, err))
        return false;
    for (size_t above = 0; above < index; above++) {
        const table_row *row = table_split(t, above);
        if (!is_marked(t->top.items[above].text) && row->width > 1 && row->width == layout->width &&
            (row_count_numbers(row) || row->width == layout->format->required))
            return fail_line(t, above, "looks like data, but stands above the header", "", err);
    }
    return true;
}

/* A number tells data from a header. Two names alone could be either. */
static bool looks_like_data(const table_row *row, const table_format *format)
{
    uint32_t numbers = 0;
    for (uint32_t place = 0; place < row->width; place++)
        numbers += (place >= format->required || row->width == format->required) &&
                   cell_starts_as_number(row_cell(row, place));
    return row->width > format->required ? numbers > 0 : row_count_numbers(row) == row->width;
}

/* Whether a line in words, which is not the header, may yet be meant to name the columns. "From" and
 * "to" are in any sentence. */
static bool may_name_columns(const table_row *words, const table_format *format, uint32_t width)
{
    uint32_t known = 0;
    for (uint32_t place = 0; place < words->width; place++) {
        const char *word = row_cell(words, place).text;
        known += format_knows(format, word) && !heading_is(word, WORDS("from", "to"), NULL);
    }
    return words->width == width ? known > 0 : known > 1 && 2 * known >= words->width;
}

/* Gives the layout headings if a line above the table's first has them. */
static bool search_titles(table *t, table_layout *layout, spk_error *err)
{
    uint32_t width = table_split(t, t->first)->width, cells = (uint32_t)t->row.cells.count;
    size_t suspect = SIZE_MAX;
    for (size_t index = t->first; index-- > 0;) {
        const table_line *line = &t->top.items[index];
        if (match_loosely(&t->row, line->text, line->length, layout) && t->row.width >= width &&
            t->row.width <= cells)
            return keep_header(t, layout, err);
        if (!is_marked(line->text) && t->row.width == width && looks_like_data(&t->row, layout->format))
            return fail_line(t, index, "looks like a row, but has another separator than the rest", "", err);
        if (may_name_columns(&t->row, layout->format, width))
            suspect = index;
    }
    layout->python_list = false;
    return suspect == SIZE_MAX ||
           fail_line(t, suspect,
                     "seems to name the columns, but not as the rows and their separator have them",
                     layout->format->header_advice, err);
}

static bool counts_from_zero(const table_row *row)
{
    uint32_t first = !row_cell(row, 0).length, place = first;
    for (double value; place < row->width; place++)
        if (strchr(row_cell(row, place).text, '.') || !cell_number(row_cell(row, place), &value) ||
            value != place - first)
            return false;
    return place > 2;
}

/* A line that starts with a mark, but not as a comment, may be a row whose first name does. */
static bool accept_data(table *t, table_layout *layout, spk_error *err)
{
    const table_format *format = layout->format;
    layout->width = table_split(t, t->first)->width;
    if (format->header != SPK_HEADER_NO && counts_from_zero(&t->row))
        return fail_line(t, t->first, "may be a row, or the header of columns without names",
                         ": give --header no, or --header yes with --columns; for a matrix, give --matrix",
                         err);
    if (!format->in_order || (format->header != SPK_HEADER_NO && !looks_like_data(&t->row, format)))
        return fail_line(t, t->first,
                         format->in_order ? "is neither a row of data nor a known header"
                                          : "is not a known header",
                         format->header_advice, err);
    for (size_t above = t->first; above-- > 0;)
        if (!is_comment(t->top.items[above].text) && table_split(t, above)->width == layout->width &&
            looks_like_data(&t->row, format))
            t->first = above;
    return true;
}

static bool find_header(table *t, table_layout *layout, spk_error *err)
{
    const table_format *format = layout->format;
    for (size_t index = 0; format->header != SPK_HEADER_NO && index < t->top.count; index++)
        if (!is_marked(t->top.items[index].text) && match_header(table_split(t, index), layout))
            return accept_header(t, index, layout, err);
    if (!t->top.count)
        return fail_input(err, "is empty%s", format->header_advice);
    if (t->first == t->top.count) {
        const table_line *last = &t->top.items[t->first - 1];
        return match_loosely(&t->row, last->text, last->length, layout)
                   ? keep_header(t, layout, err)
                   : fail_line(t, t->first - 1, "is followed by no row of several cells",
                               format->header_advice, err);
    }
    if (format->header == SPK_HEADER_YES) {
        table_split(t, t->first);
        return accept_header(t, t->first, layout, err);
    }
    return (format->header == SPK_HEADER_NO || search_titles(t, layout, err)) &&
           (layout->headings || accept_data(t, layout, err));
}

bool table_find_layout(table *t, const table_format *format, table_layout *layout, spk_error *err)
{
    *layout = (table_layout){.format = format};
    bool found = find_header(t, layout, err) && place_columns(t, layout, err);
    return t->row.memory.failed ? fail_memory(err) : found;
}
