/* Wiring by rule, and distributions. Each statistic may be off by about five of its standard deviations. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "network/network.h"
#include "support/reading.h"
#include "support/same_network.h"
#include "support/suite.h"

enum { SOURCES = 300, TARGETS = 200 };

#define PAIR "'populations': [{'name': 'a', 'size': 300}, {'name': 'b', 'size': 200}]"
#define A_TO_B "'from': 'a', 'to': 'b', 'type': 'random', "

static const char *pair_file(const char *projections)
{
    return scratch_json("net.json", "{'synpack': 1, 'seed': 7, " PAIR ", 'projections': [{%s}]}",
                        projections);
}

typedef struct census {
    uint32_t edges, repeats, to_self;
    uint32_t in[SOURCES], out[SOURCES];
} census;

static census take_census(const char *keys)
{
    spk_network *network = must_read(pair_file(keys), NULL);
    const projection *proj = network->projections.items;
    census found = {.edges = proj->weight_count};
    for (uint32_t source = 0; source < SOURCES; source++) {
        bool seen[SOURCES] = {0};
        for (uint32_t edge = proj->row_start[source]; edge < proj->row_start[source + 1]; edge++) {
            uint32_t target = proj->post[edge];
            found.repeats += seen[target];
            seen[target] = true;
            found.to_self += target == source;
            found.in[target]++;
            found.out[source]++;
        }
    }
    spk_network_free(network);
    return found;
}

static double variance(const uint32_t *counts, uint32_t size)
{
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < size; i++) {
        sum += counts[i];
        squares += (double)counts[i] * counts[i];
    }
    return squares / size - sum * sum / size / size;
}

/* The degrees that a rule leaves open must scatter as those of independent draws do. */
START_TEST(each_rule_gives_its_degrees)
{
    static const struct {
        const char *rule;
        double edges, slack, in_variance, out_variance;
    } cases[] = {{"'in_degree': 60", 12000, 0.5, 0, 32}, {"'out_degree': 40", 12000, 0.5, 48, 0},
                 {"'total': 12000", 12000, 0.5, 48, 32}, {"'probability': 0.2", 12000, 500, 48, 32},
                 {"'total': 60000", 60000, 0.5, 0, 0},   {"'in_degree': 300", 60000, 0.5, 0, 0},
                 {"'probability': 1", 60000, 0.5, 0, 0}, {"'probability': 0", 0, 0.5, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char keys[200];
        snprintf(keys, sizeof keys, A_TO_B "'weights': 1, %s", cases[i].rule);
        census found = take_census(keys);
        ck_assert_double_eq_tol(found.edges, cases[i].edges, cases[i].slack);
        ck_assert_uint_eq(found.repeats, 0);
        ck_assert_double_eq_tol(variance(found.in, TARGETS), cases[i].in_variance,
                                cases[i].in_variance / 2 + 1e-6);
        ck_assert_double_eq_tol(variance(found.out, SOURCES), cases[i].out_variance,
                                cases[i].out_variance / 2 + 1e-6);
    }
}

START_TEST(with_replacement_a_probability_is_that_of_at_least_one_synapse)
{
    census found = take_census(A_TO_B "'weights': 1, 'probability': 0.5, 'with_replacement': true");
    ck_assert_uint_eq(found.edges, 41588); /* ln(0.5) / ln(1 - 1 / 60000) */
    ck_assert_double_eq_tol(found.edges - found.repeats, 30000, 400);
    found = take_census(A_TO_B "'weights': 1, 'in_degree': 500, 'with_replacement': true");
    ck_assert_uint_eq(found.in[TARGETS - 1], 500);
}

START_TEST(self_connections_can_be_left_out)
{
    static const char *const full[] = {"'probability': 1", "'in_degree': 299", "'out_degree': 299",
                                       "'total': 89700", "'probability': 1, 'max_distance': 1000"};
    char keys[200];
    snprintf(keys, sizeof keys,
             "'from': 'a', 'to': 'a', 'type': 'random', 'weights': 1, 'allow_self_connections': false, %s",
             full[_i]);
    census found = take_census(keys);
    ck_assert(found.edges == SOURCES * (SOURCES - 1) && !found.to_self && !found.repeats);
}

#define NORMAL_WEIGHTS "'weights': {'normal': [100, 20]}, 'delays': {'uniform': [0, 9]}"

START_TEST(threads_change_nothing)
{
    const char *path = scratch_json(
        "net.json", "{'synpack': 1, 'populations': [{'name': 'a', 'size': 900, 'positions': {'uniform': [0, "
                    "1]}, 'bias': {'normal': [0, 9]}}], 'projections': ["
                    "{'from': 'a', 'to': 'a', 'type': 'random', 'in_degree': 90, " NORMAL_WEIGHTS "},"
                    "{'from': 'a', 'to': 'a', 'type': 'random', 'total': 50000, " NORMAL_WEIGHTS "},"
                    "{'from': 'a', 'to': 'a', 'type': 'random', 'probability': 0.5, 'falloff': "
                    "{'exponential': 0.1}, " NORMAL_WEIGHTS "}]}");
    spk_network *alone = spk_network_read(path, NULL, &(spk_job){.threads = 1}, NULL),
                *shared = spk_network_read(path, NULL, &(spk_job){.threads = 5}, NULL);
    ck_assert(alone && shared && same_network(alone, shared));
    spk_network_free(alone);
    spk_network_free(shared);
}

static bool same_edges(const projection *a, const projection *b)
{
    return a->weight_count == b->weight_count &&
           memcmp(a->post, b->post, a->weight_count * sizeof *a->post) == 0;
}

START_TEST(a_projection_is_drawn_whatever_the_others_are)
{
#define OWN A_TO_B "'in_degree': 9, " NORMAL_WEIGHTS
    spk_network *alone = must_read(pair_file(OWN), NULL);
    spk_network *among = must_read(pair_file("'from': 'b', 'to': 'b', 'type': 'dense', " NORMAL_WEIGHTS
                                             "}, {" A_TO_B "'in_degree': 5, 'weights': 1}, {" OWN "}, {" OWN),
                                   NULL);
    spk_network *reweighted = must_read(pair_file(A_TO_B "'in_degree': 9, 'weights': 4"), NULL);
    spk_network *reseeded =
        must_read(scratch_json("net.json", "{'synpack': 1, " PAIR ", 'projections': [{" OWN "}]}"), NULL);
    const projection *own = alone->projections.items, *again = &among->projections.items[2];
    ck_assert(same_edges(own, again) && same_edges(own, reweighted->projections.items));
    ck_assert_mem_eq(own->weights, again->weights, own->weight_count * sizeof *own->weights);
    ck_assert_mem_eq(own->delays, again->delays, own->weight_count);
    ck_assert(!same_edges(own, again + 1) && !same_edges(own, reseeded->projections.items));
    spk_network_free(alone);
    spk_network_free(among);
    spk_network_free(reweighted);
    spk_network_free(reseeded);
}

START_TEST(distributions_have_their_moments_and_bounds)
{
    static const struct {
        const char *text;
        double mean, deviation, low, high;
    } cases[] = {{"'uniform': [-100, 500]", 200, 173.2, -100, 500},
                 {"'normal': [1000, 100]", 1000, 100, 0, 2000},
                 {"'normal': [0, 1000], 'low': 0", 797.9, 602.8, 0, 6000}, /* drawn again, not clipped */
                 {"'lognormal': [6, 0.5], 'factor': -2", -914.3, 487.3, -20000, 0},
                 {"'uniform': [0, 1000], 'factor': -1, 'high': -600", -800, 115.5, -1000, -600}};
    char keys[200];
    snprintf(keys, sizeof keys, "'from': 'a', 'to': 'b', 'type': 'dense', 'weights': {%s}", cases[_i].text);
    spk_network *network = must_read(pair_file(keys), NULL);
    const int16_t *weights = network->projections.items->weights;
    double sum = 0, squares = 0, products = 0, low = INFINITY, high = -INFINITY, count = SOURCES * TARGETS;
    for (size_t i = 0; i < (size_t)count; i++) {
        double own = (weights[i] - cases[_i].mean) / cases[_i].deviation;
        sum += own;
        squares += own * own;
        products += own * (weights[i ^ 1] - cases[_i].mean) / cases[_i].deviation;
        low = fmin(low, weights[i]);
        high = fmax(high, weights[i]);
    }
    ck_assert_double_eq_tol(sum / count, 0, 0.02);
    ck_assert_double_eq_tol(squares / count, 1, 0.06);
    ck_assert_double_eq_tol(products / count, 0, 0.03);
    ck_assert(low >= cases[_i].low && high <= cases[_i].high);
    spk_network_free(network);
}

static double ring_gap(double a, double b, double period)
{
    return period ? fmin(fabs(a - b), period - fabs(a - b)) : fabs(a - b);
}

static double distance_on_sheet(uint32_t source, uint32_t target, double period)
{
    const uint32_t from_row = source / 20, to_row = target / 40;
    return hypot(ring_gap(2 * from_row + 1, to_row + 0.5, period),
                 ring_gap(2 * (source % 20) + 1, target % 40 + 0.5, period));
}

/* From a coarse grid to a fine one. Each ring of distances must have the synapses that its pairs expect. */
START_TEST(a_probability_falls_with_distance)
{
    enum { RINGS = 60 };
    static const char *const rules[] = {"'falloff': {'gaussian': 4}",
                                        "'falloff': {'exponential': 3}, 'period': 40",
                                        "'max_distance': 7, 'period': [40, 40]"};
    const double period = _i ? 40 : 0;
    spk_network *network =
        must_read(scratch_json("net.json",
                               "{'synpack': 1, 'populations': [{'name': 'a', 'shape': [20, 20], 'spacing': "
                               "2}, {'name': 'b', 'shape': [40, 40], 'spacing': 1}],"
                               "'projections': [{" A_TO_B "'weights': 1, 'probability': 0.8, %s}]}",
                               rules[_i]),
                  NULL);
    const projection *proj = network->projections.items;
    double expected[RINGS] = {0}, found[RINGS] = {0};
    for (uint32_t source = 0; source < 400; source++) {
        for (uint32_t target = 0; target < 1600; target++) {
            double d = distance_on_sheet(source, target, period);
            expected[(int)d] += 0.8 * (_i == 0 ? exp(-d * d / 32) : _i == 1 ? exp(-d / 3) : d <= 7);
        }
        for (uint32_t edge = proj->row_start[source]; edge < proj->row_start[source + 1]; edge++)
            found[(int)distance_on_sheet(source, proj->post[edge], period)]++;
    }
    for (int ring = 0; ring < RINGS; ring++)
        ck_assert_double_eq_tol(found[ring], expected[ring],
                                5 * sqrt(expected[ring]) + (expected[ring] > 0) + 0.5);
    spk_network_free(network);
}

START_TEST(given_positions_count_in_three_dimensions)
{
    spk_network *network = must_read(
        scratch_json("net.json",
                     "{'synpack': 1, 'populations': [{'name': 'a', 'size': 1, 'positions': [[0, 0, 0]]},"
                     "{'name': 'b', 'size': 3, 'positions': [[0, 0, 3.1], [1, 2, 2], [-3, 1, 0]]}],"
                     "'projections': [{" A_TO_B "'weights': 1, 'probability': 1, 'max_distance': 3}]}"),
        NULL);
    ck_assert(network->projections.items->weight_count == 1 && network->projections.items->post[0] == 1);
    spk_network_free(network);
}

START_TEST(a_scale_keeps_the_share_of_pairs)
{
    spk_network *network =
        must_read(scratch_json("net.json",
                               "{'synpack': 1, 'scale': 0.1, " PAIR ", 'projections': [{" A_TO_B
                               "'weights': 1, 'in_degree': 60}, {" A_TO_B "'weights': 1, 'total': 12000}]}"),
                  NULL);
    ck_assert_uint_eq(network->neuron_count, 50);
    ck_assert(network->projections.items[0].weight_count == 120 &&
              network->projections.items[1].weight_count == 120);
    spk_network_free(network);
}

START_TEST(a_faulty_rule_or_distribution_is_refused_with_the_place)
{
    static const char *const cases[][2] = {
        {"'weights': 1",
         "probability: missing; one of these is needed: probability, in_degree, out_degree, total"},
        {"'weights': 1, 'total': 1, 'in_degree': 2", "total: cannot stand beside \"in_degree\""},
        {"'weights': 1, 'probability': 10", "probability: 10 is outside 0 to 1"},
        {"'weights': 1, 'probability': 1, 'with_replacement': true", "probability: no number of draws"},
        {"'weights': 1, 'in_degree': 2.5", "in_degree: 2.5 is not a whole number"},
        {"'weights': 1, 'out_degree': 201",
         "out_degree: 201 is more than the 200 targets to choose from; give"},
        {"'weights': 1, 'total': 1e12, 'with_replacement': true",
         "total: about 1e+12 synapses are over the limit"},
        {"'weights': 1, 'in_degree': 2, 'max_distance': 3", "max_distance: only a probability without"},
        {"'weights': 1, 'probability': 1, 'period': 3", "period: has no effect"},
        {"'weights': 1, 'probability': 1, 'falloff': 3", "falloff: needs an object such as"},
        {"'weights': 1, 'probability': 1, 'falloff': {'gaussian': 3}",
         "falloff: it is open how \"a\" and \"b\" lie"},
        {"'weights': [1, 2], 'total': 3", "weights: has shape [2], but needs [3]"},
        {"'total': 3, 'weights': {'norml': [1, 2]}", "weights.norml: unknown key; did you mean \"normal\"?"},
        {"'total': 3, 'weights': {'normal': [1]}", "weights.normal: has 1 numbers, but needs exactly 2"},
        {"'total': 3, 'weights': {'normal': [1, -2]}",
         "weights.normal: the standard deviation -2 is negative"},
        {"'total': 3, 'weights': {'uniform': [2, 1]}", "weights.uniform: needs the lower end first"},
        {"'total': 3, 'weights': {'normal': [-9, 1], 'low': 0}",
         "weights: under 1% of normal [-9, 1] lies from 0"},
        {"'total': 3, 'weights': {'normal': [-9, 0], 'low': 0}", "weights: under 1% of normal [-9, 0]"},
        {"'total': 3, 'weights': {'normal': [1, 1], 'low': 2, 'high': 1}",
         "weights.low: 2 is over the high bound"},
        {"'total': 3, 'weights': {'lognormal': [1000, 1]}", "weights: under 1% of lognormal"},
        {"'total': 3, 'weights': 1, 'delays': {'normal': [70, 0]}",
         "delays[0]: 70 steps is over the chip's limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char keys[200], expected[200];
        snprintf(keys, sizeof keys, A_TO_B "%s", cases[i][0]);
        snprintf(expected, sizeof expected, "projections[0].%s", cases[i][1]);
        must_refuse(pair_file(keys), expected);
    }
}

START_TEST(a_network_over_the_limit_is_refused_before_it_is_drawn)
{
#define LARGE "{'from': 'a', 'to': 'a', 'type': 'random', 'weights': 1, 'probability': 0.2}"
    must_refuse(
        scratch_json("net.json",
                     "{'synpack': 1, 'populations': [{'name': 'a', 'size': 100000}], 'projections': [" LARGE
                     "," LARGE "," LARGE "]}"),
        "projections[2].weights: they take the network over the limit");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_rule_gives_its_degrees);
    tcase_add_test(tests, with_replacement_a_probability_is_that_of_at_least_one_synapse);
    tcase_add_loop_test(tests, self_connections_can_be_left_out, 0, 5);
    tcase_add_test(tests, threads_change_nothing);
    tcase_add_test(tests, a_projection_is_drawn_whatever_the_others_are);
    tcase_add_loop_test(tests, distributions_have_their_moments_and_bounds, 0, 5);
    tcase_add_loop_test(tests, a_probability_falls_with_distance, 0, 3);
    tcase_add_test(tests, given_positions_count_in_three_dimensions);
    tcase_add_test(tests, a_scale_keeps_the_share_of_pairs);
    tcase_add_test(tests, a_faulty_rule_or_distribution_is_refused_with_the_place);
    tcase_add_test(tests, a_network_over_the_limit_is_refused_before_it_is_drawn);
}
