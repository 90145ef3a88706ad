#include "mapper/build/traffic.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/place/place.h"
#include "mapper/plan/seating.h"

/* The traffic of one message from the busiest neuron. Any message counts at least 1. */
static const double BUSIEST_TRAFFIC = 4096;
/* Cores are placed anew if more than one in so many has no site. */
enum { MOST_LATECOMERS = 64 };

typedef struct edge_store {
    pool memory;
    VEC(core_edge) edges;
    uint32_t *place; /* by target core: in `edges`, plus 1 */
} edge_store;

typedef struct core_edges {
    int worker;
    size_t first, count;
} core_edges;

typedef struct surveying {
    const routing *table;
    outputs *outs;
    double traffic_per_rate;
    edge_store *stores; /* by worker */
    core_edges *sent;   /* by core */
    uint32_t *slots;
} surveying;

static double highest_rate(const spk_network *network)
{
    float highest = 0;
    for (size_t i = 0; i < network->populations.count; i++) {
        const population *pop = &network->populations.items[i];
        for (uint32_t j = 0; !pop->host && j < pop->rate_count; j++)
            highest = MAX(highest, pop->rates[j]);
    }
    return highest;
}

static void add_axon(edge_store *store, size_t first_edge, uint32_t target, uint64_t traffic)
{
    if (store->place[target] <= first_edge) {
        store->edges.items[store->edges.count++] = (core_edge){.target = target};
        store->place[target] = (uint32_t)store->edges.count;
    }
    core_edge *edge = &store->edges.items[store->place[target] - 1];
    edge->axons++;
    edge->traffic += traffic;
}

static bool survey_core(void *context, size_t index, int worker, spk_error *err)
{
    const surveying *work = context;
    const plan *of = work->table->of;
    seating *seats = &of->shared->spaces[worker].seats;
    outputs *out = &work->outs[worker];
    edge_store *store = &work->stores[worker];
    seat_core(of, &of->cores.items[index], seats);
    if (!store->place)
        store->place = POOL_NEW(&store->memory, uint32_t, of->cores.count);
    if (!store->place || !route_neurons(work->table, seats->residents, seats->resident_count, out) ||
        !VEC_RESERVE(&store->memory, &store->edges, out->axons.count))
        return fail_memory(err);

    uint64_t traffic[SPK_MAX_COMPARTMENTS] = {0}; /* by range */
    for (uint32_t i = 0; i < seats->resident_count; i++) {
        const resident *sender = &seats->residents[i];
        double rate = neuron_rate(plan_node(of, sender->population)->pop, sender->neuron);
        traffic[out->senders[i].range] += 1 + (uint64_t)(rate * work->traffic_per_rate);
    }
    size_t first_edge = store->edges.count;
    uint32_t slots = 0;
    for (size_t range = 0; range < out->ranges.count; range++) {
        for (uint32_t i = 0; i < out->ranges.items[range].count; i++) {
            const planned_axon *axon = &out->axons.items[out->ranges.items[range].first + i];
            slots += axon_slots(axon->type, false);
            if (axon->core != index)
                add_axon(store, first_edge, axon->core, traffic[range]);
        }
    }
    work->slots[index] = slots;
    work->sent[index] = (core_edges){worker, first_edge, store->edges.count - first_edge};
    return true;
}

/* Gives the first free sites to the cores that have none. */
static bool seat_latecomers(site_list *sites, uint32_t cores, pool *scratch)
{
    bool *taken = POOL_NEW(scratch, bool, divide_up(cores, SPK_CORES_PER_CHIP) * SPK_CORES_PER_CHIP);
    if (!taken)
        return false;
    for (size_t core = 0; core < sites->count; core++)
        taken[sites->items[core]] = true;
    for (uint32_t site = 0; sites->count < cores; site++)
        if (!taken[site])
            sites->items[sites->count++] = site;
    return true;
}

static bool place_surveyed(const surveying *work, pool *scratch, site_list *sites, spk_error *err)
{
    const plan *of = work->table->of;
    uint32_t cores = (uint32_t)of->cores.count;
    uint32_t *start = POOL_NEW(scratch, uint32_t, (size_t)cores + 1),
             *spare = POOL_NEW(scratch, uint32_t, cores);
    if (scratch->failed)
        return fail_memory(err);
    for (uint32_t core = 0; core < cores; core++) {
        if (work->slots[core] > SPK_MAX_OUTPUT_SLOTS)
            return true;
        spare[core] = SPK_MAX_OUTPUT_SLOTS - work->slots[core];
        start[core + 1] = start[core] + (uint32_t)work->sent[core].count;
    }
    core_edge *edges = POOL_NEW(scratch, core_edge, start[cores]);
    if (!edges)
        return fail_memory(err);
    for (uint32_t core = 0; core < cores; core++) {
        const core_edges *sent = &work->sent[core];
        memcpy(edges + start[core], work->stores[sent->worker].edges.items + sent->first,
               sent->count * sizeof *edges);
    }
    if (cores - sites->count <= cores / MOST_LATECOMERS) {
        if (!seat_latecomers(sites, cores, scratch))
            return fail_memory(err);
    } else if (!place_cores(&(core_graph){cores, start, edges, spare}, sites->items, of->shared->job, err)) {
        return false;
    }
    sites->count = cores;
    for (uint32_t core = 0; core < cores; core++)
        for (const core_edge *edge = edges + start[core]; edge < edges + start[core + 1]; edge++)
            if (sites->items[core] / SPK_CORES_PER_CHIP != sites->items[edge->target] / SPK_CORES_PER_CHIP)
                work->slots[core] += edge->axons;
    return true;
}

bool place_by_traffic(const routing *table, outputs *outs, site_list *sites, uint32_t *slots, spk_error *err)
{
    const planner *shared = table->of->shared;
    pool scratch = {0};
    double highest = highest_rate(shared->wires->network);
    surveying work = {.table = table,
                      .outs = outs,
                      .traffic_per_rate = highest > 0 ? BUSIEST_TRAFFIC / highest : 0,
                      .stores = POOL_NEW(&scratch, edge_store, (size_t)shared->space_count),
                      .sent = POOL_NEW(&scratch, core_edges, table->of->cores.count)};
    work.slots = slots;
    bool placed = (!scratch.failed || fail_memory(err)) &&
                  job_for_each(shared->job, "route", table->of->cores.count, survey_core, &work, err) &&
                  place_surveyed(&work, &scratch, sites, err);
    for (int i = 0; work.stores && i < shared->space_count; i++)
        pool_free(&work.stores[i].memory);
    pool_free(&scratch);
    return placed;
}
