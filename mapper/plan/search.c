/* The search starts at the lower bound. Loose neurons are cut and counted until their weights agree with
 * their cores. While the boxes then leave gaps that nothing can fill, the price of a gap rises, and shapes
 * are chosen again. */
#include "mapper/plan/search.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "mapper/plan/bracket.h"
#include "mapper/plan/fixed_boxes.h"
#include "mapper/plan/pack.h"
#include "mapper/plan/shapes.h"

/* Low enough that the shapes with the fewest messages win. */
const prices FIRST_PRICES = {.of = {0.3, 0.006, 0.004, 0.01}, .step = INFINITY};
static const double GAP_PRICE_RISE = 4, OTHER_PRICE_RISE = 1.4;
static const double MOST_HEADROOM = 0.25, HEADROOM_PRECISION = 0.02;
/* What the shapes foretell of the cores is right to about this share. */
static const double FORECAST_PRECISION = 0.04;
enum { PRICE_STEPS = 8, FORECAST_STEPS = 3, PATIENCE = 3, TARGET_PRECISION = 64 };

typedef struct price_climb {
    plan_search *made;
    uint32_t enough;
    double menu_headroom[SUMMED];
    plan shaped; /* only prices and shapes */
    standing best;
    bool loose_settled; /* until then no kernel is cut to fill gaps, which takes long */
} price_climb;

bool search_lay_out(plan_search *made, const plan *model, uint32_t target, bool cut_kernels, plan *tried,
                    spk_error *err)
{
    bool started = plan_start(tried, made->shared, model->prices);
    tried->chips = 1;
    if (started)
        loose_seat(&made->loose, tried);
    tried->groups = model->groups;
    target = MAX(target, (uint32_t)tried->cores.count);
    tried->chips = plan_chips_for(made->shared, target);
    if (!tried->memory.failed)
        cut_cells(tried, model);
    if (!tried->memory.failed)
        seat_fixed_boxes(tried);
    if (!tried->memory.failed)
        pack_pieces(tried, target, cut_kernels);
    return !tried->memory.failed ? count_rows(&made->count, tried, err) : fail_memory(err);
}

/* Keeps or frees a plan that is not the best. */
static void offer_reserve(plan_search *made, plan *second, standing found)
{
    bool better = second->shared && found.expected_cores <= (double)second->cores.count &&
                  (!made->reserve.shared || second->cores.count < made->reserve.cores.count);
    pool_free(better ? &made->reserve.memory : &second->memory);
    if (better)
        made->reserve = *second;
}

/* Keeps or frees the plan. */
static void submit(price_climb *work, plan *tried, standing found)
{
    double cores[] = {MAX(found.expected_cores, work->enough), MAX(work->best.expected_cores, work->enough)};
    work->made->best_is_counted =
        !work->made->best.shared ||
        (cores[0] != cores[1] ? cores[0] < cores[1] : found.messages < work->best.messages);
    if (!work->made->best_is_counted) {
        offer_reserve(work->made, tried, found);
        return;
    }
    offer_reserve(work->made, &work->made->best, work->best);
    work->made->best = *tried;
    work->best = found;
}

/* Cuts the loose neurons until a plan with the current shapes fits. `reached` is how the last one stands. */
static bool try_target(price_climb *work, uint32_t target, standing *reached, spk_error *err)
{
    plan_search *made = work->made;
    for (bracket known = bracket_open(work->loose_settled);;) {
        plan tried;
        if (!search_lay_out(made, &work->shaped, target, work->loose_settled, &tried, err)) {
            pool_free(&tried.memory);
            return false;
        }
        *reached = standing_of(&tried);
        work->shaped.groups = tried.groups;
        bool settled = bracket_narrow(&known, &made->loose, &tried, &made->count.sent, reached);
        bool packed = work->loose_settled || tried.cores.count <= MAX(target, reached->loose_cores);
        submit(work, &tried, *reached);
        work->loose_settled |= settled;
        if (settled && packed)
            return true;
        pool_free(&made->count.sent.memory);
        work->made->best_is_counted = false;
        if (!settled && !loose_cut_anew(&made->loose, err))
            return false;
    }
}

static void raise_prices(prices *asked, const shape_choice *choice)
{
    asked->of[SPK_COMPARTMENTS] *= GAP_PRICE_RISE;
    for (int resource = SPK_WORDS; resource < SUMMED; resource++) {
        asked->of[resource] *= OTHER_PRICE_RISE;
        asked->headroom[resource] = MIN(choice->filler[resource], MOST_HEADROOM);
    }
}

