/* Time is packed like memory, up to a limit on the step. Each count gives a forecast of the limit at which
 * the work would fill the budget. The search follows that forecast until it has a bracket, between the
 * longest limit that overran the budget and the shortest step that kept it, and then bisects. */
#include "mapper/plan/pace.h"

#include <math.h>

#include "base/error.h"
#include "chip/timing.h"
#include "mapper/plan/bracket.h"
#include "mapper/plan/level.h"
#include "mapper/plan/shapes.h"
#include "mapper/plan/strain.h"

enum {
    BOX_ROUNDS = 10,
    LOOSE_ROUNDS = 7,
    BOX_PATIENCE = 3,
    LOOSE_PATIENCE = 2,
    FORECASTS = 2,
    BISECTIONS = 24
};
/* A plan counts as faster only if it gains the share PRECISION. The search ends with a bracket of CLOSED. */
static const double PRECISION = 0.02, CLOSED = 1.035;
/* The waste of boxes that pack well, and the factor by which the forecast allows for more. */
static const double LEAST_WASTE = 1.02, USUAL_WASTE = 1.03;
/* Added to the waste where the compartments alone would fill the budget, since boxes then pack badly. */
static const double CROWDED_WASTE = 0.22;
/* On so few cores, all waste may be chance. */
static const double CHANCY_CORES = 64;
/* A core's worth of empty compartments costs this share of the messages that a core can take in a step. */
static const double GAP_WORTH = 0.5;
/* Shapes are chosen again unless the limit has risen, and by less than this factor. */
static const double STALE_SHAPES = 1.15;
/* A plan that is over the budget though its step is this factor under the limit is short of something other
 * than time. The search gives up after MOST_SLACK_MISFITS of those. */
static const double AMPLE_SLACK = 1.25;
enum { MOST_SLACK_MISFITS = 2 };
static const double UNEVENNESS = 1.25;
/* The share of a graph's unevenness that levelling leaves. */
static const double UNLEVELLED = 0.05;
/* Relief may lengthen the step by this factor rather than take another core. */
static const double RELIEF_SLACK = 1.15;

typedef struct pacing {
    plan_search *made;
    uint32_t budget;
    plan shaped; /* only prices and shapes */
    shape_choice choice;
    double shaped_step;          /* the limit for which the shapes were chosen */
    double waste, lucky_waste;   /* of the boxes: the least to be expected, and to be hoped for */
    double too_short, best_step; /* the bracket */
    double last_step, last_paced, last_link;
    uint32_t last_loose, fewest_loose; /* cores; links are no reason to have fewer than the latter */
    uint32_t misfits, slack_misfits, idle_rounds;
} pacing;

/* What one round found. */
typedef struct outcome {
    standing found;
    bool fits;
    double step;  /* of its busiest core */
    double paced; /* what the image's step is expected to be; INFINITY if it does not fit */
} outcome;

/* Boxes that only send are too light to matter beside loose neurons. */
static bool boxes_matter(const pacing *work)
{
    return work->choice.time > 0;
}

/* The nanoseconds that count as one message where time is priced. Never 0, though a chip's costs may be. */
static double message_time(const spk_chip *chip)
{
    return MAX(MAX(chip->ns.message_in, chip->ns.synapse), 1e-3);
}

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
    for (size_t i = 0; !work->made->loose.local && i < of->cores.count; i++)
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

/* The limit at which the plan's loose neurons, and the boxes with so much waste, would fill the budget. */
static double fill_budget(const pacing *work, plan *of, uint32_t loose_cores, double waste)
{
    double sending = plan_total(of).of[SENDING] * (boxes_matter(work) ? waste : 1);
    double link = middle_link_time(work, of), low = least_step(of),
           high = MAX(low * (1 << BISECTIONS), sending);
    for (int i = 0; i < BISECTIONS; i++) {
        double step = sqrt(low * high);
        double loose = loose_cores_at(of, step);
        bool too_short = loose + waste * work->choice.time / step > work->budget ||
                         sending / step > work->budget ||
                         (link * loose > step * loose_cores && loose > work->fewest_loose);
        *(too_short ? &low : &high) = step;
    }
    return high;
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
        if (!shape_for(work, step * (i ? 1 : USUAL_WASTE * STALE_SHAPES), err))
            return false;
        step = MAX(step, (loose + USUAL_WASTE * work->waste * work->choice.time) / work->budget);
    }
    work->shaped.prices.step = step;
    work->made->loose.paced = true;
    loose_spread(&work->made->loose, loose / step);
    loose_scale_below(&work->made->loose, work->budget);
    return true;
}

/* The step to be expected of a plan after levelling. */
static double step_once_level(const pacing *work, const plan *of)
{
    double step = plan_step(of), even = MIN(step, MAX(plan_even_step(of), UNEVENNESS * least_step(of)));
    return work->made->loose.mode == CUT_IN_ORDER || boxes_matter(work) ? step
                                                                        : even + UNLEVELLED * (step - even);
}

static outcome outcome_of(const pacing *work, const plan *tried)
{
    standing found = standing_of(tried);
    bool fits = found.expected_cores <= work->budget;
    return (outcome){found, fits, plan_step(tried),
                     fits ? MAX(step_once_level(work, tried), middle_link_time(work, tried)) : INFINITY};
}

/* Keeps or frees the plan. Of two that are about as fast, the one with fewer messages takes less energy. */
static void submit(pacing *work, plan *tried, double step)
{
    plan *best = &work->made->best;
    bool better =
        step < work->best_step * (1 - PRECISION) ||
        (step < work->best_step * (1 + PRECISION) && plan_total(tried).messages < plan_total(best).messages);
    pool_free(better ? &best->memory : &tried->memory);
    if (better)
        *best = *tried;
    work->made->best_is_counted = better;
    work->best_step = MIN(work->best_step, step);
}

