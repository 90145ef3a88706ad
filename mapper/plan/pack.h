/* Giving cores to the pieces that have none, by best-fit bin packing on compartments.
 *
 * Populations go from the outputs back, so a piece's consumers have their cores and its slots can be counted.
 * That also puts the early layers last, whose few weights are cheap to store twice. A piece goes whole into
 * the smallest gap that holds it, or to a new core. Once there are enough cores, pieces are cut to fill the
 * gaps, largest first. */
#ifndef MAPPER_PLAN_PACK_H
#define MAPPER_PLAN_PACK_H

#include "mapper/plan/plan.h"

/* Takes more than `target` cores only for what no gap can hold. Without `cut_kernels`, pieces that kernels
 * feed take new cores rather than be cut for a gap, unless they are confined. */
void pack_pieces(plan *into, uint32_t target, bool cut_kernels);

#endif
