#include "read/connections/neuron_names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "base/error.h"
#include "base/numbers.h"

/* An id in exponent form with this many digits may have been rounded. MATLAB writes five, and printf and
 * spreadsheets six. R writes 1e+05, but only where that is exact.
 */
enum { FEWEST_ROUNDED_DIGITS = 5 };

static const char DIGITS[] = "0123456789";
static const char OR_EXACT[] = "or give --exact-names to take each id as it is written";

typedef struct neuron_name {
    const char *text;
    size_t digits;   /* SIZE_MAX unless it is all digits */
    uint32_t number; /* in the wiring */
} neuron_name;

static table_cell text_as_cell(const char *text)
{
    return (table_cell){text, strlen(text)};
}

static size_t count_digits(const char *text)
{
    size_t digits = strspn(text, DIGITS);
    return text[digits] ? SIZE_MAX : digits;
}

static bool has_lost_digits(const char *text, double value)
{
    int written = 0;
    for (const char *at = text; *at && *at != 'e' && *at != 'E'; at++)
        written += *at >= '0' && *at <= '9';
    return fabs(value) >= 0x1p53 || (written >= FEWEST_ROUNDED_DIGITS && fabs(value) >= pow(10, written));
}

/* Where every id is a whole number, 3.0 and 3e0 are ways to write 3. */
static bool respell_numbers(table_wiring *w, neuron_name *names, size_t count)
{
    number_style style = w->table.numbers;
    double *values = POOL_NEW(&w->memory, double, count);
    if (!values)
        return fail_memory(w->err);
    for (size_t i = 0; i < count; i++)
        if (!number_read(&style, text_as_cell(names[i].text), "", &values[i], NULL) ||
            values[i] != floor(values[i]))
            return true;
    w->table.numbers = style;
    for (size_t i = 0; i < count; i++) {
        if (!strpbrk(names[i].text, ".,eE"))
            continue;
        if (has_lost_digits(names[i].text, values[i]))
            return fail_input(
                w->err, "the id %s has lost digits, so neurons may have merged: save the ids as text, %s",
                names[i].text, OR_EXACT);
        char text[24];
        snprintf(text, sizeof text, "%lld", (long long)values[i]);
        if (!(names[i].text = pool_string(&w->memory, text)))
            return fail_memory(w->err);
    }
    return true;
}

static int compare_names(const void *one, const void *other)
{
    const neuron_name *a = one, *b = other;
    if (a->digits != b->digits)
        return a->digits < b->digits ? -1 : 1;
    int order = strcasecmp(a->text, b->text);
    return order ? order : strcmp(a->text, b->text);
}

/* What two spellings of one name have in common: a number's value, or the text in one Unicode form, without
 * case and unseen characters. */
static const char *plain_spelling(const char *name, pool *memory)
{
    enum { NUMBER_BYTES = 32 };
    utf8proc_uint8_t *folded = NULL;
    const char *at = name;
    while (*at && (unsigned char)*at < 0x80)
        at++;
    if (*at && utf8proc_map((const utf8proc_uint8_t *)name, 0, &folded,
                            UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                UTF8PROC_IGNORE) == UTF8PROC_ERROR_NOMEM)
        return NULL;
    at = folded ? (const char *)folded : name;
    char *plain = pool_alloc(memory, strlen(at) + NUMBER_BYTES, 1), *end = plain;
    for (; plain && *at; at++)
        if (*at != ' ' && *at != '\t')
            *end++ = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    free(folded);
    if (end > plain && end[-1] == '.')
        end[-1] = '\0';
    double value;
    if (plain && cell_number(text_as_cell(plain), &value) && fabs(value) < 0x1p53 && value == floor(value))
        snprintf(plain, NUMBER_BYTES, "%lld", (long long)value);
    return plain;
}

