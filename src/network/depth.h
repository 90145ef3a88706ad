/* How many steps lie between a graph's sources and each of its nodes. */
#ifndef NETWORK_DEPTH_H
#define NETWORK_DEPTH_H

#include <synpack/base.h>

typedef struct depth_edge {
    uint32_t from, to;
    uint32_t steps; /* the least that it takes */
} depth_edge;

/* Raises each node's depth until no edge is too short, but for those that close a loop. Which edge closes a
 * loop is seen from the first node that leads to it. */
bool raise_depths(uint32_t *depths, uint32_t node_count, const depth_edge *edges, size_t edge_count,
                  spk_error *err);

#endif
