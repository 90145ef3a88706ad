#include "table/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/numbers.h"

static const char DIGITS[] = "0123456789";

/* Up to 15 digits and a point: both integers are exact doubles, so their quotient is correctly rounded. This
 * is Clinger's (1990) fast path.
 *
 * With strtod alone, converting an edge list of 3 million rows takes 1.4 times as long, and a matrix twice.
 */
static inline bool read_short_decimal(table_cell cell, bool with_point, double *value)
{
    bool negative = cell.text[0] == '-';
    const char *at = cell.text + negative, *first = at;
    if (cell.length > 15)
        return false;
    int64_t digits = 0, divisor = 1;
    while (*at >= '0' && *at <= '9')
        digits = digits * 10 + (*at++ - '0');
    if (at == first)
        return false;
    if (with_point && *at == '.')
        for (at++; *at >= '0' && *at <= '9'; divisor *= 10)
            digits = digits * 10 + (*at++ - '0');
    *value = (double)(negative ? -digits : digits);
    if (divisor > 1)
        *value /= (double)divisor;
    return !*at;
}

bool cell_number(table_cell cell, double *value)
{
    if (read_short_decimal(cell, true, value))
        return true;
    if (!cell.length || strspn(cell.text, "0123456789+-.eE") != cell.length)
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    char *end;
    *value = strtod_l(cell.text, &end, plain);
    freelocale(plain);
    return !*end && isfinite(*value);
}

uint32_t row_count_numbers(const table_row *row)
{
    uint32_t numbers = 0;
    double value;
    for (uint32_t place = 0; place < row->width; place++)
        numbers += cell_number(row_cell(row, place), &value);
    return numbers;
}

bool cell_starts_as_number(table_cell cell)
{
    const char *text = cell.text + strspn(cell.text, "+-.");
    return *text >= '0' && *text <= '9';
}

bool cell_is_missing(table_cell cell)
{
    static const char *const spellings[] = {"",     "nan",  "na",   "n/a",      "#n/a",
                                            "<na>", "null", "none", "<missing>"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(cell.text, spellings[i]) == 0)
            return true;
    return false;
}

/* The end of digits that the mark groups by thousands, as in 1,234,567; or NULL. */
static const char *skip_thousands(const char *text, char mark)
{
    text += *text == '-' || *text == '+';
    size_t lead = strspn(text, DIGITS);
    if (lead < 1 || lead > 3 || *text == '0' || text[lead] != mark)
        return NULL;
    for (text += lead; *text == mark; text += 4)
        if (strspn(text + 1, DIGITS) != 3)
            return NULL;
    return text;
}

static bool read_with_mark(table_cell cell, char mark, bool grouped, double *value)
{
    char other = mark == '.' ? ',' : '.', plain[64];
    const char *groups_end = grouped ? skip_thousands(cell.text, other) : NULL;
    if (mark == '.' && !groups_end)
        return cell_number(cell, value);
    size_t length = 0;
    for (const char *at = cell.text; *at; at++) {
        if (length + 1 == sizeof plain || (*at == other && (!groups_end || at >= groups_end)))
            return false;
        if (*at != other)
            plain[length++] = (char)(*at == mark ? '.' : *at);
    }
    plain[length] = '\0';
    return cell_number((table_cell){plain, length}, value);
}

static const char *advice_for(const number_style *style, const char *text)
{
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at > '~')
            return "; it has a sign, digit, space or letter that is not ASCII";
    return !style->given && strpbrk(text, ".,") != NULL && strspn(text, "0123456789+-.,") == strlen(text)
               ? "; if it groups thousands, name the decimal mark with --decimal"
               : "";
}

bool number_read(number_style *style, table_cell cell, const char *what, double *value, spk_error *err)
{
    if (read_short_decimal(cell, style->seen == '.', value))
        return true;
    const char *found = style->given ? &style->given : strpbrk(cell.text, ".,");
    char mark = (char)(found ? *found : '.');
    if (!read_with_mark(cell, mark, style->given, value))
        return fail_input(err, "%s \"%s\" is not a number%s", what, cell.text, advice_for(style, cell.text));
    if (style->given == '.')
        style->seen = '.';
    if (style->given || !found || style->seen == mark)
        return true;
    const char *groups_end = skip_thousands(cell.text, mark);
    char *doubtful = style->doubtful[mark == ','];
    if (groups_end && !*groups_end) {
        if (!*doubtful)
            snprintf(doubtful, sizeof *style->doubtful, "%s", cell.text);
        return true;
    }
    if (style->seen)
        return fail_input(err, "%s %s has another decimal mark than the numbers above it", what, cell.text);
    style->seen = mark;
    return true;
}

bool number_style_check(const number_style *style, spk_error *err)
{
    bool points_are_decimal = style->seen ? style->seen == '.' : !style->points_group;
    const char *doubtful = *style->doubtful[0] && !points_are_decimal ? style->doubtful[0]
                           : style->seen != ','                       ? style->doubtful[1]
                                                                      : "";
    return !*doubtful || fail_input(err,
                                    "%s may have decimals, or group thousands: write it without the mark, or "
                                    "give a connection table --decimal point or --decimal comma",
                                    doubtful);
}
