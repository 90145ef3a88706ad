/* Dense and sparse projections take few cores where memory, axons or slots bind. The bounds are tight, so
 * that each fails without the mechanism that its test names. */
#include <string.h>

#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/suite.h"

static const spk_map_options DEFAULTS;

static spk_network *random_graph(uint32_t size, uint32_t fan_out, uint64_t seed)
{
    network_maker maker = maker_start(seed);
    uint32_t cells = maker_flat(&maker, size);
    maker_sparse(&maker, cells, cells, fan_out, size);
    return maker.network;
}

START_TEST(only_as_many_sources_are_grouped_as_slots_and_axons_ask)
{
    mapped found = map_and_inspect(random_graph(10000, 30, (uint64_t)_i), DEFAULTS);
    ck_assert_uint_le(found.summary.cores, 14);
    ck_assert_uint_le(found.summary.messages, 125000);
    ck_assert_uint_gt(found.input_axons[SPK_DISCRETE], 2500 * found.summary.cores);
    ck_assert_uint_gt(found.input_axons[SPK_POP16], found.input_axons[SPK_POP32]);
}
END_TEST

START_TEST(more_sources_than_axons_are_grouped_core_by_core)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_SAME;
    maker.least_delay = maker.most_delay = 14;
    uint32_t cells = maker_flat(&maker, 6000);
    maker_sparse(&maker, cells, cells, 300, 6000);
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 39);
}
END_TEST

/* A few cores hear from very many, so the senders' fair shares of pop16 numbers add up to too many there. */
START_TEST(the_numbers_for_pop16_are_rationed)
{
    enum { POPULATIONS = 120, PROJECTIONS = 2000 };
    network_maker maker = maker_start(1);
    for (uint32_t i = 0; i < POPULATIONS; i++)
        maker_flat(&maker, 100);
    for (uint32_t i = 0; i < PROJECTIONS; i++)
        maker_sparse(&maker, maker_pick(&maker, 0, POPULATIONS - 1), maker_pick(&maker, 0, POPULATIONS - 1),
                     6, 100);
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 51);
}
END_TEST

/* In dense communities, each part that a clustering empties saves it many messages. */
START_TEST(clustering_does_not_empty_parts)
{
    spk_chip chip = *spk_chip_default();
    chip.capacity[SPK_COMPARTMENTS] = 128;
    chip.capacity[SPK_WORDS] = 1200;
    network_maker maker = maker_start(1);
    maker_flat(&maker, 500);
    maker_flat(&maker, 500);
    for (uint32_t i = 0; i < 4; i++)
        maker_sparse(&maker, i / 2, i % 2, i / 2 == i % 2 ? 100 : 10, 500);
    ck_assert_uint_le(map_and_verify(maker.network, (spk_map_options){.chip = &chip}).messages, 23300);
}
END_TEST

START_TEST(lists_that_repeat_are_counted_once)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t input = maker_flat(&maker, 40000);
    maker.host = false;
    maker_sparse(&maker, input, maker_flat(&maker, 10), 1, 10);
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_uint_eq(found.summary.cores, 1);
    ck_assert_uint_eq(found.input_axons[SPK_POP32], 0);
}
END_TEST

START_TEST(inputs_of_one_weight_take_one_core_in_either_order)
{
    network_maker maker = maker_start(1);
    uint32_t last = _i ? maker_flat(&maker, 256) : 0, hidden = maker_flat(&maker, 256);
    last = _i ? last : maker_flat(&maker, 256);
    maker_dense(&maker, hidden, last);
    maker.host = true;
    maker.weights = WEIGHTS_SAME;
    maker_dense(&maker, maker_flat(&maker, 4096), hidden);
    ck_assert_uint_eq(map_and_verify(maker.network, DEFAULTS).cores, 1);
}
END_TEST

/* Two dense layers, with one neuron assigned. The populations are listed from layer `first` on, and round. */
static mapped map_listed_from(uint32_t first)
{
    enum { LAYERS = 3 };
    static const uint32_t sizes[LAYERS] = {2200, 340, 170};
    network_maker maker = maker_start(1);
    uint32_t layers[LAYERS] = {0};
    for (uint32_t i = first; i < first + LAYERS; i++)
        layers[i % LAYERS] = maker_flat(&maker, sizes[i % LAYERS]);
    maker_dense(&maker, layers[0], layers[1]);
    maker_dense(&maker, layers[1], layers[2]);
    spk_home fixed = {.population = layers[0], .neuron = sizes[0] - 1, .core = 5};
    return map_and_inspect(maker.network, (spk_map_options){.assignment = &fixed, .assignment_count = 1});
}

START_TEST(the_order_of_populations_changes_nothing)
{
    mapped plain = map_listed_from(0), turned = map_listed_from((uint32_t)_i);
    ck_assert_uint_eq(turned.summary.cores, plain.summary.cores);
    ck_assert_mem_eq(turned.summary.used, plain.summary.used, sizeof plain.summary.used);
    ck_assert_double_eq(turned.traffic.step_ns, plain.traffic.step_ns);
    ck_assert_str_eq(plain.cause, "p0>p1");
    ck_assert_str_eq(turned.cause, _i == 1 ? "p2>p0" : "p1>p2");
}
END_TEST

START_TEST(a_drive_from_the_host_costs_no_core)
{
    uint32_t cores[2];
    for (int driven = 0; driven < 2; driven++) {
        network_maker maker = maker_start(1);
        maker.most_delay = SPK_MAX_DELAY;
        uint32_t cells = maker_flat(&maker, 5000);
        maker_sparse(&maker, cells, cells, 200, 5000);
        maker = (network_maker){
            .network = maker.network, .weights = WEIGHTS_SAME, .host = true, .threshold = 100};
        for (int i = 0; i < 2 * driven; i++)
            maker_one_to_one(&maker, maker_flat(&maker, 5000), cells);
        cores[driven] = map_and_inspect(maker.network, DEFAULTS).summary.cores;
    }
    ck_assert_uint_le(cores[1], cores[0] + 1);
}
END_TEST

