/* Several independent multilevel cuts, of which the best is kept. If it leaves cores short of slots, it is
 * annealed on slots. If that nearly works, or costs much traffic, those cores' axons get a higher price, and
 * the cuts are made again. */
#include "mapper/place/chips.h"

#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/graph/cut.h"
#include "mapper/graph/rebalance.h"
#include "mapper/place/slots.h"

/* Cuts of a small graph are cheap and differ much, so it gets more of them: CUT_PAIRS_TIMES_CHIPS / chips
 * pairs, which suit two threads. A graph of many edges counts as one chip for every EDGES_PER_CHIP. */
enum { FEWEST_CUTS = 2, MOST_CUTS = 12, CUT_PAIRS_TIMES_CHIPS = 26, EDGES_PER_CHIP = 1 << 14 };
enum { SLOT_RUNS = 2, PRICE_ROUNDS = 3 };
enum { LEAST_EFFORT = 300000, EFFORT_PER_CORE = 300, SLOT_EFFORT_FACTOR = 12 };

typedef struct chip_cut {
    uint32_t *chip; /* per core */
    uint64_t missing_slots;
    double crossing; /* the traffic between chips */
} chip_cut;

typedef struct chip_cutting {
    const core_graph *cores;
    const weighted_graph *traffic;
    weighted_graph priced; /* the traffic, and the prices of the axons */
    uint32_t chips, round, cut_count;
    uint64_t effort;
    chip_cut cuts[MOST_CUTS];
    chip_cut first, candidate, best; /* of the first sites; to be annealed on slots; of all so far */
} chip_cutting;

static uint64_t missing_slots(const core_graph *cores, const uint32_t *chip, uint32_t core)
{
    uint64_t extra = 0;
    for (uint32_t e = cores->edge_start[core]; e < cores->edge_start[core + 1]; e++)
        extra += chip[cores->edges[e].target] != chip[core] ? cores->edges[e].axons : 0;
    return extra - MIN(extra, cores->spare_slots[core]);
}

static void evaluate(const chip_cutting *work, chip_cut *cut)
{
    cut->crossing = cut_weight(work->traffic, cut->chip);
    cut->missing_slots = 0;
    for (uint32_t core = 0; core < work->cores->core_count; core++)
        cut->missing_slots += missing_slots(work->cores, cut->chip, core);
}

static void keep_better(const chip_cutting *work, chip_cut *kept, const chip_cut *offers, uint32_t count)
{
    for (const chip_cut *offer = offers; offer < offers + count; offer++) {
        if (offer->missing_slots != kept->missing_slots ? offer->missing_slots > kept->missing_slots
                                                        : offer->crossing >= kept->crossing)
            continue;
        memcpy(kept->chip, offer->chip, work->cores->core_count * sizeof *kept->chip);
        kept->missing_slots = offer->missing_slots;
        kept->crossing = offer->crossing;
    }
}

static bool create_chips(pool *memory, const chip_cutting *work, partition *state, spk_error *err)
{
    return partition_create(memory, state, work->chips, (bulk){{chip_cores(work->cores->chip), 1}}) ||
           fail_memory(err);
}

/* All chips have the same limit, so a dead core counts as one that is there already. */
static void add_dead_cores(const chip_cutting *work, partition *state)
{
    const spk_chip *chip = work->cores->chip;
    for (uint32_t i = 0; i < chip->dead_core_count && chip->dead_cores[i].chip < work->chips; i++)
        state->fill[chip->dead_cores[i].chip].of[SIZE]++;
}

static bool cut_order(const chip_cutting *work, const hierarchy *tree, partition *state, uint32_t *chip,
                      spk_error *err)
{
    cut_in_order(tree, state, chip);
    add_dead_cores(work, state);
    return rebalance(state, NULL, NULL, err);
}

/* Annealing can break a chain in too many places, so the cut of the hierarchy's order competes with it. */
static bool make_cut(pool *memory, const chip_cutting *work, uint32_t *chip, rng *random, spk_error *err)
{
    hierarchy tree;
    partition state;
    if (!hierarchy_build(memory, &work->priced, random, &tree))
        return fail_memory(err);
    if (!create_chips(memory, work, &state, err) || !cut_order(work, &tree, &state, chip, err))
        return false;
    double in_order = cut_weight(&work->priced, chip);
    if (!cut_graph(&tree, &state, chip, work->effort, random, NULL, err))
        return false;
    add_dead_cores(work, &state);
    return rebalance(&state, NULL, NULL, err) &&
           (in_order >= cut_weight(&work->priced, chip) || cut_order(work, &tree, &state, chip, err));
}

static bool run_cut(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    chip_cutting *work = context;
    rng random = {work->round * MOST_CUTS + index};
    pool memory = {0};
    bool ok = make_cut(&memory, work, work->cuts[index].chip, &random, err);
    pool_free(&memory);
    if (ok)
        evaluate(work, &work->cuts[index]);
    return ok;
}

