#include "mapper/plan/ladder.h"

#include "mapper/plan/pace.h"

/* The rungs are whole chips, and the numbers of so many significant bits: each up to 32, and then 3 to 6%
 * apart. */
enum { RUNG_BITS = 5 };
/* A smaller plan is worth trying if it could be faster by this factor. */
static const double WORTH = 1.03;
/* After two plans, no other is expected to waste less than this share of what the best of them did. */
static const double LUCK = 0.96;
/* So far from even work, more cores have bought little but messages, and the descent takes long strides. */
static const double UNEVEN = 1.6, LONG_STRIDE = 2.0 / 3;

static uint32_t whole_chips(const spk_chip *chip, uint32_t cores)
{
    return board_live_cores(chip, board_live_site(chip, cores).chip);
}

uint32_t ladder_rung(const spk_chip *chip, uint32_t cores)
{
    unsigned dropped = MAX(bit_width(cores), RUNG_BITS) - RUNG_BITS;
    return MAX(cores >> dropped << dropped, whole_chips(chip, cores));
}

static uint32_t long_stride(const spk_chip *chip, double used)
{
    uint32_t fewer = (uint32_t)(LONG_STRIDE * used);
    return whole_chips(chip, fewer) ? whole_chips(chip, fewer) : ladder_rung(chip, fewer);
}

void ladder_descend(ladder *at, const plan *tried, double step, double best)
{
    const spk_chip *chip = tried->shared->chip;
    usage total = plan_total(tried);
    double work = MAX(total.of[RECEIVING], total.of[SENDING]), used = (double)tried->cores.count;
    double waste = work > 0 ? step * used / work : 1;
    at->least_waste = at->plans++ ? MIN(at->least_waste, waste) : waste;
    if (best * used > UNEVEN * work) {
        at->cores = step <= best * WORTH ? long_stride(chip, MIN(used, at->cores)) : 0;
        return;
    }
    uint32_t next = ladder_rung(chip, (uint32_t)MIN(at->cores - 1, used)), cores = MAX(next, 1);
    waste = MAX(least_waste(tried->shared, cores), at->plans > 1 ? LUCK * at->least_waste : 0);
    /* Fewer cores also take fewer messages, so their step may grow by only the root of what they lack. */
    double shortest = waste * work / sqrt(used * cores);
    at->cores = (chip->ns.barrier + shortest) * WORTH < chip->ns.barrier + best ? next : 0;
}