static bool set_prices(price_climb *work, prices asked, bool first, shape_choice *choice, spk_error *err)
{
    plan_search *made = work->made;
    bool same_menus = !first;
    for (int resource = SPK_WORDS; resource <= SPK_INPUT_AXONS; resource++)
        same_menus &= fabs(asked.headroom[resource] - work->menu_headroom[resource]) < HEADROOM_PRECISION;
    if (!same_menus) {
        memcpy(work->menu_headroom, asked.headroom, sizeof asked.headroom);
        if (!write_menus(made->shared, &asked, made->menus, err))
            return false;
    }
    work->shaped.prices = asked;
    work->shaped.chips = plan_chips_for(made->shared, MAX(work->enough, made->loose.cores));
    *choice = choose_shapes(&work->shaped, made->menus);
    return true;
}

/* Sets `done` if no fewer cores are wanted or to be had. */
static bool climb_prices(price_climb *work, bool *done, spk_error *err)
{
    prices asked = FIRST_PRICES;
    double forecast = INFINITY;
    uint64_t packed = 0;
    for (int step = 0, idle = 0; step < PRICE_STEPS && idle < PATIENCE && !*done; step++) {
        shape_choice choice;
        if (!set_prices(work, asked, !step, &choice, err))
            return false;
        /* While higher prices still change the forecast much, packing would tell nothing. */
        bool within_reach = choice.cores * (1 - FORECAST_PRECISION) <= work->enough;
        bool level = step >= FORECAST_STEPS && choice.cores >= forecast * (1 - FORECAST_PRECISION);
        forecast = choice.cores;
        uint64_t hash = hash_bytes(choice.hash, asked.headroom, sizeof asked.headroom);
        if ((within_reach || level || step + 1 == PRICE_STEPS) && hash != packed) {
            packed = hash;
            double before = work->made->best.shared ? work->best.expected_cores : INFINITY;
            standing reached;
            if (!try_target(work, within_reach ? work->enough : (uint32_t)forecast, &reached, err))
                return false;
            *done = work->best.expected_cores <= MAX(work->enough, work->best.loose_cores) ||
                    !work->made->shared->has_kernels;
            idle = work->best.expected_cores < before ? 0 : idle + 1;
        }
        raise_prices(&asked, &choice);
    }
    return true;
}

/* Packing for too few cores cuts pieces for nothing, so a target nearer to what was reached may do better.
 * Chips are fixed too, which saves slots: cores now matter more than the traffic between chips. */
static bool bisect_target(price_climb *work, spk_error *err)
{
    shape_choice choice;
    prices asked = work->made->best.prices;
    asked.chips_fixed = !work->made->shared->fixed.chips;
    if (!set_prices(work, asked, false, &choice, err))
        return false;
    for (double low = work->enough, high = work->best.expected_cores;
         high - low > MAX(1, high / TARGET_PRECISION);) {
        uint32_t target = (uint32_t)((low + high) / 2);
        standing reached;
        if (!try_target(work, target, &reached, err))
            return false;
        low = reached.expected_cores > target ? target : low;
        high = MIN(high, reached.expected_cores > target ? reached.expected_cores : target);
    }
    return true;
}

bool search_open(plan_search *made, const planner *shared, plan *shaped, spk_error *err)
{
    made->shared = shared;
    made->menus = POOL_NEW(&made->memory, shape_menu, shared->wires->node_count);
    return ((made->menus && plan_start(shaped, shared, FIRST_PRICES)) || fail_memory(err)) &&
           loose_start(&made->loose, shared, err);
}

bool search_close(plan_search *made, spk_error *err)
{
    loose_free_nets(&made->loose);
    return made->best_is_counted || count_rows(&made->count, &made->best, err);
}

bool search_fall_back(plan_search *made)
{
    if (!made->reserve.shared || made->best.cores.count <= made->reserve.cores.count)
        return false;
    pool_free(&made->best.memory);
    made->best = made->reserve;
    made->reserve = (plan){0};
    return true;
}

bool search_plan(plan_search *made, const planner *shared, uint32_t enough, spk_error *err)
{
    price_climb work = {.made = made, .enough = enough};
    bool done = false;
    bool found = search_open(made, shared, &work.shaped, err) && loose_cut_anew(&made->loose, err) &&
                 climb_prices(&work, &done, err) && (done || bisect_target(&work, err));
    pool_free(&work.shaped.memory);
    return found;
}

void search_free(plan_search *made)
{
    for (uint32_t i = 0; made->menus && i < made->shared->wires->node_count; i++)
        pool_free(&made->menus[i].memory);
    loose_free(&made->loose);
    pool_free(&made->best.memory);
    pool_free(&made->reserve.memory);
    pool_free(&made->count.sent.memory);
    pool_free(&made->memory);
}
