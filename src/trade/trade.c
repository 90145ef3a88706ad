/* One mapping for each of a range of budgets. */
#include <synpack/trade.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/description.h"
#include "image/image.h"

static bool add_point(spk_trade *trade, const spk_network *network, spk_map_options options, uint32_t budget,
                      const spk_job *job, spk_error *err)
{
    options.max_cores = budget;
    options.max_chips = 0;
    spk_image *image = spk_network_map(network, &options, job, err);
    if (!image)
        return false;
    const spk_summary *summary = spk_image_summary(image);
    trade->points[trade->count++] =
        (spk_trade_point){budget, summary->cores, summary->chips, *summary->per_step};
    spk_image_free(image);
    return true;
}

/* The powers of two and the numbers halfway between them, which from two chips on are whole chips. */
static uint32_t next_budget(uint32_t after)
{
    uint32_t step = 1U << (MAX(bit_width(after), 2) - 2);
    return (after / step + 1) * step;
}

static uint32_t given_budget(const spk_chip *chip, const spk_map_options *options)
{
    uint32_t by_chips = board_live_cores(chip, options->max_chips);
    uint32_t by_cores = MIN(options->max_cores, (uint32_t)MAX_CORES);
    return options->max_chips && by_cores ? MIN(by_chips, by_cores) : MAX(by_chips, by_cores);
}

/* The chip of the options is a checked copy. */
static bool find_points(const spk_network *network, spk_map_options asked, const spk_job *job,
                        spk_trade *trade, spk_error *err)
{
    if (!add_point(trade, network, asked, 0, job, err))
        return false;
    const uint32_t fewest = trade->points[0].cores,
                   own_chips = board_live_cores(asked.chip, trade->points[0].chips);
    const uint32_t most = asked.max_cores || asked.max_chips
                              ? given_budget(asked.chip, &asked)
                              : board_live_cores(asked.chip, 2 * trade->points[0].chips);
    if (most < fewest) {
        /* The budget is below what the first mapping took. Held to it, the mapper may still fit the network,
         * and otherwise says why not. */
        trade->count = 0;
        return most ? add_point(trade, network, asked, most, job, err)
                    : fail_as(err, SPK_NO_FIT, "every core of the budget's chips is dead");
    }
    for (uint32_t budget = fewest; budget < most;) {
        uint32_t stop = budget < own_chips ? MIN(own_chips, most) : most;
        budget = MIN(next_budget(budget), stop);
        if (!add_point(trade, network, asked, budget, job, err))
            return false;
    }
    return true;
}

bool spk_network_trade(const spk_network *network, const spk_map_options *options, const spk_job *job,
                       spk_trade *trade, spk_error *err)
{
    spk_map_options asked = options ? *options : (spk_map_options){0};
    pool memory = {0};
    trade->count = 0;
    asked.chip = chip_copy(asked.chip, &memory, err);
    bool done = asked.chip ? find_points(network, asked, job, trade, err) : fail_within(err, "chip: ");
    pool_free(&memory);
    return done;
}
