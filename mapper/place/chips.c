/* Several independent cuts, of which the best is kept. If it leaves cores short of slots, it is mended. If
 * that just fails or costs much traffic, the axons of those cores get dearer, and the cuts are made again. */
#include "mapper/place/chips.h"

#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/graph/cut.h"
#include "mapper/graph/rebalance.h"
#include "mapper/place/slots.h"

/* Cuts of a small graph are cheap and differ much, so it gets more of them. Pairs suit two threads. */
enum { FEWEST_TRIES = 2, MOST_TRIES = 12, SHARED_PAIRS = 26, MENDINGS = 2, PRICE_ROUNDS = 3 };
enum { EDGES_PER_CHIP = 1 << 14 }; /* a graph with more takes as long as one of more chips */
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
    attempt first, unmended, best; /* the first is that of the first sites */
} cutting;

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
    return partition_create(memory, state, work->chips, (bulk){{chip_cores(work->cores->chip), 1}}) ||
           fail_memory(err);
}

/* All chips have one limit, of which dead cores take their part. */
static void add_dead_cores(const cutting *work, partition *state)
{
    const spk_chip *chip = work->cores->chip;
    for (uint32_t i = 0; i < chip->dead_core_count && chip->dead_cores[i].chip < work->chips; i++)
        state->fill[chip->dead_cores[i].chip].of[SIZE]++;
}

static bool cut_plainly(const cutting *work, const hierarchy *tree, partition *state, uint32_t *chip,
                        spk_error *err)
{
    cut_in_order(tree, state, chip);
    add_dead_cores(work, state);
    return rebalance(state, NULL, NULL, err);
}

/* Annealing can break a chain in too many places, so the plain order competes with it. */
static bool make_cut(pool *memory, const cutting *work, uint32_t *chip, rng *random, spk_error *err)
{
    hierarchy tree;
    partition state;
    if (!hierarchy_build(memory, &work->priced, random, &tree))
        return fail_memory(err);
    if (!create_chips(memory, work, &state, err) || !cut_plainly(work, &tree, &state, chip, err))
        return false;
    double plain = cut_weight(&work->priced, chip);
    if (!cut_graph(&tree, &state, chip, work->effort, random, NULL, err))
        return false;
    add_dead_cores(work, &state);
    return rebalance(&state, NULL, NULL, err) &&
           (plain >= cut_weight(&work->priced, chip) || cut_plainly(work, &tree, &state, chip, err));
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
        add_dead_cores(work, &state);
        ok = relieve_slots(work->cores, work->traffic, &state, MENDING_EFFORT * work->effort, &random, err);
    }
    pool_free(&memory);
    if (ok)
        assess(work, own);
    return ok;
}

/* Mending only adds traffic, so it cannot pay for a cut that barely beats first sites that fit. */
static bool worth_mending(const cutting *work)
{
    const double least_gain = 0.02;
    return work->first.missing_slots || work->unmended.crossing < (1 - least_gain) * work->first.crossing;
}

/* Offers the unmended cut for the best, and what mending makes of it. */
static bool mend(cutting *work, const spk_job *job, spk_error *err)
{
    keep_better(work, &work->best, &work->unmended, 1);
    if (!work->unmended.missing_slots || !worth_mending(work))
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
    const uint32_t hopeless_slots = work->cores->chip->capacity[SPK_OUTPUT_SLOTS] / 2;
    for (; work->round < PRICE_ROUNDS; work->round++) {
        if (!run_round(work, axon_price, job, err))
            return false;
        uint64_t missing = work->best.missing_slots;
        if (!worth_mending(work))
            break;
        if (missing ? missing > hopeless_slots
                    : work->best.crossing <= cheap_mending * work->unmended.crossing)
            break;
        float step = 2 * traffic_per_axon(work->cores);
        for (uint32_t core = 0; core < work->cores->core_count; core++)
            if (missing_slots(work->cores, work->unmended.chip, core))
                axon_price[core] = 3 * axon_price[core] + step;
    }
    return true;
}

static void assess_first_sites(cutting *work)
{
    for (uint32_t core = 0; core < work->cores->core_count; core++)
        work->first.chip[core] = work->cores->first_sites[core].chip;
    assess(work, &work->first);
}

/* A fresh cut knows nothing of regions. So the first sites are annealed, and a result counts if it still has
 * sites for all. */
static bool cut_within_regions(pool *memory, cutting *work, const spk_job *job, spk_error *err)
{
    const core_graph *cores = work->cores;
    spk_site *sites = POOL_NEW(memory, spk_site, cores->core_count);
    memcpy(work->unmended.chip, work->first.chip, cores->core_count * sizeof *work->first.chip);
    if (!(sites || fail_memory(err)) || !job_for_each(job, "place", MENDINGS, try_mending, work, err))
        return false;
    for (const attempt *offer = work->tries; offer < work->tries + MENDINGS; offer++) {
        spk_error why;
        if (find_sites(cores->chip, cores->regions, cores->core_count, offer->chip, sites, &why))
            keep_better(work, &work->best, offer, 1);
        else if (why.status != SPK_NO_FIT)
            return fail_memory(err);
    }
    return true;
}

static bool has_regions(const core_graph *cores)
{
    for (uint32_t core = 0; core < cores->core_count; core++)
        if (cores->regions[core])
            return true;
    return false;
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
                    .first = {.chip = POOL_NEW(&memory, uint32_t, cores->core_count)},
                    .unmended = {.chip = POOL_NEW(&memory, uint32_t, cores->core_count)},
                    .best = {.missing_slots = UINT64_MAX}};
    work.best.chip = chip;
    float *axon_price = POOL_NEW(&memory, float, cores->core_count);
    for (uint32_t i = 0; i < work.try_count; i++)
        work.tries[i].chip = POOL_NEW(&memory, uint32_t, cores->core_count);
    bool ok = !memory.failed || fail_memory(err);
    if (ok) {
        assess_first_sites(&work);
        ok = has_regions(cores) ? cut_within_regions(&memory, &work, job, err)
                                : cut_afresh(&work, axon_price, job, err);
        keep_better(&work, &work.best, &work.first, 1);
    }
    pool_free(&memory);
    return ok;
}
