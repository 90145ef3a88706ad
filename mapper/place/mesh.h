/* Placing one chip's cores on its tiles, for the least traffic times hops. */
#ifndef MAPPER_PLACE_MESH_H
#define MAPPER_PLACE_MESH_H

#include "mapper/place/members.h"

/* `traffic` is undirected, with a node for each member. Gives each its core on the chip, and sets the cost.
 * `order` has neighbours close. A unit of effort is about one swap tried. False if memory runs out. */
bool mesh_place(const chip_members *members, const weighted_graph *traffic, const uint32_t *order,
                int64_t effort, rng *random, uint8_t *cores, double *cost);

#endif
