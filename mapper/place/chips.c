/* Several independent cuts, of which the best is kept. If it leaves cores short of slots, it is mended. If
 * that just fails or costs much traffic, the axons of those cores get dearer, and the cuts are made again. */
#include "mapper/place/chips.h"

#include <string.h>

#include <synpack/chip.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/graph/cut.h"

/* Cuts of a small graph are cheap and differ much, so it gets more of them. Pairs suit two threads. */
enum { FEWEST_TRIES = 2, MOST_TRIES = 12, SHARED_PAIRS = 26, MENDINGS = 2, PRICE_ROUNDS = 3 };
enum { EDGES_PER_CHIP = SPK_CORES_PER_CHIP * SPK_CORES_PER_CHIP };
enum { LEAST_EFFORT = 300000, EFFORT_PER_CORE = 300, MENDING_EFFORT = 12 };

typedef struct attempt {
    uint32_t *chip;
    uint64_t missing_slots;
    double crossing;
} attempt;

typedef struct cutting {
    const core_graph *cores;
    const weighted_graph *traffic;
    weighted_graph priced;
    uint32_t chips, round, try_count;
    uint64_t effort;
    attempt tries[MOST_TRIES];
    attempt unmended, best;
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

static void assess(const cutting *work, attempt *cut)
{
    cut->crossing = cut_weight(work->traffic, cut->chip);
    cut->missing_slots = 0;
    for (uint32_t core = 0; core < work->cores->core_count; core++)
        cut->missing_slots += missing_slots(work->cores, cut->chip, core);
}

static void keep_better(const cutting *work, attempt *kept, const attempt *offers, uint32_t count)
{
    for (const attempt *offer = offers; offer < offers + count; offer++) {
        if (offer->missing_slots != kept->missing_slots ? offer->missing_slots > kept->missing_slots
                                                        : offer->crossing >= kept->crossing)
            continue;
        memcpy(kept->chip, offer->chip, work->cores->core_count * sizeof *kept->chip);
        kept->missing_slots = offer->missing_slots;
        kept->crossing = offer->crossing;
    }
}

static bool create_chips(pool *memory, const cutting *work, partition *state, spk_error *err)
{
    return partition_create(memory, state, work->chips, (bulk){{SPK_CORES_PER_CHIP, 1}}) || fail_memory(err);
}

/* Annealing can break a chain in too many places, so the plain order competes with it. */
static bool make_cut(pool *memory, const cutting *work, uint32_t *chip, rng *random, spk_error *err)
{
    hierarchy tree;
    partition state;
    if (!hierarchy_build(memory, &work->priced, random, &tree))
        return fail_memory(err);
    if (!create_chips(memory, work, &state, err))
        return false;
    cut_in_order(&tree, &state, chip);
    double plain = cut_weight(&work->priced, chip);
    if (!cut_graph(&tree, &state, chip, work->effort, random, NULL, err) ||
        !partition_repair(&state, NULL, NULL, err))
        return false;
    if (plain < cut_weight(&work->priced, chip))
        cut_in_order(&tree, &state, chip);
    return true;
}

static bool try_cut(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    cutting *work = context;
    rng random = {work->round * MOST_TRIES + index};
    pool memory = {0};
    bool ok = make_cut(&memory, work, work->tries[index].chip, &random, err);
    pool_free(&memory);
    if (ok)
        assess(work, &work->tries[index]);
    return ok;
}

static bool try_mending(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    cutting *work = context;
    attempt *own = &work->tries[index];
    rng random = {work->round * MENDINGS + index};
    pool memory = {0};
    partition state;
    bool ok = create_chips(&memory, work, &state, err);
    if (ok) {
        memcpy(own->chip, work->unmended.chip, work->cores->core_count * sizeof *own->chip);
        partition_assign(&state, work->cores->core_count, work->traffic->bulks, own->chip);
        ok = relieve_slots(work->cores, work->traffic, &state, MENDING_EFFORT * work->effort, &random, err);
    }
    pool_free(&memory);
    if (ok)
        assess(work, own);
    return ok;
}

/* Offers the unmended cut for the best, and what mending makes of it. */
static bool mend(cutting *work, const spk_job *job, spk_error *err)
{
    keep_better(work, &work->best, &work->unmended, 1);
    if (!work->unmended.missing_slots)
        return true;
    if (!job_for_each(job, "place", MENDINGS, try_mending, work, err))
        return false;
    keep_better(work, &work->best, work->tries, MENDINGS);
    return true;
}

static bool run_round(cutting *work, const float *axon_price, const spk_job *job, spk_error *err)
{
    pool memory = {0};
    work->priced = *work->traffic;
    bool ok =
        !work->round || traffic_graph(&memory, work->cores, axon_price, &work->priced) || fail_memory(err);
    ok = ok && job_for_each(job, "place", work->try_count, try_cut, work, err);
    pool_free(&memory);
    if (!ok)
        return false;
    work->unmended.missing_slots = UINT64_MAX;
    keep_better(work, &work->unmended, work->tries, work->try_count);
    return mend(work, job, err);
}

static bool cut_afresh(cutting *work, float *axon_price, const spk_job *job, spk_error *err)
{
    const double cheap_mending = 1.03;
    enum { HOPELESS_SLOTS = SPK_MAX_OUTPUT_SLOTS / 2 };
    for (; work->round < PRICE_ROUNDS; work->round++) {
        if (!run_round(work, axon_price, job, err))
            return false;
        uint64_t missing = work->best.missing_slots;
        if (missing ? missing > HOPELESS_SLOTS
                    : work->best.crossing <= cheap_mending * work->unmended.crossing)
            break;
        float step = 2 * traffic_per_axon(work->cores);
        for (uint32_t core = 0; core < work->cores->core_count; core++)
            if (missing_slots(work->cores, work->unmended.chip, core))
                axon_price[core] = 3 * axon_price[core] + step;
    }
    return true;
}

bool cut_into_chips(const core_graph *cores, const weighted_graph *traffic, uint32_t chips, uint32_t *chip,
                    const spk_job *job, spk_error *err)
{
    pool memory = {0};
    uint32_t size = MAX(chips, cores->edge_start[cores->core_count] / EDGES_PER_CHIP);
    cutting work = {.cores = cores,
                    .traffic = traffic,
                    .chips = chips,
                    .try_count = MAX(FEWEST_TRIES, MIN(2 * (SHARED_PAIRS / size), MOST_TRIES)),
                    .effort = LEAST_EFFORT + EFFORT_PER_CORE * (uint64_t)cores->core_count,
                    .unmended = {.chip = POOL_NEW(&memory, uint32_t, cores->core_count)},
                    .best = {.missing_slots = UINT64_MAX}};
    work.best.chip = chip;
    float *axon_price = POOL_NEW(&memory, float, cores->core_count);
    for (uint32_t i = 0; i < work.try_count; i++)
        work.tries[i].chip = POOL_NEW(&memory, uint32_t, cores->core_count);
    bool ok = memory.failed ? fail_memory(err) : cut_afresh(&work, axon_price, job, err);
    for (uint32_t core = 0; ok && core < cores->core_count; core++)
        work.unmended.chip[core] = core / SPK_CORES_PER_CHIP;
    if (ok) {
        assess(&work, &work.unmended);
        keep_better(&work, &work.best, &work.unmended, 1);
    }
    pool_free(&memory);
    return ok;
}
