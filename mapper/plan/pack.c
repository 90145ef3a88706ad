#include "mapper/plan/pack.h"

#include <math.h>
#include <stdlib.h>

#include "mapper/plan/take.h"

/* Budgets that keep packing linear in the number of cores. */
enum { TRIES_PER_GAP_SIZE = 8, TRIES_PER_PIECE = 64, PILES_PER_GAP = 8, PILES_SCANNED = 256 };
/* Each try at a run encodes a sample, so after so many failures in a row a pile waits for the next pass. */
enum { RUN_FAILURES = 4 };
enum { WORDS_WORTH_A_COMPARTMENT = 2 * SPK_MAX_WORDS / SPK_MAX_COMPARTMENTS, SMALL_CUT = 16 };

/* Of a core's memory. A heavier run, cut up, needs more than its core frees. */
static const double HEAVIEST_RUN_TO_MOVE = 0.6;

typedef struct ranked {
    double key;
    uint32_t index;
} ranked;

static int by_falling_key(const void *left, const void *right)
{
    const ranked *a = left, *b = right;
    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static void append_rest(plan *of, piece_list *list, const portion *cut)
{
    for (uint32_t i = 0; i < cut->rest_count; i++)
        if (!VEC_PUSH(&of->memory, list, cut->rest[i]))
            return;
}

void pack_run_start(plan *into, piece *run, bool closed)
{
    portion cut;
    uint32_t core = (uint32_t)into->cores.count - 1;
    if (closed || !into->cores.count || !find_portion(into, &into->cores.items[core], run, &cut)) {
        core = plan_add_core(into);
        if (core == NONE || !find_portion(into, &into->cores.items[core], run, &cut))
            return;
    }
    plan_add_piece(into, core, cut.taken);
    into->cores.items[core].stopped_by = cut.stopped_by;
    if (cut.rest_count)
        *run = cut.rest[0];
    else
        run->count = 0;
}

/* The cores, chained by the size of their gaps. */
typedef struct gap_index {
    uint32_t first[SPK_MAX_COMPARTMENTS + 1];
    VEC(uint32_t) next;
} gap_index;

static void index_gap(plan *of, gap_index *gaps, uint32_t core)
{
    if (core == gaps->next.count && !VEC_PUSH(&of->memory, &gaps->next, NONE))
        return;
    uint32_t *first = &gaps->first[core_gap(&of->cores.items[core])];
    gaps->next.items[core] = *first;
    *first = core;
}

/* Takes the core out of the index. */
static uint32_t best_fit(const plan *of, gap_index *gaps, const piece *part)
{
    uint32_t tries = 0;
    for (size_t gap = (size_t)part->cost.use[SPK_COMPARTMENTS]; gap <= SPK_MAX_COMPARTMENTS; gap++) {
        uint32_t *link = &gaps->first[gap];
        for (int i = 0; *link != NONE && i < TRIES_PER_GAP_SIZE; i++, link = &gaps->next.items[*link]) {
            uint32_t core = *link;
            if (box_fits(of, &of->cores.items[core], part)) {
                *link = gaps->next.items[core];
                return core;
            }
            if (++tries == TRIES_PER_PIECE)
                return NONE;
        }
    }
    return NONE;
}

static void pack_box(plan *into, gap_index *gaps, piece part, piece_list *rest)
{
    uint32_t core = best_fit(into, gaps, &part);
    if (core == NONE)
        core = plan_add_core(into);
    portion cut;
    if (core == NONE || !find_portion(into, &into->cores.items[core], &part, &cut))
        return;
    plan_add_piece(into, core, cut.taken);
    append_rest(into, rest, &cut);
    index_gap(into, gaps, core);
}

static double largest_share(const cost *of)
{
    double share = 0;
    for (int resource = 0; resource < COSTED; resource++)
        share = MAX(share, of->use[resource] / resource_limit(resource, MIN_DELAY_BITS));
    return share;
}

void pack_whole(plan *into, piece_list *pieces)
{
    ranked *order = POOL_NEW(&into->memory, ranked, pieces->count);
    size_t boxes = 0, given = pieces->count;
    for (uint32_t i = 0; !into->memory.failed && i < given; i++) {
        piece *part = &pieces->items[i];
        if (!part->is_run) /* long delays first, since they shrink a core */
            order[boxes++] = (ranked){2 * plan_node(into, part->box.population)->delay_bits +
                                          MIN(largest_share(&part->cost), 1),
                                      i};
        for (bool closed = false; part->is_run && part->count && !into->memory.failed; closed = true)
            pack_run_start(into, part, closed);
    }
    if (into->memory.failed)
        return;
    qsort(order, boxes, sizeof *order, by_falling_key);

    gap_index gaps = {0};
    for (size_t gap = 0; gap <= SPK_MAX_COMPARTMENTS; gap++)
        gaps.first[gap] = NONE;
    for (uint32_t core = 0; core < into->cores.count && !into->memory.failed; core++)
        index_gap(into, &gaps, core);
    for (size_t i = 0; i < boxes && !into->memory.failed; i++)
        pack_box(into, &gaps, pieces->items[order[i].index], pieces);
    for (size_t i = given; i < pieces->count && !into->memory.failed; i++)
        pack_box(into, &gaps, pieces->items[i], pieces);
    pieces->count = 0;
    pool_release(&into->memory, order);
    pool_release(&into->memory, gaps.next.items);
}

/* The waiting pieces of one population. The last is the next to go. */
typedef struct pile {
    piece_list pieces;
    uint32_t failures;
} pile;

typedef struct pouring {
    plan *into;
    pile *piles;   /* by population */
    ranked *order; /* the piles that have pieces, those that need most beside compartments first */
    size_t count;
    uint32_t least_gap;
} pouring;

static bool pile_up(pouring *work, piece_list *pieces)
{
    plan *into = work->into;
    work->piles = POOL_NEW(&into->memory, pile, into->shared->wires->node_count);
    work->order = POOL_NEW(&into->memory, ranked, pieces->count);
    for (size_t i = 0; i < pieces->count && !into->memory.failed; i++) {
        const piece *part = &pieces->items[i];
        uint32_t index = piece_population(into, part);
        cost burden = part->cost;
        burden.use[SPK_COMPARTMENTS] = 0;
        if (!work->piles[index].pieces.count)
            work->order[work->count++] =
                (ranked){largest_share(&burden) / MAX(1, part->cost.use[SPK_COMPARTMENTS]), index};
        if (!VEC_PUSH(&into->memory, &work->piles[index].pieces, *part))
            break;
    }
    if (into->memory.failed)
        return false;
    qsort(work->order, work->count, sizeof *work->order, by_falling_key);
    pieces->count = 0;
    return true;
}

/* A sliver costs messages, and a later pass can still take it. But no pass takes one whose lists, which
 * the rest needs too, would fill more of a core than its neurons do. */
static bool is_worthwhile(const pouring *work, const core_plan *core, const piece *whole, const portion *cut)
{
    double taken = cut->taken.cost.use[SPK_COMPARTMENTS];
    double added_words = cut->taken.cost.use[SPK_WORDS] - whole->cost.use[SPK_WORDS];
    for (uint32_t i = 0; i < cut->rest_count; i++)
        added_words += cut->rest[i].cost.use[SPK_WORDS];
    return !cut->rest_count || (taken >= MIN(work->least_gap, core_gap(core) / 2.0) &&
                                added_words <= WORDS_WORTH_A_COMPARTMENT * (taken + SMALL_CUT));
}

static bool pour_from(pouring *work, size_t place, uint32_t core)
{
    plan *into = work->into;
    pile *from = &work->piles[work->order[place].index];
    const piece *top = &from->pieces.items[from->pieces.count - 1];
    portion cut;
    const core_plan *home = &into->cores.items[core];
    if (!find_portion(into, home, top, &cut) || !is_worthwhile(work, home, top, &cut)) {
        from->failures += top->is_run;
        return false;
    }
    from->failures = 0;
    from->pieces.count--;
    plan_add_piece(into, core, cut.taken);
    append_rest(into, &from->pieces, &cut);
    if (!from->pieces.count)
        for (work->count--; place < work->count; place++)
            work->order[place] = work->order[place + 1];
    return true;
}

static bool pour_once(pouring *work, uint32_t core)
{
    size_t tried = 0;
    for (size_t place = 0; place < MIN(work->count, PILES_SCANNED) && tried < PILES_PER_GAP; place++) {
        const pile *from = &work->piles[work->order[place].index];
        piece corner = from->pieces.items[from->pieces.count - 1];
        kinds together = work->into->cores.items[core].kinds;
        corner.count = corner.box.size[AXIS_CHANNEL] = 1;
        if (from->failures >= RUN_FAILURES || !piece_kinds(work->into, &corner, &together))
            continue;
        if (pour_from(work, place, core))
            return true;
        tried++;
    }
    return tried == PILES_PER_GAP && work->count > tried && pour_from(work, work->count - 1, core);
}

static void pour_pass(pouring *work, ranked *cores)
{
    plan *into = work->into;
    size_t count = 0;
    for (uint32_t i = 0; i < into->cores.count; i++) {
        const core_plan *core = &into->cores.items[i];
        double memory_left = 1 - core_load(core, SPK_WORDS);
        if (core_gap(core) >= work->least_gap)
            cores[count++] = (ranked){core_gap(core) * (0.01 + memory_left), i};
    }
    qsort(cores, count, sizeof *cores, by_falling_key);
    for (size_t i = 0; i < work->count; i++)
        work->piles[work->order[i].index].failures = 0;
    for (size_t i = 0; i < count && work->count; i++)
        while (!into->memory.failed && core_gap(&into->cores.items[cores[i].index]) >= work->least_gap &&
               pour_once(work, cores[i].index))
            continue;
}

void pack_into_gaps(plan *into, piece_list *pieces)
{
    /* Large gaps first, so that pieces are cut as little as will do. */
    static const uint32_t least_gaps[] = {256, 64, 16, 4, 1};
    pouring work = {.into = into};
    ranked *cores = POOL_NEW(&into->memory, ranked, into->cores.count);
    if (!pile_up(&work, pieces))
        return;
    double share = into->share;
    for (size_t pass = 0; pass < COUNT_OF(least_gaps) && work.count; pass++) {
        work.least_gap = least_gaps[pass];
        pour_pass(&work, cores);
        into->share = 1;
    }
    into->share = share;
    for (size_t i = 0; i < work.count; i++) {
        const piece_list *left = &work.piles[work.order[i].index].pieces;
        for (size_t j = 0; j < left->count; j++)
            if (!VEC_PUSH(&into->memory, pieces, left->items[j]))
                return;
    }
    if (pieces->count)
        pack_whole(into, pieces);
}

/* Memory is the hardest to find elsewhere, and a cut often doubles it. */
static double dissolving_cost(const plan *of, const core_plan *core)
{
    bool has_run = false;
    FOR_EACH_PIECE (part, of, core)
        has_run |= part->is_run;
    if (has_run && core_load(core, SPK_WORDS) > HEAVIEST_RUN_TO_MOVE)
        return INFINITY;
    return core_load(core, SPK_COMPARTMENTS) + (has_run ? 6 : 3) * core_load(core, SPK_WORDS) +
           0.3 * (core_load(core, SPK_INPUT_AXONS) + core_load(core, SPK_OUTPUT_SLOTS));
}

bool pack_dissolve(plan *of, uint32_t target)
{
    ranked *order = POOL_NEW(&of->memory, ranked, of->cores.count);
    if (!order)
        return false;
    for (uint32_t i = 0; i < of->cores.count; i++)
        order[i] = (ranked){-dissolving_cost(of, &of->cores.items[i]), i};
    qsort(order, of->cores.count, sizeof *order, by_falling_key);
    piece_list pieces = {0};
    for (size_t i = 0; i + target < of->cores.count && isfinite(order[i].key); i++)
        plan_empty_core(of, order[i].index, &pieces);
    bool moved_runs = false;
    for (size_t i = 0; i < pieces.count; i++)
        moved_runs |= pieces.items[i].is_run;
    plan_drop_empty_cores(of);
    pack_into_gaps(of, &pieces);
    return moved_runs;
}

/* A core's first piece is its largest, and may have filled it exactly. It is not cut for the sake of others.
 */
static bool first_may_stay(const piece_list *own, spk_resource short_of)
{
    bool others_use = false;
    for (size_t i = 1; i < own->count; i++)
        others_use |= own->items[i].cost.use[short_of] >= 1;
    return others_use && own->items[0].cost.use[short_of] / own->items[0].scale.of[short_of] <=
                             resource_limit(short_of, MIN_DELAY_BITS) + 0.5;
}

/* A run's memory has a floor, a word for each source, which a correction must not lift over the limit. So a
 * run that building found too long loses only a bounded share at a time, and the rest starts afresh. */
static bool keep_portion(plan *of, uint32_t core, piece part, portion *cut)
{
    const core_plan *home = &of->cores.items[core];
    double over = part.cost.use[SPK_WORDS] / SPK_MAX_WORDS;
    bool bounded = part.is_run && home->first_piece == NONE && over > 1 && part.scale.of[SPK_WORDS] > 1;
    piece tried = part;
    if (bounded) {
        tried.count = MAX(1, (uint32_t)(part.count / (over * over)));
        tried.scale.of[SPK_WORDS] = 1;
    }
    tried.guess = tried.count;
    if (!find_portion(of, home, &tried, cut)) {
        *cut = (portion){.rest = {part}, .rest_count = 1};
        return false;
    }
    if (bounded && cut->taken.count < part.count) {
        cut->rest[0] = tried;
        cut->rest[0].first += cut->taken.count;
        cut->rest[0].count = part.count - cut->taken.count;
        cut->rest_count = 1;
    }
    return true;
}

void pack_relieve(plan *of)
{
    piece_list evicted = {0}, own = {0};
    of->share = 1;
    for (uint32_t core = 0; core < of->cores.count; core++) {
        if (core_peak_load(&of->cores.items[core]) <= 1)
            continue;
        spk_resource short_of = core_tightest(&of->cores.items[core]);
        uint8_t sealed = of->cores.items[core].sealed;
        own.count = 0;
        plan_empty_core(of, core, &own);

        size_t kept = first_may_stay(&own, short_of);
        if (kept)
            plan_add_piece(of, core, own.items[0]);
        for (size_t i = kept; i < own.count; i++) {
            portion cut;
            if (keep_portion(of, core, own.items[i], &cut))
                plan_add_piece(of, core, cut.taken);
            append_rest(of, &evicted, &cut);
        }
        of->cores.items[core].stopped_by = short_of;
        of->cores.items[core].sealed = sealed | (short_of != SPK_OUTPUT_SLOTS) << short_of;
    }
    if (evicted.count)
        pack_into_gaps(of, &evicted);
}
