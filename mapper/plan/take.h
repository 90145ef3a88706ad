/* How much of a piece a core can take. */
#ifndef MAPPER_PLAN_TAKE_H
#define MAPPER_PLAN_TAKE_H

#include "mapper/plan/plan.h"

typedef struct portion {
    piece taken;
    piece rest[AXES];
    uint32_t rest_count;
    spk_resource stopped_by; /* for a run, as in core_plan */
} portion;

/* Whether the core has room for the whole of a priced box. */
bool box_fits(const plan *of, const core_plan *core, const piece *part);

/* The largest portion that fits, priced for this core; false if there is none. An empty core takes at least
 * one neuron, whatever it costs. Changes nothing, but notes in the plan's pool if memory runs out. */
bool find_portion(plan *of, const core_plan *core, const piece *whole, portion *found);

#endif
