/* A budget shortens the step. The bounds are tight, so that each fails without the mechanism that its test
 * names. */
#include <synpack/synpack.h>

#include "base/numbers.h"
#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/suite.h"

static const spk_map_options ONE_CHIP = {.max_chips = 1};

static void assert_step(mapped found, double most_us)
{
    ck_assert_double_le(found.traffic.step_ns, 1000 * most_us);
}

static spk_network *three_convolutions(void)
{
    network_maker maker = maker_start(1);
    uint32_t first = maker_conv(&maker, maker_grid(&maker, 24, 24, 2), 16, 3, 1);
    maker_conv(&maker, maker_conv(&maker, first, 32, 3, 2), 8, 3, 1);
    return maker.network;
}

START_TEST(more_cores_give_a_shorter_step)
{
    double before = map_and_inspect(three_convolutions(), (spk_map_options){0}).traffic.step_ns;
    for (uint32_t budget = 20; budget < 400; budget *= 2) {
        mapped found = map_and_inspect(three_convolutions(), (spk_map_options){.max_cores = budget});
        ck_assert(found.summary.budgeted);
        ck_assert_uint_le(found.summary.cores, budget);
        assert_step(found,
                    MIN(0.7 * before, 1.3 * spk_traffic_even_ns(&found.traffic, found.summary.cores)) / 1000);
        before = found.traffic.step_ns;
    }
}
END_TEST

START_TEST(spare_memory_is_spent_on_fewer_stored_synapses)
{
    mapped found = map_and_inspect(three_convolutions(), ONE_CHIP);
    assert_step(found, 42);
    ck_assert_double_le(found.traffic.synaptic_operations, 1.03 * (double)found.summary.synapses);
}
END_TEST

START_TEST(gaps_in_narrow_weights_are_not_filled_with_zeros)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_SAME;
    uint32_t input = maker_flat(&maker, 200);
    maker_sparse(&maker, input, maker_flat(&maker, 2000), 700, 2000);
    mapped found = map_and_inspect(maker.network, (spk_map_options){.max_cores = 8});
    /* Synapses that were drawn twice are stored once. */
    ck_assert_double_le(found.traffic.synaptic_operations, 0.88 * (double)found.summary.synapses);
}
END_TEST

START_TEST(random_wiring_leaves_cores_empty_rather_than_fill_the_links)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, 3000);
    maker_sparse(&maker, cells, cells, 250, 3000);
    mapped found = map_and_inspect(maker.network, ONE_CHIP);
    assert_step(found, 76);
    ck_assert_uint_le(found.summary.cores, 110);
}
END_TEST

static spk_network *two_layers(void)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 1200), first = maker_flat(&maker, 1000),
             second = maker_flat(&maker, 500);
    maker_sparse(&maker, input, first, 60, 1000);
    maker_dense(&maker, first, second);
    return maker.network;
}

START_TEST(no_core_hears_the_sources_of_two_layers)
{
    assert_step(map_and_inspect(two_layers(), (spk_map_options){.max_cores = 40}), 73);
}
END_TEST

START_TEST(busy_senders_are_placed_apart)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_flat(&maker, 2000);
    maker_dense(&maker, input, maker_flat(&maker, 400));
    assert_step(map_and_inspect(maker.network, ONE_CHIP), 64);
}
END_TEST

START_TEST(cores_that_could_not_shorten_the_step_stay_empty)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t wide = maker_flat(&maker, 4000), narrow = maker_flat(&maker, 100);
    maker.host = false;
    maker_dense(&maker, wide, maker_flat(&maker, 1));
    maker_dense(&maker, narrow, maker_flat(&maker, 1000));
    mapped found = map_and_inspect(maker.network, ONE_CHIP);
    assert_step(found, 79);
    ck_assert_uint_le(found.summary.cores, 12);
}
END_TEST

