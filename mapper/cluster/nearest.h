/* The first levels of a hypergraph's coarsening. Their graphs would be too large to build, so each node has
 * arcs only to the few of its peers that lie nearest in the embedding. */
#ifndef MAPPER_CLUSTER_NEAREST_H
#define MAPPER_CLUSTER_NEAREST_H

#include "mapper/cluster/embed.h"
#include "mapper/graph/coarsen.h"

/* Level 0 of the tree is the vertices. No level has arcs. */
bool coarsen_by_distance(pool *memory, const embedding *space, uint32_t vertices, hierarchy *tree,
                         const spk_job *job, spk_error *err);

#endif
