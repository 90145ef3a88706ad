#include "read/json_array.h"

#include <string.h>

#include "base/error.h"
#include "draw/distribution.h"

static bool load_array_file(array_reader *reader, const char *name, const char *key, spk_array *array,
                            spk_error *err)
{
    const char *slash = strrchr(reader->path, '/');
    size_t folder = slash && name[0] != '/' ? (size_t)(slash + 1 - reader->path) : 0;
    char *path = POOL_NEW(&reader->memory, char, folder + strlen(name) + 1);
    if (!path || !VEC_PUSH(&reader->memory, &reader->files, path))
        return fail_memory(err);
    memcpy(mempcpy(path, reader->path, folder), name, strlen(name) + 1);
    return array_store_load(&reader->store, path, key, array, err) || fail_within(err, "%s: ", path);
}

bool is_distribution(const json_t *value)
{
    for (const char *const *name = distribution_names; *name; name++)
        if (json_object_get(value, *name))
            return true;
    return false;
}

static bool read_distribution(json_t *object, spk_distribution *result, spk_error *err)
{
    size_t type;
    *result = (spk_distribution){
        .factor = 1, .has_low = json_object_get(object, "low"), .has_high = json_object_get(object, "high")};
    if (!check_keys(object, KEYS("uniform", "normal", "lognormal", "low", "high", "factor"), err) ||
        !one_key_of(object, distribution_names, &type, err) ||
        !key_reals(object, distribution_names[type], 2, 2, result->parameters, err) ||
        !key_real(object, "low", &result->low, err) || !key_real(object, "high", &result->high, err) ||
        !key_real(object, "factor", &result->factor, err))
        return false;
    result->type = (spk_distribution_type)type;
    return result->factor != 0 ||
           fail_input(err, "factor: is 0; write the number 0 in place of the distribution");
}

bool key_array(array_reader *reader, const json_t *object, const char *key, spk_array *array, spk_error *err)
{
    json_t *value = json_object_get(object, key);
    if (!json_is_object(value))
        return !value || read_inline_array(value, &reader->store.memory, array, err) ||
               fail_within(err, "%s", key);
    if (is_distribution(value)) {
        spk_distribution *distribution = POOL_NEW(&reader->store.memory, spk_distribution, 1);
        *array = (spk_array){.data = distribution, .type = SPK_DISTRIBUTION};
        if (!distribution)
            return fail_as(err, SPK_NO_MEMORY, "%s: out of memory", key);
        return read_distribution(value, distribution, err) || fail_within(err, "%s.", key);
    }
    const char *name = "", *member = NULL;
    if (!check_keys(value, KEYS("file", "key", "uniform", "normal", "lognormal"), err) ||
        !require_key(value, "file", err) || !key_text(value, "file", &name, err) ||
        !key_text(value, "key", &member, err))
        return fail_within(err, "%s.", key);
    return load_array_file(reader, name, member, array, err) || fail_within(err, "%s: ", key);
}
