/* Coarsening by heavy-edge matching (Karypis and Kumar), with two-hop matching of the nodes that are left
 * (LaSalle et al.), both as in METIS. */
#ifndef MAPPER_GRAPH_COARSEN_H
#define MAPPER_GRAPH_COARSEN_H

#include "mapper/graph/graph.h"

/* Ever coarser graphs, in which a node stands for one or two of the level before. */
enum { MAX_LEVELS = 96 }; /* a level has at most about 3/4 of the nodes of the one before */
typedef struct hierarchy {
    uint32_t depth;
    uint32_t base; /* the finest level that has arcs and bulks; those below have only their count */
    weighted_graph levels[MAX_LEVELS];
    uint32_t *parent[MAX_LEVELS]; /* a node's node on the next level, whose number is no higher */
    uint32_t
        *order[MAX_LEVELS]; /* a level's nodes, with those of one ancestor together and neighbours close */
} hierarchy;

/* Coarsens a graph down to one node. Like the next two, it returns false if there is no memory. */
bool hierarchy_build(pool *memory, const weighted_graph *finest, rng *random, hierarchy *tree);

/* Matches the last level's nodes along the arcs of the first graph, those that are left along the next, and
 * so on. Adds the level of the pairs, with only its count. Without `random`, nodes choose in ascending order.
 */
bool hierarchy_add_level(pool *memory, hierarchy *tree, const weighted_graph *graphs, uint32_t graph_count,
                         rng *random);

/* Makes the last level, which has arcs, the base. Coarsens it down to one node, and orders all levels. */
bool hierarchy_complete(pool *memory, hierarchy *tree, rng *random);

#endif
