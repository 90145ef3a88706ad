#include "network/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/numbers.h"

#define EACH_INTEGER_TYPE(X)                                                                                 \
    X(SPK_INT8, int8_t)                                                                                      \
    X(SPK_UINT8, uint8_t)                                                                                    \
    X(SPK_INT16, int16_t)                                                                                    \
    X(SPK_UINT16, uint16_t)                                                                                  \
    X(SPK_INT32, int32_t) X(SPK_UINT32, uint32_t) X(SPK_INT64, int64_t) X(SPK_UINT64, uint64_t)
#define EACH_FLOAT_TYPE(X) X(SPK_FLOAT32, float) X(SPK_FLOAT64, double)

/* Each converter is a loop without branches, for the compiler to vectorise. It says whether every value came
 * through unchanged. */
#define INTEGER_CONVERTER(code, type)                                                                        \
    static bool convert_##type(const void *data, size_t count, int32_t *restrict values)                     \
    {                                                                                                        \
        const type *items = data;                                                                            \
        unsigned changed = 0;                                                                                \
        for (size_t i = 0; i < count; i++) {                                                                 \
            values[i] = (int32_t)items[i]; /* NOLINT(bugprone-signed-char-misuse): they are numbers */       \
            changed |= ((type)values[i] != items[i]) | ((values[i] < 0) & ((type)(-1) > 0));                 \
        }                                                                                                    \
        return !changed;                                                                                     \
    }
#define FLOAT_CONVERTER(code, type)                                                                          \
    static bool convert_##type(const void *data, size_t count, int32_t *restrict values)                     \
    {                                                                                                        \
        const type *items = data;                                                                            \
        unsigned changed = 0;                                                                                \
        for (size_t i = 0; i < count; i++) {                                                                 \
            values[i] =                                                                                      \
                (int32_t)(isless(items[i], (type)0x1p31) & isgreater(items[i], (type)-0x1p31) ? items[i]     \
                                                                                              : 0);          \
            changed |= (type)values[i] != items[i];                                                          \
        }                                                                                                    \
        return !changed;                                                                                     \
    }
#define REAL_READER(code, type)                                                                              \
    static double real_##type(const void *data, size_t index)                                                \
    {                                                                                                        \
        return (double)((const type *)data)[index];                                                          \
    }
#define FLOATS_READER(code, type)                                                                            \
    static void floats_##type(const void *data, size_t count, float *restrict values)                        \
    {                                                                                                        \
        for (size_t i = 0; i < count; i++)                                                                   \
            values[i] = (float)((const type *)data)[i];                                                      \
    }
#define TYPE_ROW(code, type) [code] = {sizeof(type), convert_##type, real_##type, floats_##type},

EACH_INTEGER_TYPE(INTEGER_CONVERTER)
EACH_FLOAT_TYPE(FLOAT_CONVERTER)
EACH_INTEGER_TYPE(REAL_READER)
EACH_FLOAT_TYPE(REAL_READER)
EACH_INTEGER_TYPE(FLOATS_READER)
EACH_FLOAT_TYPE(FLOATS_READER)

static const struct {
    size_t size;
    bool (*convert)(const void *data, size_t count, int32_t *restrict values);
    double (*real)(const void *data, size_t index);
    void (*floats)(const void *data, size_t count, float *restrict values);
} types[] = {EACH_INTEGER_TYPE(TYPE_ROW) EACH_FLOAT_TYPE(TYPE_ROW)};

size_t type_size(spk_type type)
{
    return types[type].size;
}

shape_text format_shape(uint32_t rank, const uint64_t *shape)
{
    shape_text result = {"["};
    size_t used = 1;
    for (uint32_t axis = 0; axis < rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRIu64,
                                 axis ? ", " : "", shape[axis]);
    result.text[used] = ']';
    return result;
}

uint64_t shape_count(uint32_t rank, const uint64_t *shape)
{
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(count, shape[axis], &count))
            count = UINT64_MAX;
    return count;
}

bool array_check(const spk_array *array, const char *name, spk_error *err)
{
    if (array->type == SPK_ABSENT)
        return fail_input(err, "%s: missing", name);
    if (array->type == SPK_DISTRIBUTION)
        return fail_input(err, "%s: cannot be a distribution here", name);
    if ((size_t)array->type >= COUNT_OF(types))
        return fail_input(err, "%s: %d is not an spk_type", name, (int)array->type);
    if (array->rank > SPK_MAX_RANK)
        return fail_input(err, "%s: %u axes are over the limit of %d", name, array->rank, SPK_MAX_RANK);
    if (!array->data && array_count(array))
        return fail_input(err, "%s: its data is NULL", name);
    if ((uintptr_t)array->data % type_size(array->type))
        return fail_input(err, "%s: its data is not aligned for its type", name);
    return true;
}

