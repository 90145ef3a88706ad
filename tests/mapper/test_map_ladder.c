/* How the mappings of one network under different budgets compare. */
#include <math.h>

#include <synpack/synpack.h>

#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/random_network.h"
#include "support/suite.h"

static spk_traffic traffic_within(const spk_network *network, uint32_t budget, uint32_t *cores)
{
    spk_image *image = spk_network_map(network, &(spk_map_options){.max_cores = budget}, NULL, NULL);
    ck_assert_ptr_nonnull(image);
    spk_traffic traffic = *spk_image_summary(image)->per_step;
    *cores = spk_image_summary(image)->cores;
    ck_assert_uint_le(*cores, budget);
    spk_image_free(image);
    return traffic;
}

static void assert_no_longer_steps(spk_network *network, uint32_t least, uint32_t most, uint32_t stride)
{
    double shortest = INFINITY;
    for (uint32_t budget = least, cores; budget <= most; budget += stride) {
        double step = traffic_within(network, budget, &cores).step_ns;
        ck_assert_msg(step <= 1.03 * shortest, "%u cores take %.0f ns, but fewer %.0f", budget, step,
                      shortest);
        shortest = MIN(shortest, step);
    }
    spk_network_free(network);
}

START_TEST(a_larger_budget_never_slows_kernels)
{
    network_maker maker = maker_start(0);
    maker_conv(&maker, maker_conv(&maker, maker_grid(&maker, 10, 10, 4), 12, 3, 1), 10, 3, 2);
    assert_no_longer_steps(maker.network, 76, 86, 1);
}
END_TEST

START_TEST(a_larger_budget_never_slows_a_dense_layer)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 300);
    maker_dense(&maker, input, maker_flat(&maker, 90));
    assert_no_longer_steps(maker.network, 23, 27, 1);
}
END_TEST

/* Its kernels have many zeros, so its plans take them for twice as slow as they are. */
START_TEST(a_larger_budget_never_slows_what_plans_overestimate)
{
    assert_no_longer_steps(random_network(0, 600), 10, 16, 1);
}
END_TEST

START_TEST(budgets_between_two_rungs_get_the_same_plans)
{
    network_maker maker = maker_start(0);
    maker_conv(&maker, maker_grid(&maker, 32, 32, 8), 16, 3, 1);
    uint32_t on_rung, above;
    ck_assert_double_eq(traffic_within(maker.network, 64, &on_rung).step_ns,
                        traffic_within(maker.network, 67, &above).step_ns);
    ck_assert_uint_eq(on_rung, above);
    spk_network_free(maker.network);
}
END_TEST

/* On a second chip its inputs lack the slots, and their groups take the receivers more time. */
START_TEST(fewer_cores_are_tried_where_more_are_slower)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 32000), cores;
    maker_sparse(&maker, input, maker_flat(&maker, 128), 13, 128);
    ck_assert_double_le(traffic_within(maker.network, 192, &cores).step_ns, 103000);
    spk_network_free(maker.network);
}
END_TEST

/* One neuron that hears everything sets the step, as a loose neuron or as a box. */
START_TEST(among_equal_steps_a_small_mapping_wins)
{
    network_maker maker = maker_start(1);
    uint32_t input = _i ? maker_grid(&maker, 12, 12, 4) : maker_flat(&maker, 600), cores;
    if (_i) {
        maker_conv(&maker, maker_conv(&maker, input, 8, 3, 1), 1, 12, 12);
    } else {
        maker_sparse(&maker, input, input, 60, 600);
        maker_dense(&maker, input, maker_flat(&maker, 1));
    }
    traffic_within(maker.network, 2000, &cores);
    ck_assert_uint_le(cores, _i ? 40 : 60);
    spk_network_free(maker.network);
}
END_TEST

START_TEST(any_network_keeps_a_budget_that_its_fewest_cores_keep)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        uint32_t size = seed % 8 ? 80 : 1500,
                 fewest = map_and_verify(random_network(seed, size), (spk_map_options){0}).cores;
        spk_map_options roomy = {.max_cores = fewest * (1 + seed % 5) + seed % 3};
        ck_assert_uint_le(map_and_verify(random_network(seed, size), roomy).cores, roomy.max_cores);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_larger_budget_never_slows_kernels);
    tcase_add_test(tests, a_larger_budget_never_slows_a_dense_layer);
    tcase_add_test(tests, a_larger_budget_never_slows_what_plans_overestimate);
    tcase_add_test(tests, budgets_between_two_rungs_get_the_same_plans);
    tcase_add_test(tests, fewer_cores_are_tried_where_more_are_slower);
    tcase_add_loop_test(tests, among_equal_steps_a_small_mapping_wins, 0, 2);
    tcase_add_test(tests, any_network_keeps_a_budget_that_its_fewest_cores_keep);
}
