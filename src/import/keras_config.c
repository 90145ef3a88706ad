/* The JSON in which Keras describes a model. */
#include <math.h>
#include <string.h>

#include "base/json_text.h"
#include "import/keras.h"

/* Python writes numbers that JSON lacks. A stand-in as long as its word keeps an error's column right. */
static void replace_non_numbers(char *text)
{
    static const char *const stand_ins[][2] = {{"Infinity", "1.00e308"}, {"NaN", "{ }"}};
    for (bool quoted = false; *text; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        for (size_t i = 0; !quoted && i < COUNT_OF(stand_ins); i++)
            if (*text == *stand_ins[i][0] && strncmp(text, stand_ins[i][0], strlen(stand_ins[i][0])) == 0)
                memcpy(text, stand_ins[i][1], strlen(stand_ins[i][0]));
    }
}

json_t *keras_parse(importer *im, const char *text, size_t size)
{
    char *copy = IMPORT_NEW(im, char, size + 1);
    if (!copy)
        return NULL;
    replace_non_numbers(memcpy(copy, text, size));
    return parse_json_text(copy, size, JSON_DECODE_INT_AS_REAL, im->err);
}

const char *keras_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Some versions wrap a tuple or an array in objects. */
static const json_t *unwrap(const json_t *value)
{
    static const char *const keys[] = {"items", "config", "value"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_object_get(value, keys[i]))
            return unwrap(json_object_get(value, keys[i]));
    return value;
}

typedef VEC(double) number_list;

/* A number that is left open is NaN. */
static bool collect_numbers(importer *im, const json_t *value, size_t first, number_list *numbers)
{
    value = unwrap(value);
    for (size_t i = first; i < json_array_size(value); i++)
        if (!collect_numbers(im, json_array_get(value, i), 0, numbers))
            return false;
    return json_is_array(value) ||
           IMPORT_PUSH(im, numbers, json_is_number(value) ? json_number_value(value) : NAN);
}

bool keras_open_numbers(importer *im, const json_t *value, size_t first, tensor *result)
{
    number_list numbers = {0};
    if (value && !json_is_null(value) && !collect_numbers(im, value, first, &numbers))
        return false;
    *result = (tensor){flat_shape(numbers.count), numbers.count, numbers.items};
    return true;
}

bool keras_setting(const keras_layer *layer, const char *key, tensor *result)
{
    if (!keras_open_numbers(layer->im, json_object_get(layer->config, key), 0, result))
        return false;
    for (size_t i = 0; i < result->count; i++)
        if (isnan(result->data[i]))
            return fail_input(layer->im->err, "%s: must be numbers, none of them left open", key);
    return true;
}

bool keras_axis(const keras_layer *layer, uint32_t *axis)
{
    tensor given;
    if (!keras_setting(layer, "axis", &given))
        return false;
    double rank = layer->flow->shape.rank, value = given.count ? given.data[0] : -1;
    value = value < 0 ? value + rank : value - 1;
    if (given.count > 1 || value < 0 || value >= rank)
        return fail_input(layer->im->err, "axis: must be one axis of its input of shape %s",
                          SHAPE_TEXT(layer->flow->shape));
    *axis = (uint32_t)value;
    return true;
}

const keras_type *keras_find_among(const keras_type *types, size_t count, const char *class_name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(class_name, types[i].name) == 0)
            return &types[i];
    return NULL;
}
