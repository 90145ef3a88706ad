/* What loose neurons take of their core in a counted plan, which is their weight in the next cut. */
#ifndef MAPPER_PLAN_STRAIN_H
#define MAPPER_PLAN_STRAIN_H

#include "mapper/plan/loose.h"

/* How full a core is for its loose neurons, compartments apart. */
double loose_load(const plan *of, const core_plan *core);

/* Sets the weights from a counted plan. Where load grows more slowly than the neurons, a `gain` above 1 makes
 * up for it. */
void loose_reweigh(loose_cut *made, const plan *of, const fanout *sent, double gain);

#endif
