/* Reading a caller's array of any numeric type, exactly. */
#ifndef NETWORK_ARRAY_H
#define NETWORK_ARRAY_H

#include <synpack/network.h>

/* Elements to convert at a time, so that they stay in the first-level cache. */
enum { ARRAY_BLOCK = 2048 };

/* What an array's elements may be, and the words for when one is not. */
typedef struct field {
    const char *name;
    int32_t low, high;
    const char *unit;  /* follows a value, with its space; may be NULL */
    const char *limit; /* stands before the bound; NULL means "the chip's limit of" */
    bool scalable;     /* quantisation would make it an integer */
} field;

/* The message of a failure is to follow the value, as in "70" + " steps is over ...". */
bool field_check(double value, const field *range, spk_error *err);

typedef struct shape_text {
    char text[SPK_MAX_RANK * 22 + 3];
} shape_text;

size_t type_size(spk_type type);
/* Such as "[3, 4]". */
shape_text format_shape(uint32_t rank, const uint64_t *shape);
/* The product, or UINT64_MAX if it is larger. */
uint64_t shape_count(uint32_t rank, const uint64_t *shape);

static inline uint64_t array_count(const spk_array *array)
{
    return shape_count(array->rank, array->shape);
}

/* Checks that the array is there, and that its type, rank and pointer are sound. The calls below need that.
 */
bool array_check(const spk_array *array, const char *name, spk_error *err);
/* Axes of length 1 do not count. */
bool array_has_shape(const spk_array *array, uint32_t rank, const uint64_t *shape);

/* Converts count elements from first on. An array of rank 0 gives its number every time. */
bool array_read(const spk_array *array, const field *range, size_t first, size_t count, int32_t *values,
                spk_error *err);
/* One element, for what is no integer by nature. */
double array_real(const spk_array *array, size_t index);
/* Puts an element's place and value, such as "weights[3][5]: 0.5", before the message in err. */
bool array_blame(const spk_array *array, const char *name, size_t index, spk_error *err);

#endif
