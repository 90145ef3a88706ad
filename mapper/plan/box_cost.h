/* What a box costs, by arithmetic on its geometry. It is quick enough to weigh thousands of shapes. */
#ifndef MAPPER_PLAN_BOX_COST_H
#define MAPPER_PLAN_BOX_COST_H

#include "mapper/plan/plan.h"

/* All but the slots. Sets the order that takes the least memory. With NULL addresses, the channels that
 * reach the box count as one group. */
cost box_inflow_cost(const wiring *wires, const address *addresses, box *part);

/* The messages that one kernel sends to the box when all its sources fire. */
double box_kernel_messages(const wiring *wires, const feed *kernel, const box *part);

double box_slots(const plan *of, const box *part);

/* Sets the cost and the order of a piece that is a box. */
void price_box(const plan *of, piece *part);

#endif
