/* The fewest cores that the neurons alone allow. Memory gives no such bound, since lists can be shared. */
#ifndef MAPPER_MODEL_BOUND_H
#define MAPPER_MODEL_BOUND_H

#include "mapper/model/wiring.h"

typedef struct core_bound {
    uint32_t cores;
    spk_resource resource;
} core_bound;

bool lower_bound(const wiring *wires, core_bound *bound, spk_error *err);

#endif
