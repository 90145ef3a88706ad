#include "read/json_value.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/json_text.h"
#include "base/suggest.h"
#include "network/array.h"

/* Jansson needs some 20 times as much memory as the text. */
enum { MAX_JSON_BYTES = 256 << 20, MAX_TOKEN_BYTES = 1 << 16 };

typedef VEC(char) text_buffer;

static bool read_all(input *in, pool *memory, text_buffer *text, const spk_job *job, spk_error *err)
{
    for (;;) {
        if (in->file_size > MAX_JSON_BYTES || text->count + in->size > MAX_JSON_BYTES)
            return fail_input(err, "is over the limit of %d MiB of JSON; put large arrays in .npy files",
                              MAX_JSON_BYTES >> 20);
        if (!VEC_RESERVE(memory, text, in->size))
            return fail_memory(err);
        memcpy(text->items + text->count, in->bytes, in->size);
        text->count += in->size;
        if (in->last)
            return true;
        if (!input_report(in, job, err) || !input_next(in, err))
            return false;
    }
}

/* Jansson 2.14 overruns its buffer for a token if it cannot enlarge it, so that buffer has to stay small. */
static bool check_token_lengths(const text_buffer *text, spk_error *err)
{
    bool quoted = false;
    for (size_t at = 0, start = 0, line = 1; at < text->count; at++) {
        char byte = text->items[at];
        if (byte == '\n' || (!quoted && (byte == ',' || byte == '[' || byte == ']' || byte <= ' ')))
            start = at;
        if (at - start > MAX_TOKEN_BYTES)
            return fail_input(err, "line %zu: a string or number is over the limit of %d bytes", line,
                              MAX_TOKEN_BYTES);
        line += byte == '\n';
        quoted ^= byte == '"';
        at += byte == '\\';
    }
    return true;
}

json_t *parse_json(input *in, const spk_job *job, spk_error *err)
{
    pool memory = {0};
    text_buffer text = {0};
    json_t *root = read_all(in, &memory, &text, job, err) && check_token_lengths(&text, err)
                       ? parse_json_text(text.items, text.count, JSON_REJECT_DUPLICATES, err)
                       : NULL;
    pool_free(&memory);
    return root;
}

bool fail_kind(const json_t *value, const char *needed, spk_error *err)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "a string",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    return fail_input(err, ": needs %s, but is %s", needed, kinds[json_typeof(value)]);
}

static bool find_word(const char *word, const char *const *words, size_t *index)
{
    for (*index = 0; words[*index]; ++*index)
        if (strcmp(word, words[*index]) == 0)
            return true;
    return false;
}

/* Of our own words. */
typedef struct word_list {
    char text[512];
} word_list;

static word_list join_words(const char *const *words)
{
    word_list list = {""};
    for (size_t i = 0, used = 0; words[i]; i++)
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%s", i ? ", " : "", words[i]);
    return list;
}

/* The message is to follow one that says what is unknown. */
static bool fail_unknown(const char *word, const char *const *words, size_t count, spk_error *err)
{
    const char *near = nearest_word(word, words, count);
    if (near)
        return fail_input(err, "; did you mean \"%s\"?", near);
    return fail_input(err, "; known here: %s", join_words(words).text);
}

bool check_keys(json_t *object, const char *const *known, spk_error *err)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        size_t index;
        if (!find_word(key, known, &index))
            return fail_unknown(key, known, index, err) || fail_within(err, "%s: unknown key", key);
    }
    return true;
}

bool require_key(const json_t *object, const char *key, spk_error *err)
{
    return json_object_get(object, key) || fail_input(err, "%s: missing", key);
}

bool one_key_of(const json_t *object, const char *const *keys, size_t *index, spk_error *err)
{
    const char *found = NULL;
    for (size_t i = 0; keys[i]; i++) {
        if (!json_object_get(object, keys[i]))
            continue;
        if (found)
            return fail_input(err, "%s: cannot stand beside \"%s\"", keys[i], found);
        found = keys[i];
        *index = i;
    }
    return found ||
           fail_input(err, "%s: missing; one of these is needed: %s", keys[0], join_words(keys).text);
}

static bool fail_key_kind(const char *key, const json_t *value, const char *needed, spk_error *err)
{
    fail_kind(value, needed, err);
    return fail_within(err, "%s", key);
}

bool key_text(const json_t *object, const char *key, const char **text, spk_error *err)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_string(value))
        *text = json_string_value(value);
    return !value || json_is_string(value) || fail_key_kind(key, value, "a string", err);
}

bool key_choice(const json_t *object, const char *key, const char *const *choices, size_t *index,
                spk_error *err)
{
    const char *word = NULL;
    if (!key_text(object, key, &word, err))
        return false;
    return !word || find_word(word, choices, index) || fail_unknown(word, choices, *index, err) ||
           fail_within(err, "%s: \"%s\" is unknown", key, word);
}

bool key_flag(const json_t *object, const char *key, bool *flag, spk_error *err)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_boolean(value))
        *flag = json_is_true(value);
    return !value || json_is_boolean(value) || fail_key_kind(key, value, "true or false", err);
}

