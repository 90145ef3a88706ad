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

/* Supplies arrays a block at a time, so that those in large files need not be held in memory. */
typedef struct array_feed {
    /* Points `elements` at those from first on. room has space for count of them. */
    bool (*fetch)(const void *context, const spk_array *array, size_t first, size_t count, void *room,
                  const void **elements, spk_error *err);
    const void *context;
} array_feed;

/* As array_read, for at most ARRAY_BLOCK elements. feed may be NULL. */
bool array_read_fed(const array_feed *feed, const spk_array *array, const field *range, size_t first,
                    size_t count, int32_t *values, spk_error *err);

const void *array_element(const spk_array *array, size_t index);
/* One element, for what is no integer by nature. */
double array_real(const spk_array *array, size_t index);
void array_read_floats(const spk_array *array, size_t first, size_t count, float *values);
/* Puts an element's place and value, such as "weights[3][5]: 0.5", before the message in err. */
bool array_blame(const spk_array *array, const char *name, size_t index, spk_error *err);

#endif
