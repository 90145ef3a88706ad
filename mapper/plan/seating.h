/* Which compartment each neuron of a core takes. */
#ifndef MAPPER_PLAN_SEATING_H
#define MAPPER_PLAN_SEATING_H

#include "mapper/plan/plan.h"

void seat_core(const plan *of, const core_plan *core, seating *seats);

/* As if the core had no boxes. `extra` is NULL, or one more run. */
void seat_runs(const plan *of, const core_plan *core, const piece *extra, seating *seats);

/* Seats the boxes as seat_core does, without listing their neurons. */
void seat_boxes(const plan *of, const core_plan *core, seating *seats);

#endif
