/* Cells in PyNN's units, against the closed solutions of their equations. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "network/network.h"
#include "support/reading.h"
#include "support/same_network.h"
#include "support/scratch.h"
#include "support/suite.h"

enum { INPUT, CELL, LONG_RUN = 300000 };

static spk_error err;
static spk_reading trace[LONG_RUN];
static char notes[NOTES_SIZE];

/* Each of `inputs` is the keys of a projection from the host's neuron to the cell. */
static const char *cell_file(double dt, const char *cell, const char *inputs)
{
    return scratch_json("net.json",
                        "{'synpack': 1, 'dt': %g, 'populations': [{'name': 'in', 'size': 1, 'host': true}, "
                        "{'name': 'cell', 'size': 1, 'cell': {%s}}], 'projections': [%s]}",
                        dt, cell, inputs);
}

#define FROM_HOST(keys) "{'from': 'in', 'to': 'cell', 'type': 'one_to_one', " keys "}"
#define DELTA "'type': 'IF_curr_delta'"
#define EXP "'type': 'IF_curr_exp'"

static spk_network *read_noting(const char *path)
{
    spk_read_options options = noting_into(notes);
    return must_read(path, &options);
}

/* Fills the trace, with an input spike at the end of step 0 and then in every `period` steps. Returns the
 * spikes. */
static uint32_t record(const char *path, uint32_t steps, uint32_t period)
{
    spk_network *network = read_noting(path);
    spk_image *image = spk_network_map(network, NULL, NULL, &err);
    spk_run *run = image ? spk_run_create(image, NULL, &err) : NULL;
    bool done = run && spk_run_add_probe(run, CELL, 0, &err);
    for (uint32_t step = 0; done && step < steps; step += period)
        done = spk_run_inject(run, &(spk_spike){step, INPUT, 0}, 1, &err);
    size_t count;
    uint32_t spikes[3] = {0}; /* the largest population here */
    ck_assert_msg(done && spk_run_advance(run, steps, NULL, &err) &&
                      spk_samples_read(image, spk_run_samples(run, &count), steps, trace, &err) &&
                      spk_run_read_state(run, CELL, NULL, NULL, spikes, &err),
                  "%s", err.message);
    spk_run_free(run);
    spk_image_free(image);
    spk_network_free(network);
    return spikes[0];
}

static void expect_note(const char *words)
{
    ck_assert_msg(strstr(notes, words), "%s\nlacks: %s", notes, words);
}

START_TEST(a_jump_comes_after_its_delay_and_leaks_away)
{
    record(
        cell_file(0.1, DELTA ", 'tau_m': 12.5, 'v_reset': -70", FROM_HOST("'weights': 2.5, 'delays': 1.5")),
        400, 400);
    for (int step = 0; step < 400; step++) {
        double since = trace[step].time_ms - 0.1 - 1.5;
        ck_assert_double_eq_tol(trace[step].voltage_mv, -65 + (since > -0.05 ? 2.5 * exp(-since / 12.5) : 0),
                                0.015);
    }
    ck_assert(isnan(trace[0].current_na));
    expect_note("tau_m 12.5 ms became 12.36; tau_refrac 0.1 ms stayed");
    expect_note("\"in\" to \"cell\": weights 2.5 mV stayed; delays 1.5 ms stayed");
}

/* In steps of 1 ms, Euler's method would be off by a tenth and more. */
START_TEST(a_current_is_integrated_exactly)
{
    static const double tau_syns[] = {0.5, 3, 10, 30}, weights[] = {2, -0.4, 0.2, 0.05};
    const double tau = tau_syns[_i], weight = weights[_i];
    char cell[200], input[200];
    snprintf(cell, sizeof cell, EXP ", 'tau_m': 10, 'cm': 0.25, 'tau_syn_%c': %g", weight < 0 ? 'I' : 'E',
             tau);
    snprintf(input, sizeof input, FROM_HOST("'weights': %g, 'delays': 3"), weight);
    record(cell_file(1, cell, input), 60, 60);
    for (int step = 0; step < 60; step++) {
        double t = fmax(trace[step].time_ms - 1 - 3, 0);
        double shape = tau == 10 ? t * exp(-t / 10) : (exp(-t / 10) - exp(-t / tau)) / (1 / tau - 0.1);
        ck_assert_double_eq_tol(trace[step].voltage_mv, -65 + weight / 0.25 * shape, 0.01);
    }
    ck_assert_double_eq_tol(trace[4].current_na, weight, fabs(weight) / 200);
}

