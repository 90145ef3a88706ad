#include <math.h>
#include <stdio.h>
#include <string.h>

#include <synpack/read.h>

#include "base/numbers.h"
#include "network/network.h"
#include "support/suite.h"

#define LIST(code, type, ...)                                                                                \
    ((spk_array){(const type[]){__VA_ARGS__}, code, 1, {COUNT_OF(((const type[]){__VA_ARGS__}))}})
#define INTS(...) LIST(SPK_INT32, int32_t, __VA_ARGS__)

static spk_network *network;
static spk_error err;

static void create(void)
{
    network = spk_network_create(NULL, &err);
    ck_assert(spk_network_add_population(network,
                                         &(spk_population_spec){.name = "a", .rank = 1, .shape = {3}}, &err));
}

static void destroy(void)
{
    spk_network_free(network);
}

static bool add(spk_projection_spec spec)
{
    spec.from = spec.to = "a";
    return spk_network_add_projection(network, &spec, &err);
}

static bool add_weights(spk_array weights, int32_t exponent)
{
    return add(
        (spk_projection_spec){.type = SPK_PROJECTION_ONE_TO_ONE, .weights = weights, .weight_exp = exponent});
}

static void check_last_weights(int a, int b, int c)
{
    const int16_t *weights = network->projections.items[network->projections.count - 1].weights;
    ck_assert_int_eq(weights[0], a);
    ck_assert_int_eq(weights[1], b);
    ck_assert_int_eq(weights[2], c);
}

START_TEST(every_numeric_type_gives_the_same_weights)
{
    spk_array arrays[] = {LIST(SPK_INT8, int8_t, 0, 7, 127),
                          LIST(SPK_UINT8, uint8_t, 0, 7, 127),
                          LIST(SPK_INT16, int16_t, 0, 7, 127),
                          LIST(SPK_UINT16, uint16_t, 0, 7, 127),
                          INTS(0, 7, 127),
                          LIST(SPK_UINT32, uint32_t, 0, 7, 127),
                          LIST(SPK_INT64, int64_t, 0, 7, 127),
                          LIST(SPK_UINT64, uint64_t, 0, 7, 127),
                          LIST(SPK_FLOAT32, float, -0.0F, 7, 127),
                          LIST(SPK_FLOAT64, double, 0, 7, 127)};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        ck_assert(add_weights(arrays[i], 0));
        check_last_weights(0, 7, 127);
    }
}
END_TEST

