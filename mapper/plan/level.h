/* Levelling: moving single loose neurons off the slowest cores of a counted plan.
 *
 * A cut knows one weight for each neuron, and what a neuron costs depends on its neighbours. So some core
 * always comes out slower than the rest. Levelling knows what each move does to both cores' receiving and
 * sending. */
#ifndef MAPPER_PLAN_LEVEL_H
#define MAPPER_PLAN_LEVEL_H

#include "mapper/plan/search.h"

/* Shortens the step of the search's best plan, but not below `enough`, and keeps it within the budget. */
bool level_plan(plan_search *made, uint32_t budget, double enough, spk_error *err);

#endif
