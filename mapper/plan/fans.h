/* A group's fan is the number of cores whose runs it reaches. It decides the slots of the group's own core.
 */
#ifndef MAPPER_PLAN_FANS_H
#define MAPPER_PLAN_FANS_H

#include "mapper/plan/plan.h"

/* By population and group, in the planner's pool. A population that needs none has NULL. */
typedef uint32_t **fan_table;

/* All zeros; NULL if there is no memory. */
fan_table fans_create(planner *shared);

/* Counts one core, whose sources the finder holds. Threads may count at once. */
void fans_count(fan_table fans, const row_finder *rows);

/* Makes these the plan's fans, and works out the compartments and slots of its runs anew. */
void fans_adopt(plan *into, fan_table fans);

/* All three steps, for a plan whose runs have moved. */
bool fans_recount(plan *of, spk_error *err);

#endif
