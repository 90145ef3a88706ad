/* The input of clustering. */
#ifndef MAPPER_CLUSTER_HYPERGRAPH_H
#define MAPPER_CLUSTER_HYPERGRAPH_H

#include <stdint.h>

#define NO_VERTEX UINT32_MAX

/* Refinement leaves out a net that touches more parts than this for each unit of its weight. */
enum { SCATTERED = 24 };

/* A vertex is a neuron to place. A net is a source, and its pins are the vertices that it reaches: it
 * costs one message and one input axon in each part that it touches. */
typedef struct hypergraph {
    uint32_t vertex_count, net_count;
    const uint32_t *net_start;  /* the pins of net n are pins[net_start[n]] up to pins[net_start[n + 1]] */
    const uint32_t *pins;       /* in any order; a pin may repeat, and a net may have none */
    const uint32_t *net_weight; /* sources with the same pins may be one net; NULL if all are 1 */
    const uint32_t *net_source; /* the vertex that fires the net, or NO_VERTEX if it is outside the graph */
    const uint8_t *size;        /* per vertex: compartments, 1 or 2 */
    const uint32_t *load;       /* per vertex: its share of whatever else fills a core; read at each cut */
} hypergraph;

static inline uint32_t net_size(const hypergraph *graph, uint32_t net)
{
    return graph->net_start[net + 1] - graph->net_start[net];
}

#endif
