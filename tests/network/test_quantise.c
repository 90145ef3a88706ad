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
        .threshold = REALS(1), .voltage_decay = REALS(0.25, 1, 1, 1), .current_decay = REALS(9, 9, 8.6, 9)};
    expect(quantise(cells, REALS(-1.2345, 0.4321, 0.001, 0), 0, 8), 102, (int16_t[]){-126, 44, 0, 0});
    expect_note("\"cells\": scale 102; weights up to 1.234 in 8 bits, largest error 0.001, mean error "
                "0.00084; 1 of 3 "
                "became 0");
    expect_note("voltage_decay 0.25 became 0, the largest error of 100%");
    expect_note("current_decay 8.6 became 9, the largest error of 4.17%");
}
END_TEST

START_TEST(weights_fill_their_bits_and_no_more)
{
    uint32_t bits = (uint32_t)_i;
    spk_network *network =
        quantise((spk_population_spec){.threshold = REALS(M_PI)}, REALS(-M_E, M_SQRT2, M_E, M_LN2), 0, bits);
    int limit = MIN((1 << (bits - 1)) - 1, SPK_MAX_WEIGHT),
        largest = network->projections.items[0].weights[2];
    ck_assert_int_le(largest, limit);
    ck_assert_int_gt(largest, limit / 2);
    ck_assert_double_eq_tol(network->projections.items[0].weights[3] * M_E / largest, M_LN2, M_E / limit);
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
    expect(quantise((spk_population_spec){0}, REALS(4, -8, 13, 400), 0, 0), 512, (int16_t[]){4, -8, 13, 400});
    expect(quantise((spk_population_spec){0}, REALS(4, -8, 12, 400), 0, 8), 128, (int16_t[]){1, -2, 3, 100});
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

START_TEST(a_threshold_below_one_step_gets_more_bits_or_is_reported)
{
    spk_population_spec cells = {.threshold = REALS(0.001)};
    expect(quantise(cells, REALS(1, 0.25, 0, 0), 0, 0), 1, (int16_t[]){1000, 250, 0, 0});
    expect(quantise(cells, REALS(1, 0.25, 0, 0), 0, 8), 0, (int16_t[]){127, 32, 0, 0});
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
    ck_assert_int_eq(strstr(notes, "\"cells\" could wrap") != NULL, _i);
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
    expect_refusal(quantise((spk_population_spec){.bias = REALS(INFINITY)}, sound, 0, 0), "bias[0]: inf");
    expect_refusal(
        quantise((spk_population_spec){.bias = REALS(1, 2), .bias_exp = REALS(1, 2, 3)}, sound, 0, 0),
        "bias: has shape [2]");
    expect_refusal(quantise((spk_population_spec){.voltage_decay = REALS(4097.2)}, sound, 0, 0), "4097");
}
END_TEST

START_TEST(a_rounding_that_ruins_a_projection_is_refused)
{
    spk_population_spec plain = {0}, biased = {.threshold = REALS(1), .bias = REALS(1e9)};
    for (uint32_t bits = 0; bits <= 8; bits += 8)
        expect_refusal(quantise(plain, REALS(0.001, 0.002, 0.003, 0), 0, bits),
                       "every weight from \"in\" into 0: they reach 0.003, beside a threshold of 512; check");
    expect_refusal(quantise(plain, REALS(0.001, 0.002, 0.003, 0.01), 0, 0), "from \"in\" by 51%, unless");
    expect(quantise(plain, REALS(0.001, 0.002, 0.003, 0.01), 0, 8), 65535, (int16_t[]){0, 0, 0, 1});
    expect_refusal(quantise(biased, REALS(0.1, 0.2, 0.3, 0), 0, 0), "beside a bias of 1e+09");
}
END_TEST

enum { MANY = 512 };
static spk_array many(const double *values)
{
    return (spk_array){values, SPK_FLOAT64, 1, {MANY}};
}

/* Each of MANY host neurons has a synapse in each projection: onto its own cell, or else onto cell 0. */
static spk_network *quantise_many(spk_population_spec cells, const spk_array *weights, size_t count,
                                  bool converge, spk_read_options options)
{
    static const uint8_t first = 0;
    uint32_t sources[MANY];
    for (uint32_t i = 0; i < MANY; i++)
        sources[i] = i;
    cells.name = "cells";
    cells.shape[cells.rank++] = MANY;
    spk_population_spec populations[] = {{.name = "in", .rank = 1, .shape = {MANY}, .host = true}, cells};
    spk_projection_spec inputs[2] = {0};
    spk_array pre = {sources, SPK_UINT32, 1, {MANY}},
              post = converge ? (spk_array){&first, SPK_UINT8, 0, {0}} : pre;
    for (size_t k = 0; k < count; k++)
        inputs[k] = (spk_projection_spec){.from = "in",
                                          .to = "cells",
                                          .type = SPK_PROJECTION_SPARSE,
                                          .weights = weights[k],
                                          .pre = pre,
                                          .post = post};
    options.quantise = true;
    options.note = keep_note;
    notes[0] = '\0';
    return spk_network_build(NULL, populations, 2, inputs, count, &options, &err);
}

static double uniform(rng *generator)
{
    return rng_below(generator, 1U << 30) / 0x1p30;
}

START_TEST(counts_times_a_constant_are_kept_exactly)
{
    static const double constants[] = {0.275, 0.0123, 1.0 / 3, 0.5};
    double counts[MANY], weights[MANY], threshold = 7;
    rng generator = {1};
    for (size_t i = 0; i < MANY; i++) {
        counts[i] = i ? floor(pow(uniform(&generator) + 0.001, -0.7)) : 2405;
        weights[i] = (float)(counts[i] * constants[_i]);
    }
    spk_array array = many(weights);
    spk_network *network = quantise_many((spk_population_spec){.threshold = REALS(threshold)}, &array, 1,
                                         true, (spk_read_options){0});
    ck_assert_msg(network, "%s", err.message);
    const int16_t *kept = network->projections.items[0].weights;
    int each = kept[0] / 2405;
    for (size_t i = 0; i < MANY; i++)
        ck_assert_double_eq(kept[i], each * counts[i]);
    ck_assert_double_eq_tol(network->populations.items[1].threshold.values[0] * constants[_i] / each,
                            threshold, threshold / 256);
    spk_network_free(network);
}
END_TEST

START_TEST(decimals_are_not_made_exact_at_the_risk_of_wrapping)
{
    double weights[MANY];
    rng generator = {2};
    for (size_t i = 0; i < MANY; i++)
        weights[i] = i ? (1 + rng_below(&generator, 1000)) / 1000.0 : 1;
    spk_array array = many(weights);
    spk_network *network =
        quantise_many((spk_population_spec){.threshold = REALS(1)}, &array, 1, _i, (spk_read_options){0});
    ck_assert_int_eq(network->projections.items[0].weights[0], _i ? 127 : 1000);
    spk_network_free(network);
}
END_TEST

START_TEST(a_tolerable_error_is_not_lowered_at_the_risk_of_wrapping)
{
    double strong[MANY], weak[MANY];
    rng generator = {6};
    for (size_t i = 0; i < MANY; i++) {
        strong[i] = uniform(&generator);
        weak[i] = uniform(&generator) / 20;
    }
    spk_array both[] = {many(strong), many(weak)};
    spk_population_spec cells = {.threshold = REALS(1), .current_decay = REALS(_i == 2 ? 3 : 4095)};
    spk_network_free(quantise_many(cells, both, 2, _i == 1, (spk_read_options){0}));
    expect_note(_i ? "in 8 bits" : "in 10 bits");
}
END_TEST

START_TEST(a_weak_projection_beside_a_strong_one_gets_its_bits)
{
    double strong[MANY], weak[MANY];
    rng generator = {3};
    for (size_t i = 0; i < MANY; i++) {
        strong[i] = uniform(&generator);
        weak[i] = uniform(&generator) / 300;
    }
    spk_population_spec cells = {.threshold = REALS(1)};
    spk_array both[] = {many(strong), many(weak)};
    spk_network *network = quantise_many(cells, both, 2, false, (spk_read_options){0});
    expect_note("in 14 bits");
    double scale = network->populations.items[1].threshold.values[0];
    for (size_t i = 0; i < MANY; i++)
        ck_assert_double_eq(network->projections.items[1].weights[i], rint(weak[i] * scale));
    spk_network_free(network);

    spk_read_options fixed = {.weight_bits = 8};
    expect_refusal(quantise_many(cells, both, 2, false, fixed), "give more --weight-bits, or none");
    fixed.population_bits = &(spk_population_bits){"cells", 12};
    fixed.population_bits_count = 1;
    spk_network_free(quantise_many(cells, both, 2, false, fixed));
    expect_note("in 12 bits");
    fixed.population_bits = &(spk_population_bits){"cell", 12};
    expect_refusal(quantise_many(cells, both, 2, false, fixed), "--population-bits: no population is named");
}
END_TEST

/* The second round's thresholds span so much that 8 bits would cut off the neurons of the high ones. */
START_TEST(thresholds_that_differ_go_into_weights_and_biases)
{
    double thresholds[MANY];
    rng generator = {4};
    for (size_t i = 0; i < MANY; i++)
        thresholds[i] = (1 + uniform(&generator)) * (_i && i % 2 ? 400 : 1);
    spk_population_spec cells = {.threshold = many(thresholds), .bias = REALS(20)};
    spk_array weight = {&(double){0.7}, SPK_FLOAT64, 0, {0}};
    spk_network *network = quantise_many(cells, &weight, 1, false, (spk_read_options){0});
    const population *pop = &network->populations.items[1];
    ck_assert_uint_eq(pop->threshold.count, 1);
    for (uint32_t i = 0; i < MANY; i++) {
        double unit = pop->threshold.values[0] / thresholds[i];
        ck_assert_double_eq_tol(network->projections.items[0].weights[i] / unit, 0.7, 0.07);
        ck_assert_double_eq_tol(
            ldexp(parameter_at(pop, &pop->bias, i), parameter_at(pop, &pop->bias_exp, i)) / unit, 20, 0.1);
    }
    spk_network_free(network);
}
END_TEST

START_TEST(a_few_thresholds_stay_where_the_weights_are_then_exact)
{
    spk_network *network =
        quantise((spk_population_spec){.threshold = REALS(1, 1.75, 1, 1)}, REALS(.5, .5, .5, .5), 0, 0);
    ck_assert_int_eq(network->populations.items[1].threshold.values[1], 441);
    expect(network, 252, (int16_t[]){126, 126, 126, 126});
}
END_TEST

START_TEST(decays_are_rounded_to_fewer_pairs_on_request)
{
    double voltage[MANY], current[MANY];
    rng generator = {5};
    for (size_t i = 0; i < MANY; i++) {
        voltage[i] = 200 + 200 * uniform(&generator);
        current[i] = 800 + 800 * uniform(&generator);
    }
    spk_population_spec cells = {.voltage_decay = many(voltage), .current_decay = many(current)};
    spk_network *network = quantise_many(cells, NULL, 0, false, (spk_read_options){.decays = _i ? 32 : 0});
    const population *pop = &network->populations.items[1];
    size_t pairs = 0;
    for (uint32_t i = 0, k; i < MANY; i++) {
        ck_assert_double_eq_tol(pop->voltage_decay.values[i], voltage[i], _i ? voltage[i] / 10 : 0.51);
        ck_assert_double_eq_tol(pop->current_decay.values[i], current[i], _i ? current[i] / 10 : 0.51);
        for (k = 0; pop->voltage_decay.values[k] != pop->voltage_decay.values[i] ||
                    pop->current_decay.values[k] != pop->current_decay.values[i];)
            k++;
        pairs += k == i;
    }
    ck_assert(_i ? pairs == 32 : pairs > 500);
    ck_assert_int_eq(strstr(notes, "--decays 32 rounds them") == NULL, _i);
    spk_network_free(network);
}
END_TEST

START_TEST(a_scaled_population_takes_no_unscaled_projection)
{
    spk_projection_spec more = {.from = "in", .to = "cells", .weights = REALS(1, 1, 1, 1)};
    spk_network *network = quantise((spk_population_spec){.threshold = REALS(1)}, REALS(0.5, 0, 0, 0), 0, 0);
    ck_assert(!spk_network_add_projection(network, &more, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "quantisation changed the unit of \"cells\""));
    spk_network_free(network);
    network = quantise((spk_population_spec){0}, REALS(5, 0, 0, 0), 0, 0);
    ck_assert(spk_network_add_projection(network, &more, &err));
    spk_network_free(network);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_change_is_reported);
    tcase_add_loop_test(tests, weights_fill_their_bits_and_no_more, 2, 17);
    tcase_add_test(tests, weights_on_a_grid_lose_nothing);
    tcase_add_test(tests, integers_that_fit_stay_as_they_are);
    tcase_add_test(tests, a_high_threshold_limits_the_scale);
    tcase_add_test(tests, a_threshold_below_one_step_gets_more_bits_or_is_reported);
    tcase_add_loop_test(tests, biases_scale_with_their_exponents_and_are_never_clipped, 0, 2);
    tcase_add_loop_test(tests, sums_that_could_wrap_are_reported, 0, 2);
    tcase_add_test(tests, what_is_no_number_is_named);
    tcase_add_test(tests, a_rounding_that_ruins_a_projection_is_refused);
    tcase_add_loop_test(tests, counts_times_a_constant_are_kept_exactly, 0, 4);
    tcase_add_loop_test(tests, decimals_are_not_made_exact_at_the_risk_of_wrapping, 0, 2);
    tcase_add_loop_test(tests, a_tolerable_error_is_not_lowered_at_the_risk_of_wrapping, 0, 3);
    tcase_add_test(tests, a_weak_projection_beside_a_strong_one_gets_its_bits);
    tcase_add_loop_test(tests, thresholds_that_differ_go_into_weights_and_biases, 0, 2);
    tcase_add_test(tests, a_few_thresholds_stay_where_the_weights_are_then_exact);
    tcase_add_loop_test(tests, decays_are_rounded_to_fewer_pairs_on_request, 0, 2);
    tcase_add_test(tests, a_scaled_population_takes_no_unscaled_projection);
}