bool array_has_shape(const spk_array *array, uint32_t rank, const uint64_t *shape)
{
    for (uint32_t own = 0, other = 0;; own++, other++) {
        while (own < array->rank && array->shape[own] == 1)
            own++;
        while (other < rank && shape[other] == 1)
            other++;
        if (own == array->rank || other == rank)
            return own == array->rank && other == rank;
        if (array->shape[own] != shape[other])
            return false;
    }
}

const void *array_element(const spk_array *array, size_t index)
{
    return (const char *)array->data + (array->rank ? index : 0) * type_size(array->type);
}

void array_read_floats(const spk_array *array, size_t first, size_t count, float *values)
{
    types[array->type].floats(array_element(array, first), count, values);
}

double array_real(const spk_array *array, size_t index)
{
    return types[array->type].real(array->data, array->rank ? index : 0);
}

/* With the fewest digits that tell it from its neighbours. */
static void format_element(spk_type type, const void *element, char *text, size_t size)
{
    double value = types[type].real(element, 0);
    if (type == SPK_INT64) {
        snprintf(text, size, "%" PRId64, *(const int64_t *)element);
    } else if (type == SPK_UINT64) {
        snprintf(text, size, "%" PRIu64, *(const uint64_t *)element);
    } else {
        for (int digits = value == floor(value) ? 15 : 6; digits <= 17; digits++) {
            snprintf(text, size, "%.*g", digits, value);
            if ((type == SPK_FLOAT32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
                break;
        }
    }
}

static bool blame_element(const spk_array *array, const char *name, size_t index, const void *element,
                          spk_error *err)
{
    char value[32];
    format_element(array->type, element, value, sizeof value);
    error_prefix(err, ": %s", value);
    for (uint32_t axis = array->rank; axis-- > 0; index /= array->shape[axis])
        error_prefix(err, "[%" PRIu64 "]", index % array->shape[axis]);
    return fail_within(err, "%s", name);
}

bool array_blame(const spk_array *array, const char *name, size_t index, spk_error *err)
{
    return blame_element(array, name, index, array_element(array, index), err);
}

bool field_check(double value, const field *range, spk_error *err)
{
    if (!isfinite(value))
        return fail_input(err, " is not a finite number");
    if (value != floor(value))
        return fail_input(err, " is not an integer%s",
                          range->scalable ? "; ask for quantisation (--quantise) to scale and round it" : "");
    if (value < range->low || value > range->high)
        return fail_input(err, "%s is %s %s %d", range->unit ? range->unit : "",
                          value < range->low ? "under" : "over",
                          range->limit ? range->limit : "the chip's limit of",
                          value < range->low ? range->low : range->high);
    return true;
}

static bool all_within(const int32_t *values, size_t count, int32_t low, int32_t high)
{
    unsigned outside = 0;
    for (size_t i = 0; i < count; i++)
        outside |= (values[i] < low) | (values[i] > high);
    return !outside;
}

/* elements are the array's from first on. */
static bool convert_elements(const spk_array *array, const char *elements, const field *range, size_t first,
                             size_t count, int32_t *values, spk_error *err)
{
    size_t distinct = array->rank ? count : MIN(count, 1);
    if (!types[array->type].convert(elements, distinct, values) ||
        !all_within(values, distinct, range->low, range->high)) {
        size_t i = 0;
        while (field_check(types[array->type].real(elements, i), range, err))
            i++;
        return blame_element(array, range->name, first + i, elements + i * type_size(array->type), err);
    }
    for (size_t i = distinct; i < count; i++)
        values[i] = values[0];
    return true;
}

bool array_read(const spk_array *array, const field *range, size_t first, size_t count, int32_t *values,
                spk_error *err)
{
    return convert_elements(array, array_element(array, first), range, first, count, values, err);
}

bool array_read_fed(const array_feed *feed, const spk_array *array, const field *range, size_t first,
                    size_t count, int32_t *values, spk_error *err)
{
    if (!feed)
        return array_read(array, range, first, count, values, err);
    uint64_t room[ARRAY_BLOCK];
    const void *elements;
    if (!feed->fetch(feed->context, array, first, count, room, &elements, err))
        return fail_within(err, "%s: ", range->name);
    return convert_elements(array, elements, range, first, count, values, err);
}
