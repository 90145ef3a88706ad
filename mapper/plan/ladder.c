#include "mapper/plan/ladder.h"

#include "chip/timing.h"
#include "mapper/plan/pace.h"

/* The rungs are whole chips, and the numbers of so many significant bits: each up to 32, and then 3 to 6%
 * apart. */
enum { RUNG_BITS = 5 };
/* A smaller plan is worth trying if it could be faster by this factor. */
static const double WORTH = 1.03;
/* After two plans, no other is expected to waste less than this share of what the best of them did. Plans
 * that are far from even work tell nothing of the others. */
static const double LUCK = 0.96, MOST_USUAL_WASTE = 1.2;

uint32_t ladder_rung(const spk_chip *chip, uint32_t cores)
{
    unsigned dropped = MAX(bit_width(cores), RUNG_BITS) - RUNG_BITS;
    return MAX(cores >> dropped << dropped, board_live_cores(chip, board_live_site(chip, cores).chip));
}

/* The time that a neuron takes for its own rows is the same in every plan. The heaviest has a core to itself.
 */
static double heaviest_neuron(const plan *of)
{
    const wiring *wires = of->shared->wires;
    double time = 0;
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++) {
        if (core->loose_count != 1)
            continue;
        uint32_t neuron = of->loose[core->first_loose];
        const node *at = plan_node(of, wiring_population_of(wires, neuron));
        double spikes = at->row_rate * (double)node_fan_in(at, neuron - at->pop->first);
        time = MAX(time, receiving_cost(&wires->chip->ns, spikes, spikes));
    }
    return time;
}

static bool could_win(const spk_chip *chip, double step, double best)
{
    return (chip->ns.barrier + step) * WORTH < chip->ns.barrier + best;
}

/* Once no plan can be faster, a smaller one can still take less energy. This is halfway to what the work
 * needs, or 0 if that would save little. */
static uint32_t frugal_rung(const spk_chip *chip, double cores, double needed)
{
    return needed * MOST_USUAL_WASTE < cores ? ladder_rung(chip, (uint32_t)sqrt(needed * cores)) : 0;
}

void ladder_descend(ladder *at, const plan *tried, double step, double best)
{
    const spk_chip *chip = tried->shared->chip;
    usage total = plan_total(tried);
    double work = MAX(total.of[RECEIVING], total.of[SENDING]), used = (double)tried->cores.count;
    double waste = work > 0 ? step * used / work : 1;
    at->least_waste = at->plans ? MIN(at->least_waste, waste) : waste;
    at->least_work = at->plans++ ? MIN(at->least_work, work) : work;
    uint32_t next = ladder_rung(chip, (uint32_t)MIN(at->cores - 1, used)), cores = MAX(next, 1);
    waste = MAX(least_waste(tried->shared, cores),
                at->plans > 1 ? MIN(LUCK * at->least_waste, MOST_USUAL_WASTE) : 0);
    /* Fewer cores also take fewer messages, so their step may grow by only the root of what they lack. */
    at->cores = could_win(chip, waste * at->least_work / sqrt(used * cores), best) ? next : 0;
    if (at->cores && !could_win(chip, heaviest_neuron(tried), best))
        at->cores = could_win(chip, best, step)
                        ? 0
                        : frugal_rung(chip, MIN(used, next), MOST_USUAL_WASTE * work / best);
}
