/* The loops that are compiled for each instruction set, against plain ones. */
#include <string.h>

#include "floats/lines.h"
#include "support/suite.h"

START_TEST(lines_add_up_alike_on_every_instruction_set)
{
    enum { STRIDE = MOST_PANELS * PANEL, SOURCES = 9, FIRST = 5 };
    const size_t panels = (size_t)_i;
    rng random = {panels};
    float weights[SOURCES * STRIDE], right[STRIDE] = {0};
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = (float)rng_below(&random, 1000) / 7;
    const active_set active = {(uint32_t[]){FIRST, FIRST + 3, FIRST + 8}, (float[]){0.3F, -1, 2.5F}, 3};
    for (size_t i = 0; i < active.count; i++)
        for (size_t k = 0; k < panels * PANEL; k++)
            right[k] += active.values[i] * weights[(active.sources[i] - FIRST) * STRIDE + k];
    for (unsigned rank = 0; line_summer_available(rank); rank++) {
        float sums[MOST_PANELS][PANEL] = {{0}}, *targets[MOST_PANELS];
        for (size_t i = 0; i < MOST_PANELS; i++)
            targets[i] = sums[i];
        line_summer_available(rank)(&(weight_lines){weights, STRIDE, panels, FIRST}, &active, targets);
        ck_assert_mem_eq(sums, right, sizeof right);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lines_add_up_alike_on_every_instruction_set, 1, MOST_PANELS + 1);
}
