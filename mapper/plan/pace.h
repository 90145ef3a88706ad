/* The search for the shortest step on a given number of cores.
 *
 * A plan's work is the time that all its cores spend receiving, or sending if that is more. Even work is that
 * divided by the cores, and the plan's waste is the factor by which its step is longer. */
#ifndef MAPPER_PLAN_PACE_H
#define MAPPER_PLAN_PACE_H

#include "mapper/plan/search.h"

/* Sets `step` to the time of the best plan's busiest core. Fails with SPK_NO_FIT if no plan that it tries
 * keeps the budget. The caller frees the search, also after a failure. */
bool search_pace(plan_search *made, const planner *shared, uint32_t budget, double *step, spk_error *err);

/* The waste to be expected of even a lucky plan on so many cores. */
double least_waste(const planner *shared, uint32_t budget);

#endif
