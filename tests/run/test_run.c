/* Stepping, recording and counting, on the small image. Its first neurons, worked out by hand:
 * in[2] adds 5 to hidden[0], whose threshold is 100; out[1] rises by its bias of 10. */
#include <math.h>
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "support/small_image.h"
#include "support/suite.h"

static small_mapping *mapping;
static spk_image *image;
static spk_run *run;
static spk_error err;

static void stop(void)
{
    spk_run_free(run);
    spk_image_free(image);
    run = NULL;
    image = NULL;
}

static bool restart(void)
{
    stop();
    image = small_mapping_image(mapping, &err);
    ck_assert_msg(image, "%s", err.message);
    run = spk_run_create(image, NULL, &err);
    return run;
}

static void set_up(void)
{
    mapping = small_mapping_create();
    ck_assert_msg(restart(), "%s", err.message);
}

static void tear_down(void)
{
    stop();
    small_mapping_free(mapping);
}

static void refused(bool result, const char *cause)
{
    ck_assert(!result);
    ck_assert_int_eq(err.status, SPK_BAD_INPUT);
    ck_assert_msg(strstr(err.message, cause), "%s", err.message);
}

static void advance(uint32_t steps)
{
    ck_assert_msg(spk_run_advance(run, steps, NULL, &err), "%s", err.message);
}

static void expect_spikes(const spk_spike *right, size_t right_count)
{
    size_t count;
    const spk_spike *spikes = spk_run_spikes(run, &count);
    ck_assert_uint_eq(count, right_count);
    ck_assert(memcmp(spikes, right, right_count * sizeof *spikes) == 0);
}

START_TEST(a_soft_reset_keeps_the_excess_and_a_delay_is_kept)
{
    for (uint32_t step = 0; step < 21; step++)
        ck_assert(spk_run_inject(run, &(spk_spike){step, IN, 2}, 1, &err));
    ck_assert(spk_run_set_recording(run, IN, false, &err));
    ck_assert(spk_run_add_probe(run, HIDDEN, 0, &err) && spk_run_add_probe(run, OUT, 0, &err));
    advance(25);
    expect_spikes(&(spk_spike){21, HIDDEN, 0}, 1); /* 20 spikes only reach the threshold */

    size_t count;
    const spk_sample *samples = spk_run_samples(run, &count);
    const spk_sample right[] = {{21, HIDDEN, 0, 5 * 64, 105 * 64},  {21, OUT, 0, 0, 0},
                                {22, HIDDEN, 0, -100 * 64, 5 * 64}, {22, OUT, 0, 0, 0},
                                {23, HIDDEN, 0, 0, 5 * 64},         {23, OUT, 0, 0, 0},
                                {24, HIDDEN, 0, 0, 5 * 64},         {24, OUT, 0, 7 * 64, 7 * 64}};
    ck_assert_uint_eq(count, 50);
    ck_assert_mem_eq(samples + 42, right, sizeof right);
}
END_TEST

START_TEST(an_injected_spike_does_not_reset_and_comes_once)
{
    const spk_spike given[] = {{9, OUT, 1}, {3, IN, 0}, {9, OUT, 1}, {9, IN, 1}};
    ck_assert(spk_run_inject(run, given, COUNT_OF(given), &err));
    advance(10);
    expect_spikes((spk_spike[]){{3, IN, 0}, {9, IN, 1}, {9, OUT, 1}}, 3);
    int32_t voltages[3];
    uint32_t counts[3];
    ck_assert(spk_run_read_state(run, OUT, NULL, voltages, counts, &err));
    ck_assert_mem_eq(voltages, ((int32_t[]){0, 100, -50}), sizeof voltages);
    ck_assert_mem_eq(counts, ((uint32_t[]){0, 1, 0}), sizeof counts);

    spk_run_clear_recording(run);
    ck_assert(spk_run_inject(run, &(spk_spike){11, IN, 2}, 1, &err));
    advance(2);
    expect_spikes(&(spk_spike){11, IN, 2}, 1);
    ck_assert_uint_eq(spk_run_steps(run), 12);
}
END_TEST

START_TEST(spikes_injected_in_any_order_come_in_their_steps)
{
    enum { STEPS = 1009 }; /* a prime, so that multiples reach every step */
    static spk_spike right[STEPS];
    for (uint32_t i = 0; i < STEPS; i++) {
        uint32_t step = i * 400 % STEPS;
        right[step] = (spk_spike){step, IN, i % 3};
        ck_assert(spk_run_inject(run, &right[step], 1, &err));
    }
    ck_assert(spk_run_set_recording(run, HIDDEN, false, &err) &&
              spk_run_set_recording(run, OUT, false, &err));
    advance(STEPS);
    expect_spikes(right, STEPS);
}
END_TEST