START_TEST(a_quiet_layer_gets_fewer_cores)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t loud = maker_flat(&maker, 100), quiet = maker_flat(&maker, 100);
    maker.host = false;
    maker_dense(&maker, loud, maker_flat(&maker, 2000));
    maker_dense(&maker, quiet, maker_flat(&maker, 2000));
    spk_spike spikes[101] = {{.population = quiet}};
    for (uint32_t i = 0; i < 100; i++)
        spikes[i + 1] = (spk_spike){.population = loud, .neuron = i};
    ck_assert(spk_network_set_rates(maker.network, spikes, 101, 1, NULL));
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 24}), 36);
}
END_TEST

enum { SIDE = 12, LAYERS = 6, BURST_STEPS = 240, BURST = 60 };

/* The layers take turns, and each burst is a patch somewhere in the lower half. */
static void draw_bursts(network_maker *maker, spk_spike *spikes)
{
    for (uint32_t step = 0; step < BURST_STEPS; step++) {
        uint32_t layer = step % LAYERS, top = maker_pick(maker, SIDE / 2, SIDE - 4),
                 left = maker_pick(maker, 0, SIDE - 4);
        const population *pop = &maker->network->populations.items[layer];
        for (uint32_t i = 0; i < BURST; i++)
            *spikes++ = (spk_spike){.step = step,
                                    .population = layer,
                                    .neuron = neuron_at(pop, (top + i % 4) * SIDE + left + i / 4 % 4,
                                                        (i / 16 + step) % pop->channels)};
    }
}

START_TEST(measured_rates_balance_the_steps_and_not_only_their_mean)
{
    network_maker maker = maker_start(1);
    maker.threshold = 100000;
    for (uint32_t layer = maker_grid(&maker, SIDE, SIDE, 8); layer < LAYERS;)
        layer = maker_conv(&maker, layer, 16, 3, 1);
    static spk_spike spikes[BURST_STEPS * BURST];
    draw_bursts(&maker, spikes);
    ck_assert(spk_network_set_rates(maker.network, spikes, COUNT_OF(spikes), BURST_STEPS, NULL));
    double total_ns = 0;
    for (uint32_t budget = 32; budget <= 64; budget += 8) {
        spk_image *image =
            spk_network_map(maker.network, &(spk_map_options){.max_cores = budget}, NULL, NULL);
        spk_run *run = spk_run_create(image, NULL, NULL);
        spk_activity activity;
        ck_assert(spk_run_inject(run, spikes, COUNT_OF(spikes), NULL) &&
                  spk_run_advance(run, BURST_STEPS, NULL, NULL) &&
                  spk_run_activity(run, NULL, &activity, NULL));
        total_ns += activity.per_step.step_ns;
        spk_run_free(run);
        spk_image_free(image);
    }
    ck_assert_double_le(total_ns / 5, 8700);
    spk_network_free(maker.network);
}
END_TEST

START_TEST(kernels_are_weighed_where_their_sources_fire)
{
    network_maker maker = maker_start(1);
    maker_conv(&maker, maker_grid(&maker, 32, 32, 8), 4, 3, 1);
    spk_spike corner[8 * 8 * 8];
    for (uint32_t i = 0; i < COUNT_OF(corner); i++)
        corner[i] = (spk_spike){
            .neuron = neuron_at(maker.network->populations.items, i / 64 * 32 + i / 8 % 8, i % 8)};
    ck_assert(spk_network_set_rates(maker.network, corner, COUNT_OF(corner), 1, NULL));
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 24}), 11.5);
}
END_TEST

/* The shapes with the fewest messages would leave time on each core that nothing fills. */
START_TEST(shapes_pay_for_the_time_that_they_leave_unused)
{
    network_maker maker = maker_start(1);
    uint32_t layer = maker_conv(&maker, maker_grid(&maker, 16, 16, 3), 48, 3, 1);
    maker_conv(&maker, maker_conv(&maker, layer, 96, 3, 2), 96, 3, 1);
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 32}), 1060);
}
END_TEST

