#include "mapper/plan/pack.h"

#include <math.h>

#include "mapper/plan/box_cost.h"
#include "mapper/plan/box_slots.h"
#include "mapper/plan/slice.h"

/* Limits that keep packing linear in the number of cores. */
enum { TRIES_PER_GAP_SIZE = 8, TRIES_PER_PIECE = 64, BISECTIONS = 12 };

/* Smaller gaps are left to the populations that come last. */
enum { SMALLEST_EARLY_SLICE = 32, SLICES_PER_PACED_BOX = 8 };

typedef VEC(uint32_t) index_list;

/* A link in the chain of the cores with one size of gap. It is stale once its core has taken more. */
typedef struct gap_link {
    uint32_t core, next;
} gap_link;

typedef struct packing {
    plan *into;
    uint32_t target, last_with_kernels;
    bool pouring;
    uint32_t refusals; /* by cores in a row that seemed to have room */
    uint32_t first_link[MOST_COMPARTMENTS + 1];
    VEC(gap_link) links;
    index_list waiting, deferred; /* pieces of one population; the last goes next */
    index_list gaps;              /* cores that may have one */
} packing;

static vacancy vacancy_of(const packing *work, uint32_t core, bool keeps_headroom)
{
    return (vacancy){&work->into->cores.items[core], plan_chip(work->into, core), keeps_headroom,
                     work->pouring};
}

static void push(packing *work, index_list *list, uint32_t index)
{
    if (VEC_RESERVE(&work->into->memory, list, 1))
        list->items[list->count++] = index;
}

static void note_gap(packing *work, uint32_t core)
{
    uint32_t gap = core_gap(work->into, &work->into->cores.items[core]);
    if (gap && VEC_PUSH(&work->into->memory, &work->links, (gap_link){core, work->first_link[gap]}))
        work->first_link[gap] = (uint32_t)work->links.count - 1;
}

static void seat_portion(packing *work, uint32_t index, const portion *cut, uint32_t core)
{
    plan *into = work->into;
    uint32_t first_rest = (uint32_t)into->pieces.count;
    if (!split_piece(into, index, cut))
        return;
    for (uint32_t rest = first_rest; rest < into->pieces.count; rest++)
        push(work, &work->waiting, rest);
    plan_seat_piece(into, index, core);
    note_gap(work, core);
}

static bool seat_in_best_fit(packing *work, uint32_t index, bool keeps_headroom)
{
    plan *into = work->into;
    piece *item = &into->pieces.items[index];
    uint32_t tries = 0;
    for (uint32_t gap = (uint32_t)item->kernels.of[SPK_COMPARTMENTS];
         gap <= work->into->shared->chip->capacity[SPK_COMPARTMENTS]; gap++) {
        uint32_t *link = &work->first_link[gap];
        for (int i = 0; *link != NONE && i < TRIES_PER_GAP_SIZE && tries < TRIES_PER_PIECE;) {
            gap_link *at = &work->links.items[*link];
            uint32_t core = at->core;
            if (core_gap(into, &into->cores.items[core]) != gap) {
                *link = at->next;
            } else if (piece_fits(into, vacancy_of(work, core, keeps_headroom), item)) {
                plan_seat_piece(into, index, core);
                note_gap(work, core);
                return true;
            } else {
                link = &at->next;
                i++, tries++;
            }
        }
    }
    return false;
}

/* Seats the waiting pieces by best fit, or on new cores up to `most_cores`. The rest go on waiting. */
static void seat_whole(packing *work, uint32_t most_cores)
{
    plan *into = work->into;
    while (work->waiting.count && !into->memory.failed) {
        uint32_t index = work->waiting.items[--work->waiting.count], core;
        portion cut;
        if (seat_in_best_fit(work, index, into->cores.count < work->target))
            continue;
        if (into->cores.count >= most_cores) {
            push(work, &work->deferred, index);
        } else if ((core = plan_add_core(into)) != NONE) {
            /* The menus have seen to the headroom of a box alone. */
            find_portion(into, vacancy_of(work, core, false), &into->pieces.items[index], &cut);
            push(work, &work->gaps, core);
            seat_portion(work, index, &cut, core);
        }
    }
    while (work->deferred.count)
        push(work, &work->waiting, work->deferred.items[--work->deferred.count]);
}

/* The compartments that a core has room for, of pieces like this one. */
static double room_for(const plan *of, const core_plan *core, const usage *like)
{
    double room = core_gap(of, core);
    for (int resource = SPK_WORDS; resource < PACKED; resource++)
        if (like->of[resource] > 0)
            room = MIN(room, (core->capacity[resource] - core->use.of[resource]) / like->of[resource] *
                                 like->of[SPK_COMPARTMENTS]);
    return room;
}

