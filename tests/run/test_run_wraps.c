/* A run must not wrap in silence. */
#include <string.h>

#include <synpack/synpack.h>

#include "run/run.h"
#include "support/suite.h"

enum { IN, OUT };

static spk_image *image;
static spk_run *run;
static spk_error err;

/* Every input fires in every step. */
static void start(uint32_t inputs, int32_t weight, int32_t current_decay)
{
    const spk_population_spec populations[] = {
        {.name = "in", .rank = 1, .shape = {inputs}, .host = true},
        {.name = "out",
         .rank = 1,
         .shape = {3},
         .current_decay = {.data = &current_decay, .type = SPK_INT32}}};
    const spk_projection_spec all = {"in", "out", SPK_PROJECTION_DENSE,
                                     .weights = {.data = &weight, .type = SPK_INT32}};
    spk_network *network = spk_network_build(NULL, populations, 2, &all, 1, NULL, &err);
    ck_assert_msg(network, "%s", err.message);
    image = spk_network_map(network, NULL, NULL, &err);
    spk_network_free(network);
    run = run_create(image, BY_MESSAGES, NULL, &err);
    ck_assert(spk_run_set_poisson(run, IN, 1, 0, &err));
}

static void stop(void)
{
    spk_run_free(run);
    spk_image_free(image);
}

static void expect_stop(const char *words, uint32_t steps_done)
{
    ck_assert(!spk_run_advance(run, 1000, NULL, &err));
    ck_assert_int_eq(err.status, SPK_OVERFLOW);
    ck_assert_msg(strstr(err.message, words) && strstr(err.message, "--wrap"), "%s", err.message);
    ck_assert_uint_eq(spk_run_steps(run), steps_done);
}

START_TEST(a_wrapped_input_stops_the_run_unless_it_is_wanted)
{
    start(300, -127, 4095);
    expect_stop("step 1, neuron out[0]: its input wraps", 2);
    spk_run_set_wrapping(run, true);
    spk_activity activity;
    uint32_t counts[3];
    ck_assert(spk_run_advance(run, 8, NULL, &err) && spk_run_activity(run, NULL, &activity, &err));
    ck_assert(spk_run_read_state(run, OUT, NULL, NULL, counts, &err));
    ck_assert_uint_eq(activity.wraps, 27);
    ck_assert_uint_eq(counts[2], 9);
}
END_TEST

START_TEST(a_sum_that_wraps_back_to_0_is_seen)
{
    start(512, 128, 4095);
    expect_stop("its input wraps", 2);
}
END_TEST

START_TEST(a_lasting_current_wraps_late)
{
    start(100, 100, 0);
    expect_stop("step 14, neuron out[0]: its current wraps", 15);
}
END_TEST

START_TEST(only_a_core_that_can_wrap_is_watched)
{
    start(217 + (uint32_t)_i, 151, 4095); /* 217 * 151 is 32767 */
    ck_assert_int_eq(run->chip.dendrites[0].watched, _i);
    ck_assert_int_eq(spk_run_advance(run, 5, NULL, &err), !_i);
}
END_TEST

START_TEST(the_host_rewrites_biases_to_what_the_chip_holds)
{
    start(1, 0, 4095);
    int32_t voltages[3] = {0};
    ck_assert(spk_run_set_biases(run, OUT, (int32_t[]){4095, 8195, -524288}, &err));
    spk_run_reset(run);
    ck_assert(spk_run_advance(run, 1, NULL, &err) &&
              spk_run_read_state(run, OUT, NULL, voltages, NULL, &err));
    ck_assert(voltages[0] == 4095 && voltages[1] == 8196 && voltages[2] == -524288);
    ck_assert(!spk_run_set_biases(run, OUT, (int32_t[]){0, 524161, 0}, &err));
    ck_assert_str_eq(err.message, "biases[1]: 524161 is outside the chip's -524288 to 524160");
    ck_assert(!spk_run_set_biases(run, IN, voltages, &err) && strstr(err.message, "on the host"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_test(tests, a_wrapped_input_stops_the_run_unless_it_is_wanted);
    tcase_add_test(tests, a_sum_that_wraps_back_to_0_is_seen);
    tcase_add_test(tests, a_lasting_current_wraps_late);
    tcase_add_loop_test(tests, only_a_core_that_can_wrap_is_watched, 0, 2);
    tcase_add_test(tests, the_host_rewrites_biases_to_what_the_chip_holds);
}
