#include "mapper/build/traffic.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/seating.h"

/* Traffic is an integer. This is that of one message from the busiest neuron, and any message counts at least
 * 1. */
static const double BUSIEST_TRAFFIC = 4096;

typedef struct surveying {
    core_traffic *made;
    const routing *table;
    outputs *outs;
    double traffic_per_rate;
    struct edge_store {
        pool memory;
        VEC(core_edge) edges;
        uint32_t *place; /* by target core: in `edges`, plus 1 */
    } * stores;          /* by worker */
    struct core_edges {
        int worker;
        size_t first, count;
    } * sent; /* by core */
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

static void add_axon(struct edge_store *store, size_t first_edge, uint32_t target, uint64_t traffic)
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
    struct edge_store *store = &work->stores[worker];
    seat_core(of, &of->cores.items[index], seats);
    if (!store->place)
        store->place = POOL_NEW(&store->memory, uint32_t, of->cores.count);
    if (!store->place || !route_neurons(work->table, seats->residents, seats->resident_count, out) ||
        !VEC_RESERVE(&store->memory, &store->edges, out->axons.count))
        return fail_memory(err);

    uint64_t traffic[MOST_COMPARTMENTS]; /* by range */
    memset(traffic, 0, out->ranges.count * sizeof *traffic);
    for (uint32_t i = 0; i < seats->resident_count; i++) {
        const resident *own = &seats->residents[i];
        double rate = neuron_rate(plan_node(of, own->population)->pop, own->neuron);
        traffic[out->senders[i].range] += 1 + (uint64_t)(rate * work->traffic_per_rate);
    }
    const spk_site *sites = work->made->graph.first_sites;
    size_t first_edge = store->edges.count;
    uint32_t slots = 0, far = 0;
    for (size_t range = 0; range < out->ranges.count; range++) {
        for (uint32_t i = 0; i < out->ranges.items[range].count; i++) {
            const planned_axon *axon = &out->axons.items[out->ranges.items[range].first + i];
            slots += axon_slots(axon->type, false);
            far += sites[axon->core].chip != sites[index].chip;
            if (axon->core != index)
                add_axon(store, first_edge, axon->core, traffic[range]);
        }
    }
    work->made->slots[index] = slots + far;
    work->made->spare_slots[index] = (uint32_t)MAX(0, of->shared->limit[SPK_OUTPUT_SLOTS] - slots);
    work->sent[index] = (struct core_edges){worker, first_edge, store->edges.count - first_edge};
    return true;
}

static bool join_edges(const surveying *work, uint32_t cores)
{
    core_traffic *made = work->made;
    uint32_t *start = POOL_NEW(&made->memory, uint32_t, (size_t)cores + 1);
    for (uint32_t core = 0; start && core < cores; core++)
        start[core + 1] = start[core] + (uint32_t)work->sent[core].count;
    core_edge *edges = start ? POOL_NEW(&made->memory, core_edge, start[cores]) : NULL;
    for (uint32_t core = 0; edges && core < cores; core++) {
        const struct core_edges *sent = &work->sent[core];
        memcpy(edges + start[core], work->stores[sent->worker].edges.items + sent->first,
               sent->count * sizeof *edges);
    }
    made->graph.edge_start = start;
    made->graph.edges = edges;
    made->graph.spare_slots = made->spare_slots;
    made->graph.harmless_link = plan_step(work->table->of) * work->traffic_per_rate;
    return edges;
}

static bool start_graph(core_traffic *made, const plan *of, spk_error *err)
{
    uint32_t cores = (uint32_t)of->cores.count;
    const region **regions = POOL_NEW(&made->memory, const region *, cores);
    spk_site *sites = POOL_NEW(&made->memory, spk_site, cores);
    if (made->memory.failed)
        return fail_memory(err);
    for (uint32_t core = 0; core < cores; core++)
        regions[core] = of->cores.items[core].region;
    made->graph = (core_graph){
        .chip = of->shared->wires->chip, .core_count = cores, .regions = regions, .first_sites = sites};
    return find_sites(made->graph.chip, regions, cores, NULL, sites, err);
}

bool traffic_survey(core_traffic *made, const routing *table, outputs *outs, spk_error *err)
{
    const planner *shared = table->of->shared;
    uint32_t cores = (uint32_t)table->of->cores.count;
    *made = (core_traffic){0};
    made->slots = POOL_NEW(&made->memory, uint32_t, cores);
    made->spare_slots = POOL_NEW(&made->memory, uint32_t, cores);
    pool scratch = {0};
    double highest = highest_rate(shared->wires->network);
    surveying work = {made,
                      table,
                      outs,
                      highest > 0 ? BUSIEST_TRAFFIC / highest : 0,
                      POOL_NEW(&scratch, struct edge_store, (size_t)shared->space_count),
                      POOL_NEW(&scratch, struct core_edges, cores)};
    bool surveyed = (!scratch.failed || fail_memory(err)) && start_graph(made, table->of, err) &&
                    job_for_each(shared->job, "route", cores, survey_core, &work, err) &&
                    (join_edges(&work, cores) || fail_memory(err));
    for (int i = 0; work.stores && i < shared->space_count; i++)
        pool_free(&work.stores[i].memory);
    pool_free(&scratch);
    return surveyed;
}
