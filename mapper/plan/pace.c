/* Time is packed like memory, up to a limit on the step. Each round sets that limit so that the work of the
 * last count, times an allowance for waste, fills the budget. Bisection finds the least allowance with which
 * the boxes fit. */
#include "mapper/plan/pace.h"

#include <math.h>

#include "base/error.h"
#include "chip/timing.h"
#include "mapper/plan/bracket.h"
#include "mapper/plan/shapes.h"
#include "mapper/plan/strain.h"

enum { MOST_ROUNDS = 8, FORECASTS = 2, BISECTIONS = 24 };
/* A plan counts as faster only if it gains this share. */
static const double PRECISION = 0.02;
/* The waste of a lucky plan; the first allowance; and what raises the allowance until a plan fits. */
static const double LEAST_WASTE = 1.02, FIRST_WASTE = 1.06, WASTE_RISE = 1.12;
/* Added to the waste where the compartments alone would fill the budget, since boxes then pack badly. */
static const double CROWDED_WASTE = 0.22;
/* A core's worth of empty compartments costs this share of the messages that a core can take in a step. */
static const double GAP_WORTH = 0.5;
/* Shapes are chosen again unless the limit has risen, and by less than this factor. */
static const double STALE_SHAPES = 1.15;
/* A plan that is over the budget though its step is this factor under the limit is short of something other
 * than time. The search gives up after MOST_SLACK_MISFITS of those. */
static const double AMPLE_SLACK = 1.25;
enum { MOST_SLACK_MISFITS = 2 };
static const double UNEVENNESS = 1.25;
/* Relief may lengthen the step by this factor rather than take another core. */
static const double RELIEF_SLACK = 1.15;

typedef struct pacing {
    plan_search *made;
    uint32_t budget;
    plan shaped; /* only prices and shapes */
    shape_choice choice;
    double shaped_step;               /* the limit for which the shapes were chosen */
    double waste, too_little, enough; /* the allowance, and the bracket of its bisection */
    double short_limit,
        roomy_limit; /* the longest that was over the budget; the shortest that left much of it */
    double best_step;
    uint32_t slack_misfits;
} pacing;

static double negligible_time(const spk_chip *chip)
{
    return MAX(chip->ns.barrier, message_time(chip)) * PRECISION;
}

/* The lowest limit worth trying. No cut makes a core of one neuron faster, but the other cores aim lower by
 * UNEVENNESS, since they come out uneven. */
static double least_step(const plan *of)
{
    double step = negligible_time(of->shared->chip);
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++)
        if (core->loose_count && !core_is_pliable(core))
            step = MAX(step, MIN(loose_load(of, core) * of->prices.step, core_time(core)) / UNEVENNESS);
    return step;
}

/* The time of a link across the middle of a chip. Rows without structure send from anywhere to anywhere, and
 * no placement helps. A quarter of the messages on a chip then cross its middle in each direction, over one
 * link for each row of tiles. */
static double middle_link_time(const pacing *work, const plan *of)
{
    double sending = 0;
    for (size_t i = 0; work->made->loose.mode == CUT_IN_ORDER && i < of->cores.count; i++)
        sending += of->cores.items[i].row_messages;
    double share =
        (double)MIN(chip_cores(of->shared->chip), of->cores.count) / (double)MAX(of->cores.count, 1);
    const spk_chip *chip = of->shared->chip;
    return sending * share * share / (4 * chip->mesh_height) * chip->ns.hop_x;
}

/* The cores that the loose neurons would need under this limit, which it leaves set in the plan. */
static double loose_cores_at(plan *of, double step)
{
    double cores = 0;
    of->prices.step = step;
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++)
        if (core->loose_count)
            cores += MAX(MIN(loose_load(of, core), core_is_pliable(core) ? core->loose_count : 1),
                         core->loose_count / of->shared->limit[SPK_COMPARTMENTS]);
    return cores;
}

/* Sets the plan's limit on the step to that at which its loose neurons and the boxes would fill the budget,
 * and returns it. */
