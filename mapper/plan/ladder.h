/* Which numbers of cores to plan for under a budget.
 *
 * The step of one plan is partly luck. So every budget chooses among the same plans, those for a fixed ladder
 * of sizes, and a larger budget has all the choices of a smaller one. It descends by branch and bound: from
 * the top, while a smaller plan could still be faster. */
#ifndef MAPPER_PLAN_LADDER_H
#define MAPPER_PLAN_LADDER_H

#include <synpack/image.h>

#include "mapper/plan/plan.h"

/* Its steps are the time of the busiest core or link, without the barrier. */
typedef struct ladder {
    const spk_chip *chip;
    uint32_t cores;                 /* to plan for next */
    uint32_t foot;                  /* the rungs up to this are all the mapping on the fewest cores */
    bool ended;                     /* no lower rung can win; `cores` is then 0 */
    spk_image *best;                /* the caller's */
    double best_messages;           /* as its plan counted them */
    double shortest;                /* step of any image */
    double accuracy;                /* the least ratio of an image's busiest core to its plan's, up to 1 */
    double error;                   /* the furthest that ratio has been from 1 */
    double least_work, least_waste; /* of any plan */
    double effort;
    uint32_t plans, overruns;
} ladder;

ladder ladder_start(const spk_chip *chip, uint32_t budget, uint32_t foot);
/* Whether a plan with this step is worth building. */
bool ladder_is_promising(const ladder *at, const plan *tried, double step);
/* Keeps the image if it is the best, and frees it if not. Returns false for NULL. `built` is NULL at the
 * foot. */
bool ladder_offer(ladder *at, spk_image *image, const plan *built, double step);
/* These move on: from a plan that keeps the budget, and from a rung without one or whose image took too many
 * cores. */
void ladder_descend(ladder *at, const plan *tried, double step);
void ladder_fall(ladder *at, uint32_t excess);

#endif