static void pour_into(packing *work, uint32_t core, const usage *like, uint32_t least, bool keeps_headroom)
{
    plan *into = work->into;
    while (work->waiting.count && !into->memory.failed && work->refusals < TRIES_PER_PIECE &&
           room_for(into, &into->cores.items[core], like) >= least) {
        uint32_t index = work->waiting.items[--work->waiting.count];
        portion cut;
        if (seat_in_best_fit(work, index, keeps_headroom))
            continue;
        if (!find_portion(into, vacancy_of(work, core, keeps_headroom), &into->pieces.items[index], &cut) ||
            (cut.rest_count && 2 * cut.taken.use.of[SPK_COMPARTMENTS] < least)) {
            work->waiting.count++;
            work->refusals++;
            return;
        }
        work->refusals = 0;
        seat_portion(work, index, &cut, core);
    }
}

/* To pour is to cut the waiting pieces to fit the gaps. Each pass takes gaps of half the size of the pass
 * before, down to `smallest` compartments. */
static void pour(packing *work, uint32_t smallest, bool keeps_headroom)
{
    plan *into = work->into;
    piece model = into->pieces.items[work->waiting.items[work->waiting.count - 1]];
    usage like = model.kernels;
    for (model.box.split++; model.box.split < TAP_SPLITS; model.box.split++)
        if (can_split(plan_node(into, model.box.population), model.box.split))
            like.of[SPK_WORDS] = box_kernel_use(into, &model.box).of[SPK_WORDS];
    work->pouring = true;
    like.of[SPK_OUTPUT_SLOTS] =
        box_kernel_output(into, &model.box, 0).slots + box_row_slots(into, &model.box);
    for (uint32_t least = work->into->shared->chip->capacity[SPK_COMPARTMENTS] / 2;
         least >= smallest && work->waiting.count; least /= 2) {
        size_t kept = work->refusals = 0;
        for (size_t i = 0; i < work->gaps.count; i++) {
            uint32_t core = work->gaps.items[kept] = work->gaps.items[i];
            pour_into(work, core, &like, least, keeps_headroom);
            kept += core_gap(into, &into->cores.items[core]) > 0;
        }
        work->gaps.count = kept;
    }
    work->pouring = false;
}

static double burden(const core_plan *core)
{
    return core->use.of[RECEIVING] + core->use.of[SENDING];
}

/* The least busy core that takes the piece, or NONE. It looks at a chip's worth of cores, which lie the share
 * `place` of the way through all. */
static uint32_t idlest_core(const packing *work, piece *item, double place)
{
    const plan *into = work->into;
    uint32_t cores = (uint32_t)into->cores.count, span = MIN(cores, chip_cores(into->shared->chip)),
             idlest = NONE;
    uint32_t first = (uint32_t)(place * (cores - span));
    for (uint32_t core = first; core < first + span; core++) {
        core_plan timeless = into->cores.items[core];
        timeless.capacity[RECEIVING] = timeless.capacity[SENDING] = INFINITY;
        piece tried = *item;
        if ((idlest == NONE || burden(&timeless) < burden(&into->cores.items[idlest])) &&
            piece_fits(into, (vacancy){&timeless, plan_chip(into, core), true, false}, &tried)) {
            idlest = core;
            *item = tried;
        }
    }
    return idlest;
}

/* Deals the waiting pieces out to the idlest cores, as in list scheduling. Layers burst in different steps,
 * so a core that has a little of each is never much busier than its mean. */
static void deal(packing *work, uint32_t most_cores)
{
    plan *into = work->into;
    core_plan share = {0};
    for (int resource = 0; resource < PACKED; resource++)
        share.capacity[resource] = box_limit(into->shared, &into->prices, resource);
    for (size_t dealt = 0; work->waiting.count && !into->memory.failed; dealt++) {
        uint32_t index = work->waiting.items[--work->waiting.count], core;
        portion cut;
        find_portion(into, (vacancy){&share, 0, false, false}, &into->pieces.items[index], &cut);
        if (into->cores.count < MIN(work->target, most_cores)) {
            core = plan_add_core(into);
            push(work, &work->gaps, core);
        } else {
            core = idlest_core(work, &cut.taken, (double)dealt / (double)(dealt + work->waiting.count + 1));
        }
        if (core == NONE)
            push(work, &work->deferred, index);
        else
            seat_portion(work, index, &cut, core);
    }
}

/* The cores that the plan may have before a region runs out of sites. */
static uint32_t cores_allowed(const plan *of, const region *confined)
{
    uint32_t inside = 0;
    for (size_t i = 0; confined && i < of->cores.count; i++)
        inside += region_within(of->cores.items[i].region, confined);
    return confined ? (uint32_t)of->cores.count + confined->count - MIN(inside, confined->count) : NONE;
}

