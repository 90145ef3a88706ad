/* What the synapses into a box take, by arithmetic on its shape. Axons and messages of kernels are exact. */
#ifndef MAPPER_PLAN_BOX_COST_H
#define MAPPER_PLAN_BOX_COST_H

#include "mapper/plan/plan.h"

/* Its compartments, and its kernels in the order that takes the fewest words, which this sets. Without
 * pixel_atoms, the box stands for any of its shape: the sources' groups suit it, and they fire at their mean
 * rate. */
usage box_kernel_use(const plan *of, box *area);

double box_kernel_messages(const wiring *wires, const feed *kernel, const box *area);

/* Whether it would make the lists of any of its kernels shorter. */
bool can_split(const node *at, tap_split split);

/* A guess at the rows into it, if all their sources are discrete. */
usage box_row_use(const wiring *wires, const box *area);

#endif
