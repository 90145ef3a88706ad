/* Improving a cut into chips that leaves cores short of slots, or outside their regions. */
#ifndef MAPPER_PLACE_SLOTS_H
#define MAPPER_PLACE_SLOTS_H

#include <synpack/base.h>

#include "mapper/graph/partition.h"
#include "mapper/place/traffic_graph.h"

/* Moves cores until few are short of slots. Afterwards no chip is too full, and nearly always each core is on
 * a chip of its region. */
bool anneal_slots(const core_graph *cores, const weighted_graph *traffic, partition *state, uint64_t effort,
                  rng *random, spk_error *err);

#endif