/* Fewer cores mean fewer messages only until senders must group. Returns whether the last plan went past
 * that. */
static bool has_shrunk_too_far(pacing *work, const plan *tried, const outcome *last)
{
    double link = middle_link_time(work, tried);
    bool shrunk = work->last_link > work->last_step && last->found.loose_cores < work->last_loose;
    if (shrunk && !work->fewest_loose && (!last->fits || link > work->last_link * CLOSED)) {
        work->fewest_loose = work->last_loose;
        return true;
    }
    work->last_link = last->fits ? link : 0;
    work->last_loose = last->found.loose_cores;
    return false;
}

/* Narrows the bracket. Returns whether the search still gets anywhere. */
static bool note_outcome(pacing *work, const outcome *last, double limit)
{
    bool stuck = last->fits && last->step == work->last_step;
    work->misfits += !last->fits;
    work->slack_misfits += !last->fits && last->step * AMPLE_SLACK < limit;
    work->too_short = last->fits ? work->too_short : MAX(work->too_short, limit);
    /* A clustering may start with more work than the rough cut, and then improve with each round. */
    bool gains = work->made->loose.mode == CUT_BY_CLUSTERING
                     ? MIN(last->paced / work->last_paced, last->step / work->last_step) < 1 - PRECISION
                     : last->paced < work->best_step * (1 - PRECISION);
    work->idle_rounds = gains ? 0 : work->idle_rounds + last->fits;
    work->last_step = last->step;
    work->last_paced = last->paced;
    return !stuck && work->idle_rounds < (boxes_matter(work) ? BOX_PATIENCE : LOOSE_PATIENCE) &&
           work->slack_misfits < MOST_SLACK_MISFITS;
}

/* Sets the plan's limit to the next that should be tried. Returns whether that is worth a round.
 *
 * A shorter limit takes smaller boxes, and so more work. The forecast from boxes is thus a floor only if it
 * is below the limit that they were cut for. */
static bool choose_limit(const pacing *work, plan *tried, const outcome *last)
{
    double limit = tried->prices.step, best = MIN(work->best_step, last->paced);
    double lucky = fill_budget(work, tried, last->found.loose_cores, work->lucky_waste);
    double next = fill_budget(work, tried, last->found.loose_cores, work->waste * USUAL_WASTE);
    double lowest = MAX(work->too_short, boxes_matter(work) ? MIN(lucky, limit) : lucky);
    bool above_misfits = boxes_matter(work) ? work->too_short == 0 : next > work->too_short * (1 + PRECISION);
    if (isinf(best)) {
        double excess = MIN(last->found.expected_cores / work->budget - 1, 1);
        next = MAX(next, work->too_short * (1 + (excess + PRECISION) * (1 << MIN(work->misfits - 1, 3))));
    } else if (!above_misfits || next > best * (1 - PRECISION)) {
        next = sqrt(lowest * best);
    }
    tried->prices.step = next;
    /* While loose neurons are uneven, better weights also give a cut with less work. */
    return MAX(best, last->fits && !boxes_matter(work) ? last->step : 0) > lowest * CLOSED;
}

static bool try_limit(pacing *work, bool *goes_on, spk_error *err)
{
    plan_search *made = work->made;
    plan tried = {0};
    if (!loose_cut_anew(&made->loose, err) ||
        !search_lay_out(made, &work->shaped, work->budget, true, &tried, err)) {
        pool_free(&tried.memory);
        return false;
    }
    outcome last = outcome_of(work, &tried);
    work->shaped.groups = tried.groups;
    bool returns = has_shrunk_too_far(work, &tried, &last);
    bool advances = returns || note_outcome(work, &last, tried.prices.step);
    *goes_on = (choose_limit(work, &tried, &last) && advances) || returns;
    double limit = tried.prices.step;
    loose_reweigh(&made->loose, &tried, &made->count.sent);
    if (made->loose.mode == CUT_ROUGHLY && (last.fits || work->misfits > 1) &&
        loose_begin_clustering(&made->loose)) {
        work->too_short = work->slack_misfits = 0;
        *goes_on = true;
    }
    if (loose_cores_wanted(&made->loose) < work->fewest_loose)
        loose_scale_to(&made->loose, work->fewest_loose);
    loose_scale_below(&made->loose,
                      (uint32_t)MAX(1, ceil(work->budget - work->lucky_waste * work->choice.time / limit)));
    submit(work, &tried, last.paced);
    return !*goes_on || shape_for(work, limit, err);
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
    pacing work = {made, budget, .waste = least_waste(shared, budget), .best_step = INFINITY};
    /* Where layers burst, a core's mean says too little to be worth the squeeze. */
    work.lucky_waste = 1 + (work.waste - 1) * (shared->bursts ? 1 : MAX(0, 1 - sqrt(CHANCY_CORES / budget)));
    bool goes_on = true, ok = search_open(made, shared, &work.shaped, err) && start_pacing(&work, err);
    for (int round = 0; ok && goes_on && round < (boxes_matter(&work) ? BOX_ROUNDS : LOOSE_ROUNDS); round++)
        ok = try_limit(&work, &goes_on, err);
    pool_free(&work.shaped.memory);
    if (!ok || isinf(work.best_step))
        return ok && fail_as(err, SPK_NO_FIT, "no plan keeps to %u cores", budget);
    if (!level_plan(made, budget, middle_link_time(&work, &made->best), err))
        return false;
    made->best.pressed_budget = work.misfits && boxes_matter(&work);
    *step = plan_step(&made->best);
    plan_set_step(&made->best, MAX(*step, middle_link_time(&work, &made->best)) * RELIEF_SLACK);
    return true;
}
