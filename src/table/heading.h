/* What a column's heading says. Case, spaces and punctuation do not count. */
#ifndef TABLE_HEADING_H
#define TABLE_HEADING_H

#include <stdbool.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Whether it is one of the names, with any of the affixes around it. Both lists are in lower case, without
 * punctuation, and end with NULL; either may be NULL. */
bool heading_is(const char *heading, const char *const *names, const char *const *affixes);
bool headings_match(const char *one, const char *other);

/* Whether it is what a spreadsheet or a pivot table calls its sums. */
bool heading_is_total(const char *heading);

typedef enum heading_kind {
    HEADING_UNKNOWN,
    HEADING_DESCRIBES, /* where a row's subject is, or what it is called */
    HEADING_QUALIFIES  /* what a row does: its sign, kind, direction, time or amount */
} heading_kind;

heading_kind heading_kind_of(const char *heading);

#endif
