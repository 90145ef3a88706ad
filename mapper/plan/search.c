/* Three choices trade messages for cores. Each is tried in rising steps, and only while cores can be saved:
 *   - the price of memory, which decides the shapes of boxes;
 *   - the size of the groups in which sources share axons;
 *   - the share of a core's memory that heavy pieces leave to the light ones that fill its compartments. */
#include "mapper/plan/search.h"

#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/blame.h"
#include "mapper/plan/fans.h"
#include "mapper/plan/pack.h"
#include "mapper/plan/slabs.h"
#include "mapper/plan/tile.h"

/* In messages for each core's worth. The first is only for a user with cores to spare. */
static const double MEMORY_PRICES[] = {0, 100, 1000, 2500, 6000, 15000, 40000, 200000};
/* The shapes with the fewest messages are wide and thin, and tie each core to far ones. On many chips most of
 * those messages would leave their chip, so the prices start at this one. */
enum { COMPACT_PRICE = 3 };
static const double SHARES[] = {0.86, 0.68, 0.48};
/* One core in so many is not worth more search; nor is one in fewer, where groups only add padding. */
enum { CLOSE_TO_FLOOR = 1000, CLOSE_TO_MEMORY = 16 };
enum { GUESSED_SYNAPSE_BITS = 12, MAX_DISSOLVES = 4 };

typedef struct search {
    planner *shared;
    slab_cutter cutter;
    tile_menu *menus;
    uint32_t enough_cores;
    bool spare_cores;
    double cores_guessed;
    plan *best;
    bool found;
    plan best_groups; /* without cores: the addresses that `best` was cut with */
    size_t best_slabs;
    spk_error stuck; /* why one neuron did not fit, if one did not */
} search;

static double guess_row_cores(const wiring *wires)
{
    double synapses = 0;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        synapses += (double)(at->dense_synapses + at->sparse_synapses);
    return synapses * GUESSED_SYNAPSE_BITS / 64 / SPK_MAX_WORDS;
}

bool planner_start(planner *shared, const wiring *wires, const spk_job *job, spk_error *err)
{
    *shared =
        (planner){.wires = wires, .job = job, .space_count = job_threads(job), .run_scale = NO_CORRECTION};
    shared->spaces = POOL_NEW(&shared->memory, workspace, (size_t)shared->space_count);
    shared->box_scales = POOL_NEW(&shared->memory, correction, wires->node_count);
    if (shared->memory.failed)
        return fail_memory(err);
    for (int i = 0; i < shared->space_count; i++)
        workspace_start(&shared->spaces[i]);
    for (uint32_t i = 0; i < wires->node_count; i++)
        shared->box_scales[i] = NO_CORRECTION;
    return true;
}

void planner_free(planner *shared)
{
    for (int i = 0; shared->spaces && i < shared->space_count; i++)
        pool_free(&shared->spaces[i].memory);
    pool_free(&shared->memory);
}

static size_t counted_cores(const search *work, const plan *of)
{
    return MAX(of->cores.count, work->enough_cores);
}

/* Whether the search may stop at the best plan, though `floor` cores might do. */
static bool is_close(const search *work, size_t floor, size_t one_in)
{
    size_t cores = work->best->cores.count;
    return cores <= floor + floor / one_in &&
           divide_up(cores, SPK_CORES_PER_CHIP) <= divide_up(floor, SPK_CORES_PER_CHIP);
}

/* No packing of these pieces takes fewer cores. Input axons are left out, since runs can share them. */
static uint32_t floor_of(const search *work, const plan *of)
{
    cost total = plan_total(of);
    double cores =
        MAX(total.use[SPK_WORDS] / SPK_MAX_WORDS, total.use[SPK_OUTPUT_SLOTS] / SPK_MAX_OUTPUT_SLOTS);
    return MAX(work->enough_cores, (uint32_t)ceil(cores));
}

static bool improves(const search *work, const plan *tried)
{
    if (!work->found || counted_cores(work, tried) != counted_cores(work, work->best))
        return !work->found || counted_cores(work, tried) < counted_cores(work, work->best);
    return plan_total(tried).messages < plan_total(work->best).messages;
}

/* Keeps or frees the plan. */
static bool submit(search *work, plan *tried, spk_error *err)
{
    bool sound = !tried->memory.failed;
    if (sound && improves(work, tried)) {
        pool_free(&work->best->memory);
        *work->best = *tried;
        work->found = true;
    } else {
        pool_free(&tried->memory);
    }
    return sound ? job_report(work->shared->job, "pack", 0, 1, err) : fail_memory(err);
}

/* Aims for the floor. If that is missed, an aim near what was reached cuts fewer pieces, and may do better.
 */
