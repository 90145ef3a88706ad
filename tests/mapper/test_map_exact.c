/* Whatever the network and the options, the image computes the network. */
#include "support/checksum.h"
#include "support/chip_trial.h"
#include "support/limit_network.h"
#include "support/mapped.h"
#include "support/network_maker.h"
#include "support/random_network.h"
#include "support/suite.h"

static const spk_map_options DEFAULTS;

START_TEST(random_networks_of_every_feature_verify)
{
    for (uint64_t seed = 100 * (uint64_t)_i; seed < 100 * ((uint64_t)_i + 1); seed++)
        map_and_verify(random_network(seed, seed % 10 ? 30 + seed : 3000), DEFAULTS);
}
END_TEST

START_TEST(networks_on_the_limits_verify)
{
    for (uint64_t round = 0; round < 8; round++)
        map_and_verify(limit_network(round * LIMIT_THEMES + (uint64_t)_i), DEFAULTS);
}
END_TEST

START_TEST(random_networks_on_random_chips_verify_and_run)
{
    enum { TRIALS = 50 };
    int refused = 0;
    for (uint64_t seed = TRIALS * (uint64_t)_i; seed < TRIALS * ((uint64_t)_i + 1); seed++) {
        chip_trial made;
        spk_error err;
        bool passed = chip_trial_run(&made, seed, seed % 10 ? 300 : 3000, &err);
        ck_assert_msg(passed || err.status == SPK_NO_FIT, "seed %d: %s", (int)seed, err.message);
        refused += !passed;
        chip_trial_free(&made);
    }
    ck_assert_int_le(refused, TRIALS / 10);
}
END_TEST

/* On these chips, two cores each seem to have room for what the other cannot hold: loose neurons, or a box.
 */
START_TEST(relief_does_not_pass_neurons_to_and_fro)
{
    chip_trial made;
    spk_error err;
    ck_assert_msg(chip_trial_run(&made, _i ? 167 : 5080, 12000, &err), "%s", err.message);
    chip_trial_free(&made);
}
END_TEST

START_TEST(few_formats_are_kept_to)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        spk_map_options options = {.max_formats = 2 + seed % 6};
        ck_assert_uint_le(map_and_inspect(random_network(seed, 3000), options).fullest[SPK_FORMATS],
                          options.max_formats);
    }
}
END_TEST

static spk_network *small_classifier(void)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_EVEN;
    uint32_t features = maker_conv(&maker, maker_grid(&maker, 12, 12, 2), 16, 3, 1);
    maker.soft_reset = true;
    maker.most_delay = 5;
    uint32_t hidden = maker_flat(&maker, 100);
    maker_dense(&maker, maker_conv(&maker, features, 0, 3, 2), hidden);
    maker_sparse(&maker, hidden, hidden, 10, 100);
    return maker.network;
}

START_TEST(a_classic_encoder_is_exact_and_takes_more_words)
{
    spk_summary classic = map_and_verify(small_classifier(), (spk_map_options){.encoder = _i});
    ck_assert_uint_gt(classic.used[SPK_WORDS], map_and_verify(small_classifier(), DEFAULTS).used[SPK_WORDS]);
}
END_TEST

static uint32_t image_checksum(const spk_network *network, int threads)
{
    uint32_t checksum = 0;
    spk_image *image = spk_network_map(network, NULL, &(spk_job){.threads = threads}, NULL);
    ck_assert(image && spk_image_write_bytes(image, checksum_sink(&checksum), NULL));
    spk_image_free(image);
    return checksum;
}

START_TEST(the_image_does_not_depend_on_the_threads)
{
    spk_network *network =
        _i < LIMIT_THEMES ? limit_network((uint64_t)_i) : random_network((uint64_t)_i, 5000);
    uint32_t alone = image_checksum(network, 1);
    ck_assert_uint_eq(image_checksum(network, 2), alone);
    ck_assert_uint_eq(image_checksum(network, 7), alone);
    spk_network_free(network);
}
END_TEST

START_TEST(a_list_too_long_for_an_axon_takes_several)
{
    network_maker maker = maker_start(1);
    maker.weights = WEIGHTS_EXTREME;
    maker.most_delay = 6;
    uint32_t source = maker_flat(&maker, 1), targets = maker_flat(&maker, 1000);
    maker_dense(&maker, source, targets);
    maker_dense(&maker, source, targets);
    spk_summary summary = map_and_verify(maker.network, DEFAULTS);
    ck_assert_uint_eq(summary.cores, 1);
    ck_assert_uint_gt(summary.used[SPK_WORDS], SPK_MAX_LIST_WORDS);
    ck_assert_uint_gt(summary.messages, 1);
}
END_TEST

START_TEST(a_network_without_neurons_on_the_chip_takes_no_core)
{
    network_maker maker = maker_start(1);
    maker.host = true;
    maker_flat(&maker, 5000);
    ck_assert_uint_eq(map_and_verify(maker.network, DEFAULTS).cores, 0);
}
END_TEST

static bool stop_at_call(void *calls_left, const char *stage, uint64_t done, uint64_t total)
{
    ck_assert(*stage && done <= total);
    return (*(int *)calls_left)-- > 0;
}

START_TEST(mapping_can_be_cancelled_at_any_report)
{
    spk_network *network = small_classifier();
    spk_image *image = NULL;
    int calls = 0;
    for (; !image; calls++) {
        int left = calls;
        spk_error err;
        image = spk_network_map(network, NULL, &(spk_job){1, stop_at_call, &left}, &err);
        ck_assert(image ? left >= 0 : err.status == SPK_CANCELLED);
    }
    ck_assert_int_gt(calls, 10);
    spk_image_free(image);
    spk_network_free(network);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, random_networks_of_every_feature_verify, 0, 3);
    tcase_add_loop_test(tests, networks_on_the_limits_verify, 0, LIMIT_THEMES);
    tcase_add_loop_test(tests, random_networks_on_random_chips_verify_and_run, 0, 3);
    tcase_add_loop_test(tests, relief_does_not_pass_neurons_to_and_fro, 0, 2);
    tcase_add_test(tests, few_formats_are_kept_to);
    tcase_add_loop_test(tests, a_classic_encoder_is_exact_and_takes_more_words, SPK_ENCODER_SPARSE,
                        SPK_ENCODER_DENSE2 + 1);
    tcase_add_loop_test(tests, the_image_does_not_depend_on_the_threads, 0, LIMIT_THEMES + 3);
    tcase_add_test(tests, a_list_too_long_for_an_axon_takes_several);
    tcase_add_test(tests, a_network_without_neurons_on_the_chip_takes_no_core);
    tcase_add_test(tests, mapping_can_be_cancelled_at_any_report);
}