static double fill_budget(const pacing *work, plan *of, uint32_t loose_cores)
{
    double sending = plan_total(of).of[SENDING], link = middle_link_time(work, of), low = least_step(of),
           high = MAX(low * (1 << BISECTIONS), work->waste * sending);
    for (int i = 0; i < BISECTIONS; i++) {
        double step = sqrt(low * high);
        double loose = loose_cores_at(of, step);
        bool too_short = loose + work->waste * work->choice.time / step > work->budget ||
                         work->waste * sending / step > work->budget || link * loose > step * loose_cores;
        *(too_short ? &low : &high) = step;
    }
    return of->prices.step = high;
}

static bool shape_for(pacing *work, double step, spk_error *err)
{
    prices *asked = &work->shaped.prices;
    asked->step = step;
    if (step < work->shaped_step * STALE_SHAPES && step > work->shaped_step)
        return true;
    work->shaped_step = step;
    asked->of[SPK_COMPARTMENTS] =
        MAX(FIRST_PRICES.of[SPK_COMPARTMENTS], GAP_WORTH * step / message_time(work->made->shared->chip) /
                                                   work->made->shared->limit[SPK_COMPARTMENTS]);
    if (!write_menus(work->made->shared, asked, work->made->menus, err))
        return false;
    work->choice = choose_shapes(&work->shaped, work->made->menus);
    return true;
}

/* The first limit, before anything is counted, comes from synaptic operations and neuron updates alone. */
static bool start_pacing(pacing *work, spk_error *err)
{
    const wiring *wires = work->made->shared->wires;
    double all = 0, loose = 0;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        double time = at->pop->host ? 0
                                    : MAX(receiving_cost(&wires->chip->ns, 0, at->operations),
                                          sending_cost(&wires->chip->ns, at->pop->size, 0, 0));
        all += time;
        loose += at->tiled ? 0 : time;
    }
    work->shaped.chips = plan_chips_for(work->made->shared, work->budget);
    double step = MAX(all / work->budget, negligible_time(wires->chip));
    for (int i = 0; i < FORECASTS; i++) {
        if (!shape_for(work, step * (i ? 1 : FIRST_WASTE * STALE_SHAPES), err))
            return false;
        step = MAX(step, (loose + work->waste * work->choice.time) / work->budget);
    }
    work->shaped.prices.step = step;
    work->made->loose.paced = true;
    loose_spread(&work->made->loose, loose / step);
    return true;
}

/* Keeps or frees the plan. Of two that are about as fast, the one with fewer messages takes less energy.
 * Returns whether it is much faster than the best so far. */
static bool submit(pacing *work, plan *tried, bool fits)
{
    plan *best = &work->made->best;
    double step = fits ? MAX(plan_step(tried), middle_link_time(work, tried)) : INFINITY;
    bool faster = step < work->best_step * (1 - PRECISION);
    bool better = faster || (step < work->best_step * (1 + PRECISION) &&
                             plan_total(tried).messages < plan_total(best).messages);
    pool_free(better ? &best->memory : &tried->memory);
    if (better)
        *best = *tried;
    work->made->best_is_counted = better;
    work->best_step = MIN(work->best_step, step);
    return faster;
}

/* Sets the next allowance for waste, and returns whether it is worth trying. */
static bool narrow_waste(pacing *work, bool fits, bool has_loose)
{
    *(fits ? &work->enough : &work->too_little) = work->waste;
    work->waste = isinf(work->enough) ? pow(work->waste * WASTE_RISE, WASTE_RISE * WASTE_RISE)
                                      : sqrt(work->too_little * work->enough);
    /* Boxes that only send are too light to matter beside loose neurons. */
    return (work->choice.time > 0 || !has_loose) && work->enough > work->too_little * (1 + 4 * PRECISION);
}

/* Whether boxes went onto cores whose loose neurons then proved heavier than their weights. Such a plan says
 * nothing of the boxes' waste. */
