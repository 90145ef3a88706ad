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

static bool is_allowed(const spk_home *kept, size_t count, spk_home home)
{
    bool confined = false, within = false;
    for (const spk_home *row = kept; row < kept + count; row++) {
        bool here = row->chip == home.chip && (row->core == SPK_ANY || row->core == home.core);
        if (row->population == home.population && row->neuron == home.neuron)
            return here;
        confined |= row->population == home.population && row->neuron == SPK_ANY;
        within |= row->population == home.population && row->neuron == SPK_ANY && here;
    }
    return within || !confined;
}

static bool check_assignment(const spk_image *image, const spk_home *kept, size_t count, spk_error *err)
{
    spk_home *homes = spk_image_assignment(image, &ONE_THREAD, err);
    bool allowed = homes;
    for (uint32_t i = 0; allowed && i < spk_image_summary(image)->neurons; i++)
        allowed = is_allowed(kept, count, homes[i]) ||
                  fail_as(err, SPK_MISMATCH, "neuron %u of population %u has moved", homes[i].neuron,
                          homes[i].population);
    spk_assignment_free(homes);
    return allowed;
}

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

/* Some neurons stay where the image has them, and the first one's population on the chips that it has. */
static bool map_again_assigned(chip_trial *made, spk_error *err)
{
    rng random = {made->seed};
    spk_home *rows = spk_image_assignment(made->image, &ONE_THREAD, err);
    const uint32_t odds = 1U << 2 * rng_below(&random, 4);
    VEC(spk_home) kept = {0};
    for (uint32_t i = 0; rows && i < spk_image_summary(made->image)->neurons; i++) {
        if (!rng_below(&random, odds))
            (void)VEC_PUSH(&made->memory, &kept, rows[i]);
        if (rows[i].population == rows->population)
            (void)VEC_PUSH(&made->memory, &kept,
                           (spk_home){rows->population, SPK_ANY, rows[i].chip, SPK_ANY, 0});
    }
    const bool listed = rows;
    spk_assignment_free(rows);
    spk_image_free(made->image);
    spk_map_options options = {.chip = &made->chip, .assignment = kept.items, .assignment_count = kept.count};
    made->image = listed ? spk_network_map(made->network, &options, &ONE_THREAD, err) : NULL;
    return (made->image && check_assignment(made->image, kept.items, kept.count, err)) ||
           fail_within(err, "with one neuron in %u assigned: ", odds);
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
    return map_trial(made, err) && check_chips(spk_image_summary(made->image), err) &&
           (seed % 3 != 1 || map_again_assigned(made, err)) && reopen(made, err) &&
           spk_image_verify(made->image, made->network, &ONE_THREAD, err) &&
           run_matches(made->network, made->image, (trial){seed, STEPS, 1, seed % 3}, &total, err);
}

void chip_trial_free(chip_trial *made)
{
    spk_image_free(made->image);
    spk_network_free(made->network);
    pool_free(&made->memory);
}
