/* The pipeline: wire, plan, build, emit. */
#include <synpack/map.h>

#include "base/error.h"
#include "mapper/build/emit.h"
#include "mapper/model/bound.h"
#include "mapper/plan/blame.h"
#include "mapper/plan/search.h"

/* Unrolling takes about 16 bytes a synapse, so it is a last resort only for networks up to this size. */
enum { MAX_UNROLLED_SYNAPSES = 1 << 26 };
enum { MAX_PLANS = 6, SPARE_ON_MANY_CHIPS = 64 /* one core in so many */ };

typedef struct attempt {
    const spk_network *network;
    spk_map_options options;
    const spk_job *job;
    bool unroll, spend_budget;
    /* What a failure leaves to try. */
    bool over_budget, can_unroll;
} attempt;

static spk_image *finish(attempt *run, const mapping *made, core_bound bound, spk_error *err)
{
    const plan *of = made->of;
    run->over_budget = of->cores.count > core_budget(&run->options);
    if (run->over_budget) {
        blame_budget(of, &run->options, err);
        return NULL;
    }
    mapping_facts facts = {.synapses = of->shared->wires->synapse_count,
                           .lower_bound = bound.cores,
                           .bound_resource = bound.resource,
                           .binding =
                               of->cores.count == bound.cores ? bound.resource : binding_resource(of, NONE)};
    return emit_image(made, &facts, err);
}

/* The last gaps take tiny pieces, which make each core different and multiply the axons. */
static uint32_t cores_enough(const attempt *run, core_bound bound)
{
    if (run->options.max_cores || run->options.max_chips)
        return run->spend_budget ? core_budget(&run->options) : 0;
    return bound.cores > MANY_CHIPS * SPK_CORES_PER_CHIP ? bound.cores + bound.cores / SPARE_ON_MANY_CHIPS
                                                         : 0;
}

static spk_image *plan_and_build(attempt *run, planner *shared, core_bound bound, spk_error *err)
{
    uint32_t enough_cores = cores_enough(run, bound);
    plan best;
    mapping made = {.of = &best};
    bool sound = search_plan(shared, bound.cores, enough_cores, &best, err);
    made.expected_cores = best.cores.count;
    sound = sound && mapping_build(&made, err);
    for (int plans = 2; sound && made.replan; plans++) {
        plan rival;
        bool found = search_plan(shared, bound.cores, enough_cores, &rival, err);
        size_t expected_cores = found && plans < MAX_PLANS ? rival.cores.count : 0;
        if (found && rival.cores.count < best.cores.count) {
            mapping_free(&made);
            pool_free(&best.memory);
            best = rival;
            made = (mapping){.of = &best};
        } else {
            pool_free(&rival.memory);
        }
        made.expected_cores = expected_cores;
        sound = (found || err->status == SPK_NO_FIT) && mapping_build(&made, err);
    }
    spk_image *image = sound ? finish(run, &made, bound, err) : NULL;
    mapping_free(&made);
    pool_free(&best.memory);
    return image;
}

static spk_image *map_once(attempt *run, spk_error *err)
{
    wiring wires;
    core_bound bound;
    planner shared = {0};
    spk_image *image = NULL;
    encoder_choice encoder = {run->options.encoder, run->options.max_formats};
    if (wiring_build(&wires, run->network, encoder, run->unroll, run->job, err) &&
        lower_bound(&wires, &bound, err) && planner_start(&shared, &wires, run->job, err))
        image = plan_and_build(run, &shared, bound, err);
    run->can_unroll = wires.has_kernels && wires.synapse_count <= MAX_UNROLLED_SYNAPSES;
    planner_free(&shared);
    pool_free(&wires.memory);
    return image;
}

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

/* Estimates can lead a plan just over a budget that the fewest cores would keep. And the sources of a kernel
 * are grouped by pixel, which can be too fine for their other targets. */
static bool prepare_retry(attempt *run)
{
    if (run->over_budget && run->spend_budget) {
        run->over_budget = run->spend_budget = false;
        return true;
    }
    run->unroll = !run->over_budget && run->can_unroll;
    return run->unroll;
}

spk_image *spk_network_map(const spk_network *network, const spk_map_options *options, const spk_job *job,
                           spk_error *err)
{
    attempt run = {.network = network, .options = options ? *options : (spk_map_options){0}, .job = job};
    if (!check_options(&run.options, err))
        return NULL;
    run.spend_budget = run.options.max_cores || run.options.max_chips;
    spk_error why;
    spk_image *image;
    do
        image = map_once(&run, &why);
    while (!image && why.status == SPK_NO_FIT && prepare_retry(&run));
    if (!image && err)
        *err = why;
    return image;
}