static bool misweighed(const pacing *work, const plan *tried, standing found)
{
    return found.loose_cores && work->choice.time > 0 &&
           plan_step(tried) > tried->prices.step * (1 + 2 * PRECISION);
}

/* Where a slightly shorter limit forces much costlier shapes, fill_budget swings between limits that overrun
 * the budget and limits that leave many cores empty. The limit itself is then bisected. Returns whether that
 * goes on. */
static bool narrow_limit(pacing *work, const plan *tried, bool fits)
{
    double limit = tried->prices.step;
    if (!fits)
        work->short_limit = MAX(work->short_limit, limit);
    else if (work->choice.time > 0 && (double)tried->cores.count * AMPLE_SLACK < work->budget &&
             plan_step(tried) <= limit)
        work->roomy_limit = MIN(work->roomy_limit, limit);
    else
        work->roomy_limit = INFINITY;
    return !isinf(work->roomy_limit) && work->roomy_limit > work->short_limit * (1 + 2 * PRECISION);
}

static bool try_step(pacing *work, bool *goes_on, spk_error *err)
{
    plan_search *made = work->made;
    plan tried = {0};
    if (!loose_cut_anew(&made->loose, err) ||
        !search_lay_out(made, &work->shaped, work->budget, true, &tried, err)) {
        pool_free(&tried.memory);
        return false;
    }
    standing found = standing_of(&tried);
    bool fits = found.expected_cores <= work->budget,
         open = (fits && misweighed(work, &tried, found)) || narrow_waste(work, fits, found.loose_cores);
    work->shaped.group_cost = tried.group_cost;
    work->slack_misfits += !fits && plan_step(&tried) * AMPLE_SLACK < tried.prices.step;
    bool roomy = narrow_limit(work, &tried, fits);
    double step = fill_budget(work, &tried, found.loose_cores);
    if (roomy)
        tried.prices.step = step =
            sqrt(work->roomy_limit * (work->short_limit > 0 ? work->short_limit : step));
    loose_reweigh(&made->loose, &tried, &made->count.sent, 1);
    loose_scale_below(&made->loose,
                      (uint32_t)MAX(1, ceil(work->budget - work->waste * work->choice.time / step)));
    bool faster = submit(work, &tried, fits);
    *goes_on = work->slack_misfits < MOST_SLACK_MISFITS &&
               (open || roomy || (found.loose_cores && (faster || isinf(work->best_step))));
    if (made->loose.mode == CUT_ROUGHLY && fits) {
        made->loose.mode = CUT_BY_CLUSTERING;
        *goes_on = true;
    }
    return !*goes_on || shape_for(work, step, err);
}

double least_waste(const planner *shared, uint32_t budget)
{
    double crowding = 0;
    for (const node *at = shared->wires->nodes; at < shared->wires->nodes + shared->wires->node_count; at++)
        crowding += at->pop->host ? 0 : (double)at->pop->size / core_neurons(shared, at) / budget;
    return LEAST_WASTE + CROWDED_WASTE * crowding * crowding;
}

bool search_pace(plan_search *made, const planner *shared, uint32_t budget, double *step, spk_error *err)
{
    pacing work = {made, budget, .enough = INFINITY, .roomy_limit = INFINITY, .best_step = INFINITY};
    work.waste = least_waste(shared, budget) + FIRST_WASTE - LEAST_WASTE;
    work.too_little = work.waste / FIRST_WASTE;
    bool goes_on = true, ok = search_open(made, shared, &work.shaped, err) && start_pacing(&work, err);
    for (int round = 0; ok && goes_on && round < MOST_ROUNDS; round++)
        ok = try_step(&work, &goes_on, err);
    pool_free(&work.shaped.memory);
    *step = INFINITY;
    if (!ok || isinf(work.best_step))
        return ok;
    *step = plan_step(&made->best);
    plan_set_step(&made->best, work.best_step * RELIEF_SLACK);
    return true;
}
