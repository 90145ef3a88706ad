/* Placing one chip's cores on its tiles, for the least traffic times hops. */
#ifndef MAPPER_MESH_H
#define MAPPER_MESH_H

#include <synpack/chip.h>

#include "mapper/graph/graph.h"

/* `traffic` is undirected, with at most SPK_CORES_PER_CHIP nodes. Gives each its core on the chip, and
 * returns the cost. `order` has neighbours close. A unit of effort is about one swap tried. */
double mesh_place(const weighted_graph *traffic, const uint32_t *order, int64_t effort, rng *random,
                  uint8_t *cores);

/* An order for mesh_place, column by column. */
void order_by_axes(const weighted_graph *traffic, rng *random, uint32_t *order);

#endif
