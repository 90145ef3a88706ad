/* What loose neurons take of their core in a counted plan, which is their weight in the next cut. */
#ifndef MAPPER_PLAN_STRAIN_H
#define MAPPER_PLAN_STRAIN_H

#include "mapper/plan/loose.h"

/* The share of a core that its loose neurons take of whichever is tightest: words, axons, slots or time. */
double loose_load(const plan *of, const core_plan *core);

/* Divides each core's load among its neurons, as their new weights. */
void loose_reweigh(loose_cut *made, const plan *of, const fanout *sent);

#endif
