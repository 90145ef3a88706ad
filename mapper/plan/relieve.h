/* Relief: moving neurons off the cores that are over a limit, to cores with room or to new ones. */
#ifndef MAPPER_PLAN_RELIEVE_H
#define MAPPER_PLAN_RELIEVE_H

#include "mapper/plan/loose.h"

/* Whether relief can lower its use of the resource: several neurons take it and one may move, or a fixed box
 * can split its taps. */
bool core_can_shed(const plan *of, const core_plan *core, spk_resource resource);

/* Cuts each core that is over a limit back to `share` of its capacity. The plan must then be counted
 * again. */
void relieve_cores(plan *of, loose_cut *loose, const fanout *sent, double share);

#endif