static bool try_dissolving(search *work, const plan *whole, spk_error *err)
{
    size_t target = floor_of(work, whole), reached_before = 0;
    for (int i = 0; i < MAX_DISSOLVES && target < whole->cores.count; i++) {
        if (work->found && target > counted_cores(work, work->best))
            break;
        plan tried;
        bool moved_runs = plan_copy(&tried, whole) && pack_dissolve(&tried, (uint32_t)target);
        bool saves = tried.cores.count < whole->cores.count;
        bool sound = !tried.memory.failed || fail_memory(err);
        if (sound && saves && moved_runs) {
            sound = fans_recount(&tried, err);
            saves = !plan_overloaded_core(&tried);
        }
        size_t reached = saves ? tried.cores.count : whole->cores.count;
        if (sound && saves)
            sound = submit(work, &tried, err);
        else
            pool_free(&tried.memory);
        if (!sound)
            return false;
        if (reached <= target || reached == reached_before)
            break;
        reached_before = reached;
        target = (target + MIN(reached, whole->cores.count) + 1) / 2;
    }
    return true;
}

static bool try_prices(search *work, const plan *slabs, spk_error *err)
{
    uint64_t last_choice = 0;
    for (size_t i = slabs->chips > MANY_CHIPS ? COMPACT_PRICE : !work->spare_cores;
         i < COUNT_OF(MEMORY_PRICES); i++) {
        plan whole;
        piece_list boxes = {0};
        uint64_t choice = plan_copy(&whole, slabs) ? tile_choose(&whole, work->menus, MEMORY_PRICES[i]) : 0;
        if (choice == last_choice && !whole.memory.failed) {
            pool_free(&whole.memory);
            continue;
        }
        last_choice = choice;
        if (!whole.memory.failed)
            tile_cut(&whole, work->menus, &boxes);
        pack_whole(&whole, &boxes);
        if (!whole.memory.failed && !try_dissolving(work, &whole, err)) {
            pool_free(&whole.memory);
            return false;
        }
        if (!submit(work, &whole, err))
            return false;
        if (is_close(work, floor_of(work, slabs), CLOSE_TO_FLOOR))
            break;
    }
    return true;
}

static void widen_groups(const plan *from, plan *to, uint32_t index, uint32_t least_atoms, bool *widened)
{
    uint32_t atoms = from->addresses[index].atoms;
    if (from->addresses[index].by_pixel || atoms >= MIN(POP32_ATOMS, plan_node(from, index)->pop->size))
        return;
    uint32_t wider = MIN(POP32_ATOMS, MAX(least_atoms, atoms * (atoms < 8 ? 2 : 4)));
    to->addresses[index].atoms = MAX(to->addresses[index].atoms, wider);
    *widened = true;
}

/* A population axon takes two slots, so only groups of four or more save any. */
static void ease_population(const plan *from, plan *to, uint32_t index, spk_resource pressing, bool *widened)
{
    const node *at = plan_node(from, index);
    if (pressing == SPK_OUTPUT_SLOTS && node_feeds_rows(at))
        widen_groups(from, to, index, at->tiled && !at->sparse_out ? 16 : 4, widened);
    for (const feed *matrix = at->dense_in; matrix && pressing == SPK_INPUT_AXONS; matrix = matrix->next_in)
        widen_groups(from, to, matrix->synapses.from, 2, widened);
    for (const feed *graph = at->sparse_in; graph && pressing == SPK_INPUT_AXONS; graph = graph->next_in)
        widen_groups(from, to, graph->synapses.from, 2, widened);
}

/* Widens in `groups` those that press on the slabs' input axons and, if asked, their slots. Returns whether
 * there were any. */
static bool ease_pressure(const plan *slabs, plan *groups, bool slots_too)
{
    bool widened = false;
    for (const core_plan *core = slabs->cores.items; core && core < slabs->cores.items + slabs->cores.count;
         core++) {
        spk_resource pressing = core_pressure(core);
        uint32_t last = NONE;
        FOR_EACH_PIECE (run, slabs, core) {
            for (uint32_t i = 0; pressing > SPK_WORDS && i < run->count; i++) {
                uint32_t index = slabs->sequence[run->first + i].population;
                /* Groups save slots only within a core. */
                bool futile =
                    pressing == SPK_OUTPUT_SLOTS &&
                    (!slots_too || slabs->addresses[index].atoms >= core->cost.use[SPK_COMPARTMENTS]);
                if (index != last && !futile)
                    ease_population(slabs, groups, last = index, pressing, &widened);
            }
        }
    }
    for (uint32_t i = 0; slots_too && i < slabs->shared->wires->node_count; i++) {
        const node *at = plan_node(slabs, i);
        double ranges = (double)SPK_MAX_COMPARTMENTS / slabs->addresses[i].atoms;
        double slots = ranges * slabs->outflows[i].to_runs * plan_axon_slots(slabs, i);
        if (at->tiled && slots > PRESSING_LOAD * SPK_MAX_OUTPUT_SLOTS)
            ease_population(slabs, groups, i, SPK_OUTPUT_SLOTS, &widened);
    }
    return widened;
}

typedef struct trial {
    slab_outcome outcome;
    bool improved, settled; /* settled: no other grouping could save a core */
} trial;