static void pack_population(packing *work, uint32_t index, uint32_t most_cores)
{
    plan *into = work->into;
    const tiling *grid = &into->tilings[index];
    for (uint32_t cell = tiling_cells(grid); cell--;)
        for (uint32_t i = grid->first_piece[cell]; i != NONE; i = into->pieces.items[i].next_in_cell)
            if (into->pieces.items[i].core == NONE)
                push(work, &work->waiting, i);
    const region *confined = population_region(into->shared, index);
    most_cores = MIN(most_cores, cores_allowed(into, confined));
    if (plan_is_paced(into) && into->shared->bursts)
        deal(work, most_cores);
    seat_whole(work, most_cores);
    bool last = confined || !plan_node(into, index)->kernels_in || index == work->last_with_kernels;
    uint32_t smallest = SMALLEST_EARLY_SLICE;
    if (plan_is_paced(into))
        smallest = MAX(1, MIN(smallest, box_neurons(&grid->shape) / SLICES_PER_PACED_BOX));
    if (work->waiting.count && !last)
        pour(work, smallest, true);
    if (work->waiting.count)
        pour(work, last ? 1 : smallest, false);
    seat_whole(work, NONE);
}

/* The compartments that can be filled with neurons of so many slots each. */
static double room_at(const packing *work, double slots)
{
    const plan *into = work->into;
    const double *limit = into->shared->limit;
    double room = (double)(work->target - MIN(work->target, into->cores.count)) *
                  MIN(limit[SPK_COMPARTMENTS], floor(limit[SPK_OUTPUT_SLOTS] / slots));
    for (const core_plan *core = into->cores.items; core < into->cores.items + into->cores.count; core++)
        room += MAX(0, floor(room_for(into, core,
                                      &(usage){.of = {[SPK_COMPARTMENTS] = 1, [SPK_OUTPUT_SLOTS] = slots}})));
    return room;
}

/* Neurons that nothing feeds cost nothing to spread over more cores. So they reserve as many slots as there
 * are to go round, up to what discrete axons need, which spares their targets the padding of groups. */
static void share_out_slots(const packing *work)
{
    plan *into = work->into;
    const wiring *wires = into->shared->wires;
    double compartments = 0, low = 0, high = 0;
    for (uint32_t i = 0; i < wires->node_count; i++) {
        if (wires->nodes[i].tiled && !wires->nodes[i].kernels_in) {
            compartments += wires->nodes[i].pop->size;
            high = MAX(high, row_slots(into, i, 1, 1, SPK_DISCRETE));
        }
    }
    for (int i = 0; high > 0 && i < BISECTIONS; i++) {
        double slots = i ? (low + high) / 2 : high;
        *(room_at(work, slots) >= compartments + (double)into->cores.count ? &low : &high) = slots;
    }
    for (uint32_t i = 0; i < wires->node_count; i++)
        if (wires->nodes[i].tiled && !wires->nodes[i].kernels_in && !into->pixel_atoms[i] &&
            into->tilings[i].row_slots == 0)
            into->tilings[i].row_slots = MIN(low, row_slots(into, i, 1, 1, SPK_DISCRETE));
}

void pack_pieces(plan *into, uint32_t target, bool cut_kernels)
{
    const wiring *wires = into->shared->wires;
    packing work = {.into = into, .target = target};
    for (size_t gap = 0; gap <= wires->chip->capacity[SPK_COMPARTMENTS]; gap++)
        work.first_link[gap] = NONE;
    for (uint32_t core = 0; core < into->cores.count; core++) {
        note_gap(&work, core);
        push(&work, &work.gaps, core);
    }
    for (const uint32_t *i = wires->upstream; i < wires->upstream + wires->node_count; i++)
        work.last_with_kernels = wires->nodes[*i].kernels_in ? *i : work.last_with_kernels;
    for (const uint32_t *i = wires->upstream; i < wires->upstream + wires->node_count && !into->memory.failed;
         i++)
        if (wires->nodes[*i].tiled && population_region(into->shared, *i))
            pack_population(&work, *i, NONE);
    /* Long delays go first, since they shrink a core. */
    for (unsigned bits = MAX_DELAY_BITS; bits >= MIN_DELAY_BITS; bits--)
        for (const uint32_t *i = wires->upstream;
             i < wires->upstream + wires->node_count && !into->memory.failed; i++)
            if (wires->nodes[*i].kernels_in && wires->nodes[*i].delay_bits == bits)
                pack_population(&work, *i, cut_kernels ? target : NONE);
    share_out_slots(&work);
    for (const uint32_t *i = wires->upstream; i < wires->upstream + wires->node_count && !into->memory.failed;
         i++)
        if (wires->nodes[*i].tiled && !wires->nodes[*i].kernels_in)
            pack_population(&work, *i, target);
}