START_TEST(a_constant_current_fires_at_the_rate_of_the_equation)
{
    uint32_t spikes = record(
        cell_file(0.1,
                  EXP ", 'tau_m': 10, 'cm': 0.5, 'i_offset': 1, 'tau_refrac': 4, 'v_reset': -60, 'v': -60",
                  ""),
        20000, 20000);
    ck_assert_double_eq_tol(spikes, 2000 / (4 + 10 * log(15.0 / 5)), 1.5);
    int held = 0;
    while (trace[held].voltage_mv != -60)
        held++;
    ck_assert(trace[held + 40].voltage_mv == -60 && trace[held + 41].voltage_mv > -60);
}

/* Here the chip's leak is 2% too weak, which would move the voltage by 0.3 mV. */
START_TEST(a_rounded_leak_changes_neither_the_rest_nor_the_input_that_fires)
{
    record(cell_file(0.1, DELTA ", 'i_offset': 0.5, 'v': -80", ""), 3000, 3000);
    ck_assert_double_eq_tol(trace[0].voltage_mv, -80 + 25 * 0.005, 0.01);
    ck_assert_double_eq_tol(trace[2999].voltage_mv, -55, 0.01);
    for (int above = 0; above < 2; above++) {
        /* A jump in each step holds it 0.1 mV under or over the threshold. Its own synapses never act before
         * it fires, but make it a cell that is expected to. */
        char weights[500];
        snprintf(weights, sizeof weights,
                 FROM_HOST("'weights': %.9g") ", {'from': 'cell', 'to': 'cell', 'type': 'random', 'total': "
                                              "100, 'with_replacement': true, 'weights': 1}",
                 (above ? 15.1 : 14.9) * -expm1(-0.005));
        ck_assert_int_eq(record(cell_file(0.1, DELTA, weights), 3000, 1) > 0, above);
    }
    expect_note("tau_m 20 ms became 20.43; tau_refrac 0.1 ms stayed; resting voltage -65 mV became -65.3");
}

/* The chip's decay is 2% too weak here too. */
START_TEST(a_rounded_current_keeps_its_charge)
{
    record(cell_file(0.1, EXP ", 'tau_m': 1, 'tau_syn_E': 20", FROM_HOST("'weights': 0.05")), 3000, 1);
    ck_assert_double_eq_tol(trace[2999].voltage_mv, -65 + 0.05 * 200, 0.03);
}

/* With few units to the threshold, truncation would eat a slow current. */
START_TEST(a_small_slow_current_is_not_truncated_away)
{
    record(cell_file(0.1, EXP ", 'tau_m': 10, 'tau_syn_E': 10", FROM_HOST("'weights': 0.5")), 400, 400);
    ck_assert_double_eq_tol(trace[101].voltage_mv, -65 + 0.5 * 10 / M_E, 0.02);
}

/* Inhibition keeps the units few, and truncation would then take 0.2 mV of a steady current's effect. */
START_TEST(the_bias_gives_back_what_truncation_takes)
{
    const char *path = scratch_json(
        "net.json",
        "{'synpack': 1, 'dt': 0.1, 'populations': [{'name': 'in', 'size': 1, 'host': true, 'poisson_hz': "
        "5000},"
        "{'name': 'cell', 'size': 1, 'cell': {" EXP
        ", 'v_rest': -70, 'tau_syn_E': 10, 'tau_syn_I': 10}}], 'projections': [" FROM_HOST(
            "'weights': 0.01") ", {'from': 'cell', 'to': 'cell', 'type': 'one_to_one', 'weights': -0.01}]}");
    enum { SETTLED = 2000 };
    record(path, LONG_RUN, LONG_RUN);
    double sum = 0;
    for (int step = SETTLED; step < LONG_RUN; step++)
        sum += trace[step].voltage_mv;
    ck_assert_double_eq_tol(sum / (LONG_RUN - SETTLED), -70 + 5 * 0.01 * 10 * 20, 0.08);
}

