/* The compartments of a core's neurons. */
#ifndef MAPPER_PLAN_SEATING_H
#define MAPPER_PLAN_SEATING_H

#include "mapper/plan/plan.h"

void seat_core(const plan *of, const core_plan *core, seating *seats);
/* The same, but the residents are not all listed. */
void seat_boxes(const plan *of, const core_plan *core, seating *seats);

#endif