static spk_network *kernels_and_a_dense_layer(void)
{
    network_maker maker = maker_start(1);
    uint32_t last = maker_conv(&maker, maker_conv(&maker, maker_grid(&maker, 16, 16, 3), 32, 3, 1), 16, 3, 2);
    maker_dense(&maker, last, maker_flat(&maker, 10));
    return maker.network;
}

/* Pixels at the border of their targets' boxes send more messages than the mean. */
START_TEST(a_box_sends_the_messages_of_its_own_place)
{
    assert_step(map_and_inspect(kernels_and_a_dense_layer(), (spk_map_options){.max_cores = 60}), 39.3);
}
END_TEST

START_TEST(boxes_leave_a_dense_layer_the_time_that_it_proves_to_need)
{
    assert_step(map_and_inspect(kernels_and_a_dense_layer(), (spk_map_options){.max_cores = 52}), 44);
}
END_TEST

/* Boxes for a very short step would take so many messages that the first forecast is far too long. */
START_TEST(a_forecast_that_swings_does_not_leave_the_budget_unused)
{
    network_maker maker = maker_start(1);
    maker_conv(&maker, maker_conv(&maker, maker_grid(&maker, 24, 24, 1), 16, 1, 1), 16, 5, 3);
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 224}), 19);
}
END_TEST

/* Without synapses, or on a chip that receives in no time. */
START_TEST(neurons_that_only_send_are_spread_too)
{
    spk_chip chip = *spk_chip_default();
    network_maker maker = maker_start(1);
    uint32_t input = maker_grid(&maker, 20, 20, 8);
    if (_i) {
        maker_conv(&maker, input, 4, 3, 1);
        chip.ns.message_in = chip.ns.synapse = chip.ns.barrier = 0;
    }
    mapped found = map_and_inspect(maker.network, (spk_map_options){.chip = &chip, .max_cores = 30});
    assert_step(found, 1.15 * spk_traffic_even_ns(&found.traffic, 30) / 1000);
}
END_TEST

START_TEST(boxes_keep_the_memory_to_do_without_patches)
{
    network_maker maker = maker_start(1);
    maker_conv(&maker, maker_conv(&maker, maker_grid(&maker, 4, 4, 128), 128, 3, 1), 128, 3, 2);
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 14}), 590);
    maker = maker_start(1);
    maker_conv(&maker, maker_grid(&maker, 4, 4, 128), 228, 3, 1);
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 11}), 1035);
    maker = maker_start(1);
    maker_conv(&maker, maker_conv(&maker, maker_grid(&maker, 8, 8, 128), 128, 3, 1), 128, 3, 2);
    assert_step(map_and_inspect(maker.network, (spk_map_options){.max_cores = 29}), 1400);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, more_cores_give_a_shorter_step);
    tcase_add_test(tests, spare_memory_is_spent_on_fewer_stored_synapses);
    tcase_add_test(tests, gaps_in_narrow_weights_are_not_filled_with_zeros);
    tcase_add_test(tests, random_wiring_leaves_cores_empty_rather_than_fill_the_links);
    tcase_add_test(tests, no_core_hears_the_sources_of_two_layers);
    tcase_add_test(tests, busy_senders_are_placed_apart);
    tcase_add_test(tests, cores_that_could_not_shorten_the_step_stay_empty);
    tcase_add_test(tests, a_quiet_layer_gets_fewer_cores);
    tcase_add_test(tests, measured_rates_balance_the_steps_and_not_only_their_mean);
    tcase_add_test(tests, kernels_are_weighed_where_their_sources_fire);
    tcase_add_test(tests, shapes_pay_for_the_time_that_they_leave_unused);
    tcase_add_test(tests, a_box_sends_the_messages_of_its_own_place);
    tcase_add_test(tests, a_forecast_that_swings_does_not_leave_the_budget_unused);
    tcase_add_loop_test(tests, neurons_that_only_send_are_spread_too, 0, 2);
    tcase_add_test(tests, boxes_keep_the_memory_to_do_without_patches);
    tcase_add_test(tests, boxes_leave_a_dense_layer_the_time_that_it_proves_to_need);
}
