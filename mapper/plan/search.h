/* The search for the plan with the fewest cores, and then the fewest messages. */
#ifndef MAPPER_PLAN_SEARCH_H
#define MAPPER_PLAN_SEARCH_H

#include "mapper/plan/plan.h"

/* Above this, traffic between chips and the time to map matter more than the last core. */
enum { MANY_CHIPS = 16 };

/* The caller frees the planner, also after a failure. */
bool planner_start(planner *shared, const wiring *wires, const spk_job *job, spk_error *err);
void planner_free(planner *shared);

/* `least_cores` is the lower bound. Plans with up to `enough_cores` count as equals. The caller frees the
 * plan's pool, also after a failure. */
bool search_plan(planner *shared, uint32_t least_cores, uint32_t enough_cores, plan *best, spk_error *err);

#endif
