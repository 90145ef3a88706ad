#include "read/connections/row_choice.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/note.h"
#include "base/suggest.h"

static bool picks_all(const row_choice *choice)
{
    return choice->wanted->column && !choice->wanted->values && strcmp(choice->wanted->column, "*") == 0;
}

wanted_column choice_column(const row_choice *choice)
{
    return (wanted_column){.chosen = picks_all(choice) ? NULL : choice->wanted->column, .may_be_empty = true};
}

/* -1 is -1.0 too. Long numbers are ids, which a double would confuse. */
static bool same_value(const char *one, const char *other)
{
    double a, b;
    return strcasecmp(one, other) == 0 ||
           (cell_number((table_cell){one, strlen(one)}, &a) &&
            cell_number((table_cell){other, strlen(other)}, &b) && a == b && a < 0x1p53);
}

bool choice_test(row_choice *choice, table_cell cell, pool *memory, bool *picked, spk_error *err)
{
    *picked = picks_all(choice);
    if (*picked)
        return true;
    uint32_t number = name_table_find(&choice->seen, cell.text, cell.length);
    if (number != NAME_ABSENT) {
        *picked = choice->picked.items[number];
        return true;
    }
    for (const char *const *value = choice->wanted->values; value && *value; value++)
        *picked |= same_value(*value, cell.text);
    const char *copy = pool_string(memory, cell.text);
    return (copy && VEC_PUSH(memory, &choice->picked, *picked) &&
            name_table_add(memory, &choice->seen, copy)) ||
           fail_memory(err);
}

typedef struct value_list {
    char text[256];
} value_list;

static value_list list_values(const row_choice *choice, bool picked)
{
    value_list list = {""};
    size_t used = 0;
    for (size_t i = 0; i < choice->picked.count; i++) {
        if (choice->picked.items[i] != picked)
            continue;
        if (used + 64 > sizeof list.text) {
            memcpy(list.text + used, " and more", sizeof " and more");
            break;
        }
        used +=
            (size_t)sprintf(list.text + used, "%s\"%.40s\"", used ? ", " : "", choice->seen.names.items[i]);
    }
    return list;
}

/* A value that no row has is harmless, unless rows that were left have one like it. */
static bool check_spelling(const row_choice *choice, const char *value, spk_error *err)
{
    const char *near = NULL;
    for (size_t i = 0; i < choice->picked.count; i++) {
        const char *const *seen = &choice->seen.names.items[i];
        if (same_value(value, *seen))
            return true;
        if (!choice->picked.items[i] && *value &&
            (strncasecmp(*seen, value, strlen(value)) == 0 || nearest_word(value, seen, 1)))
            near = *seen;
    }
    return !near || fail_input(err, "%s: no row has \"%s\" in the column \"%s\"; did you mean \"%s\"?",
                               choice->option, value, choice->wanted->column, near);
}

bool choice_finish(const row_choice *choice, const spk_read_options *options, spk_error *err)
{
    if (!choice->picked.count)
        return true;
    value_list picked = list_values(choice, true), others = list_values(choice, false);
    if (!*picked.text)
        return fail_input(err, "%s picks no row: the column \"%s\" has %s; if none is meant, give --ignore",
                          choice->option, choice->wanted->column, others.text);
    for (const char *const *value = choice->wanted->values; *value; value++)
        if (!check_spelling(choice, *value, err))
            return false;
    note(options, "%s took the rows with %s%s%s", choice->option, picked.text,
         *others.text ? ", and not those with " : "", others.text);
    return true;
}
