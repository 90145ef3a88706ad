/* Neurons that the user has assigned to cores. Those cores are the first of every plan, in the order of the
 * anchors. */
#ifndef MAPPER_PLAN_FIXED_H
#define MAPPER_PLAN_FIXED_H

#include "mapper/plan/plan.h"

/* Sets the planner's `fixed`. Refuses a core that lacks the compartments or the kinds for its neurons. */
bool fixed_start(planner *shared, spk_error *err);

/* Gives the cores sites that keep to their regions. If there are none, the plan is `homeless`. */
bool fixed_find_sites(plan *of, spk_error *err);

#endif
