/* Several independent cuts, of which the best is kept. While the best leaves cores short of slots, their
 * axons get dearer and the cuts are made again. */
#include "mapper/place/chips.h"

#include <math.h>
#include <string.h>

#include <synpack/chip.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/graph/cut.h"

enum { TRIES = 4, PRICE_ROUNDS = 8, EFFORT_PER_CORE = 10000 };

typedef struct attempt {
    uint32_t *chip;
    uint64_t missing_slots;
    double crossing;
} attempt;

typedef struct cutting {
    const core_graph *cores;
    const weighted_graph *traffic;
    weighted_graph priced;
    uint32_t chips, round;
    attempt tries[TRIES];
} cutting;

bool traffic_graph(pool *memory, const core_graph *cores, const float *axon_price, weighted_graph *result)
{
    pool scratch = {0};
    uint32_t count = cores->core_count;
    weighted_graph directed = {.count = count,
                               .start = POOL_NEW(&scratch, size_t, (size_t)count + 1),
                               .arcs = POOL_NEW(&scratch, arc, cores->edge_start[count]),
                               .bulks = POOL_NEW(memory, bulk, count)};
    bool ok = !scratch.failed && !memory->failed;
    for (uint32_t core = 0; ok && core < count; core++) {
        directed.bulks[core].of[SIZE] = 1;
        directed.start[core] = cores->edge_start[core];
        directed.start[core + 1] = cores->edge_start[core + 1];
        for (uint32_t e = cores->edge_start[core]; e < cores->edge_start[core + 1]; e++) {
            const core_edge *edge = &cores->edges[e];
            float price = axon_price ? axon_price[core] * (float)edge->axons : 0;
            directed.arcs[e] = (arc){edge->target, (float)edge->traffic + price};
        }
    }
    ok = ok && graph_undirected(memory, &directed, result);
    pool_free(&scratch);
    return ok;
}

static uint64_t missing_slots(const core_graph *cores, const uint32_t *chip, uint32_t core)
{
    uint64_t extra = 0;
    for (uint32_t e = cores->edge_start[core]; e < cores->edge_start[core + 1]; e++)
        extra += chip[cores->edges[e].target] != chip[core] ? cores->edges[e].axons : 0;
    return extra - MIN(extra, cores->spare_slots[core]);
}

static bool try_cut(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    cutting *work = context;
    attempt *own = &work->tries[index];
    rng random = {work->round * TRIES + index};
    pool memory = {0};
    hierarchy tree;
    partition state;
    uint64_t effort = EFFORT_PER_CORE * (uint64_t)work->cores->core_count;
    bool ok = (hierarchy_build(&memory, &work->priced, &random, &tree) &&
               partition_create(&memory, &state, work->chips, (bulk){{SPK_CORES_PER_CHIP, 1}})) ||
              fail_memory(err);
    ok = ok && cut_graph(&tree, &state, own->chip, effort, &random, NULL, err) &&
         partition_repair(&state, NULL, NULL, err);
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

static void raise_prices(const core_graph *cores, const uint32_t *chip, float *axon_price)
{
    double traffic = 1, axons = 1;
    for (uint32_t e = 0; e < cores->edge_start[cores->core_count]; e++) {
        traffic += (double)cores->edges[e].traffic;
        axons += cores->edges[e].axons;
    }
    for (uint32_t core = 0; core < cores->core_count; core++)
        if (missing_slots(cores, chip, core))
            axon_price[core] = 3 * axon_price[core] + (float)(2 * traffic / axons);
}

bool cut_into_chips(const core_graph *cores, const weighted_graph *traffic, uint32_t chips, uint32_t *chip,
                    const spk_job *job, spk_error *err)
{
    pool memory = {0}, round_memory = {0};
    cutting work = {.cores = cores, .traffic = traffic, .priced = *traffic, .chips = chips};
    attempt best = {.missing_slots = UINT64_MAX};
    float *axon_price = POOL_NEW(&memory, float, cores->core_count);
    for (int i = 0; i < TRIES; i++)
        work.tries[i].chip = POOL_NEW(&memory, uint32_t, cores->core_count);
    bool ok = !memory.failed || fail_memory(err);
    for (; ok && best.missing_slots && work.round < PRICE_ROUNDS; work.round++) {
        ok = (!work.round || traffic_graph(&round_memory, cores, axon_price, &work.priced) ||
              fail_memory(err)) &&
             job_for_each(job, "place", TRIES, try_cut, &work, err);
        pool_free(&round_memory);
        if (!ok)
            break;
        const attempt *winner = work.tries;
        for (int i = 1; i < TRIES; i++)
            winner = is_better(&work.tries[i], winner) ? &work.tries[i] : winner;
        if (is_better(winner, &best)) {
            best = *winner;
            memcpy(chip, winner->chip, cores->core_count * sizeof *chip);
        }
        raise_prices(cores, winner->chip, axon_price);
    }
    pool_free(&memory);
    return ok;
}
