/* Each test program defines add_tests; suite.c runs them. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>

/* Check's own assertions write to a pipe even when they hold, which is too slow for every spike. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

void add_tests(TCase *tests);

#endif
