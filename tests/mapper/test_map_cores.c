/* The mapper fills cores, and says why when it cannot. */
#include <string.h>

#include "support/mapped.h"
#include "support/sketch.h"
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
    sketch draft = sketch_start(1);
    draft.soft_reset = soft_reset;
    uint32_t last = sketch_conv(&draft, sketch_grid(&draft, 23, 19, 3), 13, 5, 1);
    last = sketch_conv(&draft, sketch_conv(&draft, last, 29, 3, 2), 0, 3, 1);
    sketch_dense(&draft, last, sketch_flat(&draft, 7));
    return draft.network;
}

START_TEST(layers_of_prime_sizes_fill_their_cores)
{
    assert_near_bound(prime_sizes(_i), _i ? 28 : 14, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_skip_connection_wastes_no_core)
{
    sketch draft = sketch_start(1);
    uint32_t trunk = sketch_conv(&draft, sketch_grid(&draft, 16, 16, 4), 32, 3, 1);
    uint32_t joined = sketch_conv(&draft, sketch_conv(&draft, trunk, 32, 3, 1), 32, 3, 1);
    draft.weights = _i ? WEIGHTS_SAME : WEIGHTS_BELL;
    sketch_one_to_one(&draft, trunk, joined);
    assert_near_bound(draft.network, 25, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_heavy_layer_shares_cores_with_a_light_one)
{
    sketch draft = sketch_start(1);
    uint32_t pooled = sketch_conv(&draft, sketch_grid(&draft, 32, 32, 8), 0, 4, 4);
    sketch_dense(&draft, pooled, sketch_flat(&draft, 1000));
    assert_near_bound(draft.network, 10, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(small_populations_run_out_of_thresholds_and_compartments_together)
{
    sketch draft = sketch_start(1);
    for (uint32_t i = 0; i < 160; i++) {
        draft.threshold = 100 + i;
        sketch_flat(&draft, i < 80 ? 30 : 200);
        sketch_sparse(&draft, sketch_pick(&draft, 0, i), i, 3, 200);
    }
    assert_near_bound(draft.network, 20, SPK_THRESHOLDS);
}
END_TEST

START_TEST(targets_of_long_delays_share_the_small_cores)
{
    sketch draft = sketch_start(1);
    uint32_t cells = sketch_flat(&draft, 4000);
    sketch_sparse(&draft, cells, cells, 5, 100);
    draft.least_delay = draft.most_delay = SPK_MAX_DELAY;
    draft.weights = WEIGHTS_SAME;
    sketch_sparse(&draft, sketch_flat(&draft, 250), cells, 1, 1);
    assert_near_bound(draft.network, 6, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_column_with_long_delays_is_not_held_back_by_slots)
{
    sketch draft = sketch_start(1);
    draft.least_delay = 31;
    draft.most_delay = SPK_MAX_DELAY;
    draft.weights = WEIGHTS_SAME;
    uint32_t cells = sketch_flat(&draft, 6000);
    sketch_sparse(&draft, cells, cells, 90, 6000);
    assert_near_bound(draft.network, 47, SPK_COMPARTMENTS);
}
END_TEST

START_TEST(a_fan_in_over_the_synapse_map_fits_one_core)
{
    sketch draft = sketch_start(1);
    draft.host = true;
    uint32_t input = sketch_flat(&draft, 9000);
    draft.host = false;
    sketch_dense(&draft, input, sketch_flat(&draft, 4));
    spk_summary summary = map_and_verify(draft.network, DEFAULTS);
    ck_assert_uint_eq(summary.cores, 1);
    ck_assert_uint_eq(summary.messages, 9000);
}
END_TEST

START_TEST(a_readout_whose_lists_fill_the_memory_exactly_is_not_crowded_out)
{
    sketch draft = sketch_start(1);
    uint32_t features = sketch_conv(&draft, sketch_grid(&draft, 16, 16, 4), 64, 3, 1);
    sketch_dense(&draft, features, sketch_flat(&draft, 10));
    ck_assert_uint_le(map_and_verify(draft.network, DEFAULTS).cores, 17 + 10);
}
END_TEST

/* A core of n neurons hears up to n + 3,500 sources, so about 600 fit, and slots are as tight. Moving neurons
 * between such cores makes it worse. */
START_TEST(local_wiring_that_is_short_of_slots_gets_more_parts)
{
    sketch draft = sketch_start(1);
    uint32_t cells = sketch_flat(&draft, 12000);
    sketch_sparse(&draft, cells, cells, 24, 3500);
    ck_assert_uint_le(map_and_verify(draft.network, DEFAULTS).cores, 12000 / 600);
}
END_TEST

START_TEST(pixels_too_many_for_a_readout_are_grouped_otherwise)
{
    sketch draft = sketch_start(1);
    draft.host = true;
    uint32_t input = sketch_grid(&draft, 80, 80, 1);
    draft.host = false;
    sketch_conv(&draft, input, 1, 3, 3);
    draft.weights = WEIGHTS_EXTREME;
    sketch_dense(&draft, input, sketch_flat(&draft, 1));
    ck_assert_uint_le(map_and_verify(draft.network, DEFAULTS).cores, 2);
}
END_TEST

START_TEST(equal_lists_are_stored_once)
{
    sketch draft = sketch_start(1);
    draft.weights = WEIGHTS_SAME;
    uint32_t cells = sketch_flat(&draft, 1000);
    sketch_dense(&draft, cells, cells);
    spk_summary summary = map_and_verify(draft.network, DEFAULTS);
    ck_assert_uint_eq(summary.cores, 1);
    ck_assert_uint_eq(summary.used[SPK_INPUT_AXONS], 1);
}
END_TEST

static spk_network *square_layer(void)
{
    sketch draft = sketch_start(1);
    draft.host = true;
    uint32_t input = sketch_flat(&draft, 700);
    draft.host = false;
    sketch_dense(&draft, input, sketch_flat(&draft, 700));
    return draft.network;
}

START_TEST(the_summary_names_what_binds)
{
    spk_summary summary = map_and_verify(square_layer(), DEFAULTS);
    ck_assert_uint_eq(summary.lower_bound, 1);
    ck_assert_uint_eq(summary.cores, 4);
    ck_assert_int_eq(summary.binding, SPK_WORDS);

    /* One word for each source leaves half the memory empty, and two do not fit. */
    sketch draft = sketch_start(1);
    draft.host = true;
    uint32_t input = sketch_flat(&draft, 9000);
    draft.host = false;
    sketch_dense(&draft, input, sketch_flat(&draft, 30));
    ck_assert_int_eq(map_and_verify(draft.network, DEFAULTS).binding, SPK_WORDS);
}
END_TEST

/* With no input on the chip, gaps can only be filled by cutting the layers. */
static spk_network *ragged_layers(void)
{
    sketch draft = sketch_start(1);
    draft.host = true;
    uint32_t last = sketch_grid(&draft, 5, 5, 8);
    draft.host = false;
    for (int layer = 0; layer < 6; layer++)
        last = sketch_conv(&draft, last, 26, 3, 1);
    return draft.network;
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
    sketch draft = sketch_start(1);
    sketch_flat(&draft, 2048);
    sketch_flat(&draft, 130 * 1024);
    map_must_refuse(
        draft.network, (spk_map_options){.max_chips = 1}, SPK_NO_FIT,
        "needs 132 cores, but 1 chip has 128; population \"p1\" takes 130, limited by compartments; fewer "
        "neurons, an input on the host, hard resets or no delay over 6 steps would help");
}
END_TEST

START_TEST(a_neuron_that_no_core_can_hold_is_named)
{
    sketch draft = sketch_start(1);
    draft.weights = WEIGHTS_EXTREME;
    uint32_t input = sketch_flat(&draft, 40000);
    sketch_dense(&draft, input, sketch_flat(&draft, 1));
    spk_error err;
    ck_assert_ptr_null(spk_network_map(draft.network, NULL, NULL, &err));
    ck_assert_int_eq(err.status, SPK_NO_FIT);
    ck_assert_msg(strstr(err.message, "population \"p1\": neuron 0 alone needs") &&
                      strstr(err.message, "words of synapse memory, but a core has 16384"),
                  "%s", err.message);
    spk_network_free(draft.network);
}
END_TEST

START_TEST(a_network_past_the_limit_of_synapses_is_refused)
{
    sketch draft = sketch_start(1);
    draft.weights = WEIGHTS_SAME;
    sketch_conv(&draft, sketch_grid(&draft, 2000, 2000, 1), 1, 301, 1);
    map_must_refuse(draft.network, DEFAULTS, SPK_BAD_INPUT,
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
