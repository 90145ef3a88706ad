/* Lowering the traffic on the busiest link of one chip, where it would set the time of a step. */
#ifndef MAPPER_PLACE_CONGESTION_H
#define MAPPER_PLACE_CONGESTION_H

#include "mapper/place/members.h"

/* Swaps the chip's members between tiles, and touches no other core's site. `chip` and `rank`, a core's place
 * among its chip's members, are for all cores. False if memory runs out. */
bool reduce_congestion(const core_graph *graph, const chip_members *members, const uint32_t *chip,
                       const uint32_t *rank, spk_site *sites);

#endif
