/* From a plan to real cores. A core is accepted only at its real size: one that is over a limit gives up some
 * neurons, and what that changes is built again. */
#ifndef MAPPER_BUILD_BUILD_H
#define MAPPER_BUILD_BUILD_H

#include "mapper/build/traffic.h"

/* Start with zeros but for the plan and expected_cores. */
typedef struct mapping {
    pool memory;
    plan *of;
    /* If this is not 0, relief takes many more cores, and the planner has learnt why, building stops and sets
     * `replan`. It can be resumed. */
    size_t expected_cores;
    bool taught, replan;
    correction run_scale; /* the planner's, when building last started */
    design_library library;
    routing table;
    outputs *outs; /* by worker */
    site_list sites;
} mapping;

/* The caller frees the mapping, also after a failure. */
bool mapping_build(mapping *made, spk_error *err);
void mapping_free(mapping *made);

#endif
