/* From a plan to real cores. A core is accepted only at its real size. One that is over a limit gives up some
 * neurons, and what that changes is counted and built again. */
#ifndef MAPPER_BUILD_BUILD_H
#define MAPPER_BUILD_BUILD_H

#include "mapper/build/traffic.h"
#include "mapper/plan/search.h"

/* One of zeros is empty. */
typedef struct mapping {
    pool memory;
    plan *of;
    design_library library;
    routing table;
    core_traffic traffic;
    outputs *outs;   /* by worker */
    spk_site *sites; /* by core */
} mapping;

/* The caller frees the mapping, also after a failure. */
bool mapping_build(mapping *made, plan_search *found, spk_error *err);
bool mapping_place(mapping *made, spk_error *err);
void mapping_free(mapping *made);

#endif
