/* The time of a step, as the summary keeps it and as a run meters it, against the estimate from rates. */
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "chip/links.h"
#include "image/build.h"
#include "support/random_network.h"
#include "support/small_image.h"
#include "support/suite.h"

static spk_error err;

static spk_image *mapped(spk_network *network)
{
    spk_image *image = spk_network_map(network, NULL, NULL, &err);
    ck_assert_msg(image, "%s", err.message);
    spk_network_free(network);
    return image;
}

static spk_image *reopened(spk_image *image)
{
    collected file = {0};
    ck_assert(spk_image_write_bytes(image, collect_into(&file), &err));
    spk_image_free(image);
    image = spk_image_read_bytes(file.bytes.items, file.bytes.count, &err);
    ck_assert_msg(image, "%s", err.message);
    pool_free(&file.memory);
    return image;
}

START_TEST(the_directory_keeps_the_estimate_of_the_tables)
{
    spk_image *image = reopened(mapped(random_network(_i, _i % 3 ? 100 : 2000)));
    spk_traffic surveyed;
    collected kept = {0}, found = {0};
    ck_assert(spk_image_traffic(image, NULL, NULL, &surveyed, &err) &&
              spk_image_show_traffic(image, &surveyed, SPK_SHOW_JSON, collect_into(&found), &err) &&
              spk_image_show_traffic(image, spk_image_summary(image)->per_step, SPK_SHOW_JSON,
                                     collect_into(&kept), &err));
    ck_assert_str_eq(kept.bytes.items, found.bytes.items);
    pool_free(&kept.memory);
    pool_free(&found.memory);
    spk_image_free(image);
}
END_TEST

/* Runs one more step, and estimates it with its spikes as the rates. */
static spk_traffic next_step(spk_run *run, const spk_image *image, const spk_job *job)
{
    pool memory = {0};
    double **rates = POOL_NEW(&memory, double *, spk_image_summary(image)->populations);
    for (uint32_t p = 0; p < spk_image_summary(image)->populations; p++)
        rates[p] = POOL_NEW(&memory, double, spk_image_population(image, p)->size);
    spk_run_clear_recording(run);
    ck_assert(spk_run_advance(run, 1, job, &err));
    size_t count;
    const spk_spike *spikes = spk_run_spikes(run, &count);
    for (size_t i = 0; i < count; i++)
        rates[spikes[i].population][spikes[i].neuron] = 1;
    spk_traffic traffic;
    ck_assert(spk_image_traffic(image, (const double *const *)rates, NULL, &traffic, &err));
    pool_free(&memory);
    return traffic;
}

/* Returns what set the last step's time. */
static spk_bottleneck check_meter(spk_image *image, int threads, double rate)
{
    enum { STEPS = 5 };
    const spk_job job = {.threads = threads};
    spk_run *run = spk_run_create(image, &job, &err);
    spk_run_set_wrapping(run, true);
    ck_assert(spk_run_set_poisson(run, 0, rate, 1, &err) && spk_run_advance(run, 3, &job, &err));
    spk_run_reset(run);
    spk_traffic step;
    double total_ns = 0;
    for (int i = 0; i < STEPS; i++) {
        step = next_step(run, image, &job);
        total_ns += step.step_ns;
    }
    spk_activity activity;
    ck_assert(spk_run_activity(run, &job, &activity, &err));
    ck_assert_double_eq_tol(activity.per_step.step_ns, total_ns / STEPS, 1e-3);
    spk_run_free(run);
    spk_image_free(image);
    return step.bottleneck;
}

START_TEST(a_run_prices_each_step_by_its_own_spikes)
{
    check_meter(mapped(random_network(50 + _i, _i % 2 ? 100 : 3000)), 1 + _i % 3, 0.3);
}
END_TEST

