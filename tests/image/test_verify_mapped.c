/* test_verify.c spoils tables by hand. Here the mapper's images meet networks that differ by one value. */
#include <synpack/map.h>

#include "base/numbers.h"
#include "support/random_network.h"
#include "support/suite.h"
#include "verify/verifier.h"
#include "verify/verify.h"

enum { NETWORKS = 30, CHANGES = 20 };

static bool tap_meets_a_source(const conv_axis *axis, uint32_t tap, uint32_t sources, uint32_t targets)
{
    for (int64_t target = 0; target < targets; target++) {
        int64_t source = target * axis->stride + (int64_t)tap * axis->dilation - axis->pad_before;
        if (source >= 0 && source < sources)
            return true;
    }
    return false;
}

/* A kernel's tap may lie over the padding at every target. */
static bool makes_a_synapse(const spk_network *network, const projection *proj, uint32_t weight)
{
    if (proj->type != SPK_PROJECTION_CONV)
        return true;
    const population *from = &network->populations.items[proj->from],
                     *to = &network->populations.items[proj->to];
    uint32_t tap = weight / (from->channels / proj->groups * to->channels);
    return tap_meets_a_source(&proj->y, tap / proj->x.taps, from->height, to->height) &&
           tap_meets_a_source(&proj->x, tap % proj->x.taps, from->width, to->width);
}

static bool verifies(const spk_image *image, const spk_network *network, size_t resident_bytes)
{
    spk_error err;
    bool same = verify_within(image, network, resident_bytes, &(spk_job){.threads = 1}, &err);
    ck_assert_msg(same || err.status == SPK_MISMATCH, "%s", err.message);
    return same;
}

static void change_one_synapse(const spk_image *image, spk_network *network, rng *random)
{
    projection *proj = &network->projections.items[rng_below(random, (uint32_t)network->projections.count)];
    if (proj->weight_count == 0)
        return;
    uint32_t i = rng_below(random, proj->weight_count);
    bool matters = makes_a_synapse(network, proj, i);
    proj->weights[i] ^= 1;
    ck_assert(verifies(image, network, SIZE_MAX) == !matters);
    proj->weights[i] ^= 1;
    if (!proj->delays)
        return;
    uint8_t delay = proj->delays[i];
    proj->delays[i] = (delay + 1 + rng_below(random, SPK_MAX_DELAY)) % (SPK_MAX_DELAY + 1);
    ck_assert(verifies(image, network, SIZE_MAX) == !(matters && proj->weights[i]));
    proj->delays[i] = delay;
}

START_TEST(any_changed_weight_or_delay_of_any_projection_is_caught)
{
    rng random = {3};
    for (uint64_t seed = 0; seed < NETWORKS; seed++) {
        spk_network *network = random_network(seed, seed % 10 ? 60 : 1500);
        spk_error err;
        spk_image *image = spk_network_map(network, NULL, &(spk_job){.threads = 1}, &err);
        ck_assert_msg(image, "%s", err.message);
        ck_assert(verifies(image, network, 1));
        for (int change = 0; change < CHANGES && network->projections.count; change++)
            change_one_synapse(image, network, &random);
        spk_image_free(image);
        spk_network_free(network);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_changed_weight_or_delay_of_any_projection_is_caught);
}
