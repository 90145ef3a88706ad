#include "support/chip_trial.h"

#include "base/error.h"
#include "base/numbers.h"
#include "chip/board.h"
#include "support/checksum.h"
#include "support/matching_run.h"
#include "support/random_chip.h"
#include "support/random_network.h"
#include "support/small_image.h"

static const spk_job ONE_THREAD = {.threads = 1};

static bool map_trial(chip_trial *made, spk_error *err)
{
    spk_map_options options = {.chip = &made->chip};
    made->image = spk_network_map(made->network, &options, &ONE_THREAD, err);
    if (!made->image || made->seed % 3)
        return made->image;
    options.max_cores = spk_image_summary(made->image)->cores * (1 + made->seed % 7) + made->seed % 5;
    spk_image_free(made->image);
    made->image = spk_network_map(made->network, &options, &ONE_THREAD, err);
    if (!made->image && err->status == SPK_NO_FIT)
        err->status = SPK_MISMATCH;
    return made->image || fail_within(err, "within %u cores: ", options.max_cores);
}

static bool reopen(chip_trial *made, spk_error *err)
{
    uint32_t before = 0, after = 0;
    collected bytes = {0};
    spk_image *copy = spk_image_write_bytes(made->image, collect_into(&bytes), err)
                          ? spk_image_read_bytes(bytes.bytes.items, bytes.bytes.count, err)
                          : NULL;
    pool_free(&bytes.memory);
    bool written = copy &&
                   spk_chip_write(spk_image_summary(made->image)->chip, checksum_sink(&before), err) &&
                   spk_chip_write(spk_image_summary(copy)->chip, checksum_sink(&after), err);
    spk_image_free(made->image);
    made->image = copy;
    return written && (before == after || fail_as(err, SPK_MISMATCH, "the file has another chip"));
}

static bool check_chips(const spk_summary *summary, spk_error *err)
{
    return (summary->cores >= summary->lower_bound &&
            summary->chips == board_chips_for(summary->chip, summary->cores)) ||
           fail_as(err, SPK_MISMATCH, "%u cores on %u chips, with a lower bound of %u", summary->cores,
                   summary->chips, summary->lower_bound);
}

bool chip_trial_run(chip_trial *made, uint64_t seed, uint32_t most_neurons, spk_error *err)
{
    enum { FEWEST_NEURONS = 30, STEPS = 12, MOST_CORES = 8 };
    *made = (chip_trial){.seed = seed};
    made->chip = random_chip(seed, &made->memory);
    rng random = {seed};
    uint32_t neurons =
        rng_below(&random, MIN(most_neurons, MOST_CORES * made->chip.capacity[SPK_COMPARTMENTS]));
    made->network = random_network(seed, FEWEST_NEURONS + (neurons >> rng_below(&random, 4)));
    reached total = {0};
    return map_trial(made, err) && reopen(made, err) && check_chips(spk_image_summary(made->image), err) &&
           spk_image_verify(made->image, made->network, &ONE_THREAD, err) &&
           run_matches(made->network, made->image, (trial){seed, STEPS, 1, seed % 3}, &total, err);
}

void chip_trial_free(chip_trial *made)
{
    spk_image_free(made->image);
    spk_network_free(made->network);
    pool_free(&made->memory);
}
