#include "mapper/place/place.h"

#include "base/error.h"
#include "base/job.h"
#include "mapper/graph/coarsen.h"
#include "mapper/place/chips.h"
#include "mapper/place/congestion.h"
#include "mapper/place/mesh.h"
#include "mapper/place/spectral.h"

/* Each chip gets several short runs from different starts, which beat one long run. Few chips get more
 * runs and longer ones: they take little time anyway, and one unlucky chip would not average out. The SHARED
 * figures are divided among the chips. */
enum { FEWEST_RUNS = 2, MOST_RUNS = 12, SHARED_RUNS = 24 };
enum { EFFORT_PER_CORE = 700, SHARED_EFFORT_PER_CORE = 2000, CORES_OF_OVERHEAD = 48 };

typedef struct mesh_run {
    double cost;
    uint8_t cores[MOST_CHIP_CORES];
} mesh_run;

typedef struct placer {
    const core_graph *cores;
    spk_site *sites;
    weighted_graph traffic;
    uint32_t *chip, *rank; /* per core: its chip, and its place among that chip's members */
    buckets members;
    mesh_run *runs;
    uint32_t runs_per_chip;
    int64_t effort; /* of a run */
} placer;

static bool run_mesh(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const placer *work = context;
    const weighted_graph *all = &work->traffic;
    const uint32_t chip = index / work->runs_per_chip,
                   *members = work->members.items + work->members.start[chip];
    size_t start[MOST_CHIP_CORES + 1] = {0};
    weighted_graph local = {.count = work->members.start[chip + 1] - work->members.start[chip],
                            .start = start,
                            .bulks = all->bulks};
    if (!local.count)
        return true;
    pool memory = {0};
    local.arcs = pool_resize(&memory, NULL, (size_t)local.count * local.count, sizeof(arc));
    if (!local.arcs)
        return fail_memory(err);
    for (uint32_t i = 0; i < local.count; i++) {
        start[i + 1] = start[i];
        for (size_t a = all->start[members[i]]; a < all->start[members[i] + 1]; a++)
            if (work->chip[all->arcs[a].to] == chip)
                local.arcs[start[i + 1]++] = (arc){work->rank[all->arcs[a].to], all->arcs[a].weight};
    }
    rng random = {index};
    uint32_t spectral[MOST_CHIP_CORES];
    hierarchy tree;
    /* Every other run starts from the order of a coarsening, which suits chains and modules. */
    const bool coarsened = index % work->runs_per_chip % 2;
    if (!coarsened)
        spectral_order(work->cores->chip, &local, &random, spectral);
    chip_members own;
    members_describe(&own, work->cores, chip, work->members, work->sites);
    mesh_run *run = &work->runs[index];
    bool ok = (!coarsened || hierarchy_build(&memory, &local, &random, &tree)) &&
              mesh_place(&own, &local, coarsened ? tree.order[0] : spectral, work->effort, &random,
                         run->cores, &run->cost);
    pool_free(&memory);
    return ok || fail_memory(err);
}

static bool decongest_chip(void *context, size_t chip, int worker, spk_error *err)
{
    (void)worker;
    const placer *work = context;
    chip_members own;
    members_describe(&own, work->cores, (uint32_t)chip, work->members, work->sites);
    return !own.count || reduce_congestion(work->cores, &own, work->chip, work->rank, work->sites) ||
           fail_memory(err);
}

static bool place_all(pool *memory, const core_graph *cores, spk_site *sites, const spk_job *job,
                      spk_error *err)
{
    uint32_t count = cores->core_count, chips = 1;
    for (uint32_t core = 0; core < count; core++)
        chips = MAX(chips, cores->first_sites[core].chip + 1);
    uint32_t each = MAX(FEWEST_RUNS, MIN(SHARED_RUNS / chips, MOST_RUNS));
    int64_t effort_per_core = EFFORT_PER_CORE + SHARED_EFFORT_PER_CORE / chips;
    placer work = {.cores = cores,
                   .sites = sites,
                   .runs_per_chip = each,
                   .effort = effort_per_core * (count / chips + CORES_OF_OVERHEAD),
                   .chip = POOL_NEW(memory, uint32_t, count),
                   .rank = POOL_NEW(memory, uint32_t, count),
                   .runs = POOL_NEW(memory, mesh_run, (size_t)chips * each)};
    if (!traffic_graph(memory, cores, NULL, &work.traffic))
        return fail_memory(err);
    if (chips > 1 && !cut_into_chips(cores, &work.traffic, chips, work.chip, job, err))
        return false;
    if (!find_sites(cores->chip, cores->regions, count, work.chip, sites, err))
        return false;
    if (!buckets_create(memory, &work.members, work.chip, chips, NULL, count))
        return fail_memory(err);
    for (uint32_t i = 0; i < count; i++)
        work.rank[work.members.items[i]] = i - work.members.start[work.chip[work.members.items[i]]];
    if (!job_for_each(job, "place", (size_t)chips * each, run_mesh, &work, err))
        return false;
    for (uint32_t core = 0; core < count; core++) {
        const mesh_run *runs = &work.runs[(size_t)work.chip[core] * each], *best = runs;
        for (uint32_t run = 1; run < each; run++)
            best = runs[run].cost < best->cost ? &runs[run] : best;
        sites[core].core = best->cores[work.rank[core]];
    }
    return cores->harmless_link == 0 || job_for_each(job, "place", chips, decongest_chip, &work, err);
}

bool place_cores(const core_graph *graph, spk_site *sites, const spk_job *job, spk_error *err)
{
    bool one_tile = true;
    for (uint32_t core = 0; core < graph->core_count; core++) {
        sites[core] = graph->first_sites[core];
        one_tile &=
            sites[core].chip == sites[0].chip && !mesh_hops(graph->chip, sites[core].core, sites[0].core);
    }
    if (one_tile)
        return true;
    pool memory = {0};
    bool ok = place_all(&memory, graph, sites, job, err);
    pool_free(&memory);
    return ok;
}
