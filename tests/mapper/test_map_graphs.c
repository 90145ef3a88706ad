/* Irregular graphs take few cores and few cuts, and are even under a budget. The bounds are tight, so that
 * each fails without the mechanism that its test names. */
#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/suite.h"

static const spk_map_options DEFAULTS;

/* A quarter of the default chip's core, so that small graphs meet its limits. */
static spk_map_options on_small_cores(void)
{
    static spk_chip chip;
    chip = *spk_chip_default();
    for (int resource = SPK_COMPARTMENTS; resource <= SPK_OUTPUT_SLOTS; resource++)
        chip.capacity[resource] /= 4;
    return (spk_map_options){.chip = &chip};
}

static spk_network *graph(uint32_t size, uint32_t fan_out, uint32_t reach)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, size);
    maker_sparse(&maker, cells, cells, fan_out, reach);
    return maker.network;
}

/* Populations of very different work, as in a model of several areas. */
static spk_network *areas(uint64_t seed)
{
    enum { POPULATIONS = 16, PROJECTIONS = 48 };
    network_maker maker = maker_start(seed);
    for (uint32_t i = 0; i < POPULATIONS; i++)
        maker_flat(&maker, 200);
    for (uint32_t i = 0; i < PROJECTIONS; i++) {
        uint32_t from = maker_pick(&maker, 0, POPULATIONS - 1), to = maker_pick(&maker, 0, POPULATIONS - 1);
        maker_sparse(&maker, from, to, maker_pick(&maker, 1, 12), 200);
    }
    return maker.network;
}

/* The projections join the same two populations, or lead to small ones that share cores. */
START_TEST(a_core_that_many_projections_reach_takes_its_senders_slots_once)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 2000), target = _i ? 0 : maker_flat(&maker, 2000);
    for (int i = 0; i < 100; i++)
        maker_sparse(&maker, input, _i ? maker_flat(&maker, 20) : target, 1, _i ? 20 : 2000);
    ck_assert_uint_le(map_and_verify(maker.network, DEFAULTS).cores, 4);
}
END_TEST

START_TEST(a_source_of_many_projections_takes_one_axon_of_a_box)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t image = maker_grid(&maker, 16, 16, 4), context = maker_flat(&maker, 600);
    maker.host = false;
    uint32_t features = maker_conv(&maker, image, 8, 3, 1);
    for (int i = 0; i < 20; i++)
        maker_sparse(&maker, context, features, 2, 2048);
    ck_assert_uint_le(map_and_verify(maker.network, DEFAULTS).messages, 2400);
}
END_TEST

START_TEST(a_ring_keeps_its_own_order)
{
    ck_assert_uint_le(map_and_verify(graph(4000, 150, 300), on_small_cores()).messages, 10900);
}
END_TEST

/* Most synapses are the hubs', whose targets are everywhere. Most messages are the others'. */
START_TEST(hubs_do_not_stop_the_rest_from_being_clustered)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, 8000);
    maker_sparse(&maker, cells, cells, 5, 8000);
    maker.host = true;
    maker_sparse(&maker, maker_flat(&maker, 300), cells, 400, 8000);
    ck_assert_uint_le(map_and_verify(maker.network, on_small_cores()).messages, 46000);
}
END_TEST

START_TEST(a_random_graph_is_refined_from_its_last_cut)
{
    ck_assert_uint_le(map_passes(graph(8000, 14, 8000), on_small_cores(), "refine"), 275);
}
END_TEST

START_TEST(patience_runs_from_the_first_fit_even_if_that_is_uneven)
{
    ck_assert_uint_le(map_and_verify(graph(16000, 10, 16000), on_small_cores()).cores, 97);
    ck_assert_uint_le(map_passes(graph(16000, 10, 16000), on_small_cores(), "refine"), 310);
}
END_TEST

START_TEST(groups_are_no_longer_when_built_than_when_counted)
{
    ck_assert_uint_le(map_and_verify(graph(5465, 17, 5465), on_small_cores()).cores, 25);
    ck_assert_uint_eq(map_passes(graph(5465, 17, 5465), on_small_cores(), "encode"), 1);
}
END_TEST

START_TEST(clustering_is_tried_again_on_many_more_cores)
{
    ck_assert_uint_le(map_and_verify(graph(5447, 19, 5447), on_small_cores()).messages, 112000);
}
END_TEST

START_TEST(nets_that_prove_scattered_are_not_refined)
{
    ck_assert_uint_eq(map_passes(graph(5000, 60, 5000), on_small_cores(), "refine"), 0);
}
END_TEST

START_TEST(senders_give_up_grouping_where_memory_is_hopeless)
{
    ck_assert_uint_le(map_passes(graph(14000, 40, 14000), on_small_cores(), "count"), 75);
}
END_TEST

static spk_network *small_world(uint32_t size, uint32_t near, uint32_t far)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, size);
    maker_sparse(&maker, cells, cells, near, 2 * near);
    maker_sparse(&maker, cells, cells, far, size);
    return maker.network;
}

START_TEST(uneven_clusters_are_corrected_before_they_get_a_margin)
{
    ck_assert_uint_le(map_and_verify(small_world(7091, 19, 13), on_small_cores()).cores, 60);
}
END_TEST

START_TEST(a_clustering_that_gains_nothing_gives_way_to_the_rough_cut)
{
    ck_assert_uint_le(map_and_verify(small_world(2500, 60, 30), on_small_cores()).cores, 20);
}
END_TEST

START_TEST(clustered_and_rough_loads_are_compared_on_as_many_cores)
{
    ck_assert_uint_le(map_passes(small_world(3000, 60, 30), on_small_cores(), "refine"), 125);
}
END_TEST

