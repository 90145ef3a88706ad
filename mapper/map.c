/* The mapper's pipeline: wire, plan, build, place and emit. Under a budget, the last four run for several
 * numbers of cores, and the fastest image wins. */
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

/* Filling the last gaps takes tiny pieces, which make each core different and multiply the axons. So the
 * search may stop one core in this many above the lower bound, unless that would start another chip. */
enum { SEARCH_PRECISION = 160 };

static uint32_t core_budget(const spk_chip *chip, const spk_map_options *options)
{
    uint32_t by_chips = options->max_chips ? board_live_cores(chip, options->max_chips) : UINT32_MAX;
    return MIN(by_chips, options->max_cores ? options->max_cores : UINT32_MAX);
}

static uint32_t cores_enough(const spk_chip *chip, core_bound bound)
{
    uint32_t cores = bound.cores + bound.cores / SEARCH_PRECISION,
             whole_chips = board_whole_chip_cores(chip, cores);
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
} request;

static spk_image *build_image(const request *asked, plan_search *found, spk_error *err)
{
    mapping made = {0};
    bool built = mapping_build(&made, found, err) &&
                 (found->best.cores.count <= asked->budget ||
                  explain_budget(&found->best, asked->options, asked->budget, err)) &&
                 mapping_place(&made, err);
    spk_image *image = built ? emit(&made, asked->bound, err) : NULL;
    mapping_free(&made);
    return image;
}

static spk_image *map_on_fewest(const request *asked, uint32_t enough, spk_error *err)
{
    plan_search found = {0};
    spk_image *image =
        search_plan(&found, asked->shared, enough, err) ? build_image(asked, &found, err) : NULL;
    search_free(&found);
    return image;
}

/* Plans for the ladder's next rung, and builds the plan if it could win. Fails with SPK_NO_FIT if the rung
 * gives nothing within the budget. */
static bool try_rung(const request *asked, ladder *at, spk_error *err)
{
    plan_search found = {0};
    double step = INFINITY;
    bool done = search_pace(&found, asked->shared, at->cores, &step, err) &&
                (!ladder_is_promising(at, &found.best, step) ||
                 ladder_offer(at, build_image(asked, &found, err), &found.best, step));
    ladder_descend(at, done ? &found.best : NULL, step);
    search_free(&found);
    return done;
}

/* The mapping on the fewest cores competes too, once a rung fails or the descent reaches the foot. It shows
 * where the foot really is, and gives the error if nothing keeps the budget. */
static spk_image *map_for_speed(const request *asked, uint32_t fewest, spk_error *err)
{
    ladder at = ladder_start(asked->shared, asked->budget, fewest);
    bool fits = true;
    while (fits && at.cores > at.foot)
        fits = try_rung(asked, &at, err);
    bool sound = fits || err->status == SPK_NO_FIT;
    if (sound && !at.ended && !ladder_offer(&at, map_on_fewest(asked, fewest, err), NULL, 0)) {
        sound = at.best && err->status == SPK_NO_FIT;
        at.cores = 0;
    }
    while (sound && at.cores > at.foot)
        sound = try_rung(asked, &at, err) || err->status == SPK_NO_FIT;
    if (!sound)
        return spk_image_free(at.best), NULL;
    image_mark_budgeted(at.best);
    return at.best;
}

static spk_image *map_request(const request *asked, spk_error *err)
{
    uint32_t fewest =
        MIN(cores_enough(asked->shared->chip, asked->bound), MAX(asked->budget, asked->bound.cores));
    return asked->shared->wires->budgeted ? map_for_speed(asked, fewest, err)
                                          : map_on_fewest(asked, fewest, err);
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
