/* Easing the busiest link of one chip, where it would set the time of a step. */
#ifndef MAPPER_CONGESTION_H
#define MAPPER_CONGESTION_H

#include "mapper/place/members.h"

/* Swaps the chip's members between tiles. Reads only the sites of these cores, and `chip` and `rank`, a
 * core's place among its chip's members, of all. False if memory runs out. */
bool ease_links(const core_graph *graph, const chip_members *members, const uint32_t *chip,
                const uint32_t *rank, spk_site *sites);

#endif
