/* Several independent cuts, of which the best is kept. A cut that leaves cores short of slots is mended. If
 * that fails or costs much traffic, the axons of those cores get dearer, and the cuts are made again. */
#include "mapper/place/chips.h"

#include <string.h>

#include <synpack/chip.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/graph/cut.h"

enum { TRIES = 4, PRICE_ROUNDS = 3, EFFORT_PER_CORE = 6000 };

typedef struct attempt {
    uint32_t *chip;
    bool *was_short; /* per core, before mending */

    uint64_t missing_slots;
    double crossing, unmended_crossing;
} attempt;

typedef struct cutting {
    const core_graph *cores;
    const weighted_graph *traffic;
    weighted_graph priced;
    uint32_t chips, round;
    attempt tries[TRIES];
} cutting;

bool directed_graph(pool *memory, const core_graph *cores, weighted_graph *result)
{
    uint32_t count = cores->core_count;
    *result = (weighted_graph){.count = count,
                               .start = POOL_NEW(memory, size_t, (size_t)count + 1),
                               .arcs = POOL_NEW(memory, arc, cores->edge_start[count])};
    if (memory->failed)
        return false;
    for (uint32_t core = 0; core <= count; core++)
        result->start[core] = cores->edge_start[core];
    for (uint32_t e = 0; e < cores->edge_start[count]; e++)
        result->arcs[e].to = cores->edges[e].target;
    return true;
}

bool traffic_graph(pool *memory, const core_graph *cores, const float *axon_price, weighted_graph *result)
{
    pool scratch = {0};
    weighted_graph directed;
    bool ok = directed_graph(&scratch, cores, &directed);
    directed.bulks = POOL_NEW(memory, bulk, cores->core_count);
    ok = ok && directed.bulks;
    for (uint32_t core = 0; ok && core < cores->core_count; core++) {
        directed.bulks[core].of[SIZE] = 1;
        float price = axon_price ? axon_price[core] : 0;
        for (uint32_t e = cores->edge_start[core]; e < cores->edge_start[core + 1]; e++)
            directed.arcs[e].weight = (float)cores->edges[e].traffic + price * (float)cores->edges[e].axons;
    }
    ok = ok && graph_undirected(memory, &directed, result);
    pool_free(&scratch);
    return ok;
}

float traffic_per_axon(const core_graph *cores)
{
    double traffic = 1, axons = 1;
    for (uint32_t e = 0; e < cores->edge_start[cores->core_count]; e++) {
        traffic += (double)cores->edges[e].traffic;
        axons += cores->edges[e].axons;
    }
    return (float)(traffic / axons);
}

static uint64_t missing_slots(const core_graph *cores, const uint32_t *chip, uint32_t core)
{
    uint64_t extra = 0;
    for (uint32_t e = cores->edge_start[core]; e < cores->edge_start[core + 1]; e++)
        extra += chip[cores->edges[e].target] != chip[core] ? cores->edges[e].axons : 0;
    return extra - MIN(extra, cores->spare_slots[core]);
}

static bool make_cut(pool *memory, const cutting *work, attempt *own, rng *random, spk_error *err)
{
    const core_graph *cores = work->cores;
    hierarchy tree;
    partition state;
    uint64_t effort = EFFORT_PER_CORE * (uint64_t)cores->core_count;
    if (!hierarchy_build(memory, &work->priced, random, &tree) ||
        !partition_create(memory, &state, work->chips, (bulk){{SPK_CORES_PER_CHIP, 1}}))
        return fail_memory(err);
    bool plain = own == work->tries && !work->round;
    if (plain)
        cut_in_order(&tree, &state, own->chip);
    if ((!plain && !cut_graph(&tree, &state, own->chip, effort, random, NULL, err)) ||
        !partition_repair(&state, NULL, NULL, err))
        return false;
    own->unmended_crossing = cut_weight(work->traffic, own->chip);
    bool any_short = false;
    for (uint32_t core = 0; core < cores->core_count; core++) {
        own->was_short[core] = missing_slots(cores, own->chip, core) > 0;
        any_short |= own->was_short[core];
    }
    return !any_short || plain || relieve_slots(cores, work->traffic, &state, effort, random, err);
}

static bool try_cut(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    cutting *work = context;
    attempt *own = &work->tries[index];
    rng random = {work->round * TRIES + index};
    pool memory = {0};
    bool ok = make_cut(&memory, work, own, &random, err);
    pool_free(&memory);
    if (!ok)
        return false;
    own->crossing = cut_weight(work->traffic, own->chip);
    own->missing_slots = 0;
    for (uint32_t core = 0; core < work->cores->core_count; core++)
        own->missing_slots += missing_slots(work->cores, own->chip, core);
    return true;
}

static bool is_better(const attempt *a, const attempt *b)
{
    return a->missing_slots != b->missing_slots ? a->missing_slots < b->missing_slots
                                                : a->crossing < b->crossing;
}

/* Returns the best try, or NULL on failure. */
static const attempt *run_round(cutting *work, const float *axon_price, const spk_job *job, spk_error *err)
{
    pool memory = {0};
    work->priced = *work->traffic;
    bool ok =
        !work->round || traffic_graph(&memory, work->cores, axon_price, &work->priced) || fail_memory(err);
    ok = ok && job_for_each(job, "place", TRIES, try_cut, work, err);
    pool_free(&memory);
    const attempt *winner = work->tries;
    for (int i = 1; i < TRIES; i++)
        winner = is_better(&work->tries[i], winner) ? &work->tries[i] : winner;
    return ok ? winner : NULL;
}

static bool run_rounds(cutting *work, float *axon_price, uint32_t *chip, const spk_job *job, spk_error *err)
{
    const double cheap_mending = 1.03;
    attempt best = {.missing_slots = UINT64_MAX};
    for (; work->round < PRICE_ROUNDS; work->round++) {
        const attempt *winner = run_round(work, axon_price, job, err);
        if (!winner)
            return false;
        if (is_better(winner, &best)) {
            best = *winner;
            memcpy(chip, winner->chip, work->cores->core_count * sizeof *chip);
        }
        if (!best.missing_slots && best.crossing <= cheap_mending * best.unmended_crossing)
            break;
        float step = 2 * traffic_per_axon(work->cores);
        for (uint32_t core = 0; core < work->cores->core_count; core++)
            if (winner->was_short[core])
                axon_price[core] = 3 * axon_price[core] + step;
    }
    return true;
}

bool cut_into_chips(const core_graph *cores, const weighted_graph *traffic, uint32_t chips, uint32_t *chip,
                    const spk_job *job, spk_error *err)
{
    pool memory = {0};
    cutting work = {.cores = cores, .traffic = traffic, .chips = chips};
    float *axon_price = POOL_NEW(&memory, float, cores->core_count);
    for (int i = 0; i < TRIES; i++) {
        work.tries[i].chip = POOL_NEW(&memory, uint32_t, cores->core_count);
        work.tries[i].was_short = POOL_NEW(&memory, bool, cores->core_count);
    }
    bool ok = memory.failed ? fail_memory(err) : run_rounds(&work, axon_price, chip, job, err);
    pool_free(&memory);
    return ok;
}