static bool anneal_candidate(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    chip_cutting *work = context;
    chip_cut *own = &work->cuts[index];
    rng random = {work->round * SLOT_RUNS + index};
    pool memory = {0};
    partition state;
    bool ok = create_chips(&memory, work, &state, err);
    if (ok) {
        memcpy(own->chip, work->candidate.chip, work->cores->core_count * sizeof *own->chip);
        partition_assign(&state, work->cores->core_count, work->traffic->bulks, own->chip);
        add_dead_cores(work, &state);
        ok =
            anneal_slots(work->cores, work->traffic, &state, SLOT_EFFORT_FACTOR * work->effort, &random, err);
    }
    pool_free(&memory);
    if (ok)
        evaluate(work, own);
    return ok;
}

/* Annealing on slots only adds traffic, so it cannot pay for a cut that barely beats first sites that fit. */
static bool worth_annealing(const chip_cutting *work)
{
    const double least_gain = 0.02;
    return work->first.missing_slots || work->candidate.crossing < (1 - least_gain) * work->first.crossing;
}

/* Offers the candidate for the best, both as it is and annealed on slots. */
static bool offer_candidate(chip_cutting *work, const spk_job *job, spk_error *err)
{
    keep_better(work, &work->best, &work->candidate, 1);
    if (!work->candidate.missing_slots || !worth_annealing(work))
        return true;
    if (!job_for_each(job, "place", SLOT_RUNS, anneal_candidate, work, err))
        return false;
    keep_better(work, &work->best, work->cuts, SLOT_RUNS);
    return true;
}

static bool run_round(chip_cutting *work, const float *axon_price, const spk_job *job, spk_error *err)
{
    pool memory = {0};
    work->priced = *work->traffic;
    bool ok =
        !work->round || traffic_graph(&memory, work->cores, axon_price, &work->priced) || fail_memory(err);
    ok = ok && job_for_each(job, "place", work->cut_count, run_cut, work, err);
    pool_free(&memory);
    if (!ok)
        return false;
    work->candidate.missing_slots = UINT64_MAX;
    keep_better(work, &work->candidate, work->cuts, work->cut_count);
    return offer_candidate(work, job, err);
}

static bool cut_afresh(chip_cutting *work, float *axon_price, const spk_job *job, spk_error *err)
{
    const double tolerated_growth = 1.03;
    const uint32_t hopeless_slots = work->cores->chip->capacity[SPK_OUTPUT_SLOTS] / 2;
    for (; work->round < PRICE_ROUNDS; work->round++) {
        if (!run_round(work, axon_price, job, err))
            return false;
        uint64_t missing = work->best.missing_slots;
        if (!worth_annealing(work))
            break;
        if (missing ? missing > hopeless_slots
                    : work->best.crossing <= tolerated_growth * work->candidate.crossing)
            break;
        float step = 2 * traffic_per_axon(work->cores);
        for (uint32_t core = 0; core < work->cores->core_count; core++)
            if (missing_slots(work->cores, work->candidate.chip, core))
                axon_price[core] = 3 * axon_price[core] + step;
    }
    return true;
}

static void evaluate_first_sites(chip_cutting *work)
{
    for (uint32_t core = 0; core < work->cores->core_count; core++)
        work->first.chip[core] = work->cores->first_sites[core].chip;
    evaluate(work, &work->first);
}

/* A fresh cut knows nothing of regions. So the first sites are annealed, and a result counts if it still has
 * sites for all. */
static bool cut_within_regions(pool *memory, chip_cutting *work, const spk_job *job, spk_error *err)
{
    const core_graph *cores = work->cores;
    spk_site *sites = POOL_NEW(memory, spk_site, cores->core_count);
    memcpy(work->candidate.chip, work->first.chip, cores->core_count * sizeof *work->first.chip);
    if (!(sites || fail_memory(err)) || !job_for_each(job, "place", SLOT_RUNS, anneal_candidate, work, err))
        return false;
    for (const chip_cut *offer = work->cuts; offer < work->cuts + SLOT_RUNS; offer++) {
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
    chip_cutting work = {.cores = cores,
                         .traffic = traffic,
                         .chips = chips,
                         .cut_count = MAX(FEWEST_CUTS, MIN(2 * (CUT_PAIRS_TIMES_CHIPS / size), MOST_CUTS)),
                         .effort = LEAST_EFFORT + EFFORT_PER_CORE * (uint64_t)cores->core_count,
                         .first = {.chip = POOL_NEW(&memory, uint32_t, cores->core_count)},
                         .candidate = {.chip = POOL_NEW(&memory, uint32_t, cores->core_count)},
                         .best = {.missing_slots = UINT64_MAX}};
    work.best.chip = chip;
    float *axon_price = POOL_NEW(&memory, float, cores->core_count);
    for (uint32_t i = 0; i < work.cut_count; i++)
        work.cuts[i].chip = POOL_NEW(&memory, uint32_t, cores->core_count);
    bool ok = !memory.failed || fail_memory(err);
    if (ok) {
        evaluate_first_sites(&work);
        ok = has_regions(cores) ? cut_within_regions(&memory, &work, job, err)
                                : cut_afresh(&work, axon_price, job, err);
        keep_better(&work, &work.best, &work.first, 1);
    }
    pool_free(&memory);
    return ok;
}