bool key_list(const json_t *object, const char *key, const json_t **list, spk_error *err)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_array(value))
        *list = value;
    return !value || json_is_array(value) || fail_key_kind(key, value, "a list", err);
}

bool key_real(const json_t *object, const char *key, double *value, spk_error *err)
{
    const json_t *given = json_object_get(object, key);
    if (json_is_number(given))
        *value = json_number_value(given);
    return !given || json_is_number(given) || fail_key_kind(key, given, "a number", err);
}

bool key_positive(const json_t *object, const char *key, double *value, spk_error *err)
{
    return key_real(object, key, value, err) &&
           (!json_object_get(object, key) || *value > 0 ||
            fail_input(err, "%s: %g, but it must be over 0", key, *value));
}

bool key_reals(const json_t *object, const char *key, size_t fewest, size_t most, double *values,
               spk_error *err)
{
    const json_t *list = NULL;
    if (!key_list(object, key, &list, err))
        return false;
    size_t length = json_array_size(list);
    if (list && (length < fewest || length > most))
        return fail_input(err, "%s: has %zu numbers, but needs %s %zu", key, length,
                          fewest == most    ? "exactly"
                          : length < fewest ? "at least"
                                            : "at most",
                          length < fewest ? fewest : most);
    for (size_t i = 0; i < length; i++) {
        if (!json_is_number(json_array_get(list, i)))
            return fail_kind(json_array_get(list, i), "a number", err) || fail_within(err, "%s[%zu]", key, i);
        values[i] = json_number_value(json_array_get(list, i));
    }
    return true;
}

static bool read_integer(const json_t *value, int32_t low, int32_t high, int32_t *result, spk_error *err)
{
    if (!json_is_number(value))
        return fail_kind(value, "an integer", err);
    spk_array number = {.data = &(double){json_number_value(value)}, .type = SPK_FLOAT64};
    return array_read(&number, &(field){.name = "", .low = low, .high = high, .limit = "the limit of"}, 0, 1,
                      result, err);
}

bool key_integer(const json_t *object, const char *key, int32_t low, int32_t high, int32_t *value,
                 spk_error *err)
{
    const json_t *given = json_object_get(object, key);
    return !given || read_integer(given, low, high, value, err) || fail_within(err, "%s", key);
}

bool key_integers(const json_t *object, const char *key, int32_t low, uint32_t values[SPK_MAX_RANK],
                  uint32_t *count, spk_error *err)
{
    const json_t *list = json_object_get(object, key);
    if (!json_is_array(list)) {
        *count = list ? 1 : *count;
        return key_integer(object, key, low, INT32_MAX, (int32_t *)values, err);
    }
    size_t length = json_array_size(list);
    if (length < 1 || length > SPK_MAX_RANK)
        return fail_input(err, "%s: has %zu numbers, but needs 1 to %d", key, length, SPK_MAX_RANK);
    for (*count = 0; *count < length; ++*count)
        if (!read_integer(json_array_get(list, *count), low, INT32_MAX, (int32_t *)&values[*count], err))
            return fail_within(err, "%s[%u]", key, *count);
    return true;
}

typedef VEC(double) number_buffer;

/* Grows with what it finds, since a ragged list's first rows can promise far more than it holds. */
static bool flatten_lists(const json_t *value, const spk_array *array, uint32_t axis, pool *memory,
                          number_buffer *numbers, spk_error *err)
{
    if (axis == array->rank) {
        if (!json_is_number(value))
            return fail_kind(value, "a number", err);
        return VEC_PUSH(memory, numbers, json_number_value(value)) ||
               fail_as(err, SPK_NO_MEMORY, ": out of memory");
    }
    if (!json_is_array(value))
        return fail_kind(value, "a list, like those before it", err);
    size_t length = json_array_size(value);
    if (length != array->shape[axis])
        return fail_input(err, ": has %zu elements, but the lists before it have %zu", length,
                          (size_t)array->shape[axis]);
    for (size_t i = 0; i < length; i++)
        if (!flatten_lists(json_array_get(value, i), array, axis + 1, memory, numbers, err))
            return fail_within(err, "[%zu]", i);
    return true;
}

bool read_inline_array(const json_t *value, pool *memory, spk_array *array, spk_error *err)
{
    *array = (spk_array){.type = SPK_FLOAT64};
    if (!json_is_number(value) && !json_is_array(value))
        return fail_kind(value, "a number, a list, {\"file\": ...} or a distribution", err);
    for (const json_t *first = value; json_is_array(first); first = json_array_get(first, 0)) {
        if (array->rank == SPK_MAX_RANK)
            return fail_input(err, ": is nested deeper than the limit of %d", SPK_MAX_RANK);
        array->shape[array->rank++] = json_array_size(first);
    }
    number_buffer numbers = {0};
    bool done = flatten_lists(value, array, 0, memory, &numbers, err);
    array->data = numbers.items;
    return done;
}