START_TEST(weights_allow_for_the_lists_that_more_cores_bring)
{
    ck_assert_uint_le(map_passes(small_world(4108, 17, 18), on_small_cores(), "count"), 48);
}
END_TEST

START_TEST(cores_that_were_too_few_are_tried_again_with_better_weights)
{
    ck_assert_uint_le(map_and_verify(small_world(6311, 49, 17), on_small_cores()).cores, 73);
}
END_TEST

START_TEST(relief_that_spirals_gives_way_to_a_plan_that_needs_none)
{
    ck_assert_uint_le(map_and_verify(small_world(6607, 45, 10), on_small_cores()).cores, 54);
}
END_TEST

START_TEST(rough_cuts_end_early)
{
    ck_assert_uint_le(map_passes(small_world(4000, 60, 30), on_small_cores(), "count"), 46);
}
END_TEST

START_TEST(cores_in_doubt_count_against_a_plan_that_needs_relief)
{
    ck_assert_uint_le(map_passes(graph(8000, 14, 8000), on_small_cores(), "count"), 75);
}
END_TEST

START_TEST(the_slowest_cores_give_neurons_away)
{
    ck_assert_double_le(
        map_and_inspect(areas((uint64_t)_i), (spk_map_options){.max_cores = 64}).traffic.step_ns, 13450);
}
END_TEST

START_TEST(random_wiring_goes_straight_to_the_cores_that_its_links_allow)
{
    ck_assert_uint_le(map_passes(graph(3000, 20, 3000), (spk_map_options){.max_chips = 1}, "store"), 2);
}
END_TEST

START_TEST(cores_of_a_few_neurons_are_not_clustered)
{
    ck_assert_uint_eq(map_passes(graph(200, 10, 200), (spk_map_options){.max_cores = 128}, "refine"), 0);
}
END_TEST

START_TEST(pruned_kernels_are_weighed_by_what_they_store)
{
    network_maker maker = maker_start(1);
    maker_conv(&maker, maker_conv(&maker, maker_grid(&maker, 16, 16, 16), 24, 3, 1), 24, 3, 1);
    const projection *pruned = &maker.network->projections.items[1];
    for (uint32_t i = 0; i < pruned->weight_count; i++)
        pruned->weights[i] = maker_pick(&maker, 0, 9) ? 0 : pruned->weights[i];
    ck_assert_double_le(map_and_inspect(maker.network, (spk_map_options){.max_cores = 48}).traffic.step_ns,
                        88000);
}
END_TEST

START_TEST(dense_layers_use_their_whole_budget)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t last = maker_flat(&maker, 500);
    maker.host = false;
    for (int i = 0; i < 3; i++, last++)
        maker_dense(&maker, last, maker_flat(&maker, 500));
    ck_assert_double_le(map_and_inspect(maker.network, (spk_map_options){.max_cores = 12}).traffic.step_ns,
                        228000);
}
END_TEST

/* Its links are the slowest part, but on fewer cores its senders must group, and send far more. */
START_TEST(cores_are_not_left_empty_where_that_adds_messages)
{
    spk_map_options options = on_small_cores();
    options.max_cores = 128;
    ck_assert_double_le(map_and_inspect(graph(16000, 10, 16000), options).traffic.step_ns, 33000);
}
END_TEST

START_TEST(sizes_that_lack_slots_rather_than_time_are_soon_given_up)
{
    spk_map_options options = on_small_cores();
    options.max_cores = 100;
    ck_assert_uint_le(map_passes(graph(16000, 10, 16000), options, "count"), 275);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_core_that_many_projections_reach_takes_its_senders_slots_once, 0, 2);
    tcase_add_test(tests, a_source_of_many_projections_takes_one_axon_of_a_box);
    tcase_add_test(tests, a_ring_keeps_its_own_order);
    tcase_add_test(tests, hubs_do_not_stop_the_rest_from_being_clustered);
    tcase_add_test(tests, a_random_graph_is_refined_from_its_last_cut);
    tcase_add_test(tests, patience_runs_from_the_first_fit_even_if_that_is_uneven);
    tcase_add_test(tests, groups_are_no_longer_when_built_than_when_counted);
    tcase_add_test(tests, clustering_is_tried_again_on_many_more_cores);
    tcase_add_test(tests, nets_that_prove_scattered_are_not_refined);
    tcase_add_test(tests, senders_give_up_grouping_where_memory_is_hopeless);
    tcase_add_test(tests, uneven_clusters_are_corrected_before_they_get_a_margin);
    tcase_add_test(tests, a_clustering_that_gains_nothing_gives_way_to_the_rough_cut);
    tcase_add_test(tests, clustered_and_rough_loads_are_compared_on_as_many_cores);
    tcase_add_test(tests, weights_allow_for_the_lists_that_more_cores_bring);
    tcase_add_test(tests, cores_that_were_too_few_are_tried_again_with_better_weights);
    tcase_add_test(tests, relief_that_spirals_gives_way_to_a_plan_that_needs_none);
    tcase_add_test(tests, rough_cuts_end_early);
    tcase_add_test(tests, cores_in_doubt_count_against_a_plan_that_needs_relief);
    tcase_add_loop_test(tests, the_slowest_cores_give_neurons_away, 0, 2);
    tcase_add_test(tests, random_wiring_goes_straight_to_the_cores_that_its_links_allow);
    tcase_add_test(tests, cores_of_a_few_neurons_are_not_clustered);
    tcase_add_test(tests, pruned_kernels_are_weighed_by_what_they_store);
    tcase_add_test(tests, dense_layers_use_their_whole_budget);
    tcase_add_test(tests, cores_are_not_left_empty_where_that_adds_messages);
    tcase_add_test(tests, sizes_that_lack_slots_rather_than_time_are_soon_given_up);
}
