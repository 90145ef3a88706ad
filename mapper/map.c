/* The pipeline. */
#include <synpack/map.h>

#include "base/error.h"
#include "image/build.h"
#include "mapper/build/emit.h"
#include "mapper/model/bound.h"
#include "mapper/model/wire.h"
#include "mapper/plan/explain.h"
#include "mapper/plan/fixed.h"
#include "mapper/plan/pace.h"

/* The last gaps take tiny pieces, which make each core different and multiply the axons. So one core in so
 * many is left to them, unless that would start another chip. */
enum { SEARCH_PRECISION = 160 };
enum { MOST_TRIES = 4 };
static const double SAME_SPEED = 1.01, UNEVEN = 1.6;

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
    uint32_t excess; /* of the last plan that was built, over the budget */
} request;

typedef bool plan_searcher(plan_search *made, const planner *shared, uint32_t cores, spk_error *err);

static bool check_budget(request *asked, const plan *built, spk_error *err)
{
    asked->excess = (uint32_t)(built->cores.count - MIN(built->cores.count, asked->budget));
    return !asked->excess || explain_budget(built, asked->options, asked->budget, err);
}

static spk_image *plan_and_build(request *asked, plan_searcher *search, uint32_t cores, spk_error *err)
{
    plan_search found = {0};
    mapping made = {0};
    asked->excess = 0;
    bool built = search(&found, asked->shared, cores, err) && mapping_build(&made, &found, err) &&
                 check_budget(asked, &found.best, err) && mapping_place(&made, err);
    spk_image *image = built ? emit(&made, asked->bound, err) : NULL;
    mapping_free(&made);
    search_free(&found);
    return image;
}

/* Of two that are about as fast, the one with less energy wins. */
static bool is_faster(const spk_image *offered, const spk_image *best)
{
    const spk_traffic *old = spk_image_summary(best)->per_step, *new = spk_image_summary(offered)->per_step;
    return new->step_ns < old->step_ns / SAME_SPEED ||
           (new->step_ns < old->step_ns *SAME_SPEED &&new->energy_pj < old->energy_pj);
}

/* Far from even work, more cores have bought little but messages, and fewer may be faster. Returns so many,
 * or 0. */
static uint32_t cores_worth_trying(const spk_chip *chip, const spk_image *image)
{
    const spk_summary *made = spk_image_summary(image);
    uint32_t fewer = 2 * made->cores / 3,
             whole_chips = board_live_cores(chip, board_live_site(chip, fewer).chip);
    bool uneven = made->per_step->step_ns > UNEVEN * spk_traffic_even_ns(made->per_step, made->cores);
    return !uneven ? 0 : whole_chips ? whole_chips : fewer;
}

/* Tries ever fewer cores, down to the fewest, while that may pay. Building can take more cores than the plan
 * had, and the next try then leaves room for them. */
static spk_image *map_for_speed(request *asked, uint32_t fewest, spk_error *err)
{
    spk_image *best = NULL;
    for (uint32_t cores = asked->budget, tries = 1; cores; tries++) {
        bool last = cores <= fewest || tries > MOST_TRIES;
        spk_image *image =
            plan_and_build(asked, last ? search_plan : search_pace, last ? fewest : cores, err);
        if (!image && err->status != SPK_NO_FIT)
            return spk_image_free(best), NULL;
        if (!image) {
            cores = last ? 0 : asked->excess ? cores - MIN(cores - 1, (tries + 1) * asked->excess) : 1;
            continue;
        }
        bool wins = !best || is_faster(image, best);
        cores = wins && !last ? cores_worth_trying(asked->shared->chip, image) : 0;
        spk_image_free(wins ? best : image);
        best = wins ? image : best;
    }
    if (best)
        image_mark_budgeted(best);
    return best;
}

static spk_image *map_request(request *asked, spk_error *err)
{
    uint32_t fewest =
        MIN(cores_enough(asked->shared->chip, asked->bound), MAX(asked->budget, asked->bound.cores));
    return asked->options->max_cores || asked->options->max_chips
               ? map_for_speed(asked, fewest, err)
               : plan_and_build(asked, search_plan, fewest, err);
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
