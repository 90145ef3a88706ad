/* The pipeline. */
#include <synpack/map.h>

#include "base/error.h"
#include "image/build.h"
#include "mapper/build/emit.h"
#include "mapper/model/bound.h"
#include "mapper/model/wire.h"
#include "mapper/plan/explain.h"
#include "mapper/plan/fixed.h"
#include "mapper/plan/ladder.h"
#include "mapper/plan/pace.h"

/* The last gaps take tiny pieces, which make each core different and multiply the axons. So one core in so
 * many is left to them, unless that would start another chip. */
enum { SEARCH_PRECISION = 160 };
enum { MOST_OVERRUNS = 4 };
static const double SAME_SPEED = 1.01;
/* A plan that is no faster is built only if it has this share of the messages. */
static const double FEWER_MESSAGES = 0.95;

static uint32_t core_budget(const spk_chip *chip, const spk_map_options *options)
{
    uint32_t by_chips = options->max_chips ? board_live_cores(chip, options->max_chips) : UINT32_MAX;
    return MIN(by_chips, options->max_cores ? options->max_cores : UINT32_MAX);
}

static uint32_t cores_enough(const spk_chip *chip, core_bound bound)
{
    uint32_t cores = bound.cores + bound.cores / SEARCH_PRECISION,
             whole_chips = board_live_cores(chip, board_live_site(chip, cores).chip);
    return whole_chips >= bound.cores ? whole_chips : cores;
}

static spk_image *emit(mapping *made, core_bound bound, spk_error *err)
{
    const plan *of = made->of;
    bool full = of->cores.count == bound.cores && bound.resource == SPK_COMPARTMENTS;
    mapping_facts facts = {of->shared->wires->synapse_count, bound.cores, bound.resource,
                           full || plan_is_paced(of) ? (binding_cause){0} : plan_binding(of, &made->memory)};
    return made->memory.failed ? (void)fail_memory(err), NULL : emit_image(made, &facts, err);
}

typedef struct request {
    const planner *shared;
    const spk_map_options *options;
    core_bound bound;
    uint32_t budget;
    spk_image *best;
    double best_messages; /* as its plan counted them */
} request;

/* Of two that are about as fast, the one with less energy wins. */
static bool is_faster(const spk_image *offered, const spk_image *best)
{
    const spk_traffic *before = spk_image_summary(best)->per_step,
                      *now = spk_image_summary(offered)->per_step;
    return now->step_ns < before->step_ns / SAME_SPEED ||
           (now->step_ns < SAME_SPEED * before->step_ns && now->energy_pj < before->energy_pj);
}

/* Without the barrier. */
static double best_step(const request *asked)
{
    const spk_traffic *best = asked->best ? spk_image_summary(asked->best)->per_step : NULL;
    return best ? MAX(best->core_ns, best->link_ns) : INFINITY;
}

static bool is_promising(const request *asked, const plan *tried, double step)
{
    double best = best_step(asked);
    return step < best / SAME_SPEED ||
           (step < best * SAME_SPEED && plan_total(tried).messages < FEWER_MESSAGES * asked->best_messages);
}

/* Makes an image of the search's plan, and keeps it if it is the best. */
static bool build_image(request *asked, plan_search *found, spk_error *err)
{
    mapping made = {0};
    bool built = mapping_build(&made, found, err) &&
                 (found->best.cores.count <= asked->budget ||
                  explain_budget(&found->best, asked->options, asked->budget, err)) &&
                 mapping_place(&made, err);
    spk_image *image = built ? emit(&made, asked->bound, err) : NULL;
    mapping_free(&made);
    if (!image)
        return false;
    bool wins = !asked->best || is_faster(image, asked->best);
    spk_image_free(wins ? asked->best : image);
    asked->best = wins ? image : asked->best;
    asked->best_messages = wins ? plan_total(&found->best).messages : asked->best_messages;
    return true;
}

static bool map_on_fewest(request *asked, uint32_t enough, spk_error *err)
{
    plan_search found = {0};
    bool done = search_plan(&found, asked->shared, enough, err) && build_image(asked, &found, err);
    search_free(&found);
    return done;
}

/* Where memory is too short to do without patches, it plans with them. */
static bool plan_rung(const request *asked, uint32_t cores, plan_search *found, double *step, spk_error *err)
{
    if (!search_pace(found, asked->shared, (pace_goal){cores, true}, step, err))
        return false;
    if (!isinf(*step) || !asked->shared->has_kernels)
        return true;
    search_free(found);
    *found = (plan_search){0};
    return search_pace(found, asked->shared, (pace_goal){cores, false}, step, err);
}

/* The foot of the ladder is the mapping on the fewest cores. Building can overrun the budget, and the next
 * rung then leaves room for that. */
static bool map_for_speed(request *asked, uint32_t fewest, spk_error *err)
{
    const spk_chip *chip = asked->shared->chip;
    ladder at = {.cores = ladder_rung(chip, asked->budget)};
    for (uint32_t overruns = 0; at.cores > fewest;) {
        plan_search found = {0};
        double step = INFINITY;
        bool done = plan_rung(asked, at.cores, &found, &step, err) &&
                    (!is_promising(asked, &found.best, step) || build_image(asked, &found, err));
        uint32_t excess = (uint32_t)(found.best.cores.count - MIN(found.best.cores.count, asked->budget));
        if (done && !isinf(step))
            ladder_descend(&at, &found.best, step, best_step(asked));
        else if (excess && ++overruns < MOST_OVERRUNS)
            at.cores = ladder_rung(chip, at.cores - MIN(at.cores - 1, (overruns + 1) * excess));
        else
            at.cores = fewest;
        search_free(&found);
        if (!done && err->status != SPK_NO_FIT)
            return false;
    }
    bool ended = asked->best && !at.cores;
    return ended || map_on_fewest(asked, fewest, err) || (asked->best && err->status == SPK_NO_FIT);
}

static spk_image *map_request(request *asked, spk_error *err)
{
    bool budgeted = asked->shared->wires->budgeted;
    uint32_t fewest =
        MIN(cores_enough(asked->shared->chip, asked->bound), MAX(asked->budget, asked->bound.cores));
    if (!(budgeted ? map_for_speed : map_on_fewest)(asked, fewest, err))
        return spk_image_free(asked->best), NULL;
    if (budgeted)
        image_mark_budgeted(asked->best);
    return asked->best;
}

spk_image *spk_network_map(const spk_network *network, const spk_map_options *options, const spk_job *job,
                           spk_error *err)
{
    spk_map_options given = options ? *options : (spk_map_options){0};
    wiring wires = {0};
    planner shared = {0};
    request asked = {.shared = &shared, .options = &given};
    spk_error why;
    bool ready = wiring_build(&wires, network, &given, job, &why) &&
                 lower_bound(&wires, &asked.bound, &why) && planner_start(&shared, &wires, job, &why) &&
                 fixed_start(&shared, &why);
    asked.budget = ready ? core_budget(wires.chip, &given) : 0;
    spk_image *image = ready ? map_request(&asked, &why) : NULL;
    planner_free(&shared);
    pool_free(&wires.memory);
    if (!image && err)
        *err = why;
    return image;
}
