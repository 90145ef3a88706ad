#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "table/table.h"

/* Up to 15 digits and a point: both integers are exact doubles, so their quotient is correctly rounded. */
static bool read_short_decimal(table_cell cell, double *value)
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
    if (*at == '.')
        for (at++; *at >= '0' && *at <= '9'; divisor *= 10)
            digits = digits * 10 + (*at++ - '0');
    *value = (double)(negative ? -digits : digits);
    if (divisor > 1)
        *value /= (double)divisor;
    return at == cell.text + cell.length;
}

bool cell_number(table_cell cell, double *value)
{
    if (read_short_decimal(cell, value))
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

static const char *advice_for(const char *text)
{
    if (strchr(text, ','))
        return "; write decimals with a point, and no separator of thousands";
    for (; *text; text++)
        if ((unsigned char)*text > '~')
            return "; it has a sign, digit, space or letter that is not ASCII";
    return "";
}

bool cell_read_number(table_cell cell, const char *what, double *value, spk_error *err)
{
    return cell_number(cell, value) ||
           fail_input(err, "%s \"%s\" is not a number%s", what, cell.text, advice_for(cell.text));
}