/* Cuts the slabs with these groups, and packs boxes around them. The caller frees the slabs. */
static bool try_groups(search *work, const plan *groups, size_t patience, plan *slabs, trial *result,
                       spk_error *err)
{
    if (!plan_copy(slabs, groups))
        return fail_memory(err);
    tile_choose(slabs, work->menus, MEMORY_PRICES[1]);
    *result = (trial){0};
    /* Slabs that take more cores than the best plan can still be dissolved, but not by much. */
    size_t hopeless = work->found ? counted_cores(work, work->best) * 9 / 8 + 1 : SIZE_MAX;
    if (!cut_slabs(&work->cutter, slabs, (slab_patience){patience, hopeless}, &result->outcome, err))
        return false;
    if (result->outcome == SLABS_DONE) {
        pack_relieve(slabs);
        slabs->share = groups->share;
    }
    if (slabs->memory.failed)
        return fail_memory(err);
    const core_plan *lone = plan_overloaded_core(slabs); /* after relief, it has a single neuron */
    if (lone && result->outcome != SLABS_TOO_MANY) {
        result->outcome = SLABS_STUCK;
        blame_neuron(slabs, lone, &work->stuck);
    }
    if (result->outcome != SLABS_DONE)
        return true;
    if (!try_prices(work, slabs, err))
        return false;
    double memory_cores = ceil(plan_total(slabs).use[SPK_WORDS] / SPK_MAX_WORDS);
    result->improved = work->best->sequence == slabs->sequence;
    result->settled = is_close(work, work->enough_cores, CLOSE_TO_FLOOR) ||
                      is_close(work, (size_t)memory_cores, CLOSE_TO_MEMORY);
    if (!result->improved)
        return true;
    work->best_slabs = slabs->cores.count;
    for (uint32_t i = 0; i < work->shared->wires->node_count; i++)
        work->best_groups.addresses[i].atoms = groups->addresses[i].atoms;
    return true;
}

/* Tries wider and wider groups. Sets `impatient` if a trial was given up for its many cores. */
static bool climb_groups(search *work, size_t patience, bool *impatient, spk_error *err)
{
    plan groups;
    bool sound = plan_start(&groups, work->shared, work->cores_guessed) || fail_memory(err);
    for (bool more = sound; more;) {
        plan slabs;
        trial result;
        bool had_plan = work->found;
        size_t most_cores = had_plan ? MIN(patience, work->best_slabs) : patience;
        sound = try_groups(work, &groups, most_cores, &slabs, &result, err);
        *impatient |= sound && result.outcome == SLABS_TOO_MANY;
        bool worse = sound && had_plan && result.outcome == SLABS_DONE && !result.improved;
        /* Wider groups only add padding. */
        bool too_large = sound && result.outcome == SLABS_TOO_MANY &&
                         plan_total(&slabs).use[SPK_WORDS] > (double)most_cores * SPK_MAX_WORDS;
        more = sound && !result.settled && !too_large && ease_pressure(&slabs, &groups, !worse);
        pool_free(&slabs.memory);
    }
    pool_free(&groups.memory);
    return sound;
}

static bool try_shares(search *work, spk_error *err)
{
    for (size_t i = 0; i < COUNT_OF(SHARES) && work->shared->wires->has_kernels; i++) {
        if (is_close(work, work->enough_cores, CLOSE_TO_FLOOR))
            break;
        plan slabs;
        trial result;
        size_t before = work->best->cores.count;
        work->best_groups.share = SHARES[i];
        bool sound = try_groups(work, &work->best_groups, SIZE_MAX, &slabs, &result, err);
        pool_free(&slabs.memory);
        if (!sound)
            return false;
        if (i && work->best->cores.count == before)
            break;
    }
    return true;
}

static bool run_search(search *work, spk_error *err)
{
    const wiring *wires = work->shared->wires;
    work->menus = POOL_NEW(&work->shared->memory, tile_menu, wires->node_count);
    if (!work->menus || !plan_start(&work->best_groups, work->shared, work->cores_guessed))
        return fail_memory(err);
    if (!tile_menus(work->shared, work->menus, err) || !slab_cutter_start(&work->cutter, work->shared, err))
        return false;
    size_t patience = 8 + (size_t)(2 * work->cores_guessed);
    for (bool impatient = true; impatient; patience *= 4) {
        impatient = false;
        if (!climb_groups(work, patience, &impatient, err))
            return false;
        impatient &= !work->found || work->best_slabs > patience + patience / 4;
    }
    if (!work->found)
        return fail_as(err, SPK_NO_FIT, "%s", work->stuck.message);
    return try_shares(work, err);
}

bool search_plan(planner *shared, uint32_t least_cores, uint32_t enough_cores, plan *best, spk_error *err)
{
    *best = (plan){0};
    search work = {.shared = shared,
                   .enough_cores = MAX(least_cores, enough_cores),
                   .spare_cores = enough_cores > least_cores,
                   .cores_guessed = MAX(least_cores, guess_row_cores(shared->wires)),
                   .best = best};
    bool found = run_search(&work, err);
    slab_cutter_free(&work.cutter);
    pool_free(&work.best_groups.memory);
    for (uint32_t i = 0; work.menus && i < shared->wires->node_count; i++)
        pool_free(&work.menus[i].memory);
    return found;
}