START_TEST(wrong_calls_are_refused_and_change_nothing)
{
    advance(5);
    refused(spk_run_inject(run, (spk_spike[]){{5, IN, 0}, {4, IN, 0}}, 2, &err), "spikes[1]: step 4 is over");
    refused(spk_run_inject(run, &(spk_spike){5, IN, 3}, 1, &err), "no neuron 3: its neurons are 0 to 2");
    refused(spk_run_inject(run, &(spk_spike){5, 3, 0}, 1, &err), "no population 3");
    refused(spk_run_inject(run, &(spk_spike){UINT32_MAX, IN, 0}, 1, &err), "step 4294967295 is past");
    refused(spk_run_set_poisson(run, IN, 1.5, 0, &err), "outside 0 to 1");
    refused(spk_run_set_poisson(run, IN, NAN, 0, &err), "outside 0 to 1");
    refused(spk_run_set_poisson(run, 3, 0.5, 0, &err), "no population 3");
    refused(spk_run_set_recording(run, 3, true, &err), "no population 3");
    refused(spk_run_add_probe(run, IN, 0, &err), "is on the host");
    refused(spk_run_add_probe(run, OUT, 3, &err), "no neuron 3");
    refused(spk_run_read_state(run, 3, NULL, NULL, NULL, &err), "no population 3");
    refused(spk_run_advance(run, UINT32_MAX - 4, NULL, &err), "over a run's limit");
    advance(5);
    size_t count;
    spk_run_spikes(run, &count);
    ck_assert_uint_eq(count, 0);
}
END_TEST

static uint32_t poisson_spikes(double rate, uint64_t seed, uint32_t steps_per_call, uint32_t counts[3])
{
    ck_assert(restart() && spk_run_set_poisson(run, IN, 0.9, 5, &err)); /* to be replaced */
    ck_assert(spk_run_set_poisson(run, IN, rate, seed, &err));
    while (spk_run_steps(run) < 40000)
        advance(steps_per_call);
    ck_assert(spk_run_read_state(run, IN, NULL, NULL, counts, &err));
    return counts[0] + counts[1] + counts[2];
}

START_TEST(poisson_input_has_its_rate_in_every_neuron)
{
    uint32_t counts[3];
    for (const double *rate = (double[]){0.002, 0.1, 0.5, 0.97, 0}; *rate > 0; rate++) {
        poisson_spikes(*rate, 1, 40000, counts);
        for (int n = 0; n < 3; n++)
            ck_assert_double_eq_tol(counts[n], 40000 * *rate, 4 * sqrt(40000 * *rate * (1 - *rate)));
    }
    ck_assert_uint_eq(poisson_spikes(0, 1, 40000, counts), 0);
    ck_assert_uint_eq(poisson_spikes(1e-30, 1, 40000, counts), 0);
    ck_assert_uint_eq(poisson_spikes(1, 1, 40000, counts), 120000);
}
END_TEST

START_TEST(poisson_input_depends_on_its_seed_and_not_on_the_calls)
{
    uint32_t whole[3], in_chunks[3], other[3];
    poisson_spikes(0.3, 1, 40000, whole);
    poisson_spikes(0.3, 1, 400, in_chunks);
    poisson_spikes(0.3, 2, 40000, other);
    ck_assert_mem_eq(whole, in_chunks, sizeof whole);
    ck_assert_mem_ne(whole, other, sizeof whole);
}
END_TEST

START_TEST(every_stored_synapse_of_a_spike_is_counted)
{
    /* Lists of 3 with a filler; of 1 and 2, the second on the other chip; and of 1. */
    const spk_spike given[] = {{0, IN, 2}, {1, IN, 2}, {1, HIDDEN, 0}, {2, OUT, 0}};
    ck_assert(spk_run_inject(run, given, COUNT_OF(given), &err) &&
              spk_run_set_recording(run, IN, false, &err));
    advance(7);
    spk_activity activity;
    ck_assert(spk_run_activity(run, NULL, &activity, &err));
    ck_assert_uint_eq(activity.spikes, 4);
    ck_assert_uint_eq(activity.messages, 5);
    ck_assert_uint_eq(activity.off_chip_messages, 1);
    ck_assert_uint_eq(activity.synaptic_operations, 10);
    ck_assert_double_eq_tol(activity.per_step.synapse_pj, 10 * 23.6 / 7, 1e-9);

    collected output = {0};
    ck_assert(spk_run_show(run, SPK_SHOW_TEXT, collect_into(&output), NULL, &err));
    ck_assert(spk_run_show(run, SPK_SHOW_JSON, collect_into(&output), NULL, &err));
    ck_assert(strstr(output.bytes.items,
                     "Ran 7 steps: 4 spikes, 5 messages, 0 hops and 10 synaptic operations.\n"));
    ck_assert(strstr(output.bytes.items, "\"size\": 3, \"spikes\": 2"));
    pool_free(&output.memory);
}
END_TEST

