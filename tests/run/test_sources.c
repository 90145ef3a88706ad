/* Poisson sources, starting voltages, and spikes that go without messages. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "network/attribute.h"
#include "network/network.h"
#include "run/direct.h"
#include "run/run.h"
#include "support/checksum.h"
#include "support/plain_simulation.h"
#include "support/random_network.h"
#include "support/reading.h"
#include "support/suite.h"

static spk_error err;

static spk_image *must_map(const spk_network *network)
{
    spk_image *image = spk_network_map(network, NULL, NULL, &err);
    ck_assert_msg(image, "%s", err.message);
    return image;
}

static spk_run *start_recording_all(const spk_image *image, delivery way, const spk_job *job)
{
    spk_run *run = run_create(image, way, job, &err);
    ck_assert_msg(run, "%s", err.message);
    for (uint32_t p = 0; p < spk_image_summary(image)->populations; p++)
        ck_assert(spk_run_set_recording(run, p, true, &err));
    return run;
}

static spk_image *sources_alone(uint32_t size, const char *hz)
{
    spk_network *network =
        must_read(scratch_json("net.json",
                               "{'synpack': 1, 'dt': 1, 'populations': [{'name': 'a', 'size': %u, 'host': "
                               "true, 'poisson_hz': %s}, {'name': 'b', 'size': 1}]}",
                               size, hz),
                  NULL);
    spk_image *image = must_map(network);
    spk_network_free(network);
    return image;
}

/* Mean, variance and skew of a Poisson count are all one number. Neighbours in space and time are
 * independent. */
START_TEST(counts_are_poisson)
{
    enum { SIZE = 333, STEPS = 300 };
    static const double means[] = {0.01, 0.3, 2, 40, 1000};
    const double mean = means[_i], draws = SIZE * STEPS, slack = 5 / sqrt(draws);
    char hz[32];
    snprintf(hz, sizeof hz, "%d", (int)(mean * 1000));
    spk_image *image = sources_alone(SIZE, hz);
    spk_run *run = spk_run_create(image, NULL, &err);
    uint32_t before[SIZE] = {0}, totals[SIZE];
    double earlier[SIZE] = {0}, moments[3] = {0}, beside = 0, after = 0;
    for (int step = 0; step < STEPS; step++) {
        REQUIRE(spk_run_advance(run, 1, NULL, &err) && spk_run_read_state(run, 0, NULL, NULL, totals, &err),
                "%s", err.message);
        for (int n = 0; n < SIZE; before[n] = totals[n], n++) {
            double z = (totals[n] - before[n] - mean) / sqrt(mean);
            for (int power = 0; power < 3; power++)
                moments[power] += pow(z, power + 1) / draws;
            beside += n ? z * earlier[n - 1] / draws : 0;
            after += z * earlier[n] / draws;
            earlier[n] = z;
        }
    }
    ck_assert_double_eq_tol(moments[0], 0, slack);
    ck_assert_double_eq_tol(moments[1], 1, slack * sqrt(2 + 1 / mean));
    ck_assert_double_eq_tol(moments[2], 1 / sqrt(mean), slack * sqrt(15 + 24 / mean + 1 / mean / mean));
    ck_assert(fabs(beside) < slack && fabs(after) < slack);
    size_t recorded;
    spk_run_spikes(run, &recorded);
    ck_assert_uint_eq(recorded, 0);
    spk_run_free(run);
    spk_image_free(image);
}

START_TEST(each_source_may_have_its_own_rate_and_a_seed_changes_the_draws)
{
    spk_image *image = sources_alone(3, "[0, 100, 900000]");
    spk_run *run = spk_run_create(image, NULL, &err);
    uint32_t totals[3][3];
    for (int i = 0; i < 3; i++) {
        spk_run_set_seed(run, i == 1);
        spk_run_reset(run);
        ck_assert(spk_run_advance(run, 4000, NULL, &err) &&
                  spk_run_read_state(run, 0, NULL, NULL, totals[i], &err));
        ck_assert(totals[i][0] == 0 && fabs(totals[i][1] - 400.0) < 100 && fabs(totals[i][2] - 3.6e6) < 1e4);
    }
    ck_assert(totals[0][2] != totals[1][2] && totals[0][2] == totals[2][2]);
    ck_assert(!spk_run_advance(run, 5000000, NULL, &err) &&
              strstr(err.message, "over a run's limit")); /* a count would wrap */
    spk_run_free(run);
    spk_image_free(image);
}

