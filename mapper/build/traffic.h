/* Placing the cores by their traffic, and counting the slots that they then take. */
#ifndef MAPPER_BUILD_TRAFFIC_H
#define MAPPER_BUILD_TRAFFIC_H

#include "mapper/build/route.h"

/* Sets each core's slots and, unless some are short even on one chip, its site. `outs` are by worker. */
bool place_by_traffic(const routing *table, outputs *outs, uint32_t *sites, uint32_t *slots, spk_error *err);

#endif
