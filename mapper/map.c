/* The pipeline. */
#include <synpack/map.h>

#include "base/error.h"
#include "mapper/build/emit.h"
#include "mapper/model/bound.h"
#include "mapper/plan/explain.h"

/* The last gaps take tiny pieces, which make each core different and multiply the axons. So one core in so
 * many is left to them, unless that would start another chip. */
enum { SEARCH_PRECISION = 160 };

static bool check_options(spk_map_options *options, spk_error *err)
{
    if ((unsigned)options->encoder > SPK_ENCODER_DENSE2)
        return fail_input(err, "encoder: there is no encoder %d", (int)options->encoder);
    if (options->max_formats > SPK_MAX_FORMATS)
        return fail_input(err, "max_formats: %u is over the chip's limit of %d", options->max_formats,
                          SPK_MAX_FORMATS);
    if (!options->max_formats)
        options->max_formats = SPK_MAX_FORMATS;
    return true;
}

static uint32_t core_budget(const spk_map_options *options)
{
    uint64_t by_chips = options->max_chips ? (uint64_t)options->max_chips * SPK_CORES_PER_CHIP : UINT32_MAX;
    return (uint32_t)MIN(by_chips, options->max_cores ? options->max_cores : UINT32_MAX);
}

static uint32_t cores_enough(core_bound bound)
{
    uint32_t cores = bound.cores + bound.cores / SEARCH_PRECISION,
             whole_chips = cores - cores % SPK_CORES_PER_CHIP;
    return whole_chips >= bound.cores ? whole_chips : cores;
}

static spk_image *emit(mapping *made, core_bound bound, spk_error *err)
{
    const plan *of = made->of;
    bool full = of->cores.count == bound.cores && bound.resource == SPK_COMPARTMENTS;
    mapping_facts facts = {of->shared->wires->synapse_count, bound.cores, bound.resource,
                           full ? (binding_cause){0} : plan_binding(of, &made->memory)};
    return made->memory.failed ? (void)fail_memory(err), NULL : emit_image(made, &facts, err);
}

static spk_image *plan_and_build(const planner *shared, const spk_map_options *options, core_bound bound,
                                 uint32_t enough, spk_error *err)
{
    plan_search found = {0};
    mapping made = {0};
    uint32_t budget = core_budget(options);
    bool built = search_plan(&found, shared, enough, err) && mapping_build(&made, &found, err) &&
                 (found.best.cores.count <= budget || explain_budget(&found.best, options, budget, err)) &&
                 mapping_place(&made, err);
    spk_image *image = built ? emit(&made, bound, err) : NULL;
    mapping_free(&made);
    search_free(&found);
    return image;
}

spk_image *spk_network_map(const spk_network *network, const spk_map_options *options, const spk_job *job,
                           spk_error *err)
{
    spk_map_options asked = options ? *options : (spk_map_options){0};
    wiring wires = {0};
    core_bound bound;
    planner shared = {0};
    spk_image *image = NULL;
    spk_error why = {.status = SPK_NO_FIT};
    if (check_options(&asked, &why) &&
        wiring_build(&wires, network, (encoder_choice){asked.encoder, asked.max_formats, 0}, job, &why) &&
        lower_bound(&wires, &bound, &why) && planner_start(&shared, &wires, job, &why)) {
        uint32_t budget = core_budget(&asked), fewest = MIN(cores_enough(bound), MAX(budget, bound.cores));
        if (budget < UINT32_MAX && budget > fewest)
            image = plan_and_build(&shared, &asked, bound, budget, &why);
        if (!image && why.status == SPK_NO_FIT)
            image = plan_and_build(&shared, &asked, bound, fewest, &why);
    }
    planner_free(&shared);
    pool_free(&wires.memory);
    if (!image && err)
        *err = why;
    return image;
}
