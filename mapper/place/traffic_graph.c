#include "mapper/place/traffic_graph.h"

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
