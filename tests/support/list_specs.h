/* Short ways to write what synpack/encode.h takes and gives. */
#ifndef TESTS_LIST_SPECS_H
#define TESTS_LIST_SPECS_H

#include <check.h>
#include <string.h>

#include <synpack/encode.h>

#include "base/numbers.h"

#define INTS(...)                                                                                            \
    ((spk_array){(const int32_t[]){__VA_ARGS__}, SPK_INT32, 1, {COUNT_OF(((int32_t[]){__VA_ARGS__}))}})

/* Asserts one member of each item. */
#define ASSERT_EACH(items, count, member, ...)                                                               \
    do {                                                                                                     \
        const int64_t expected[] = {__VA_ARGS__};                                                            \
        ck_assert_int_eq(count, COUNT_OF(expected));                                                         \
        for (size_t each = 0; each < COUNT_OF(expected); each++)                                             \
            ck_assert_int_eq((items)[each] member, expected[each]);                                          \
    } while (0)

static inline void assert_refusal(const void *result, const spk_error *err, spk_status status,
                                  const char *start)
{
    ck_assert_ptr_null(result);
    ck_assert_int_eq(err->status, status);
    ck_assert_msg(strncmp(err->message, start, strlen(start)) == 0, "\"%s\" does not start with \"%s\"",
                  err->message, start);
}

#endif