/* It has steady and occasional sources, a soft reset, and both rows of one weight and rows of many. */
static spk_network *driven_network(void)
{
    return must_read(
        scratch_json(
            "net.json",
            "{'synpack': 1, 'step_ms': 1, 'seed': 5, 'populations': ["
            "{'name': 'steady', 'size': 2500, 'host': true, 'poisson_hz': {'uniform': [0, 3000]}},"
            "{'name': 'a', 'size': 2500, 'start_voltage': {'uniform': [-9000, 40000]}, 'neuron': "
            "{'voltage_decay': 300, 'refractory': 3}},"
            "{'name': 'rare', 'size': 90, 'host': true, 'poisson_hz': 40},"
            "{'name': 'few', 'size': 3, 'host': true, 'poisson_hz': 900},"
            "{'name': 'b', 'size': 150, 'start_voltage': 777, 'neuron': {'current_decay': 900, 'reset': "
            "'soft'}}], 'projections': ["
            "{'from': 'steady', 'to': 'a', 'type': 'one_to_one', 'weights': {'uniform': [0, 90]}},"
            "{'from': 'steady', 'to': 'b', 'type': 'random', 'in_degree': 3, 'weights': 9, 'delays': "
            "{'uniform': [0, 5]}},"
            "{'from': 'rare', 'to': 'a', 'type': 'random', 'out_degree': 200, 'weights': 30, 'delays': 11},"
            "{'from': 'few', 'to': 'b', 'type': 'dense', 'weights': {'normal': [0, 9]}},"
            "{'from': 'a', 'to': 'a', 'type': 'random', 'out_degree': 40, 'weights': -7, 'delays': 2},"
            "{'from': 'b', 'to': 'a', 'type': 'random', 'out_degree': 50, 'weights': {'normal': [0, 40]}, "
            "'delays': {'uniform': [0, 62]}}]}"),
        NULL);
}

/* Sends the sources' recorded spikes of the step that the plain simulation just took, and compares the
 * others. */
static const spk_spike *follow_step(plain_simulation *plain, const spk_spike *next, const spk_spike *end,
                                    uint32_t *counts)
{
    const population *pops = plain->network->populations.items;
    memset(counts, 0, plain->network->neuron_count * sizeof *counts);
    for (; next < end && next->step == plain->step - 1; next++)
        counts[pops[next->population].first + next->neuron]++;
    for (const population *pop = pops; pop < VEC_END(&plain->network->populations); pop++)
        for (uint32_t id = pop->first; !pop->host && id < pop->first + pop->size; id++)
            REQUIRE(counts[id] == plain->neurons[id].spiked, "step %u: neuron %u differs", plain->step - 1,
                    id);
    for (const plain_synapse *own = plain->synapses.items; own < VEC_END(&plain->synapses); own++)
        if (!plain->neurons[own->from].spiked)
            plain->neurons[own->to].arriving[(plain->step + (uint32_t)own->delay) % 64] +=
                (int64_t)counts[own->from] * own->weight;
    return next;
}

static void compare_with_plain(const spk_network *network, const spk_run *run)
{
    plain_simulation plain = plain_start(network);
    uint32_t *counts = POOL_NEW(&plain.memory, uint32_t, network->neuron_count);
    for (const population *pop = network->populations.items; pop < VEC_END(&network->populations); pop++)
        for (uint32_t n = 0; n < pop->size; n++)
            plain.neurons[pop->first + n].voltage =
                (int64_t)value_of_neuron(pop->attributes[SPK_START_VOLTAGE], n);
    size_t count;
    const spk_spike *next = spk_run_spikes(run, &count), *end = next + count;
    while (plain.step < spk_run_steps(run)) {
        plain_step(&plain);
        next = follow_step(&plain, next, end, counts);
    }
    ck_assert(next == end);
    pool_free(&plain.memory);
}

static void expect_same_activity(const spk_activity *a, const spk_activity *b)
{
    ck_assert(a->spikes == b->spikes && a->messages == b->messages && a->hops == b->hops &&
              a->off_chip_messages == b->off_chip_messages &&
              a->synaptic_operations == b->synaptic_operations && a->wraps == b->wraps);
    ck_assert_double_eq(a->per_step.step_ns, b->per_step.step_ns);
    ck_assert_double_eq_tol(a->per_step.energy_pj, b->per_step.energy_pj,
                            a->per_step.energy_pj * 1e-9 + 1e-9);
    ck_assert_double_eq_tol(a->per_step.steady_ns, b->per_step.steady_ns, 1e-6);
}

