/* A hypergraph that also lists the nets of each vertex, for the passes of clustering. */
#ifndef MAPPER_CLUSTER_INCIDENCE_H
#define MAPPER_CLUSTER_INCIDENCE_H

#include <synpack/base.h>

#include "base/numbers.h"
#include "base/pool.h"
#include "mapper/cluster/hypergraph.h"

/* Vertex v is a pin of nets[first_net[v]] up to nets[first_net[v + 1]], in ascending order. Nets of one pin
 * cost the same in any cut, and are left out. */
typedef struct incidence {
    hypergraph graph;
    uint32_t *first_net, *nets;
} incidence;

bool incidence_build(pool *memory, const hypergraph *graph, incidence *made, const spk_job *job,
                     spk_error *err);

static inline float net_weight(const hypergraph *graph, uint32_t net)
{
    return graph->net_weight ? (float)graph->net_weight[net] : 1;
}

/* A parallel task takes a block of so many vertices or nets. */
enum { BLOCK = 512 };

static inline uint32_t block_end(size_t block, uint32_t count)
{
    return (uint32_t)MIN((block + 1) * BLOCK, count);
}

#endif
