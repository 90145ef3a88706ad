/* The search for the fewest cores. */
#ifndef MAPPER_PLAN_SEARCH_H
#define MAPPER_PLAN_SEARCH_H

#include "mapper/plan/count.h"
#include "mapper/plan/loose.h"
#include "mapper/plan/menu.h"

/* One of zeros is empty. */
typedef struct plan_search {
    pool memory;
    const planner *shared;
    shape_menu *menus; /* by population */
    loose_cut loose;
    plan best;       /* a few of its cores may be a little over their limits */
    plan reserve;    /* the smallest of the others in which none is, if there was one */
    row_count count; /* of the plan that was last laid out */
    bool best_is_counted;
} plan_search;

extern const prices FIRST_PRICES;

/* The steps that this search shares with that of pace.h. `shaped` is a plan that holds only prices and
 * shapes; the caller frees its pool. */
bool search_open(plan_search *made, const planner *shared, plan *shaped, spk_error *err);
/* A counted plan with the current cut, and the prices and shapes of `model`. */
bool search_lay_out(plan_search *made, const plan *model, uint32_t target, bool cut_kernels, plan *tried,
                    spk_error *err);
/* Leaves the best plan's count in `count`, for building. No cut can follow. */
bool search_close(plan_search *made, spk_error *err);
/* Makes the reserve the best plan, if relief has left that with more cores. It must then be counted. */
bool search_fall_back(plan_search *made);

/* Stops at `enough` cores. The caller frees the search, also after a failure. */
bool search_plan(plan_search *made, const planner *shared, uint32_t enough, spk_error *err);
void search_free(plan_search *made);

#endif
