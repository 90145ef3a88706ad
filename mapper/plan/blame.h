/* Saying why a plan takes the cores that it does. */
#ifndef MAPPER_PLAN_BLAME_H
#define MAPPER_PLAN_BLAME_H

#include "mapper/plan/plan.h"

/* The resource that leaves the most compartments empty on the cores of a population, or of all if that is
 * NONE. It is the compartments themselves if hardly any are empty. */
spk_resource binding_resource(const plan *of, uint32_t population_index);

/* Both fail with SPK_NO_FIT. The first is for a core that holds one neuron, and is over a limit. */
bool blame_neuron(const plan *of, const core_plan *core, spk_error *err);
bool blame_budget(const plan *of, const spk_map_options *options, spk_error *err);

/* UINT32_MAX if there is none. */
uint32_t core_budget(const spk_map_options *options);

#endif