START_TEST(a_driven_network_matches_a_plain_simulation_either_way_and_on_any_threads)
{
    spk_network *network = driven_network();
    spk_image *image = must_map(network);
    spk_activity activities[4];
    uint32_t checksums[4] = {0};
    for (int i = 0; i < 4; i++) {
        const spk_job job = {.threads = 1 + i / 2 * 2};
        spk_run *run = start_recording_all(image, i % 2 ? DIRECTLY : BY_MESSAGES, &job);
        ck_assert(spk_run_advance(run, (uint32_t)i * 5, &job, &err));
        spk_run_reset(run);
        ck_assert(spk_run_inject(run, (spk_spike[]){{3, 0, 8}, {3, 2, 8}}, 2, &err));
        ck_assert_msg(spk_run_advance(run, 70, &job, &err) &&
                          spk_run_activity(run, &job, &activities[i], &err),
                      "%s", err.message);
        size_t count;
        const spk_spike *spikes = spk_run_spikes(run, &count);
        spk_sink sink = checksum_sink(&checksums[i]);
        sink.write(sink.context, spikes, count * sizeof *spikes);
        ck_assert(checksums[i] == checksums[0] && count == activities[i].spikes);
        expect_same_activity(&activities[i], &activities[0]);
        if (i == 0)
            compare_with_plain(network, run);
        spk_run_free(run);
    }
    spk_image_free(image);
    spk_network_free(network);
}

START_TEST(random_networks_cost_the_same_with_and_without_messages)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        spk_network *network = random_network(seed, seed % 4 ? 100 : 1000);
        spk_image *image = must_map(network);
        spk_activity activities[2];
        for (int way = 0; way < 2; way++) {
            spk_run *run = run_create(image, way ? DIRECTLY : BY_MESSAGES, NULL, &err);
            spk_run_set_wrapping(run, true);
            ck_assert(spk_run_set_poisson(run, 0, 0.3, seed, &err) && spk_run_advance(run, 30, NULL, &err) &&
                      spk_run_activity(run, NULL, &activities[way], &err));
            spk_run_free(run);
        }
        expect_same_activity(&activities[0], &activities[1]);
        spk_image_free(image);
        spk_network_free(network);
    }
}

START_TEST(several_spikes_in_a_step_can_wrap_a_sum)
{
    spk_network *network = must_read(
        scratch_json("net.json",
                     "{'synpack': 1, 'step_ms': 1, 'populations': [{'name': 'a', 'size': 1, 'host': true, "
                     "'poisson_hz': 50000}, {'name': 'b', 'size': 1}],"
                     "'projections': [{'from': 'a', 'to': 'b', 'type': 'dense', 'weights': 2000}]}"),
        NULL);
    spk_image *image = must_map(network);
    spk_run *run = spk_run_create(image, NULL, &err);
    ck_assert(!run->chip.direct->for_all && !spk_run_advance(run, 9, NULL, &err) &&
              err.status == SPK_OVERFLOW);
    spk_run_free(run);
    spk_image_free(image);
    spk_network_free(network);
}

/* Offsets have 16 bits, and so has the count of a stretch. */
START_TEST(a_row_holds_any_synapses)
{
    enum { SLOTS = 70000, COUNT = 3 * SLOTS };
    pool memory = {0};
    direct_synapse *synapses = POOL_NEW(&memory, direct_synapse, COUNT);
    uint32_t *sums = POOL_NEW(&memory, uint32_t, COUNT);
    char *bytes = POOL_NEW(&memory, char, row_bytes(COUNT));
    for (uint32_t i = 0; i < COUNT; i++)
        synapses[i] = (direct_synapse){i, (int16_t)(i < 2 * SLOTS ? -3 : 1 + (int)i % 2)};
    const char *end = row_write(bytes, synapses, COUNT, SLOTS);
    ck_assert_int_lt(end - bytes, SLOTS * 10 + 100);
    row_add((turned_ring){sums, COUNT, 2 * SLOTS}, (shard_slice){bytes, end}, (shard_slice){bytes, end});
    for (uint32_t i = 0; i < COUNT; i++)
        REQUIRE((int32_t)sums[(i + 2 * SLOTS) % COUNT] == synapses[i].weight, "cell %u", i);
    pool_free(&memory);
}

START_TEST(only_short_lists_go_without_messages)
{
    spk_network *network = must_read(
        scratch_json(
            "net.json",
            "{'synpack': 1, 'populations': [{'name': 'a', 'size': 2000}], 'projections': ["
            "{'from': 'a', 'to': 'a', 'type': 'random', 'out_degree': %d, 'weights': 1, 'delays': 62}]}",
            _i ? 300 : 30),
        NULL);
    spk_image *image = must_map(network);
    spk_run *run = spk_run_create(image, NULL, &err);
    ck_assert_int_eq(run->chip.direct == NULL, _i);
    spk_run_free(run);
    spk_image_free(image);
    spk_network_free(network);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_are_poisson, 0, 5);
    tcase_add_test(tests, each_source_may_have_its_own_rate_and_a_seed_changes_the_draws);
    tcase_add_test(tests, a_driven_network_matches_a_plain_simulation_either_way_and_on_any_threads);
    tcase_add_test(tests, random_networks_cost_the_same_with_and_without_messages);
    tcase_add_test(tests, several_spikes_in_a_step_can_wrap_a_sum);
    tcase_add_test(tests, a_row_holds_any_synapses);
    tcase_add_loop_test(tests, only_short_lists_go_without_messages, 0, 2);
}