START_TEST(inhibition_has_room_under_the_reset)
{
    record(cell_file(1, DELTA, FROM_HOST("'weights': -5")), 300, 1);
    ck_assert_double_eq_tol(trace[299].voltage_mv, -65 + 5 / expm1(-0.05), 0.2);
}

#define MANY(count, weights)                                                                                 \
    "{'from': 'in', 'to': 'cell', 'type': 'random', 'with_replacement': true, 'total': " count               \
    ", 'weights': " weights "}"

/* The second would be rounded more finely if there were room. */
START_TEST(all_inputs_may_fire_at_once)
{
    ck_assert_uint_eq(record(cell_file(0.1, DELTA, MANY("1000", "0.1")), 9, 9), 1);
    ck_assert_uint_eq(record(cell_file(0.1, DELTA, MANY("5000", "{'normal': [0.01, 0.002]}")), 9, 9), 1);
}

START_TEST(poisson_sources_have_room_for_their_bursts)
{
    const char *path = scratch_json("net.json", "{'synpack': 1, 'dt': 1, 'populations': [{'name': 'in', "
                                                "'size': 1, 'host': true, 'poisson_hz': 30000},"
                                                "{'name': 'cell', 'size': 1, 'cell': {" DELTA
                                                "}}], 'projections': [" FROM_HOST("'weights': 1") "]}");
    ck_assert_uint_gt(record(path, 1000, 1000), 990);
}

/* Room for all inputs at once would leave the first 246 units, and the second 49. */
START_TEST(where_not_all_inputs_fit_accuracy_comes_first_but_some_still_do)
{
    spk_network *network = must_read(
        cell_file(0.1, DELTA ", 'tau_m': 58", _i ? MANY("1000", "10") : MANY("20000", "0.1")), NULL);
    ck_assert_int_ge(network->populations.items[CELL].threshold.values[0], 750);
    ck_assert_int_le(network->projections.items->weights[0] * 32, INT16_MAX);
    spk_network_free(network);
}

START_TEST(a_constant_weight_stays_exact_beside_scattered_ones)
{
    spk_network *network = must_read(
        cell_file(0.1, DELTA, FROM_HOST("'weights': 0.1373") "," MANY("50", "{'normal': [0.05, 0.01]}")),
        NULL);
    ck_assert_double_eq_tol(network->projections.items->weights[0] * 15.0 /
                                network->populations.items[CELL].threshold.values[0],
                            0.1373, 0.00001);
    spk_network_free(network);
}

static uint32_t grains_of(int16_t weight)
{
    return (uint32_t)abs(weight) >> __builtin_ctz((unsigned)weight);
}

START_TEST(weights_take_few_bits_and_keep_their_ratio)
{
    spk_network *network =
        read_noting(cell_file(0.1, DELTA, FROM_HOST("'weights': 0.3") "," FROM_HOST("'weights': -0.5")));
    int16_t first = network->projections.items[0].weights[0],
            second = network->projections.items[1].weights[0];
    ck_assert(grains_of(first) == 3 && 5 * first == -3 * second);
    ck_assert_double_eq_tol(first * 15.0 / network->populations.items[CELL].threshold.values[0], 0.3, 0.0002);
    spk_network_free(network);
}

START_TEST(weight_bits_limit_the_weights)
{
    spk_network *network = must_read(cell_file(0.1, DELTA, MANY("500", "{'normal': [0.01, 0.002]}")),
                                     &(spk_read_options){.weight_bits = _i ? 4 : 0});
    const projection *proj = network->projections.items;
    uint32_t divisor = 0, largest = 0;
    for (uint32_t i = 0; i < proj->weight_count; i++) {
        divisor = common_divisor(divisor, (uint32_t)proj->weights[i]);
        largest = MAX(largest, (uint32_t)proj->weights[i]);
    }
    ck_assert_uint_gt(largest, divisor * (_i ? 3 : 31));
    ck_assert_uint_lt(largest, divisor * (_i ? 8 : 64));
    spk_network_free(network);
}

