#include "mapper/build/build.h"

#include <math.h>

#include "base/error.h"
#include "mapper/plan/explain.h"
#include "mapper/plan/relieve.h"

/* A core that is over a limit is cut back this much further in each round, so that the rounds end. */
static const double MARGIN_PER_ROUND = 0.01, LEAST_SHARE = 0.5;
/* Lists that need too many formats count as this much too long: the cure is the same, fewer neurons. */
static const double LOAD_WITHOUT_FORMATS = 1.5;

/* Corrects the core's capacity by the error of its count, so that it counts as full just when its real use
 * would be at the limit. */
static void set_real_use(const plan *of, core_plan *core, spk_resource resource, double real)
{
    double limit = of->shared->limit[resource], *counted = &core->use.of[resource];
    if (real > limit)
        *counted = MAX(*counted, 1);
    core->capacity[resource] =
        real > limit ? *counted * limit / real : MAX(1, MIN(*counted + limit - real, MAX(*counted, limit)));
    core->real[resource] = real;
}

static bool encode_cores(mapping *made, const address_book *book, spk_error *err)
{
    plan *of = made->of;
    const double *limit = of->shared->limit;
    if (!design_cores(of, book, &made->library, err))
        return false;
    for (core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++) {
        const core_design *design = &made->library.designs.items[core->design];
        double numbers = design->pop16_axons > POP16_AXONS
                             ? limit[SPK_INPUT_AXONS] * design->pop16_axons / POP16_AXONS
                             : 0;
        core->lacks_formats = design->lacks_formats;
        set_real_use(of, core, SPK_WORDS,
                     design->lacks_formats ? LOAD_WITHOUT_FORMATS * limit[SPK_WORDS]
                                           : (double)design->word_count);
        set_real_use(of, core, SPK_INPUT_AXONS, MAX((double)design->tables.input_axon_count, numbers));
    }
    return true;
}

static bool route_cores(mapping *made, const address_book *book, spk_error *err)
{
    plan *of = made->of;
    pool_free(&made->table.memory);
    pool_free(&made->traffic.memory);
    if (!routing_build(&made->table, of, book, &made->library, err) ||
        !traffic_survey(&made->traffic, &made->table, made->outs, err))
        return false;
    for (size_t i = 0; i < of->cores.count; i++)
        set_real_use(of, &of->cores.items[i], SPK_OUTPUT_SLOTS, made->traffic.slots[i]);
    return true;
}

static const core_plan *really_overfull(const plan *of, spk_resource resource)
{
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++)
        if (core->real[resource] > of->shared->limit[resource])
            return core;
    return NULL;
}

/* Whether some core counts as over a limit, with words allowed the share `doubt` more, and could give
 * something up. */
static bool needs_relief(const plan *of, double doubt)
{
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++) {
        for (int resource = SPK_WORDS; resource < SUMMED; resource++) {
            double most = core->capacity[resource] * (resource == SPK_WORDS ? 1 + doubt : 1);
            if (core->use.of[resource] > most && core_can_shed(of, core, resource))
                return true;
        }
    }
    return false;
}

/* New cores make senders group more, whose padding can fill other cores. The reserve ends such a spiral. */
static bool relieve_and_count(plan_search *found, int *round, spk_error *err)
{
    relieve_cores(&found->best, &found->loose, &found->count.sent,
                  MAX(LEAST_SHARE, 1 - MARGIN_PER_ROUND * *round));
    if (found->best.memory.failed)
        return fail_memory(err);
    *round = search_fall_back(found) ? 1 : *round + 1;
    return count_rows(&found->count, &found->best, err);
}

typedef struct overload {
    const core_plan *core; /* NULL if all fit */
    spk_resource resource;
} overload;

/* Routes need the input axons of every core, which one that is too full does not get. */
static bool build_cores(mapping *made, const address_book *book, overload *found, spk_error *err)
{
    if (!encode_cores(made, book, err))
        return false;
    for (spk_resource resource = SPK_WORDS; resource <= SPK_OUTPUT_SLOTS && !found->core; resource++) {
        if (resource == SPK_OUTPUT_SLOTS && !route_cores(made, book, err))
            return false;
        *found = (overload){really_overfull(made->of, resource), resource};
    }
    return true;
}

bool mapping_build(mapping *made, plan_search *found, spk_error *err)
{
    plan *of = made->of = &found->best;
    made->outs = POOL_NEW(&made->memory, outputs, (size_t)of->shared->space_count);
    if (!made->outs)
        return fail_memory(err);
    if (!search_close(found, err))
        return false;
    for (int round = 1;;) {
        if (!needs_relief(of, WORDS_IN_DOUBT)) {
            overload over = {0};
            if (!build_cores(made, &found->count.book, &over, err))
                return false;
            if (!over.core)
                return true;
            if (!needs_relief(of, 0))
                return explain_overload(of, over.core, over.resource, err);
        }
        if (!relieve_and_count(found, &round, err))
            return false;
    }
}

bool mapping_place(mapping *made, spk_error *err)
{
    made->sites = POOL_NEW(&made->memory, spk_site, made->of->cores.count);
    return made->sites ? place_cores(&made->traffic.graph, made->sites, made->of->shared->job, err)
                       : fail_memory(err);
}

void mapping_free(mapping *made)
{
    for (int i = 0; made->outs && i < made->of->shared->space_count; i++)
        pool_free(&made->outs[i].memory);
    pool_free(&made->table.memory);
    pool_free(&made->traffic.memory);
    design_library_free(&made->library);
    pool_free(&made->memory);
}
