/* Which numbers of cores to plan for under a budget.
 *
 * The step of one plan is partly luck. So every budget chooses among the same plans, those for a fixed ladder
 * of sizes, and a larger budget has all the choices of a smaller one. It descends by branch and bound: from
 * the top, while a smaller plan could still be faster. */
#ifndef MAPPER_PLAN_LADDER_H
#define MAPPER_PLAN_LADDER_H

#include "mapper/plan/plan.h"

typedef struct ladder {
    uint32_t cores; /* to plan for next; 0 at the end */
    uint32_t plans;
    double least_work, least_waste; /* that any has had */
} ladder;

/* The highest rung with at most so many cores. */
uint32_t ladder_rung(const spk_chip *chip, uint32_t cores);

/* Moves on from a plan with this `step`, given the best step of an image so far. Both are without the
 * barrier. */
void ladder_descend(ladder *at, const plan *tried, double step, double best);

#endif