START_TEST(cells_that_differ_share_one_threshold)
{
    const char *path = scratch_json(
        "net.json",
        "{'synpack': 1, 'dt': 1, 'populations': [{'name': 'in', 'shape': [1, 3, 1], 'host': true},"
        "{'name': 'cell', 'shape': [1, 3, 1], 'cell': {" DELTA
        ", 'v_thresh': [-55, -45, -25], 'v_reset': [-65, -65, -70]}}],"
        "'projections': [{'from': 'in', 'to': 'cell', 'type': 'conv', 'kernel': 1, 'weights': 4}]}");
    record(path, 2, 2);
    ck_assert_double_eq_tol(trace[1].voltage_mv, -61, 0.02);
    spk_network *network = read_noting(path);
    const population *pop = &network->populations.items[CELL];
    ck_assert_uint_eq(pop->threshold.count, 1);
    for (uint32_t n = 0; n < 3; n++)
        ck_assert_double_eq_tol(network->projections.items->weights[n] * 64.0 *
                                    pop->attributes[SPK_VOLTAGE_MV].values[n],
                                4, 0.06);
    spk_network_free(network);
}

START_TEST(delays_round_to_at_least_one_step)
{
    spk_network *network = read_noting(scratch_json(
        "net.json", "{'synpack': 1, 'dt': 0.1, 'populations': [{'name': 'a', 'size': 5}], 'projections': ["
                    "{'from': 'a', 'to': 'a', 'type': 'one_to_one', 'weights': 9, 'delays': [0, 0.1, 0.35, "
                    "0.64, 6.3]}]}"));
    ck_assert_mem_eq(network->projections.items->delays, ((uint8_t[]){0, 0, 3, 5, 62}), 5);
    ck_assert_int_eq(network->projections.items->weights[0], 9);
    expect_note("with 1 raised to one step");
    spk_network_free(network);
}

START_TEST(the_plain_form_is_the_same_network)
{
    spk_network *network = must_read(SOURCE_DIR "/data/column.json", &(spk_read_options){.dt = 0.25});
    ck_assert(network->step_ms == 0.25 && spk_network_write(network, scratch_path("plain.json"), NULL, &err));
    spk_network *again = must_read(scratch_path("plain.json"), NULL);
    ck_assert(same_network(network, again));
    const spk_projection_spec further = {"L4e", "L4e", SPK_PROJECTION_ONE_TO_ONE,
                                         .weights = {.data = &(int8_t){1}, .type = SPK_INT8}};
    ck_assert(!spk_network_add_projection(network, &further, &err));
    spk_network_free(network);
    spk_network_free(again);
}

