/* Saying what binds: the resource, the projection that presses on it, and what would help. */
#ifndef MAPPER_PLAN_EXPLAIN_H
#define MAPPER_PLAN_EXPLAIN_H

#include "image/build.h"
#include "mapper/plan/plan.h"

/* What leaves the most compartments empty, with populations numbered as the image has them. */
binding_cause plan_binding(const plan *of, pool *scratch);

/* Both fail with SPK_NO_FIT. The core has been built, and has nothing that it could give up of the resource.
 */
bool explain_overload(const plan *of, const core_plan *core, spk_resource resource, spk_error *err);
bool explain_budget(const plan *of, const spk_map_options *options, uint32_t budget, spk_error *err);

#endif
