/* Seating gives each neuron of a core its compartment. Soft-reset neurons come first, so that each pair
 * starts at an even one. */
#ifndef MAPPER_PLAN_SEATING_H
#define MAPPER_PLAN_SEATING_H

#include "mapper/plan/plan.h"

void seat_core(const plan *of, const core_plan *core, seating *seats);
/* The same, but quicker: the boxes' neurons are not listed among the residents. */
void seat_boxes(const plan *of, const core_plan *core, seating *seats);

#endif
