#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/suggest.h"
#include "chip/chip.h"
#include "encoders/lists_file/lists_file.h"
#include "read/json_value.h"

/* Other keys are the user's own, and are printed again; but a misspelt one would lose its setting. */
static bool check_spelling(json_t *object, spk_error *err)
{
    static const char *const known[] = {
        "ids",         "weights",    "delays",       "encoder",    "shared_sign",
        "weight_bits", "delay_bits", "index_offset", "index_mult", "entries",
        "words",       "weight_exp", "kernel_ids",   "soft_reset", "max_entry_synapses"};
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        size_t i = 0;
        while (i < COUNT_OF(known) && strcmp(key, known[i]) != 0)
            i++;
        const char *meant = i < COUNT_OF(known) ? NULL : nearest_word(key, known, COUNT_OF(known));
        if (meant && !json_object_get(object, meant))
            return fail_input(err, "%s: there is no such key; did you mean \"%s\"?", key, meant);
    }
    return true;
}

static bool read_numbers(json_t *object, const char *key, pool *owner, spk_array *array, spk_error *err)
{
    json_t *value = json_object_get(object, key);
    if (!value || json_is_null(value))
        return true;
    bool done =
        json_is_array(value) ? read_inline_array(value, owner, array, err) : fail_kind(value, "a list", err);
    return done || fail_within(err, "%s", key);
}

/* The encoders know the ranges. */
static bool read_count(json_t *object, const char *key, int32_t lowest, uint32_t *setting, spk_error *err)
{
    return key_integer(object, key, lowest, INT32_MAX, (int32_t *)setting, err);
}

static bool read_encoder(json_t *object, spk_encoder *encoder, spk_error *err)
{
    const char *names[ENCODER_COUNT + 1];
    for (int i = 0; i <= ENCODER_COUNT; i++)
        names[i] = spk_encoder_name(i);
    size_t index = SPK_ENCODER_OPTIMAL;
    bool done = key_choice(object, "encoder", names, &index, err);
    *encoder = (spk_encoder)index;
    return done;
}

/* What a classic encoder takes if the file does not say. */
static uint32_t fewest_delay_bits(const spk_array *delays)
{
    double longest = 0;
    for (size_t i = 0; delays->rank == 1 && i < delays->shape[0]; i++)
        longest = MAX(longest, ((const double *)delays->data)[i]);
    return longest > 0 ? core_delay_bits((unsigned)MIN(longest, SPK_MAX_DELAY)) : 0;
}

static bool read_list(json_t *object, pool *owner, file_list *list, spk_error *err)
{
    spk_list_spec *spec = &list->spec;
    list->object = object;
    if (!check_spelling(object, err) || !read_encoder(object, &list->encoder, err) ||
        !read_numbers(object, "ids", owner, &spec->ids, err) ||
        !read_numbers(object, "weights", owner, &spec->weights, err) ||
        !read_numbers(object, "delays", owner, &spec->delays, err) ||
        !read_numbers(object, "kernel_ids", owner, &spec->kernel_ids, err))
        return false;
    spec->delay_bits = fewest_delay_bits(&spec->delays);
    return read_count(object, "index_offset", 0, &spec->index_offset, err) &&
           read_count(object, "index_mult", 0, &spec->index_mult, err) &&
           read_count(object, "weight_bits", list->encoder != SPK_ENCODER_OPTIMAL, &spec->weight_bits, err) &&
           read_count(object, "delay_bits", 0, &spec->delay_bits, err) &&
           read_count(object, "max_entry_synapses", 1, &spec->max_entry_synapses, err) &&
           key_integer(object, "weight_exp", INT32_MIN, INT32_MAX, &spec->weight_exp, err) &&
           key_flag(object, "shared_sign", &spec->shared_sign, err) &&
           key_flag(object, "soft_reset", &spec->soft_reset, err);
}

bool lists_file_read(lists_file *file, const char *path, const spk_job *job, spk_error *err)
{
    input in;
    *file = (lists_file){.root = input_open(&in, path, err) ? parse_json(&in, job, err) : NULL};
    input_close(&in);
    if (!file->root)
        return false;
    if (!json_is_array(file->root))
        return fail_input(err, "needs an array of lists, such as [{\"ids\": [0, 1], \"weights\": [2, -4]}]");
    size_t count = json_array_size(file->root);
    for (size_t i = 0; i < count; i++)
        if (!json_is_object(json_array_get(file->root, i)))
            return fail_input(err, "[%zu]: needs an object with \"ids\" and \"weights\"", i);
    if (!(file->lists = POOL_NEW(&file->memory, file_list, count)))
        return fail_memory(err);
    file->count = count;
    for (size_t i = 0; i < count; i++)
        if (!read_list(json_array_get(file->root, i), &file->memory, &file->lists[i], err))
            return fail_within(err, "[%zu].", i);
    return true;
}

void lists_file_free(lists_file *file)
{
    json_decref(file->root);
    pool_free(&file->memory);
}