START_TEST(inputs_spread_over_the_cores_that_have_slots)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 2300);
    maker_dense(&maker, input, maker_flat(&maker, 400));
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_uint_le(found.summary.cores, 8);
    ck_assert_uint_eq(found.input_axons[SPK_DISCRETE], found.summary.messages);
}
END_TEST

START_TEST(a_wide_pruned_layer_is_spread_with_its_inputs)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 24000);
    maker_sparse(&maker, input, maker_flat(&maker, 80), 8, 80);
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 24);
}
END_TEST

/* Its cores are all nearly full, and a neuron that leaves its neighbours needs lists of its own. */
START_TEST(a_small_world_keeps_its_neighbourhoods)
{
    network_maker maker = maker_start((uint64_t)_i);
    uint32_t cells = maker_flat(&maker, 30000);
    maker_sparse(&maker, cells, cells, 40, 60);
    maker_sparse(&maker, cells, cells, 5, 30000);
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 33);
}
END_TEST

START_TEST(relief_does_not_run_away_where_groups_are_dear)
{
    mapped found = map_and_inspect(random_graph(70000, 8, 1), DEFAULTS);
    ck_assert_uint_le(found.summary.cores, 94);
}
END_TEST

START_TEST(no_core_is_favoured_when_sources_are_grouped)
{
    ck_assert_uint_le(map_and_verify(random_graph(45000, 7, 1), DEFAULTS).cores, 44);
}
END_TEST

START_TEST(a_chip_is_filled_with_the_axon_types_that_it_has)
{
    const struct {
        unsigned types;
        uint32_t cores;
    } cases[] = {{1 << SPK_DISCRETE, 32},
                 {1 << SPK_DISCRETE | 1 << SPK_POP16, 9},
                 {1 << SPK_POP16, 14},
                 {1 << SPK_POP32, 10}};
    spk_chip chip = *spk_chip_default();
    chip.axon_types = cases[_i].types;
    ck_assert_uint_le(map_and_verify(random_graph(8000, 30, 1), (spk_map_options){.chip = &chip}).cores,
                      cases[_i].cores);
}
END_TEST

START_TEST(a_readout_of_many_pixels_spreads_its_senders)
{
    network_maker maker = maker_start(1);
    uint32_t features = maker_conv(&maker, maker_grid(&maker, 32, 32, 1), 20, 1, 1);
    maker_dense(&maker, features, maker_flat(&maker, 10));
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 22);
}
END_TEST

START_TEST(the_summary_names_the_projection_that_binds)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 100), hidden = maker_flat(&maker, 1000),
             wide = maker_flat(&maker, 900);
    maker_dense(&maker, input, wide);
    maker_dense(&maker, hidden, wide);
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_int_eq(found.summary.binding, SPK_WORDS);
    ck_assert_str_eq(found.cause, "p1>p2");

    maker = maker_start(1);
    input = maker_flat(&maker, 30000);
    maker_sparse(&maker, input, input, 40, 60);
    maker_sparse(&maker, input, input, 7, 30000);
    found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_int_eq(found.summary.binding, SPK_OUTPUT_SLOTS);
    ck_assert_str_eq(found.cause, "p0>p0");
}
END_TEST

START_TEST(a_neuron_without_the_slots_names_what_spreads_its_targets)
{
    network_maker maker = maker_start(1);
    uint32_t hub = maker_flat(&maker, 1);
    maker.thresholds = 20000;
    maker_dense(&maker, hub, maker_flat(&maker, 20000));
    map_must_refuse(maker.network, DEFAULTS, SPK_NO_FIT,
                    "population \"p0\": neuron 0 needs 4932 output slots, but a core has 4096; its targets "
                    "in \"p1\" lie on about 2500 cores, limited by thresholds of \"p1\"; a core holds only a "
                    "few, so folding them into the weights with --quantise would help");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_as_many_sources_are_grouped_as_slots_and_axons_ask, 0, 2);
    tcase_add_test(tests, more_sources_than_axons_are_grouped_core_by_core);
    tcase_add_test(tests, the_numbers_for_pop16_are_rationed);
    tcase_add_test(tests, clustering_does_not_empty_parts);
    tcase_add_test(tests, lists_that_repeat_are_counted_once);
    tcase_add_loop_test(tests, inputs_of_one_weight_take_one_core_in_either_order, 0, 2);
    tcase_add_loop_test(tests, the_order_of_populations_changes_nothing, 1, 3);
    tcase_add_test(tests, a_drive_from_the_host_costs_no_core);
    tcase_add_test(tests, inputs_spread_over_the_cores_that_have_slots);
    tcase_add_test(tests, a_wide_pruned_layer_is_spread_with_its_inputs);
    tcase_add_loop_test(tests, a_small_world_keeps_its_neighbourhoods, 0, 2);
    tcase_add_test(tests, relief_does_not_run_away_where_groups_are_dear);
    tcase_add_test(tests, no_core_is_favoured_when_sources_are_grouped);
    tcase_add_loop_test(tests, a_chip_is_filled_with_the_axon_types_that_it_has, 0, 4);
    tcase_add_test(tests, a_readout_of_many_pixels_spreads_its_senders);
    tcase_add_test(tests, the_summary_names_the_projection_that_binds);
    tcase_add_test(tests, a_neuron_without_the_slots_names_what_spreads_its_targets);
}