static bool stop_when_under_way(void *context, const char *stage, uint64_t done, uint64_t total)
{
    (void)context, (void)stage, (void)total;
    return done == 0;
}

START_TEST(a_cancelled_run_goes_on_where_it_stopped)
{
    enum { STEPS = 400000 };
    int32_t right[3], voltages[3];
    ck_assert(spk_run_set_poisson(run, IN, 0.5, 1, &err));
    advance(STEPS);
    ck_assert(spk_run_read_state(run, OUT, NULL, right, NULL, &err));

    ck_assert(restart() && spk_run_set_poisson(run, IN, 0.5, 1, &err));
    ck_assert(!spk_run_advance(run, STEPS, &(spk_job){.progress = stop_when_under_way}, &err));
    ck_assert_int_eq(err.status, SPK_CANCELLED);
    ck_assert(spk_run_steps(run) > 0 && spk_run_steps(run) < STEPS);
    advance(STEPS - spk_run_steps(run));
    ck_assert(spk_run_read_state(run, OUT, NULL, voltages, NULL, &err));
    ck_assert_mem_eq(voltages, right, sizeof right);
}
END_TEST

/* Changes one field of the tables, so that the image has right checksums and wrong content. */
#define SPOIL(block, field, value, cause)                                                                    \
    do {                                                                                                     \
        __auto_type before = mapping->blocks[block].field;                                                   \
        mapping->blocks[block].field = value;                                                                \
        refused(restart(), cause);                                                                           \
        mapping->blocks[block].field = before;                                                               \
    } while (0)

START_TEST(tables_that_do_not_hold_together_are_refused)
{
    SPOIL(HOST_BLOCK, neurons[2].atom, 4, "has no list for atom 4");
    SPOIL(HOST_BLOCK, output_axons[0].type, SPK_POP32, "its type is not that of input axon 0");
    SPOIL(HIDDEN_CORE, neurons[0].atom, 1, "has no list for atom 1");
    SPOIL(HIDDEN_CORE, input_axons[1].ptr, 9000, "has no list for atom 0");
    SPOIL(HIDDEN_CORE, memory[3], UINT64_MAX, "word 3");
    SPOIL(OUT_CORE, neurons[1].neuron, 0, "neuron 0 of population \"out\" is placed twice");
    SPOIL(OUT_CORE, memory[1], pack_fields((int[]){1, 6, 1, 4, 2, 6, 0, 2, 1, 4, 15, 4, 0, 0}),
          "a delay of 15");
    mapping->blocks[HIDDEN_CORE].core.delay_bits = 6;
    SPOIL(HIDDEN_CORE, input_axons[2].base, 128, "names compartment 128");
}
END_TEST

START_TEST(a_list_that_nobody_sends_to_may_hold_anything)
{
    mapping->blocks[HOST_BLOCK].neurons[1].atom = 0;
    mapping->blocks[HIDDEN_CORE].memory[1] = UINT64_MAX;
    ck_assert_msg(restart(), "%s", err.message);
    ck_assert(spk_run_set_poisson(run, IN, 1, 0, &err));
    advance(2);
    int32_t currents[2];
    ck_assert(spk_run_read_state(run, HIDDEN, currents, NULL, NULL, &err));
    ck_assert_mem_eq(currents, ((int32_t[]){(1 + 1 + 5) * 64, (2 + 2) * 64}), sizeof currents);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_soft_reset_keeps_the_excess_and_a_delay_is_kept);
    tcase_add_test(tests, an_injected_spike_does_not_reset_and_comes_once);
    tcase_add_test(tests, spikes_injected_in_any_order_come_in_their_steps);
    tcase_add_test(tests, wrong_calls_are_refused_and_change_nothing);
    tcase_add_test(tests, poisson_input_has_its_rate_in_every_neuron);
    tcase_add_test(tests, poisson_input_depends_on_its_seed_and_not_on_the_calls);
    tcase_add_test(tests, every_stored_synapse_of_a_spike_is_counted);
    tcase_add_test(tests, a_cancelled_run_goes_on_where_it_stopped);
    tcase_add_test(tests, tables_that_do_not_hold_together_are_refused);
    tcase_add_test(tests, a_list_that_nobody_sends_to_may_hold_anything);
}
