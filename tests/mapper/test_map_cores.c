/* The mapper fills cores, and says why when it cannot. */
#include <string.h>

#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/suite.h"

static const spk_map_options DEFAULTS;

static void assert_near_bound(spk_network *network, uint32_t bound, spk_resource resource)
{
    spk_summary summary = map_and_verify(network, DEFAULTS);
    ck_assert_uint_eq(summary.lower_bound, bound);
    ck_assert_int_eq(summary.bound_resource, resource);
    ck_assert_uint_le(summary.cores, bound + bound / 10);
}

static spk_network *prime_sizes(bool soft_reset)
{
    network_maker maker = maker_start(1);
    maker.soft_reset = soft_reset;
    uint32_t last = maker_conv(&maker, maker_grid(&maker, 23, 19, 3), 13, 5, 1);
    last = maker_conv(&maker, maker_conv(&maker, last, 29, 3, 2), 0, 3, 1);
    maker_dense(&maker, last, maker_flat(&maker, 7));
    return maker.network;
}

START_TEST(layers_of_prime_sizes_fill_their_cores)
{
    assert_near_bound(prime_sizes(_i), _i ? 28 : 14, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_skip_connection_wastes_no_core)
{
    network_maker maker = maker_start(1);
    uint32_t trunk = maker_conv(&maker, maker_grid(&maker, 16, 16, 4), 32, 3, 1);
    uint32_t joined = maker_conv(&maker, maker_conv(&maker, trunk, 32, 3, 1), 32, 3, 1);
    maker.weights = _i ? WEIGHTS_SAME : WEIGHTS_BELL;
    maker_one_to_one(&maker, trunk, joined);
    assert_near_bound(maker.network, 25, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_heavy_layer_shares_cores_with_a_light_one)
{
    network_maker maker = maker_start(1);
    uint32_t pooled = maker_conv(&maker, maker_grid(&maker, 32, 32, 8), 0, 4, 4);
    maker_dense(&maker, pooled, maker_flat(&maker, 1000));
    assert_near_bound(maker.network, 10, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(small_populations_run_out_of_thresholds_and_compartments_together)
{
    network_maker maker = maker_start(1);
    for (uint32_t i = 0; i < 160; i++) {
        maker.threshold = 100 + i;
        maker_flat(&maker, i < 80 ? 30 : 200);
        maker_sparse(&maker, maker_pick(&maker, 0, i), i, 3, 200);
    }
    assert_near_bound(maker.network, 20, SPK_THRESHOLDS);
}
END_TEST

START_TEST(targets_of_long_delays_share_the_small_cores)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, 4000);
    maker_sparse(&maker, cells, cells, 5, 100);
    maker.least_delay = maker.most_delay = SPK_MAX_DELAY;
    maker.weights = WEIGHTS_SAME;
    maker_sparse(&maker, maker_flat(&maker, 250), cells, 1, 1);
    assert_near_bound(maker.network, 6, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_column_with_long_delays_is_not_held_back_by_slots)
{
    network_maker maker = maker_start(1);
    maker.least_delay = 31;
    maker.most_delay = SPK_MAX_DELAY;
    maker.weights = WEIGHTS_SAME;
    uint32_t cells = maker_flat(&maker, 6000);
    maker_sparse(&maker, cells, cells, 90, 6000);
    assert_near_bound(maker.network, 47, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_fan_in_over_the_synapse_map_fits_one_core)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t input = maker_flat(&maker, 9000);
    maker.host = false;
    maker_dense(&maker, input, maker_flat(&maker, 4));
    spk_summary summary = map_and_verify(maker.network, DEFAULTS);
    ck_assert_uint_eq(summary.cores, 1);
    ck_assert_uint_eq(summary.messages, 9000);
}
END_TEST

START_TEST(a_readout_whose_lists_fill_the_memory_exactly_is_not_crowded_out)
{
    network_maker maker = maker_start(1);
    uint32_t features = maker_conv(&maker, maker_grid(&maker, 16, 16, 4), 64, 3, 1);
    maker_dense(&maker, features, maker_flat(&maker, 10));
    ck_assert_uint_le(map_and_verify(maker.network, DEFAULTS).cores, 17 + 10);
}
END_TEST

/* A core of n neurons hears up to n + 3,500 sources, so about 600 fit, and slots are as tight. Moving neurons
 * between such cores makes it worse. */
START_TEST(local_wiring_that_is_short_of_slots_gets_more_parts)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, 12000);
    maker_sparse(&maker, cells, cells, 24, 3500);
    ck_assert_uint_le(map_and_verify(maker.network, DEFAULTS).cores, 12000 / 600);
}
END_TEST

START_TEST(pixels_too_many_for_a_readout_are_grouped_otherwise)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t input = maker_grid(&maker, 80, 80, 1);
    maker.host = false;
    maker_conv(&maker, input, 1, 3, 3);
    maker.weights = WEIGHTS_EXTREME;
    maker_dense(&maker, input, maker_flat(&maker, 1));
    ck_assert_uint_le(map_and_verify(maker.network, DEFAULTS).cores, 2);
}
END_TEST

START_TEST(equal_lists_are_stored_once)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_SAME;
    uint32_t cells = maker_flat(&maker, 1000);
    maker_dense(&maker, cells, cells);
    spk_summary summary = map_and_verify(maker.network, DEFAULTS);
    ck_assert_uint_eq(summary.cores, 1);
    ck_assert_uint_eq(summary.used[SPK_INPUT_AXONS], 1);
}
END_TEST

