#include <math.h>
#include <stdio.h>
#include <string.h>

#include <synpack/read.h>

#include "base/numbers.h"
#include "network/network.h"
#include "support/suite.h"

#define REALS(...)                                                                                           \
    (spk_array)                                                                                              \
    {                                                                                                        \
        (double[]){__VA_ARGS__}, SPK_FLOAT64, 1,                                                             \
        {                                                                                                    \
            sizeof((double[]){__VA_ARGS__}) / sizeof(double)                                                 \
        }                                                                                                    \
    }

static char notes[4096];
static spk_error err;

static void keep_note(void *context, const char *line)
{
    (void)context;
    size_t used = strlen(notes);
    snprintf(notes + used, sizeof notes - used, "%s\n", line);
}

/* One host neuron into four cells, unless the cells have a shape. */
static spk_network *quantise(spk_population_spec cells, spk_array weights, int32_t exponent, uint32_t bits)
{
    cells.name = "cells";
    if (!cells.rank)
        cells.shape[cells.rank++] = 4;
    spk_population_spec populations[] = {{.name = "in", .rank = 1, .shape = {1}, .host = true}, cells};
    spk_projection_spec input = {.from = "in", .to = "cells", .weights = weights, .weight_exp = exponent};
    spk_read_options options = {.quantise = true, .weight_bits = bits, .note = keep_note};
    notes[0] = '\0';
    return spk_network_build(NULL, populations, 2, &input, 1, &options, &err);
}

/* Frees the network. */
static void expect(spk_network *network, int32_t threshold, const int16_t weights[4])
{
    ck_assert_msg(network, "%s", err.message);
    ck_assert_int_eq(network->populations.items[1].threshold.values[0], threshold);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(network->projections.items[0].weights[i], weights[i]);
    spk_network_free(network);
}

static void expect_note(const char *words)
{
    ck_assert_msg(strstr(notes, words), "\"%s\" is not in: %s", words, notes);
}

START_TEST(every_change_is_reported)
{
    spk_population_spec cells = {
        .threshold = REALS(1), .voltage_decay = REALS(0.25), .current_decay = REALS(9, 9, 8.6, 9)};
    expect(quantise(cells, REALS(-1.2345, 0.4321, 0.001, 0), 0, 0), 102, (int16_t[]){-126, 44, 0, 0});
    expect_note("\"cells\": scale 102; weights up to 1.234, largest error 0.001, mean error 0.00084; 1 of 3 "
                "became 0");
    expect_note("voltage_decay 0.25 became 0, an error of 100%");
    expect_note("current_decay 8.6 became 9, the largest error of 4.17%");
}
END_TEST

START_TEST(weights_fill_their_bits_and_no_more)
{
    uint32_t bits = (uint32_t)_i;
    spk_network *network =
        quantise((spk_population_spec){.threshold = REALS(M_PI)}, REALS(-M_E, 1, M_E, 2), 0, bits);
    int limit = MIN((1 << (bits - 1)) - 1, SPK_MAX_WEIGHT),
        largest = network->projections.items[0].weights[2];
    ck_assert_int_le(largest, limit);
    ck_assert_int_ge(largest, limit - 1);
    ck_assert_int_eq(network->projections.items[0].weights[0], -largest);
    spk_network_free(network);
}
END_TEST

START_TEST(weights_on_a_grid_lose_nothing)
{
    spk_population_spec cells = {.threshold = REALS(1.25)};
    expect(quantise(cells, REALS(47. / 64, -1. / 64, 3. / 64, 0), 0, 0), 160, (int16_t[]){94, -2, 6, 0});
    expect_note("largest error 0,");
}
END_TEST

START_TEST(integers_that_fit_stay_as_they_are)
{
    expect(quantise((spk_population_spec){0}, REALS(1, -2, 3, 30), 2, 0), 512, (int16_t[]){4, -8, 12, 120});
    expect(quantise((spk_population_spec){0}, REALS(4, -8, 12, 400), 0, 0), 128, (int16_t[]){1, -2, 3, 100});
}
END_TEST

