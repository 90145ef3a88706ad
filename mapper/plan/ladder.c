#include "mapper/plan/ladder.h"

#include "chip/timing.h"
#include "mapper/plan/pace.h"

/* The rungs are the core counts of whole chips, and the numbers with this many significant bits: every number
 * up to 32, and then numbers 3 to 6% apart. */
enum { RUNG_BITS = 5 };
/* Steps within the factor SAME_SPEED count as equal. A lower rung is planned only if it could be faster by
 * the factor WORTH. */
static const double SAME_SPEED = 1.01, WORTH = 1.025;
/* A plan that only ties with the best is built if it has less than this share of its messages. */
static const double FEWER_MESSAGES = 0.95;
/* After two plans, no other is expected to have less than the share LUCK of their least excess over even
 * work. That expectation is capped, since plans that are far from even work say nothing of the others. */
static const double LUCK = 0.6, MOST_USUAL_WASTE = 1.2;
/* Effort is counted in sparse synapses planned; those of a graph are cut several times. The first
 * FREE_EFFORT, some hundredths of a second, is free: until it is spent, no rung is skipped on a guess, and
 * estimates of a step are lowered by up to the factor FREE_DOUBT. */
static const double FREE_EFFORT = 300000, PLAN_EFFORT = 15000, PIECE_EFFORT = 250, DENSE_EFFORT = 0.25,
                    GRAPH_EFFORT = 3;
static const double FREE_DOUBT = 0.9;

static uint32_t rung_within(const spk_chip *chip, uint32_t cores)
{
    unsigned dropped = MAX(bit_width(cores), RUNG_BITS) - RUNG_BITS;
    return MAX(cores >> dropped << dropped, board_whole_chip_cores(chip, cores));
}

ladder ladder_start(const planner *shared, uint32_t budget, uint32_t foot)
{
    return (ladder){shared,
                    rung_within(shared->chip, budget),
                    foot,
                    .best_step = INFINITY,
                    .shortest = INFINITY,
                    .accuracy = 1,
                    .least_work = INFINITY,
                    .least_waste = INFINITY};
}

static bool is_shorter(const ladder *at, double step, double than, double factor)
{
    return (at->shared->chip->ns.barrier + step) * factor < at->shared->chip->ns.barrier + than;
}

static double effort_of(const plan *tried)
{
    const wiring *wires = tried->shared->wires;
    double effort = PLAN_EFFORT + PIECE_EFFORT * (double)tried->pieces.count;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        effort += (at->irregular ? GRAPH_EFFORT : 1) * (double)at->sparse_synapses +
                  DENSE_EFFORT * (double)at->dense_synapses;
    return effort;
}

static bool is_free(const ladder *at)
{
    return at->effort < FREE_EFFORT;
}

bool ladder_is_promising(const ladder *at, const plan *tried, double step)
{
    step *= at->accuracy * (is_free(at) ? MAX(FREE_DOUBT, 1 - at->error) : 1);
    return is_shorter(at, step, at->best_step, is_free(at) ? SAME_SPEED : WORTH) ||
           (!is_shorter(at, at->shortest, step, SAME_SPEED) &&
            plan_total(tried).messages < FEWER_MESSAGES * at->best_messages);
}

static double step_of(const spk_traffic *traffic)
{
    return MAX(traffic->core_ns, traffic->link_ns);
}

/* Of those that are as fast as the fastest, the one with the least energy wins. */
bool ladder_offer(ladder *at, spk_image *image, const plan *built, double step)
{
    if (!image)
        return false;
    const spk_traffic *offered = spk_image_summary(image)->per_step,
                      *best = at->best ? spk_image_summary(at->best)->per_step : NULL;
    at->shortest = MIN(at->shortest, step_of(offered));
    at->foot = built ? at->foot : MAX(at->foot, spk_image_summary(image)->cores);
    at->effort += built ? effort_of(built) : 0; /* building takes about as long as planning */
    at->accuracy = step > 0 ? MIN(at->accuracy, offered->core_ns / step) : at->accuracy;
    at->error = step > 0 ? MAX(at->error, fabs(offered->core_ns / step - 1)) : at->error;
    bool wins =
        !best || is_shorter(at, at->shortest, step_of(best), SAME_SPEED) ||
        (!is_shorter(at, at->shortest, step_of(offered), SAME_SPEED) && offered->energy_pj < best->energy_pj);
    at->best_step = wins ? step_of(offered) : at->best_step;
    spk_image_free(wins ? at->best : image);
    at->best = wins ? image : at->best;
    at->best_messages = wins && built ? plan_total(built).messages : at->best_messages;
    return true;
}

/* A floor under the step of every plan: the time that the heaviest neuron takes to receive its rows. Where
 * that matters, the neuron has a core to itself, so only such cores are looked at. */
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
        time = MAX(time, MIN(core->use.of[RECEIVING], receiving_cost(&wires->chip->ns, spikes, spikes)));
    }
    return time;
}

/* The shortest step to be expected on `cores`, after a plan on `used`. Fewer cores also mean fewer messages,
 * so the step may grow by only the square root of the ratio of the two. */
static double step_in_reach(const ladder *at, double used, uint32_t cores)
{
    double seen = at->plans > 1 ? MIN(1 + (at->least_waste - 1) * LUCK, MOST_USUAL_WASTE) : 0;
    double waste = is_free(at) ? FREE_DOUBT : MAX(least_waste(at->shared, cores), seen);
    return at->accuracy * waste * at->least_work / sqrt(MAX(used, cores) * cores);
}

/* Once no plan can be faster, a smaller one can still take less energy. This is the rung at the geometric
 * mean of `cores` and those that the work needs, or 0 if that would save little. */
static uint32_t frugal_rung(const spk_chip *chip, double cores, double needed)
{
    return needed * MOST_USUAL_WASTE < cores ? rung_within(chip, (uint32_t)sqrt(needed * cores)) : 0;
}

void ladder_descend(ladder *at, const plan *tried, double step)
{
    const spk_chip *chip = at->shared->chip;
    double used = tried ? (double)tried->cores.count : at->cores, work = 0;
    if (tried) {
        usage total = plan_total(tried);
        work = MAX(total.of[RECEIVING], total.of[SENDING]);
        at->least_work = MIN(at->least_work, work);
        at->least_waste = MIN(at->least_waste, work > 0 ? step * used / work : 1);
        at->effort += effort_of(tried);
        at->plans++;
    }
    /* If it left cores empty by choice, the rungs down to those that it used would give much the same plan.
     * That is no help where its placement was unlucky. */
    bool skips = !is_free(at) && tried && !tried->pressed_budget && at->shortest < tried->prices.step;
    uint32_t next = rung_within(chip, (uint32_t)MIN(at->cores - 1, skips ? used : INFINITY));
    if (at->plans && !is_shorter(at, step_in_reach(at, used, MAX(next, 1)), at->best_step, WORTH))
        next = 0;
    else if (tried && !is_shorter(at, at->accuracy * heaviest_neuron(tried), at->best_step, WORTH))
        next = is_shorter(at, at->shortest, step, WORTH)
                   ? 0
                   : frugal_rung(chip, MIN(used, next), MOST_USUAL_WASTE * work / at->shortest);
    at->cores = next;
    at->ended = !next && at->best;
}
