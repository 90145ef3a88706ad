/* A graph whose cuts are like those of a hypergraph: a sample of its clique expansion, in which two nodes are
 * joined by the peers that the vertices of one have in the other. */
#ifndef MAPPER_CLUSTER_CLIQUE_GRAPH_H
#define MAPPER_CLUSTER_CLIQUE_GRAPH_H

#include "mapper/cluster/embed.h"
#include "mapper/graph/graph.h"

/* `node_of` gives each vertex one of so many nodes. The bulks of the result are 0. */
bool clique_graph(pool *memory, const hypergraph *graph, const embedding *space, const uint32_t *node_of,
                  uint32_t nodes, weighted_graph *result, const spk_job *job, spk_error *err);

#endif
