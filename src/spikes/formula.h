/* A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe in front keeps it text.
 * Names that only have apostrophes before such a start get one too, so that it can always be taken off. */
#ifndef SPIKES_FORMULA_H
#define SPIKES_FORMULA_H

#include <stdbool.h>
#include <string.h>

static inline bool needs_apostrophe(const char *text, size_t length)
{
    size_t i = 0;
    while (i < length && text[i] == '\'')
        i++;
    return i < length && text[i] && strchr("=+-@\t\r", text[i]);
}

#endif
