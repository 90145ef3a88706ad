#include "read/npy.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/array.h"
#include "network/network.h"

#define MAGIC "\x93NUMPY"
#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

enum { MAGIC_BYTES = sizeof MAGIC - 1, MAX_HEADER_BYTES = NPY_HEAD_BYTES - MAGIC_BYTES - 6, ALIGNMENT = 64 };

typedef struct element_kind {
    const char *code;
    size_t size;
    spk_type type; /* of the same size, but for half and long floats */
} element_kind;

static const element_kind kinds[] = {{"i1", 1, SPK_INT8},     {"u1", 1, SPK_UINT8},  {"i2", 2, SPK_INT16},
                                     {"u2", 2, SPK_UINT16},   {"i4", 4, SPK_INT32},  {"u4", 4, SPK_UINT32},
                                     {"i8", 8, SPK_INT64},    {"u8", 8, SPK_UINT64}, {"f4", 4, SPK_FLOAT32},
                                     {"f8", 8, SPK_FLOAT64},  {"b1", 1, SPK_UINT8},  {"f2", 2, SPK_FLOAT32},
                                     {"f16", 16, SPK_FLOAT64}};

typedef struct storage {
    const element_kind *kind;
    bool swapped, fortran;
} storage;

/* The header is a Python dict. Returns the start of a key's value, or "". */
static const char *find_value(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *text, storage *stored, spk_error *err)
{
    int length = (int)MIN(strcspn(text, "'\""), 16);
    bool ordered = *text && strchr("<>|=", *text);
    stored->swapped = (*text == '<' || *text == '>') && *text != NATIVE_ORDER;
    for (stored->kind = kinds; stored->kind < kinds + COUNT_OF(kinds); stored->kind++)
        if ((int)strlen(stored->kind->code) == length - ordered &&
            strncmp(text + ordered, stored->kind->code, (size_t)(length - ordered)) == 0 &&
            stored->kind->size <= sizeof(long double))
            return true;
    if (*text == '[')
        return fail_input(err, "holds records, but needs plain integers or floats");
    return fail_input(err, "has the type \"%.*s\", but needs integers or floats", length, text);
}

