/* A mapped network must spike exactly as a plain simulation of the unmapped one. */
#include <string.h>

#include <synpack/synpack.h>

#include "base/numbers.h"
#include "network/network.h"
#include "run/fuse.h"
#include "run/inner_loops.h"
#include "run/run.h"
#include "support/matching_run.h"
#include "support/network_maker.h"
#include "support/plain_simulation.h"
#include "support/random_network.h"
#include "support/small_image.h"
#include "support/suite.h"

static spk_error err;

static void compare(const spk_network *network, const spk_image *image, trial how, reached *total)
{
    REQUIRE(run_matches(network, image, how, total, &err), "seed %d: %s", (int)how.seed, err.message);
}

static spk_image *map_or_fail(const spk_network *network, uint64_t seed)
{
    spk_image *image = spk_network_map(network, NULL, &(spk_job){.threads = 1}, &err);
    REQUIRE(image, "seed %d: %s", (int)seed, err.message);
    return image;
}

static reached compare_random_networks(uint64_t first_seed, uint32_t count, uint32_t scale, uint32_t steps)
{
    reached total = {0};
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        spk_network *network = random_network(seed, scale);
        spk_image *image = map_or_fail(network, seed);
        compare(network, image, (trial){seed, steps, 1 + (int)(seed % 4), seed % 3}, &total);
        spk_image_free(image);
        spk_network_free(network);
    }
    return total;
}

START_TEST(small_random_networks_match_on_every_instruction_set)
{
    reached total = compare_random_networks(0, 300, 60, 100);
    ck_assert_uint_gt(total.spikes, 100000);
    ck_assert_uint_gt(total.wraps, 100);
    ck_assert_uint_gt(total.fused, 50);
    ck_assert_uint_gt(total.clamps, 100);
}
END_TEST

START_TEST(networks_of_many_cores_match_on_any_number_of_threads)
{
    ck_assert_uint_gt(compare_random_networks(1000, 12, 3000, 100).spikes, 100000);
    ck_assert_uint_gt(compare_random_networks(2001, 3, 20000, 100).spikes, 100000);
}
END_TEST

/* It has what the mapper never writes: pop16 axons, a split weight and a synapse to an empty compartment. */
START_TEST(a_hand_written_image_on_two_chips_matches)
{
    small_mapping *mapping = small_mapping_create();
    spk_image *image = small_mapping_image(mapping, &err);
    reached total = {0};
    for (unsigned rank = 0; inner_loops_available(rank); rank++)
        compare(mapping->network, image, (trial){rank, 2000, 2, rank}, &total);
    ck_assert_uint_gt(total.spikes, 2000);
    spk_image_free(image);
    small_mapping_free(mapping);
}
END_TEST

/* Neurons that fire by their bias, each with `fan_in` random sources and delays from `delay` to twice that.
 */
static spk_network *busy_network(uint32_t size, uint32_t fan_in, uint32_t delay)
{
    pool memory = {0};
    size_t edges = (size_t)size * fan_in;
    int32_t *pre = POOL_NEW(&memory, int32_t, 4 * edges), *post = pre + edges;
    int32_t *weights = post + edges, *delays = weights + edges;
    rng random = {7};
    for (size_t i = 0; i < edges; i++) {
        pre[i] = (int32_t)rng_below(&random, size);
        post[i] = (int32_t)(i % size);
        weights[i] = (int32_t)rng_below(&random, 200) - 100;
        delays[i] = (int32_t)(delay + rng_below(&random, delay + 1));
    }
    const spk_population_spec cells = {
        .name = "cells", .rank = 1, .shape = {size}, .bias = {.data = &(int32_t){4000}, .type = SPK_INT32}};
    const spk_projection_spec loops = {.from = "cells",
                                       .to = "cells",
                                       .type = SPK_PROJECTION_SPARSE,
                                       .weights = {weights, SPK_INT32, 1, {edges}},
                                       .delays = {delays, SPK_INT32, 1, {edges}},
                                       .pre = {pre, SPK_INT32, 1, {edges}},
                                       .post = {post, SPK_INT32, 1, {edges}}};
    spk_network *network = spk_network_create(NULL, &err);
    ck_assert(spk_network_add_population(network, &cells, &err) &&
              spk_network_add_projection(network, &loops, &err));
    pool_free(&memory);
    return network;
}

