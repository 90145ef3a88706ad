/* Reporting failure. Each function accepts a NULL err and returns false, for `return fail_as(...)`. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <synpack/base.h>

/* Control characters and broken UTF-8 in the result are escaped, so users' text may go in as it is. */
__attribute__((format(printf, 3, 4))) void error_set(spk_error *err, spk_status status, const char *format,
                                                     ...);
/* Puts the place in front of a failure that a callee reported. */
__attribute__((format(printf, 2, 3))) void error_prefix(spk_error *err, const char *format, ...);
/* Puts advice after a failure of bad input. */
void error_append(spk_error *err, const char *advice);
/* number is an errno. */
void error_set_reading(spk_error *err, int number);

/* Macros, so that static analysis sees the false. */
#define fail_as(err, ...) (error_set(err, __VA_ARGS__), false)
#define fail_input(err, ...) fail_as(err, SPK_BAD_INPUT, __VA_ARGS__)
#define fail_memory(err) fail_as(err, SPK_NO_MEMORY, "out of memory")
#define fail_reading(number, err) (error_set_reading(err, number), false)
#define fail_after(err, advice) (error_append(err, advice), false)
#define fail_within(err, ...) (error_prefix(err, __VA_ARGS__), false)

#endif