static spk_network *square_layer(void)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t input = maker_flat(&maker, 700);
    maker.host = false;
    maker_dense(&maker, input, maker_flat(&maker, 700));
    return maker.network;
}

START_TEST(the_summary_names_what_binds)
{
    spk_summary summary = map_and_verify(square_layer(), DEFAULTS);
    ck_assert_uint_eq(summary.lower_bound, 1);
    ck_assert_uint_eq(summary.cores, 4);
    ck_assert_int_eq(summary.binding, SPK_WORDS);

    /* One word for each source leaves half the memory empty, and two do not fit. */
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t input = maker_flat(&maker, 9000);
    maker.host = false;
    maker_dense(&maker, input, maker_flat(&maker, 30));
    ck_assert_int_eq(map_and_verify(maker.network, DEFAULTS).binding, SPK_WORDS);
}
END_TEST

/* With no input on the chip, gaps can only be filled by cutting the layers. */
static spk_network *ragged_layers(void)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t last = maker_grid(&maker, 5, 5, 8);
    maker.host = false;
    for (int layer = 0; layer < 6; layer++)
        last = maker_conv(&maker, last, 26, 3, 1);
    return maker.network;
}

START_TEST(a_budget_of_the_fewest_cores_is_kept)
{
    spk_summary tight = map_and_verify(ragged_layers(), DEFAULTS);
    ck_assert_uint_eq(map_and_verify(ragged_layers(), (spk_map_options){.max_cores = tight.cores}).cores,
                      tight.cores);
}
END_TEST

START_TEST(a_missed_budget_names_the_need_and_its_cause)
{
    map_must_refuse(
        square_layer(), (spk_map_options){.max_cores = 3}, SPK_NO_FIT,
        "needs 4 cores, but the budget is 3; population \"p1\" takes 4, limited by synapse memory for the "
        "projection from \"p0\" to \"p1\"; fewer weight bits, pruning or shorter delays would help");
    network_maker maker = maker_start(1);
    maker_flat(&maker, 2048);
    maker_flat(&maker, 130 * 1024);
    map_must_refuse(
        maker.network, (spk_map_options){.max_chips = 1}, SPK_NO_FIT,
        "needs 132 cores, but 1 chip has 128; population \"p1\" takes 130, limited by compartments; fewer "
        "neurons, an input on the host, hard resets or no delay over 6 steps would help");
}
END_TEST

START_TEST(a_neuron_that_no_core_can_hold_is_named)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_EXTREME;
    uint32_t input = maker_flat(&maker, 40000);
    maker_dense(&maker, input, maker_flat(&maker, 1));
    spk_error err;
    ck_assert_ptr_null(spk_network_map(maker.network, NULL, NULL, &err));
    ck_assert_int_eq(err.status, SPK_NO_FIT);
    ck_assert_msg(strstr(err.message, "population \"p1\": neuron 0 alone needs") &&
                      strstr(err.message, "words of synapse memory, but a core has 16384"),
                  "%s", err.message);
    spk_network_free(maker.network);
}
END_TEST

START_TEST(a_network_past_the_limit_of_synapses_is_refused)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_SAME;
    maker_conv(&maker, maker_grid(&maker, 2000, 2000, 1), 1, 301, 1);
    map_must_refuse(maker.network, DEFAULTS, SPK_BAD_INPUT,
                    "335646422500 synapses are over the limit of 274877906944");
}
END_TEST

START_TEST(wrong_options_are_refused)
{
    map_must_refuse(square_layer(), (spk_map_options){.max_formats = 16}, SPK_BAD_INPUT,
                    "max_formats: 16 is over the chip's limit of 15");
    map_must_refuse(square_layer(), (spk_map_options){.encoder = 5}, SPK_BAD_INPUT,
                    "encoder: there is no encoder 5");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, layers_of_prime_sizes_fill_their_cores, 0, 2);
    tcase_add_loop_test(tests, a_skip_connection_wastes_no_core, 0, 2);
    tcase_add_test(tests, a_heavy_layer_shares_cores_with_a_light_one);
    tcase_add_test(tests, small_populations_run_out_of_thresholds_and_compartments_together);
    tcase_add_test(tests, targets_of_long_delays_share_the_small_cores);
    tcase_add_test(tests, a_column_with_long_delays_is_not_held_back_by_slots);
    tcase_add_test(tests, a_fan_in_over_the_synapse_map_fits_one_core);
    tcase_add_test(tests, a_readout_whose_lists_fill_the_memory_exactly_is_not_crowded_out);
    tcase_add_test(tests, local_wiring_that_is_short_of_slots_gets_more_parts);
    tcase_add_test(tests, pixels_too_many_for_a_readout_are_grouped_otherwise);
    tcase_add_test(tests, equal_lists_are_stored_once);
    tcase_add_test(tests, the_summary_names_what_binds);
    tcase_add_test(tests, a_budget_of_the_fewest_cores_is_kept);
    tcase_add_test(tests, a_missed_budget_names_the_need_and_its_cause);
    tcase_add_test(tests, a_neuron_that_no_core_can_hold_is_named);
    tcase_add_test(tests, a_network_past_the_limit_of_synapses_is_refused);
    tcase_add_test(tests, wrong_options_are_refused);
}
