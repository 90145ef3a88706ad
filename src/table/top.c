/* A look at a table's first lines, for its separator and its start. */
#include <string.h>

#include "base/error.h"
#include "table/table.h"

/* A matrix has long lines, and its first few are needed whole. */
enum { MAX_TOP_LINES = 200, FEWEST_TOP_LINES = 4 };

bool is_comment(const char *text)
{
    return is_marked(text) && (unsigned char)text[strspn(text, "#%")] <= ' ';
}

/* filled gets the bytes of the lines, with one that the piece cuts off. */
static bool list_lines(table *t, size_t *filled)
{
    const input *in = t->in;
    const char *at = in->bytes, *end = in->bytes + in->size;
    t->top.count = *filled = 0;
    for (uint64_t number = 1; at < end && t->top.count < MAX_TOP_LINES; number++) {
        table_line line = {at, strcspn(at, "\r\n"), number};
        at += line.length;
        *filled += line.length;
        if (at + 1 >= end && !in->last)
            break;
        at += at == end ? 0 : at[0] == '\r' && at[1] == '\n' ? 2 : 1;
        if (strspn(line.text, TABLE_SEPARATORS "\"") < line.length && !VEC_PUSH(&t->memory, &t->top, line))
            return false;
    }
    return true;
}

const table_row *table_split(table *t, size_t index)
{
    row_split(&t->row, t->top.items[index].text, t->top.items[index].length, t->separator);
    return &t->row;
}

/* A line that starts with # or % is a remark. But if all lines do, the names may, so a space must follow. */
static bool is_remark(const table *t, const table_line *line)
{
    bool all_marked = true;
    for (size_t i = 0; all_marked && i < t->top.count; i++)
        all_marked = is_marked(t->top.items[i].text);
    return all_marked ? is_comment(line->text) : is_marked(line->text);
}

/* The one that splits the most lines. Titles and names hold spaces too, so those count only in lines without
 * another separator, and only if the last line is such a one. */
static char find_separator(table *t)
{
    size_t splits[sizeof TABLE_SEPARATORS - 1] = {0}, space = strlen(TABLE_SEPARATORS) - 1, best = 0;
    bool spaced = false;
    for (const table_line *line = t->top.items; line < VEC_END(&t->top); line++) {
        if (is_remark(t, line))
            continue;
        bool split = false;
        for (size_t k = 0; k <= space && !(k == space && split); k++) {
            if (!memchr(line->text, TABLE_SEPARATORS[k], line->length))
                continue;
            row_split(&t->row, line->text, line->length, TABLE_SEPARATORS[k]);
            splits[k] += t->row.cells.count > 1;
            split |= t->row.cells.count > 1;
            spaced = k == space;
        }
    }
    for (size_t k = 1; k < space; k++)
        best = splits[k] > splits[best] ? k : best;
    return (char)(spaced && splits[space] >= splits[best] ? ' '
                  : splits[best]                          ? TABLE_SEPARATORS[best]
                                                          : ',');
}

bool table_open(table *t, input *in, char decimal_mark, spk_error *err)
{
    *t = (table){.in = in, .numbers.given = decimal_mark};
    for (size_t filled;;) {
        if (memchr(in->bytes, '\0', in->size))
            return fail_input(err, "holds NUL bytes, so it is not UTF-8 text");
        if (!list_lines(t, &filled))
            return fail_memory(err);
        if (t->top.count >= FEWEST_TOP_LINES || filled < in->size / 2 || in->last || in->size > MAX_ROW_BYTES)
            break;
        if (!input_extend(in, err))
            return false;
    }
    t->separator = find_separator(t);
    t->numbers.points_group = t->separator == ';';
    while (t->first < t->top.count &&
           (is_remark(t, &t->top.items[t->first]) || table_split(t, t->first)->width < 2))
        t->first++;
    return !t->row.memory.failed || fail_memory(err);
}

void table_close(table *t)
{
    pool_free(&t->row.memory);
    pool_free(&t->memory);
}