/* Each of the first cores sends every spike to one of its own, in the mesh's far half. */
static spk_image *crossing_pairs(void)
{
    enum { PAIRS = 8, NEURONS = 16, FAN = 20, FAR = 112 };
    spk_network *network = spk_network_create("", NULL);
    for (int i = 0; i < 2; i++)
        ck_assert(spk_network_add_population(
            network,
            &(spk_population_spec){.name = i ? "far" : "near", .rank = 1, .shape = {PAIRS * NEURONS}}, &err));
    spk_image *image = image_create(network, NULL, 2 * PAIRS, 0, &err);
    for (uint32_t index = 0; index < 2 * PAIRS; index++) {
        const uint32_t far = index / PAIRS, pair = index % PAIRS;
        spk_neuron neurons[NEURONS];
        spk_output_axon axons[FAN];
        for (uint32_t n = 0; n < NEURONS; n++)
            neurons[n] = (spk_neuron){far, pair * NEURONS + n, .axon_count = far ? 0 : FAN, .compartment = n};
        for (int i = 0; i < FAN; i++)
            axons[i] = (spk_output_axon){.core = FAR + pair};
        const spk_core core = {.core = far * FAR + pair,
                               .delay_bits = 3,
                               .memory = &(uint64_t){0},
                               .word_count = 1,
                               .input_axons = &(spk_input_axon){.length = 1},
                               .input_axon_count = 1,
                               .output_axons = axons,
                               .output_axon_count = FAN,
                               .profiles = &(spk_profile){.threshold = 9, .refractory = 1},
                               .profile_count = 1,
                               .neurons = neurons,
                               .neuron_count = NEURONS};
        ck_assert_msg(image_store_core(image, index, &core, &err), "%s", err.message);
    }
    ck_assert_msg(image_finish(image, &(mapping_facts){0}, &err), "%s", err.message);
    spk_network_free(network);
    return image;
}

START_TEST(a_link_can_set_the_time_of_a_run)
{
    ck_assert_int_eq(check_meter(crossing_pairs(), 1, 1), SPK_LINK);
}
END_TEST

START_TEST(a_message_loads_the_links_along_x_and_then_y)
{
    static const uint32_t meshes[][2] = {{8, 4}, {3, 5}, {1, 7}, {6, 1}};
    spk_chip chip = *spk_chip_default();
    const int height = (int)(chip.mesh_height = meshes[_i][1]);
    chip.mesh_width = meshes[_i][0];
    for (int from = 0; from < (int)chip_tiles(&chip); from++) {
        for (int to = 0; to < (int)chip_tiles(&chip); to++) {
            double to_tile[MOST_CHIP_CORES] = {0};
            to_tile[to] = 1;
            tile_links links[MOST_CHIP_CORES] = {0};
            links_add(&chip, links, from, to_tile);
            int x = from / height, y = from % height;
            for (; x != to / height; x += x < to / height ? 1 : -1)
                links[x * height + y].messages[x < to / height ? EAST : WEST]--;
            for (; y != to % height; y += y < to % height ? 1 : -1)
                links[x * height + y].messages[y < to % height ? SOUTH : NORTH]--;
            ck_assert_mem_eq(links, (tile_links[MOST_CHIP_CORES]){0}, sizeof links);
        }
    }
}
END_TEST

static bool summary_has(const spk_image *image, const char *text)
{
    collected output = {0};
    ck_assert(spk_image_show_summary(image, SPK_SHOW_BRIEF, collect_into(&output), &err));
    bool found = strstr(output.bytes.items, text);
    pool_free(&output.memory);
    return found;
}

static spk_image *unconnected(uint32_t neurons)
{
    spk_network *network = spk_network_create("", NULL);
    ck_assert(spk_network_add_population(
        network, &(spk_population_spec){.name = "a", .rank = 1, .shape = {neurons}}, &err));
    return mapped(network);
}

START_TEST(the_summary_offers_spare_cores_only_where_they_would_gain_much)
{
    spk_image *image = unconnected(1000), *tiny = unconnected(10);
    ck_assert(
        summary_has(image, "and 41.5 µs, if every neuron fires in every step. The time is set by what core"));
    ck_assert(summary_has(image, "With --chips 1, the 127 spare cores could make it much faster: even work "
                                 "on all 128 would take 2.11 µs."));
    ck_assert(!summary_has(tiny, "spare"));
    image_mark_budgeted(image);
    image = reopened(image);
    ck_assert(!summary_has(image, "spare"));
    spk_image_free(image);
    spk_image_free(tiny);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_directory_keeps_the_estimate_of_the_tables, 0, 6);
    tcase_add_loop_test(tests, a_run_prices_each_step_by_its_own_spikes, 0, 6);
    tcase_add_test(tests, a_link_can_set_the_time_of_a_run);
    tcase_add_loop_test(tests, a_message_loads_the_links_along_x_and_then_y, 0, 4);
    tcase_add_test(tests, the_summary_offers_spare_cores_only_where_they_would_gain_much);
}
