/* What the synapses into a box take, by arithmetic on its shape. Axons and messages of kernels are exact. */
#ifndef MAPPER_PLAN_BOX_COST_H
#define MAPPER_PLAN_BOX_COST_H

#include "mapper/plan/plan.h"

/* What a box's compartments and incoming kernels take. Sets the box's `order` to the one with the fewest
 * words. In a plan without pixel_atoms, the box stands for any of its shape: its sources are taken to be
 * grouped as suits it, and to fire at their mean rate. */
usage box_kernel_use(const plan *of, box *area);

double box_kernel_messages(const wiring *wires, const feed *kernel, const box *area);

/* Whether this split would shorten the lists of any kernel into the population. */
bool can_split(const node *at, tap_split split);

/* A guess at the rows into it, if all their sources are discrete. */
usage box_row_use(const wiring *wires, const box *area);

#endif