/* A long delay leaves a core 128 compartments, so these neurons need a second chip. */
START_TEST(spikes_cross_between_chips)
{
    spk_network *network = busy_network(129 * 128, 1, 31);
    spk_image *image = map_or_fail(network, 0);
    ck_assert_uint_gt(spk_image_summary(image)->off_chip_messages, 0);
    reached total = {0};
    compare(network, image, (trial){1, 200, 7, 0}, &total);
    ck_assert_uint_gt(total.spikes, 300000);
    spk_image_free(image);
    spk_network_free(network);
}
END_TEST

START_TEST(steps_that_threads_share_match)
{
    spk_network *network = busy_network(8000, 20, 3);
    spk_image *image = map_or_fail(network, 0);
    reached total = {0};
    for (int threads = 2; threads <= 8; threads += 3)
        compare(network, image, (trial){threads, 150, threads, 0}, &total);
    ck_assert_uint_gt(total.spikes, 300000);
    spk_image_free(image);
    spk_network_free(network);
}
END_TEST

/* Gives the last place in the store that is used, which is about its size. */
static uint32_t compare_fused(spk_network *network, unsigned loops_rank)
{
    spk_image *image = map_or_fail(network, 0);
    compare(network, image, (trial){2, 12, 1, loops_rank}, &(reached){0});
    machine chip = {0};
    ck_assert(machine_load(&chip, image, (machine_options){1, BY_MESSAGES, false}, NULL, &err) &&
              machine_fuse(&chip, INT32_MAX, &err));
    uint32_t last = 0;
    for (size_t slot = 0; slot < (size_t)chip.group_count * LANES; slot++)
        last = MAX(last, chip.fusion->neurons[slot].row);
    machine_free(&chip);
    spk_image_free(image);
    spk_network_free(network);
    return last;
}

START_TEST(matrices_and_kernels_are_fused_and_a_kernel_stays_shared)
{
    network_maker dense = maker_start(1), shared = maker_start(1);
    dense.weights = _i % 2 ? WEIGHTS_EVEN : dense.weights;
    dense.soft_reset = _i < 2;
    uint32_t inputs = maker_flat(&dense, 60);
    maker_dense(&dense, inputs, maker_flat(&dense, 2100));
    ck_assert_uint_gt(compare_fused(dense.network, (unsigned)_i), 59 * 2100);
    maker_conv(&shared, maker_grid(&shared, 12, 12, 4), 32, 3, 1);
    ck_assert_uint_lt(compare_fused(shared.network, (unsigned)_i),
                      12 * 12 * 4 * 9 * 32 / 2); /* half a byte a synapse */
}
END_TEST

/* With no input but its bias, the neuron fires at the rate that one subtraction a spike gives. */
START_TEST(a_soft_reset_acts_once_though_the_current_lasts)
{
    const spk_population_spec cell = {.name = "cell",
                                      .rank = 1,
                                      .shape = {1},
                                      .soft_reset = true,
                                      .threshold = {.data = &(int32_t){400}, .type = SPK_INT32},
                                      .current_decay = {.data = &(int32_t){1023}, .type = SPK_INT32},
                                      .bias = {.data = &(int32_t){64 * 50}, .type = SPK_INT32}};
    spk_network *network = spk_network_create("", &err);
    ck_assert(spk_network_add_population(network, &cell, &err));
    spk_image *image = map_or_fail(network, 0);
    ck_assert_msg(spk_image_verify(image, network, NULL, &err), "%s", err.message);
    reached total = {0};
    compare(network, image, (trial){1, 50, 1, 0}, &total);

    spk_run *run = spk_run_create(image, NULL, &err);
    uint32_t count;
    ck_assert(spk_run_advance(run, 801, NULL, &err) && spk_run_read_state(run, 0, NULL, NULL, &count, &err));
    ck_assert_uint_eq(count, 801 * 50 / 400);
    spk_run_free(run);
    spk_image_free(image);
    spk_network_free(network);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, small_random_networks_match_on_every_instruction_set);
    tcase_add_test(tests, networks_of_many_cores_match_on_any_number_of_threads);
    tcase_add_test(tests, a_hand_written_image_on_two_chips_matches);
    tcase_add_test(tests, a_soft_reset_acts_once_though_the_current_lasts);
    tcase_add_loop_test(tests, matrices_and_kernels_are_fused_and_a_kernel_stays_shared, 0, 3);
    tcase_add_test(tests, spikes_cross_between_chips);
    tcase_add_test(tests, steps_that_threads_share_match);
}
