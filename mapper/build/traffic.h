/* Placing the cores by their traffic, and counting the slots that they then take. */
#ifndef MAPPER_BUILD_TRAFFIC_H
#define MAPPER_BUILD_TRAFFIC_H

#include "mapper/build/route.h"

/* By core: chip * SPK_CORES_PER_CHIP + core. */
typedef VEC(uint32_t) site_list;

/* Sets each core's slots and, unless some are short even on one chip, its site. If nearly all cores have
 * sites already they keep them, so that a repair does not move the trouble elsewhere. `sites` must have room
 * for all cores, and `outs` are by worker. */
bool place_by_traffic(const routing *table, outputs *outs, site_list *sites, uint32_t *slots, spk_error *err);

#endif