static bool check_twins(table_wiring *w, const neuron_order *order)
{
    pool scratch = {0};
    name_table spellings = {0};
    uint32_t neuron = 0, twin = NAME_ABSENT;
    for (; neuron < order->size; neuron++) {
        const char *plain = plain_spelling(order->names[neuron], &scratch);
        if (!plain || (twin = name_table_find(&spellings, plain, strlen(plain))) != NAME_ABSENT ||
            !name_table_add(&scratch, &spellings, plain))
            break;
    }
    pool_free(&scratch);
    if (twin != NAME_ABSENT)
        return fail_input(w->err,
                          "the ids \"%s\" and \"%s\" differ only in case, spaces, Unicode form, a last point "
                          "or how a number is written: spell them alike, %s",
                          order->names[twin], order->names[neuron], OR_EXACT);
    return neuron == order->size || fail_memory(w->err);
}

/* Numbers may have a plain word among them, such as "input". Anything else that one cell alone has is a
 * mangled number. */
static bool check_strays(table_wiring *w, const neuron_order *order)
{
    uint32_t numbers = 0;
    while (numbers < order->size && count_digits(order->names[numbers]) != SIZE_MAX)
        numbers++;
    if (numbers == order->size || numbers <= order->size / 2)
        return true;
    uint32_t *uses = POOL_NEW(&w->memory, uint32_t, order->size);
    if (!uses)
        return fail_memory(w->err);
    for (size_t edge = 0; edge < w->pre.count; edge++) {
        uses[w->pre.items[edge]]++;
        uses[w->post.items[edge]]++;
    }
    for (uint32_t neuron = numbers; neuron < order->size; neuron++) {
        const char *name = order->names[neuron], *at = name;
        while (((*at | ' ') >= 'a' && (*at | ' ') <= 'z') || *at == '_')
            at++;
        if (uses[neuron] == 1 && (*at || strcasecmp(name, "inf") == 0 || heading_is_total(name)))
            return fail_input(w->err, "most ids are whole numbers, but one cell has \"%s\": mend it, %s",
                              name, OR_EXACT);
    }
    return true;
}

/* Refuses ids that stand for missing values, and rows that were commented out. Those show as sources that
 * start with a comment's mark, where no target does. */
static bool check_slips(table_wiring *w, const neuron_order *order)
{
    const char *marked = NULL;
    for (uint32_t neuron = 0; neuron < order->size; neuron++) {
        const char *name = order->names[neuron];
        if (cell_is_missing(text_as_cell(name)))
            return fail_input(w->err, "the id \"%s\" stands for a missing value: remove its rows, %s", name,
                              OR_EXACT);
        marked = is_marked(name) ? name : marked;
    }
    bool marked_sources = false, marked_targets = false;
    for (size_t edge = 0; marked && edge < w->pre.count; edge++) {
        marked_sources |= is_marked(order->names[w->pre.items[edge]]);
        marked_targets |= is_marked(order->names[w->post.items[edge]]);
    }
    if (marked && marked_sources != marked_targets)
        return fail_input(w->err, "\"%s\" may be a name or start a comment: put a space after the %c, %s",
                          marked, *marked, OR_EXACT);
    return check_twins(w, order) && check_strays(w, order);
}

bool order_neurons(table_wiring *w, neuron_order *order)
{
    size_t count = w->names.names.count;
    bool exact = w->options->table.exact_names;
    neuron_name *names = POOL_NEW(&w->memory, neuron_name, count);
    *order = (neuron_order){.names = POOL_NEW(&w->memory, const char *, count),
                            .neurons = POOL_NEW(&w->memory, uint32_t, count)};
    if (!names || !order->names || !order->neurons)
        return fail_memory(w->err);
    for (uint32_t i = 0; i < count; i++)
        names[i] = (neuron_name){.text = w->names.names.items[i], .number = i};
    if (!exact && !respell_numbers(w, names, count))
        return false;
    for (size_t i = 0; i < count; i++)
        names[i].digits = count_digits(names[i].text);
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++) {
        if (!i || compare_names(&names[i - 1], &names[i]) != 0)
            order->names[order->size++] = names[i].text;
        order->neurons[names[i].number] = order->size - 1;
    }
    for (size_t edge = 0; edge < w->pre.count; edge++) {
        w->pre.items[edge] = order->neurons[w->pre.items[edge]];
        w->post.items[edge] = order->neurons[w->post.items[edge]];
    }
    return exact || check_slips(w, order);
}
