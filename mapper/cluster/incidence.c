#include "mapper/cluster/incidence.h"

#include "mapper/graph/transpose.h"

static void scatter_nets(const void *context, matrix_slice slice)
{
    const hypergraph *graph = context;
    const uint32_t *pins = graph->pins, end_net = slice_edge(slice, graph->net_count, 1);
    uint32_t *nets = slice.entries;
    for (uint32_t net = slice_edge(slice, graph->net_count, 0); net < end_net; net++) {
        if (net_size(graph, net) < 2)
            continue;
        for (uint32_t i = graph->net_start[net], end = graph->net_start[net + 1]; i < end; i++) {
            uint32_t place = slice.next[pins[i]]++;
            if (nets)
                nets[place] = net;
        }
    }
}

bool incidence_build(pool *memory, const hypergraph *graph, incidence *made, const spk_job *job,
                     spk_error *err)
{
    made->graph = *graph;
    sparse_matrix pins = {graph->vertex_count, graph->net_count ? graph->net_start[graph->net_count] : 0,
                          sizeof *made->nets, scatter_nets, graph};
    made->nets = transpose(memory, pins, &made->first_net, job, "cluster", err);
    return made->nets;
}