static bool parse_shape(const char *text, spk_array *array, spk_error *err)
{
    bool opened = *text == '(';
    for (text += opened; opened && *text >= '0' && *text <= '9';) {
        if (array->rank == SPK_MAX_RANK)
            return fail_input(err, "has more axes than the limit of %d", SPK_MAX_RANK);
        char *end;
        array->shape[array->rank++] = strtoull(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    return (opened && *text == ')') || fail_input(err, "its header has no valid shape");
}

static bool check_data_size(const spk_array *array, size_t element, size_t size, spk_error *err)
{
    uint64_t count = array_count(array);
    shape_text shape = format_shape(array->rank, array->shape);
    if (count > MAX_PROJECTION_WEIGHTS)
        return fail_input(err, "its shape %s is over the limit of %d elements", shape.text,
                          MAX_PROJECTION_WEIGHTS);
    if (count * element != size)
        return fail_input(err, "%s: it has %zu bytes of data, for the shape %s of %zu-byte numbers",
                          count * element > size ? "is cut short" : "is too long", size, shape.text, element);
    return true;
}

static bool parse_header(const unsigned char *bytes, size_t size, spk_array *array, storage *stored,
                         size_t *data_offset, spk_error *err)
{
    *array = (spk_array){0};
    if (size < MAGIC_BYTES + 6 || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return fail_input(err, "is not a .npy file");
    unsigned version = bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return fail_input(err, "is version %u of the .npy format; 1 to 3 can be read", version);
    size_t start = MAGIC_BYTES + (version == 1 ? 4 : 6), length = 0;
    for (size_t at = start; at-- > MAGIC_BYTES + 2;)
        length = length << 8 | bytes[at];
    if (length > MAX_HEADER_BYTES)
        return fail_input(err, "its header of %zu bytes is over the limit of %d", length, MAX_HEADER_BYTES);
    if (length > size - start)
        return fail_input(err, "is cut short in its header");
    char header[MAX_HEADER_BYTES + 1];
    memcpy(header, bytes + start, length);
    header[length] = '\0';
    *data_offset = start + length;
    const char *order = find_value(header, "fortran_order");
    stored->fortran = strncmp(order, "True", 4) == 0;
    if (!stored->fortran && strncmp(order, "False", 5) != 0)
        return fail_input(err, "its header has no valid fortran_order");
    if (!parse_type(find_value(header, "descr"), stored, err) ||
        !parse_shape(find_value(header, "shape"), array, err))
        return false;
    array->type = stored->kind->type;
    stored->fortran &= array->rank > 1;
    return check_data_size(array, stored->kind->size, size - *data_offset, err);
}

bool npy_parse_head(const void *head, size_t file_size, spk_array *array, size_t *plain_offset,
                    spk_error *err)
{
    storage stored;
    if (!parse_header(head, file_size, array, &stored, plain_offset, err))
        return false;
    if (stored.swapped || stored.fortran || stored.kind->size != type_size(array->type))
        *plain_offset = 0;
    return true;
}

/* Moves a run of elements, in a loop that the compiler sees the size of. */
#define GATHER(type, swap)                                                                                   \
    for (size_t i = 0; i < count; i++) {                                                                     \
        type value;                                                                                          \
        memcpy(&value, source + i * step, sizeof value);                                                     \
        value = swapped ? swap(value) : value;                                                               \
        memcpy(target + i * sizeof value, &value, sizeof value);                                             \
    }

static __uint128_t swap_128(__uint128_t value)
{
    return (__uint128_t)__builtin_bswap64((uint64_t)value) << 64 | __builtin_bswap64((uint64_t)(value >> 64));
}

static void gather_strided(char *target, const char *source, size_t count, size_t step, size_t size,
                           bool swapped)
{
    if (size == 1)
        GATHER(uint8_t, +)
    else if (size == 2)
        GATHER(uint16_t, __builtin_bswap16)
    else if (size == 4)
        GATHER(uint32_t, __builtin_bswap32)
    else if (size == 8)
        GATHER(uint64_t, __builtin_bswap64)
    else
        GATHER(__uint128_t, swap_128)
}

/* Into row-major order and the machine's byte order. */
static void reorder(char *target, const spk_array *array, size_t count, const storage *stored)
{
    size_t size = stored->kind->size;
    size_t run = stored->fortran ? array->shape[array->rank - 1] : count, runs = count / run;
    for (size_t row = 0; row < runs; row++) {
        size_t start = 0, rest = row;
        for (uint32_t axis = stored->fortran ? array->rank - 1 : 0; axis-- > 0; rest /= array->shape[axis])
            start = start * array->shape[axis] + rest % array->shape[axis];
        gather_strided(target + row * run * size, (const char *)array->data + start * size, run, runs * size,
                       size, stored->swapped);
    }
}

static float half_to_float(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 31
                     ? (fraction ? NAN : INFINITY)
                     : (float)(exponent ? (int64_t)(1024 + fraction) << (exponent - 1) : fraction) * 0x1p-24F;
    return half >> 15 ? -size : size;
}

/* A fraction too fine for a double stays a fraction, so that it is not taken for an integer. */
static double long_to_double(long double value)
{
    double near = fabsl(value) <= DBL_MAX ? (double)value : NAN;
    return near != value && near == floor(near) ? nexttoward(near, value) : near;
}

static bool change_width(spk_array *array, size_t count, pool *memory, spk_error *err)
{
    void *values = pool_alloc(memory, count, type_size(array->type));
    if (!values)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        if (array->type == SPK_FLOAT32)
            ((float *)values)[i] = half_to_float(((const uint16_t *)array->data)[i]);
        else
            ((double *)values)[i] = long_to_double(((const long double *)array->data)[i]);
    }
    array->data = values;
    return true;
}

bool npy_parse(const void *bytes, size_t size, pool *memory, spk_array *array, spk_error *err)
{
    storage stored;
    size_t offset;
    if (!parse_header(bytes, size, array, &stored, &offset, err))
        return false;
    size_t element = stored.kind->size, count = array_count(array);
    array->data = count ? (const char *)bytes + offset : NULL;
    if (count && (stored.swapped || stored.fortran || (uintptr_t)array->data % element)) {
        char *copy = pool_alloc(memory, count, element);
        if (!copy)
            return fail_memory(err);
        reorder(copy, array, count, &stored);
        array->data = copy;
    }
    return element == type_size(array->type) || change_width(array, count, memory, err);
}

npy_header npy_header_for(const spk_array *array)
{
    enum { START = MAGIC_BYTES + 4 };
    const element_kind *kind = kinds;
    while (kind->type != array->type)
        kind++;
    npy_header header = {.bytes = MAGIC "\x01"};
    shape_text shape = format_shape(array->rank, array->shape);
    size_t used = START + (size_t)snprintf(header.bytes + START, sizeof header.bytes - START,
                                           "{'descr': '%c%s', 'fortran_order': False, 'shape': (%.*s%s), }",
                                           NATIVE_ORDER, kind->code, (int)strlen(shape.text) - 2,
                                           shape.text + 1, array->rank == 1 ? "," : "");
    header.size = divide_up(used + 1, ALIGNMENT) * ALIGNMENT;
    memset(header.bytes + used, ' ', header.size - used);
    header.bytes[header.size - 1] = '\n';
    header.bytes[START - 2] = (char)(header.size - START);
    header.bytes[START - 1] = (char)((header.size - START) >> 8);
    return header;
}
