/* Each test program defines add_tests; suite.c runs them. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>

void add_tests(TCase *tests);

#endif
