/* The routed cores as a graph for placement, and the slots that they take. */
#ifndef MAPPER_BUILD_TRAFFIC_H
#define MAPPER_BUILD_TRAFFIC_H

#include "mapper/build/route.h"
#include "mapper/place/place.h"

typedef struct core_traffic {
    pool memory;
    core_graph graph;
    uint32_t *slots; /* by core, on the chips of the first sites */
    uint32_t *spare_slots;
} core_traffic;

/* `outs` are by worker. The caller frees the pool, also after a failure. */
bool traffic_survey(core_traffic *made, const routing *table, outputs *outs, spk_error *err);

#endif