START_TEST(a_value_that_would_wrap_or_round_is_refused_by_name)
{
    const struct {
        spk_array weights;
        const char *message;
    } cases[] = {
        {LIST(SPK_UINT16, uint16_t, 0, 65535, 0), "weights[1]: 65535 is over the chip's limit of 32640"},
        {LIST(SPK_INT16, int16_t, 0, 0, -32641), "weights[2]: -32641 is under the chip's limit of -32640"},
        {LIST(SPK_UINT32, uint32_t, UINT32_MAX, 0, 0),
         "weights[0]: 4294967295 is over the chip's limit of 32640"},
        {LIST(SPK_INT64, int64_t, 0, 0x100000001, 0),
         "weights[1]: 4294967297 is over the chip's limit of 32640"},
        {LIST(SPK_UINT64, uint64_t, 0, UINT64_MAX, 0),
         "weights[1]: 18446744073709551615 is over the chip's limit of 32640"},
        {LIST(SPK_FLOAT32, float, 0, 0.1F, 0),
         "weights[1]: 0.1 is not an integer; ask for quantisation (--quantise) to scale and round it"},
        {LIST(SPK_FLOAT32, float, 0, 0x1p31F, 0), "weights[1]: 2147483648 is over the chip's limit of 32640"},
        {LIST(SPK_FLOAT64, double, 0, 0, NAN), "weights[2]: nan is not a finite number"},
        {LIST(SPK_FLOAT64, double, -INFINITY, 0, 0), "weights[0]: -inf is not a finite number"},
        {{0}, "weights: missing"},
        {{NULL, SPK_INT8, 1, {3}}, "weights: its data is NULL"},
        {{"", (spk_type)99, 1, {3}}, "weights: 99 is not an spk_type"},
        {{"", SPK_INT8, 9, {3}}, "weights: 9 axes are over the limit of 8"},
        {{(const char *)(const int32_t[4]){0} + 1, SPK_INT32, 1, {3}},
         "weights: its data is not aligned for its type"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert(!add_weights(cases[i].weights, 0));
        ck_assert_str_eq(err.message, cases[i].message);
    }
    ck_assert_uint_eq(network->projections.count, 0);
}
END_TEST

START_TEST(the_exponent_rounds_down_and_its_result_stays_in_range)
{
    ck_assert(add_weights(INTS(-1, 32640 * 128 + 127, -32640 * 128), -7));
    check_last_weights(-1, 32640, -32640);
    ck_assert(add_weights(INTS(255, -255, -1), 7));
    check_last_weights(32640, -32640, -128);
    ck_assert(!add_weights(INTS(0, 0, -32640 * 128 - 1), -7));
    ck_assert(!add_weights(INTS(0, 32641 * 128, 0), -7));
    ck_assert(!add_weights(INTS(0, 0, 0), 8));
    ck_assert(!add_weights(INTS(0, 256, 0), 7));
    ck_assert_str_eq(err.message, "weights[1]: 256 is over the chip's limit, which at weight_exp 7 is 255");
}
END_TEST

START_TEST(edges_in_any_order_keep_their_weights_and_delays)
{
    enum { EDGES = 5000 }; /* several blocks */
    static int32_t pre[EDGES], post[EDGES], weights[EDGES], delays[EDGES];
    rng random = {1};
    for (int32_t i = 0; i < EDGES; i++) {
        pre[i] = _i ? (int32_t)rng_below(&random, 3) : i * 3 / EDGES;
        post[i] = (int32_t)rng_below(&random, 3);
        weights[i] = i;
        delays[i] = i % 63;
    }
    ck_assert(add((spk_projection_spec){.type = SPK_PROJECTION_SPARSE,
                                        .pre = {pre, SPK_INT32, 1, {EDGES}},
                                        .post = {post, SPK_INT32, 1, {EDGES}},
                                        .weights = {weights, SPK_INT32, 1, {EDGES}},
                                        .delays = {delays, SPK_INT32, 1, {EDGES}}}));
    const projection *proj = network->projections.items;
    uint32_t edge = 0, wrong = 0;
    for (int32_t source = 0; source < 3; source++) {
        ck_assert_uint_eq(proj->row_start[source], edge);
        for (int32_t i = 0; i < EDGES; i++) {
            if (pre[i] == source) {
                wrong += proj->weights[edge] != i || proj->post[edge] != (uint32_t)post[i] ||
                         proj->delays[edge] != delays[i];
                edge++;
            }
        }
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(proj->row_start[3], EDGES);
    ck_assert_uint_eq(proj->max_delay, 62);
}
END_TEST

START_TEST(fields_of_another_type_are_not_dropped)
{
    ck_assert(!add((spk_projection_spec){
        .type = SPK_PROJECTION_ONE_TO_ONE, .weights = INTS(1, 2, 3), .post = INTS(2, 1, 0)}));
    ck_assert_str_eq(err.message, "post: only a sparse projection has it");
    ck_assert(!add((spk_projection_spec){
        .type = SPK_PROJECTION_ONE_TO_ONE, .weights = INTS(1, 2, 3), .stride = {1, 2}}));
    ck_assert(!add((spk_projection_spec){.type = (spk_projection_type)9, .weights = INTS(1, 2, 3)}));
}
END_TEST

START_TEST(parameters_shrink_without_changing_a_neuron)
{
    spk_population_spec spec = {.name = "b",
                                .rank = 2,
                                .shape = {2, 3},
                                .channels_first = _i,
                                .bias = INTS(1, 1, 1, 2, 2, 2),
                                .threshold = INTS(4, 5, 6, 4, 5, 6),
                                .refractory = INTS(2, 2, 2, 2, 2, 2)};
    ck_assert(spk_network_add_population(network, &spec, &err));
    const population *pop = &network->populations.items[1];
    ck_assert_uint_eq(pop->bias.count, _i ? 2 : 6);
    ck_assert_uint_eq(pop->threshold.count, _i ? 6 : 3);
    ck_assert_uint_eq(pop->refractory.count, 1);
    for (uint32_t neuron = 0; neuron < 6; neuron++) {
        ck_assert_int_eq(parameter_at(pop, &pop->bias, neuron), 1 + neuron / 3);
        ck_assert_int_eq(parameter_at(pop, &pop->threshold, neuron), 4 + neuron % 3);
    }
}
END_TEST

START_TEST(a_refused_population_leaves_no_trace)
{
    spk_population_spec spec = {.name = "b", .rank = 1, .shape = {2}, .names = (const char *[]){"x", "\xff"}};
    ck_assert(!spk_network_add_population(network, &spec, &err));
    ck_assert_str_eq(err.message, "names[1]: \"\\xff\" is not UTF-8");
    spec.names = (const char *[]){"x", "y"};
    ck_assert(spk_network_add_population(network, &spec, &err));
    ck_assert(add_weights(INTS(1, 2, 3), 0));

    spk_network_info whole;
    spk_population_info pop;
    spk_projection_info proj;
    spk_network_describe(network, &whole);
    ck_assert(whole.populations == 2 && whole.projections == 1 && whole.neurons == 5 &&
              whole.file_count == 0);
    ck_assert(spk_network_population(network, 1, &pop) && pop.size == 2 && strcmp(pop.names[1], "y") == 0);
    ck_assert(spk_network_projection(network, 0, &proj) && proj.weights == 3 &&
              proj.type == SPK_PROJECTION_ONE_TO_ONE);
    ck_assert(!spk_network_population(network, 2, &pop) && !spk_network_projection(network, 1, &proj));
    ck_assert_ptr_null(spk_network_create("\xc0\x80", &err));
}
END_TEST

START_TEST(many_names_stay_apart)
{
    enum { COUNT = 3000 };
    char name[32];
    uint32_t wrong = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 1, found; i < COUNT; i++) {
            snprintf(name, sizeof name, "%0*u", (int)(i % 20), i);
            if (pass == 0)
                wrong += !spk_network_add_population(
                    network, &(spk_population_spec){.name = name, .rank = 1, .shape = {1}}, &err);
            else
                wrong += !network_find_population(network, name, &found, &err) || found != i;
        }
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(a_callers_floats_are_quantised_only_on_request)
{
    const spk_population_spec pop = {
        .name = "a", .rank = 1, .shape = {3}, .threshold = LIST(SPK_FLOAT32, float, 1)};
    const spk_projection_spec proj = {.from = "a",
                                      .to = "a",
                                      .type = SPK_PROJECTION_ONE_TO_ONE,
                                      .weights = LIST(SPK_FLOAT32, float, 0.5F, -0.25F, 0)};
    ck_assert_ptr_null(spk_network_build(NULL, &pop, 1, &proj, 1, NULL, &err));
    ck_assert_ptr_nonnull(strstr(err.message, "projections[0].weights[0]: 0.5 is not an integer"));
    spk_network *scaled =
        spk_network_build(NULL, &pop, 1, &proj, 1, &(spk_read_options){.quantise = true}, &err);
    ck_assert_ptr_nonnull(scaled);
    double threshold = scaled->populations.items[0].threshold.values[0];
    ck_assert_double_eq_tol(scaled->projections.items[0].weights[0] / threshold, 0.5, 0.01);
    ck_assert_double_eq_tol(scaled->projections.items[0].weights[1] / threshold, -0.25, 0.01);
    spk_network_free(scaled);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create, destroy);
    tcase_add_test(tests, every_numeric_type_gives_the_same_weights);
    tcase_add_test(tests, a_value_that_would_wrap_or_round_is_refused_by_name);
    tcase_add_test(tests, the_exponent_rounds_down_and_its_result_stays_in_range);
    tcase_add_loop_test(tests, edges_in_any_order_keep_their_weights_and_delays, 0, 2);
    tcase_add_test(tests, fields_of_another_type_are_not_dropped);
    tcase_add_loop_test(tests, parameters_shrink_without_changing_a_neuron, 0, 2);
    tcase_add_test(tests, a_refused_population_leaves_no_trace);
    tcase_add_test(tests, many_names_stay_apart);
    tcase_add_test(tests, a_callers_floats_are_quantised_only_on_request);
}