START_TEST(what_the_chip_cannot_do_is_refused_by_name)
{
#define IN_CELL "populations[1].cell"
    static const char *const cases[][3] = {
        {"'type': 'IF_cond_exp', 'e_rev_E': 0", "",
         IN_CELL ".type: IF_cond_exp has conductances, but the chip's synapses add to one current that "
                 "decays, and the nearest is IF_curr_exp"},
        {"'type': 'IF_cur_exp'", "",
         IN_CELL ".type: \"IF_cur_exp\" is unknown; did you mean \"IF_curr_exp\"?"},
        {EXP ", 'tau_syn_I': 10", FROM_HOST("'weights': 1") "," FROM_HOST("'weights': -1"),
         IN_CELL ".tau_syn_I: 10 ms is not tau_syn_E, 5 ms, but the chip has one current for the excitation "
                 "from \"in\" and the inhibition from \"in\"; the nearest is 5 ms for both, with the "
                 "negative weights times 2,"},
        {EXP, FROM_HOST("'weights': 1, 'delays': 6.3"),
         "projections[0].delays: 6.3 ms is 63 steps, over the chip's limit of 62; the nearest is 6.2 ms, or "
         "take a dt of 0.102 ms"},
        {DELTA, FROM_HOST("'weights': 1, 'delays': -1"), "projections[0].delays: -1 ms is negative"},
        {DELTA, FROM_HOST("'weights': 1, 'weight_exp': 2"),
         "projections[0].weight_exp: weights into a cell are in mV"},
        {DELTA ", 'tau_refrac': 10", "",
         IN_CELL ".tau_refrac: 10 ms is 100 steps, over the chip's limit of 62"},
        {DELTA ", 'tau_m': 300", "",
         IN_CELL ".tau_m: 300 ms is too long for the chip's decays in steps of 0.1 ms; the nearest that it "
                 "has is 409.5 ms"},
        {DELTA ", 'tau_m': 0", "", IN_CELL ".tau_m: 0, but it must be over 0"},
        {DELTA ", 'tau_syn_E': 2", "", IN_CELL ".tau_syn_E: IF_curr_delta has no current"},
        {DELTA ", 'v_thresh': -70", "", IN_CELL ".v_thresh: -70 mV is not over v_reset, -65 mV"},
        {DELTA ", 'v': [1, 2]", "", IN_CELL ".v: has shape [2]"},
        {DELTA ", 'i_offset': 1e6", "", IN_CELL ": a weight, i_offset, v_rest or v is hundreds of times"},
        {EXP ", 'cm': 250", FROM_HOST("'weights': 0.08"), IN_CELL ": the weights from \"in\" are too small"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_refuse(cell_file(0.1, cases[i][0], cases[i][1]), cases[i][2]);
}

START_TEST(keys_out_of_place_are_refused)
{
    static const char *const cases[][3] = {
        {"", "'cell': {" DELTA "}", "populations[0].cell: needs the length of a step"},
        {"", "'host': true, 'poisson_hz': 5", "populations[0].poisson_hz: 5 Hz needs the length of a step"},
        {"'dt': 1,", "'poisson_hz': 5", "populations[0].poisson_hz: only a host population has it"},
        {"'dt': 1,", "'host': true, 'poisson_hz': 2e6",
         "populations[0].poisson_hz: 2000000 Hz is over the limit"},
        {"'dt': 1,", "'host': true, 'cell': {" DELTA "}", "populations[0].cell: a host population has none"},
        {"'dt': 1,", "'bias': 3, 'cell': {" DELTA "}", "populations[0].cell: stands in place of"},
        {"'dt': 0,", "'host': true", "dt: 0 ms is outside"},
        {"'seed': -1,", "'host': true", "seed: -1 is not a whole number"},
        {"", "'positions': [1, 2, 3, 4]", "populations[0].positions: has shape [4]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        must_refuse(scratch_json("net.json",
                                 "{'synpack': 1, %s 'populations': [{'name': 'a', 'size': 1, %s}]}",
                                 cases[i][0], cases[i][1]),
                    cases[i][2]);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_jump_comes_after_its_delay_and_leaks_away);
    tcase_add_loop_test(tests, a_current_is_integrated_exactly, 0, 4);
    tcase_add_test(tests, a_constant_current_fires_at_the_rate_of_the_equation);
    tcase_add_test(tests, a_rounded_leak_changes_neither_the_rest_nor_the_input_that_fires);
    tcase_add_test(tests, a_rounded_current_keeps_its_charge);
    tcase_add_test(tests, a_small_slow_current_is_not_truncated_away);
    tcase_add_test(tests, the_bias_gives_back_what_truncation_takes);
    tcase_add_test(tests, inhibition_has_room_under_the_reset);
    tcase_add_test(tests, all_inputs_may_fire_at_once);
    tcase_add_test(tests, poisson_sources_have_room_for_their_bursts);
    tcase_add_loop_test(tests, where_not_all_inputs_fit_accuracy_comes_first_but_some_still_do, 0, 2);
    tcase_add_test(tests, a_constant_weight_stays_exact_beside_scattered_ones);
    tcase_add_test(tests, weights_take_few_bits_and_keep_their_ratio);
    tcase_add_loop_test(tests, weight_bits_limit_the_weights, 0, 2);
    tcase_add_test(tests, cells_that_differ_share_one_threshold);
    tcase_add_test(tests, delays_round_to_at_least_one_step);
    tcase_add_test(tests, the_plain_form_is_the_same_network);
    tcase_add_test(tests, what_the_chip_cannot_do_is_refused_by_name);
    tcase_add_test(tests, keys_out_of_place_are_refused);
}
