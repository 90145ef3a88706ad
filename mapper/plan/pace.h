/* The search for the shortest step within a budget of cores. */
#ifndef MAPPER_PLAN_PACE_H
#define MAPPER_PLAN_PACE_H

#include "mapper/plan/search.h"

/* Fails with SPK_NO_FIT if no plan that it tries keeps the budget. The caller frees the search, also after a
 * failure. */
bool search_pace(plan_search *made, const planner *shared, uint32_t budget, spk_error *err);

#endif
