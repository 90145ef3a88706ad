/* Which numbers of cores to plan for under a budget.
 *
 * The step of one plan is partly luck. So all budgets choose from one fixed series of core counts, the
 * ladder, whose members are its rungs. A larger budget then has all the choices of a smaller one. The search
 * descends from the budget as in branch and bound, but its bound is an estimate: it stops once no lower rung
 * is expected to be faster. */
#ifndef MAPPER_PLAN_LADDER_H
#define MAPPER_PLAN_LADDER_H

#include <synpack/image.h>

#include "mapper/plan/plan.h"

/* Its steps are the time of the busiest core or link, without the barrier. */
typedef struct ladder {
    const planner *shared;
    uint32_t cores;                  /* to plan for next */
    uint32_t foot;                   /* the mapping on the fewest cores stands for all rungs up to this */
    bool ended;                      /* no lower rung can win; `cores` is then 0 */
    spk_image *best;                 /* the caller frees it */
    double best_step, best_messages; /* the latter as its plan counted them */
    double shortest;                 /* step of any image */
    double accuracy;                 /* the least ratio of an image's busiest core to its plan's, up to 1 */
    double error;                    /* the furthest that ratio has been from 1 */
    double least_work, least_waste;  /* of any plan; pace.h defines both */
    double effort;                   /* spent on planning and building so far */
    uint32_t plans;                  /* that kept the budget */
} ladder;

ladder ladder_start(const planner *shared, uint32_t budget, uint32_t foot);
/* Whether a plan with this step is worth building. */
bool ladder_is_promising(const ladder *at, const plan *tried, double step);
/* Keeps the image if it is the best, and frees it if not. Returns false for a NULL image. `built` and `step`
 * are its plan and that plan's step, or NULL and 0 for the mapping on the fewest cores. */
bool ladder_offer(ladder *at, spk_image *image, const plan *built, double step);
/* Chooses the next rung. `tried` is NULL if the last gave nothing within the budget. */
void ladder_descend(ladder *at, const plan *tried, double step);

#endif
