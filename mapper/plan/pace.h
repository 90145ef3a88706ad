/* The search for the shortest step within a budget of cores. */
#ifndef MAPPER_PLAN_PACE_H
#define MAPPER_PLAN_PACE_H

#include "mapper/plan/search.h"

/* Sets `step` to the time of the best plan's busiest core, or to INFINITY if no plan that it tries keeps the
 * budget. The caller frees the search, also after a failure. */
bool search_pace(plan_search *made, const planner *shared, uint32_t budget, double *step, spk_error *err);

/* The factor by which even a lucky plan is slower than even work. */
double least_waste(const planner *shared, uint32_t budget);

#endif
