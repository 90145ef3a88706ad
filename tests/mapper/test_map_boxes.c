/* Convolutions take few cores and messages. The bounds are tight, so that each fails without the mechanism
 * that its test names. */
#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/suite.h"

static const spk_map_options DEFAULTS;

START_TEST(the_pixels_of_a_folded_pool_share_their_axons_and_slots)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_EVEN;
    maker_pooled_conv(&maker, maker_grid(&maker, 8, 8, 128), 256);
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_uint_eq(found.summary.cores, found.summary.lower_bound);
    ck_assert_uint_le(found.summary.used[SPK_OUTPUT_SLOTS], 1000);
}
END_TEST

START_TEST(a_pool_whose_last_window_lacks_pixels_is_exact)
{
    network_maker maker = maker_start(1);
    maker.channels_first = _i;
    uint32_t pooled = maker_pooled_conv(&maker, maker_grid(&maker, 67, 61, 2), 4);
    maker.weights = WEIGHTS_SAME;
    maker_conv(&maker, pooled, 0, 2, 2);
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 14);
}
END_TEST

static mapped map_with_thresholds(uint32_t channels, uint32_t thresholds)
{
    network_maker maker = maker_start(1);
    uint32_t features = maker_conv(&maker, maker_grid(&maker, 16, 16, 2), 32, 3, 1);
    maker.thresholds = thresholds;
    uint32_t layer = maker_conv(&maker, features, channels, 3, 1);
    maker.thresholds = 1;
    maker_conv(&maker, layer, 4, 1, 1);
    return map_and_inspect(maker.network, DEFAULTS);
}

/* The thresholds take turns, so with 36 channels they follow the channels. */
START_TEST(channels_of_one_threshold_are_brought_together)
{
    mapped eight = map_with_thresholds(36, 6), nine = map_with_thresholds(36, 9);
    ck_assert_uint_le(nine.summary.cores, eight.summary.cores + 1);
    ck_assert_uint_le(nine.summary.messages, eight.summary.messages * 3 / 2);
}
END_TEST

START_TEST(thresholds_that_differ_by_pixel_keep_the_kernel)
{
    mapped found = map_with_thresholds(32, 9);
    ck_assert_uint_le(found.summary.cores, 26);
    ck_assert_uint_le(found.summary.used[SPK_WORDS], 170000);
}
END_TEST

START_TEST(a_threshold_for_each_channel_is_named_as_what_binds)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_grid(&maker, 4, 4, 4);
    maker.thresholds = 256;
    maker_conv(&maker, input, 256, 3, 1);
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_uint_eq(found.summary.cores, 32);
    ck_assert_int_eq(found.summary.binding, SPK_THRESHOLDS);
    ck_assert_str_eq(found.cause, ">p1");
}
END_TEST

/* Their memory and slots fill cores that only the first layer has the neurons for. */
START_TEST(wide_layers_on_small_images_share_cores_with_early_ones)
{
    network_maker maker = maker_start((uint64_t)_i);
    maker.weights = WEIGHTS_EVEN;
    uint32_t last = maker_conv(&maker, maker_grid(&maker, 32, 32, 3), 32, 3, 1);
    last = maker_conv(&maker, maker_conv(&maker, last, 32, 3, 2), 128, 3, 4);
    for (int layer = 0; layer < 3; layer++)
        last = maker_conv(&maker, last, 384, 3, 1);
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_uint_le(found.summary.cores, 63);
}
END_TEST

START_TEST(a_gap_short_of_memory_is_filled_with_split_taps)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_EVEN;
    maker.host = true;
    uint32_t last = maker_grid(&maker, 16, 16, 48);
    maker.host = false;
    last = maker_conv(&maker, maker_conv(&maker, last, 64, 3, 1), 256, 1, 4);
    maker_conv(&maker, last, 512, 3, 1);
    ck_assert_uint_le(map_and_inspect(maker.network, DEFAULTS).summary.cores, 29);
}
END_TEST

/* Layers of channels and stride, with kernels of 3 x 3, and then a dense one. */
static uint32_t cores_for_layers(network_maker maker, uint32_t last, const uint32_t (*layers)[2], int count,
                                 uint32_t dense)
{
    maker.host = false;
    maker.weights = WEIGHTS_EVEN;
    for (int i = 0; i < count; i++)
        last = maker_conv(&maker, last, layers[i][0], 3, layers[i][1]);
    maker_dense(&maker, last, maker_flat(&maker, dense));
    return map_and_inspect(maker.network, DEFAULTS).summary.cores;
}

/* Nor does it fit so few if a core that is just too full is not encoded again. */
START_TEST(a_dense_layer_leaves_memory_for_the_boxes_that_fill_its_cores)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    uint32_t input = maker_grid(&maker, 8, 8, 64);
    ck_assert_uint_le(cores_for_layers(maker, input, (const uint32_t[][2]){{256, 1}, {192, 2}}, 2, 210), 24);
}
END_TEST

/* It also needs the room that is left for the formats of several strides. */
START_TEST(a_target_out_of_reach_gives_way_to_a_nearer_one)
{
    network_maker maker = maker_start(1);
    uint32_t input = maker_grid(&maker, 8, 8, 3);
    ck_assert_uint_le(
        cores_for_layers(maker, input, (const uint32_t[][2]){{192, 2}, {256, 1}, {384, 1}}, 3, 200), 30);
}
END_TEST

START_TEST(shapes_keep_messages_on_their_chip)
{
    network_maker maker = maker_start(1);
    uint32_t last = maker_grid(&maker, 32, 32, 256);
    maker_conv(&maker, maker_conv(&maker, last, 0, 3, 1), 256, 1, 1);
    spk_summary summary = map_and_inspect(maker.network, DEFAULTS).summary;
    ck_assert_uint_le(summary.off_chip_messages, 140000);
}
END_TEST

/* A core of the dense layer proves too full, and the only spare memory is on cores that inputs fill. */
START_TEST(inputs_make_room_for_a_piece_that_is_shed)
{
    network_maker maker = maker_start(35);
    maker.weights = WEIGHTS_EVEN;
    uint32_t last = maker_conv(&maker, maker_grid(&maker, 32, 32, 2), 16, 5, 1);
    last = maker_conv(&maker, maker_conv(&maker, last, 0, 2, 2), 32, 3, 1);
    last = maker_conv(&maker, last, 0, 2, 2);
    maker_dense(&maker, last, maker_flat(&maker, 540));
    mapped found = map_and_inspect(maker.network, DEFAULTS);
    ck_assert_uint_eq(found.summary.cores, found.summary.lower_bound);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_pixels_of_a_folded_pool_share_their_axons_and_slots);
    tcase_add_loop_test(tests, a_pool_whose_last_window_lacks_pixels_is_exact, 0, 2);
    tcase_add_test(tests, channels_of_one_threshold_are_brought_together);
    tcase_add_test(tests, thresholds_that_differ_by_pixel_keep_the_kernel);
    tcase_add_test(tests, a_threshold_for_each_channel_is_named_as_what_binds);
    tcase_add_loop_test(tests, wide_layers_on_small_images_share_cores_with_early_ones, 0, 2);
    tcase_add_test(tests, a_gap_short_of_memory_is_filled_with_split_taps);
    tcase_add_test(tests, a_dense_layer_leaves_memory_for_the_boxes_that_fill_its_cores);
    tcase_add_test(tests, a_target_out_of_reach_gives_way_to_a_nearer_one);
    tcase_add_test(tests, shapes_keep_messages_on_their_chip);
    tcase_add_test(tests, inputs_make_room_for_a_piece_that_is_shed);
}
