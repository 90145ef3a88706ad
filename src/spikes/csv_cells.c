#include "spikes/csv_cells.h"

#include <string.h>

#include "base/error.h"
#include "base/suggest.h"

/* A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe in front keeps it text.
 * Names that only have apostrophes before such a start get one too, so that it can always be taken off. */
static bool needs_apostrophe(const char *text, size_t length)
{
    size_t i = 0;
    while (i < length && text[i] == '\'')
        i++;
    return i < length && text[i] && strchr("=+-@\t\r", text[i]);
}

bool read_whole_number(number_style *style, table_cell cell, const char *what, uint32_t *number,
                       spk_error *err)
{
    double value;
    if (!number_read(style, cell, what, &value, err))
        return false;
    if (value < 0)
        return fail_input(err, "%s %s is negative, but %ss count from 0", what, cell.text, what);
    if (value > UINT32_MAX - 1)
        return fail_input(err, "%s %s is over the limit of %u", what, cell.text, UINT32_MAX - 1);
    *number = (uint32_t)value;
    return *number == value || fail_input(err, "%s %s is not a whole number", what, cell.text);
}

bool read_population_cell(const name_table *names, table_cell cell, uint32_t *population, spk_error *err)
{
    bool guarded = cell.text[0] == '\'' && needs_apostrophe(cell.text, cell.length);
    *population = guarded ? name_table_find(names, cell.text + 1, cell.length - 1) : NAME_ABSENT;
    if (*population == NAME_ABSENT)
        *population = name_table_find(names, cell.text, cell.length);
    if (*population != NAME_ABSENT)
        return true;
    const char *near = nearest_word(cell.text, names->names.items, names->names.count);
    return near ? fail_input(err, "there is no population \"%s\"; did you mean \"%s\"?", cell.text, near)
                : fail_input(err, "there is no population \"%s\"", cell.text);
}

bool cell_holds(table_cell cell, const char *text)
{
    return !strcmp(cell.text, text) ||
           (cell.text[0] == '\'' && needs_apostrophe(text, strlen(text)) && !strcmp(cell.text + 1, text));
}

size_t plain_length(const char *text)
{
    size_t length = strcspn(text, "\",;\t\r\n");
    bool plain = length && !text[length] && text[0] != ' ' && text[length - 1] != ' ';
    return plain && !needs_apostrophe(text, length) ? length : 0;
}

void write_cell(writer *out, const char *text)
{
    if (!*text || plain_length(text)) {
        write_text(out, text);
        return;
    }
    write_text(out, needs_apostrophe(text, strlen(text)) ? "\"'" : "\"");
    for (; *text; text++)
        write_bytes(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    write_text(out, "\"");
}
