#include "table/columns.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/suggest.h"

/* Numbers count the columns from 1. So where one is 0 they are headings, as pandas gives to columns without.
 */
static bool numbers_are_headings(const table_format *format)
{
    for (uint32_t column = 0; column < format->count; column++)
        if (format->columns[column].chosen && strcmp(format->columns[column].chosen, "0") == 0)
            return true;
    return false;
}

static bool is_place(const table_format *format, const char *word)
{
    return *word && !word[strspn(word, "0123456789")] && !numbers_are_headings(format);
}

static bool names_place(const table_format *format, const char *word, const char *heading, uint32_t place)
{
    return is_place(format, word) ? strtoull(word, NULL, 10) == place + 1
                                  : heading && headings_match(word, heading);
}

bool layout_ignores(const table_layout *layout, const char *heading, uint32_t place)
{
    for (const char *const *word = layout->format->ignored; word && *word; word++)
        if (names_place(layout->format, *word, heading, place))
            return true;
    return false;
}

/* Whether the user gave the place a use. One that only picks rows may be the source or the like too. */
static bool is_spoken_for(const table_layout *layout, const char *heading, uint32_t place)
{
    for (uint32_t column = 0; column < layout->format->count; column++) {
        const wanted_column *wanted = &layout->format->columns[column];
        if (wanted->chosen && wanted->names && names_place(layout->format, wanted->chosen, heading, place))
            return true;
    }
    return layout_ignores(layout, heading, place);
}

static bool could_be(const table_layout *layout, uint32_t column, const char *heading, uint32_t place)
{
    const wanted_column *wanted = &layout->format->columns[column];
    if (wanted->chosen)
        return names_place(layout->format, wanted->chosen, heading, place);
    return heading && heading_is(heading, wanted->names, wanted->affixes) &&
           !is_spoken_for(layout, heading, place);
}

bool format_knows(const table_format *format, const char *heading)
{
    for (const wanted_column *wanted = format->columns; wanted < format->columns + format->count; wanted++)
        if (heading_is(heading, wanted->names, wanted->affixes) ||
            (wanted->chosen && !is_place(format, wanted->chosen) && headings_match(wanted->chosen, heading)))
            return true;
    return false;
}

bool match_header(const table_row *row, table_layout *layout)
{
    const table_format *format = layout->format;
    uint32_t known = 0;
    for (uint32_t column = 0; column < format->count; column++) {
        layout->place[column] = NO_PLACE;
        for (uint32_t place = 0; place < row->width && layout->place[column] == NO_PLACE; place++)
            if (could_be(layout, column, row_cell(row, place).text, place))
                layout->place[column] = (int32_t)place;
        if (column < format->required && layout->place[column] == NO_PLACE)
            return false;
    }
    for (uint32_t place = 0; place < row->width; place++)
        known += format_knows(format, row_cell(row, place).text);
    return known >= format->required && (numbers_are_headings(format) || !row_count_numbers(row));
}

bool layout_is_header(const table_layout *layout, const table_row *row)
{
    table_layout other = *layout;
    return match_header(row, &other);
}

/* Without a header, the columns that the user did not place take the free places in order. */
static void place_in_order(table *t, table_layout *layout)
{
    const table_format *format = layout->format;
    const table_row *row = table_split(t, t->first);
    uint32_t place = 0, count = format->in_order;
    for (uint32_t column = 0; column < format->in_order; column++)
        count = format->columns[column].chosen ? format->required : count;
    for (uint32_t column = 0; column < count; column++) {
        while (place < layout->width && is_spoken_for(layout, NULL, place))
            place++;
        if (!format->columns[column].chosen && place < layout->width &&
            (column < format->required || cell_starts_as_number(row_cell(row, place))))
            layout->place[column] = (int32_t)place++;
    }
}

static bool fail_absent(const table_layout *layout, const wanted_column *wanted, spk_error *err)
{
    if (!wanted->chosen)
        return fail_input(err, "no column is the %s%s", wanted->names[0], layout->format->header_advice);
    if (!layout->headings || is_place(layout->format, wanted->chosen))
        return fail_input(err, "no column is \"%s\": there are %u, numbered from 1%s", wanted->chosen,
                          layout->width, layout->headings ? "" : ", and no header");
    const char *near = nearest_word(wanted->chosen, layout->headings, layout->width);
    return near ? fail_input(err, "no column is named \"%s\"; did you mean \"%s\"?", wanted->chosen, near)
                : fail_input(err, "no column is named \"%s\"", wanted->chosen);
}

bool place_columns(table *t, table_layout *layout, spk_error *err)
{
    const table_format *format = layout->format;
    for (uint32_t column = 0; column < format->count; column++) {
        int32_t *found = &layout->place[column];
        *found = NO_PLACE;
        for (uint32_t place = 0; place < layout->width; place++) {
            if (!could_be(layout, column, layout->headings ? layout->headings[place] : NULL, place))
                continue;
            if (*found != NO_PLACE && layout->headings)
                return fail_input(err, "columns %d and %u, \"%s\" and \"%s\", could both be the %s%s",
                                  *found + 1, place + 1, layout->headings[*found], layout->headings[place],
                                  format->columns[column].names ? format->columns[column].names[0]
                                                                : "one meant",
                                  format->column_advice);
            *found = (int32_t)place;
        }
    }
    if (!layout->headings)
        place_in_order(t, layout);
    for (uint32_t column = 0; column < format->count; column++) {
        const wanted_column *wanted = &format->columns[column];
        if (layout->place[column] == NO_PLACE && (column < format->required || wanted->chosen) &&
            !wanted->may_be_absent)
            return fail_absent(layout, wanted, err);
        for (uint32_t other = 0; other < column && wanted->names && layout->place[column] != NO_PLACE;
             other++)
            if (layout->place[other] == layout->place[column])
                return fail_input(err, "column %d cannot be both the %s and the %s", layout->place[other] + 1,
                                  format->columns[other].names[0], wanted->names[0]);
    }
    return true;
}