START_TEST(a_high_threshold_limits_the_scale)
{
    spk_population_spec cells = {.threshold = REALS(1000 * M_PI)};
    expect(quantise(cells, REALS(1.1, M_E, 0, 0), 0, 0), 65535, (int16_t[]){23, 57, 0, 0});
    cells.soft_reset = true;
    expect(quantise(cells, REALS(1.1, M_E, 0, 0), 0, 0), SPK_MAX_WEIGHT, (int16_t[]){11, 28, 0, 0});
}
END_TEST

START_TEST(a_threshold_below_one_step_is_reported)
{
    spk_population_spec cells = {.threshold = REALS(0.001)};
    expect(quantise(cells, REALS(1, 0.25, 0, 0), 0, 0), 0, (int16_t[]){127, 32, 0, 0});
    expect_note("threshold 0.127 became 0");
}
END_TEST

START_TEST(biases_scale_with_their_exponents_and_are_never_clipped)
{
    spk_population_spec cells = {.rank = 2,
                                 .shape = {2, 2},
                                 .channels_first = _i,
                                 .threshold = REALS(1),
                                 .bias = REALS(0.3, -100),
                                 .bias_exp = REALS(0, 1, 2, 7)};
    spk_network *network = quantise(cells, REALS(0.5, 0, 0, 0), 0, 0);
    const population *pop = &network->populations.items[1];
    ck_assert_int_eq(pop->threshold.values[0], 40); /* 41 would take the bias past -4096 << 7 */
    static const int32_t expected[2][4] = {{12, -8000, 48, -512000}, {12, 24, -16000, -512000}};
    for (uint32_t i = 0; i < 4; i++)
        ck_assert_int_eq(parameter_at(pop, &pop->bias, i) * (1 << parameter_at(pop, &pop->bias_exp, i)),
                         expected[_i][i]);
    spk_network_free(network);
}
END_TEST

START_TEST(sums_that_could_wrap_are_reported)
{
    spk_population_spec cells = {.name = "cells", .rank = 1, .shape = {258 + _i}, .threshold = REALS(1)};
    spk_projection_spec loop = {
        .from = "cells", .to = "cells", .weights = {&(double){-1.27}, SPK_FLOAT64, 0, {0}}};
    notes[0] = '\0';
    spk_read_options options = {.quantise = true, .note = keep_note};
    spk_network_free(spk_network_build(NULL, &cells, 1, &loop, 1, &options, NULL));
    ck_assert_int_eq(strstr(notes, "add up to 32893, and its input wraps") != NULL, _i);
}
END_TEST

static void expect_refusal(spk_network *network, const char *words)
{
    ck_assert_ptr_null(network);
    ck_assert_msg(strstr(err.message, words), "%s", err.message);
}

START_TEST(what_is_no_number_is_named)
{
    spk_array sound = REALS(1, 2, 3, 4);
    spk_population_spec plain = {0};
    expect_refusal(quantise(plain, REALS(1, NAN, 3, 4), 0, 0), "\"cells\": from \"in\": weights[1]: nan");
    expect_refusal(quantise(plain, sound, 8, 0), "weight_exp: 8");
    expect_refusal(quantise(plain, sound, 0, 17), "17 is outside 2 to 16");
    expect_refusal(quantise((spk_population_spec){.threshold = REALS(-1)}, sound, 0, 0), "threshold[0]: -1");
    expect_refusal(quantise((spk_population_spec){.bias = REALS(INFINITY)}, sound, 0, 0), "bias: inf");
    expect_refusal(
        quantise((spk_population_spec){.bias = REALS(1, 2), .bias_exp = REALS(1, 2, 3)}, sound, 0, 0),
        "do not match");
    expect_refusal(quantise((spk_population_spec){.voltage_decay = REALS(4097.2)}, sound, 0, 0), "4097");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_change_is_reported);
    tcase_add_loop_test(tests, weights_fill_their_bits_and_no_more, 2, 17);
    tcase_add_test(tests, weights_on_a_grid_lose_nothing);
    tcase_add_test(tests, integers_that_fit_stay_as_they_are);
    tcase_add_test(tests, a_high_threshold_limits_the_scale);
    tcase_add_test(tests, a_threshold_below_one_step_is_reported);
    tcase_add_loop_test(tests, biases_scale_with_their_exponents_and_are_never_clipped, 0, 2);
    tcase_add_loop_test(tests, sums_that_could_wrap_are_reported, 0, 2);
    tcase_add_test(tests, what_is_no_number_is_named);
}
