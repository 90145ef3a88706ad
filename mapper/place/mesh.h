/* Placing one chip's cores on its tiles, for the least traffic times hops. */
#ifndef MAPPER_MESH_H
#define MAPPER_MESH_H

#include <synpack/chip.h>

#include "mapper/graph/graph.h"

/* `traffic` is undirected, with at most SPK_CORES_PER_CHIP nodes. Gives each its core on the chip, and
 * returns the cost. `effort` is about the swaps to try. */
double mesh_place(const weighted_graph *traffic, uint64_t effort, rng *random, uint8_t *cores);

#endif
