#include "mapper/plan/relieve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mapper/graph/graph.h"
#include "mapper/plan/fixed_boxes.h"
#include "mapper/plan/pack.h"
#include "mapper/plan/slice.h"
#include "mapper/plan/strain.h"

/* So many sources of a neuron are asked which cores they reach already. */
enum { POLLED_SOURCES = 32 };
/* Beside those, a neuron looks at so many old cores and so many new ones. */
enum { OTHER_CORES = 32 };

/* A core as it takes neurons in. */
struct host {
    double load;     /* with the weight that has come to it */
    uint32_t origin; /* the core whose sources it has: itself or, if it is new, that of its first neuron */
};

typedef struct relief {
    plan *of;
    const fanout *sent;
    const float *weights;
    double share;
    pool memory;
    uint32_t *new_core;     /* by place in the plan's loose neurons */
    VEC(struct host) hosts; /* by core */
    key_sums *pulls;        /* by core: the share of the migrant's sources that reach it already */
    uint32_t old_cores;
    uint32_t next_core; /* old ones before it have no room to speak of */
} relief;

typedef struct move {
    uint32_t to;
    double weight; /* that the neuron will have there */
} move;

typedef struct candidate {
    uint32_t place;
    double rise; /* in its weight, if it moves */
} candidate;

/* A neuron that may move. */
typedef struct migrant {
    const node *at;
    uint32_t neuron, core;
    double sources;
    double shared; /* the share of them that have other targets on its own core */
} migrant;

/* Each list that a core must add for the neuron takes an axon. */
static void consider(const relief *work, const migrant *who, uint32_t core, move *best)
{
    const plan *of = work->of;
    const core_plan *to = &of->cores.items[core];
    const struct host *host = &work->hosts.items[core];
    double lists = who->sources * MAX(0, who->shared - work->pulls->sum[host->origin]);
    double weight =
        work->weights[who->at->pop->first + who->neuron] + lists / of->shared->limit[SPK_INPUT_AXONS];
    if (weight >= best->weight || host->load + weight > work->share ||
        !core_admits(of, to, (uint32_t)(who->at - of->shared->wires->nodes)))
        return;
    kinds together = to->kinds;
    if (node_add_kind(who->at, who->neuron, &together) &&
        to->use.of[SPK_COMPARTMENTS] + node_compartments(who->at) <=
            core_compartments(of->shared->chip, kinds_delay_bits(&together)))
        *best = (move){core, weight};
}

static void poll_source(const relief *work, migrant *who, uint32_t neuron, double sources)
{
    const row_source *source = fanout_source(work->sent, neuron);
    for (const row_list *list = source->lists; list < source->lists + source->list_count; list++) {
        sums_add(work->pulls, list->core, (float)(sources / who->sources));
        who->shared += list->core == who->core && !list->single ? sources / who->sources : 0;
    }
}

static move best_move(relief *work, uint32_t place)
{
    const plan *of = work->of;
    const node *at = plan_node(of, wiring_population_of(of->shared->wires, of->loose[place]));
    migrant who = {at, of->loose[place] - at->pop->first, work->new_core[place], 0, 0};
    size_t first = at->incoming ? at->incoming_start[who.neuron] : 0;
    size_t sparse = at->incoming ? at->incoming_start[who.neuron + 1] - first : 0,
           polled = MIN(sparse, POLLED_SOURCES);
    who.sources = (double)sparse;
    for (const feed *matrix = at->dense_in; matrix; matrix = matrix->next_in)
        who.sources += plan_node(of, matrix->synapses.from)->pop->size;
    for (size_t i = 0; i < polled; i++)
        poll_source(work, &who, at->incoming[first + i * sparse / polled].source,
                    (double)sparse / (double)polled);
    for (const feed *matrix = at->dense_in; matrix; matrix = matrix->next_in)
        poll_source(work, &who, plan_node(of, matrix->synapses.from)->pop->first,
                    plan_node(of, matrix->synapses.from)->pop->size);

    move best = {NONE, INFINITY};
    for (uint32_t i = 0; i < work->pulls->count; i++)
        consider(work, &who, work->pulls->keys[i], &best);
    while (work->next_core < work->old_cores && (work->hosts.items[work->next_core].load >= work->share ||
                                                 !core_gap(of, &of->cores.items[work->next_core])))
        work->next_core++;
    for (uint32_t core = work->next_core; core < MIN(work->old_cores, work->next_core + OTHER_CORES); core++)
        consider(work, &who, core, &best);
    for (uint32_t core = (uint32_t)of->cores.count;
         core-- > work->old_cores && core + OTHER_CORES >= of->cores.count;)
        consider(work, &who, core, &best);
    sums_clear(work->pulls);
    return best;
}

static void move_neuron(relief *work, uint32_t place)
{
    plan *of = work->of;
    const node *at = plan_node(of, wiring_population_of(of->shared->wires, of->loose[place]));
    move best = best_move(work, place);
    if (best.to == NONE) {
        best = (move){plan_add_core(of), work->weights[of->loose[place]]};
        if (best.to == NONE ||
            !VEC_PUSH(&work->memory, &work->hosts, (struct host){0, work->new_core[place]}))
            return;
    }
    core_plan *to = &of->cores.items[best.to];
    work->new_core[place] = best.to;
    work->hosts.items[best.to].load += best.weight;
    to->use.of[SPK_WORDS] += best.weight * to->capacity[SPK_WORDS];
    to->use.of[SPK_COMPARTMENTS] += node_compartments(at);
    to->design = NONE;
    to->region =
        to->region ? to->region : population_region(of->shared, (uint32_t)(at - of->shared->wires->nodes));
    node_add_kind(at, of->loose[place] - at->pop->first, &to->kinds);
}

static int by_rise(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    return a->rise != b->rise ? COMPARE(a->rise, b->rise) : COMPARE(b->place, a->place);
}

static bool is_anchored(const plan *of, size_t core)
{
    return core < of->shared->wires->assigned.anchor_count;
}

/* Those that cost least elsewhere go first. The heaviest stays, since it would be too much anywhere. */
static void shed_loose(relief *work, uint32_t core_index, double share)
{
    const plan *of = work->of;
    core_plan core = of->cores.items[core_index];
    candidate candidates[MOST_COMPARTMENTS];
    uint32_t heaviest = core.first_loose;
    double total = 0;
    for (uint32_t i = 0, place = core.first_loose; i < core.loose_count; i++, place++) {
        candidates[i] = (candidate){place, best_move(work, place).weight / work->weights[of->loose[place]]};
        total += work->weights[of->loose[place]];
        heaviest = work->weights[of->loose[place]] > work->weights[of->loose[heaviest]] ? place : heaviest;
    }
    qsort(candidates, core.loose_count, sizeof *candidates, by_rise);
    double shed = 0;
    for (uint32_t i = 0; i < core.loose_count && shed <= share * total && !work->memory.failed; i++) {
        bool fixed = neuron_anchor(of->shared, of->loose[candidates[i].place]) != NOT_FIXED;
        if (fixed || (candidates[i].place == heaviest && !is_anchored(of, core_index)))
            continue;
        shed += work->weights[of->loose[candidates[i].place]];
        move_neuron(work, candidates[i].place);
    }
}

/* Cuts a piece that has left its core down to `share` of a resource, or of its neurons if it is not known to
 * use any. Returns false if nothing of it may stay. */
static bool trim_piece(plan *of, uint32_t index, uint32_t chip, spk_resource resource, double share)
{
    core_plan room = {0};
    for (int packed = 0; packed < PACKED; packed++)
        room.capacity[packed] = INFINITY;
    vacancy empty = {&room, chip, false, false};
    piece whole = of->pieces.items[index];
    piece_fits(of, empty, &whole);
    resource = whole.use.of[resource] > 0 ? resource : SPK_COMPARTMENTS;
    room.capacity[SPK_COMPARTMENTS] = whole.use.of[SPK_COMPARTMENTS] - 1;
    room.capacity[resource] = MIN(room.capacity[resource], share * whole.use.of[resource]);
    portion cut;
    return find_portion(of, empty, &whole, &cut) && cut.rest_count && split_piece(of, index, &cut);
}

static bool takes_rows(const node *at, spk_resource resource)
{
    return resource == SPK_OUTPUT_SLOTS ? node_feeds_rows(at) : node_has_rows(at);
}

/* What a core's rows take of a resource, for each neuron that has any. */
static double rows_each(const plan *of, const core_plan *core, spk_resource resource)
{
    double neurons = core->loose_count;
    FOR_EACH_PIECE (item, of, core)
        neurons += takes_rows(plan_node(of, item->box.population), resource) * box_neurons(&item->box);
    return core->rows.of[resource] / MAX(neurons, 1);
}

/* Takes pieces off the core, or trims them, and returns the excess that is left. Those that were seated last
 * go first, since they only fill gaps. Fixed ones stay. */
static double shed_pieces(plan *of, uint32_t core_index, spk_resource resource, double excess)
{
    core_plan *core = &of->cores.items[core_index];
    double each = rows_each(of, core, resource), whole = excess;
    for (uint32_t index = core->first_piece, before = NONE, next; index != NONE && excess > 0; index = next) {
        piece *item = &of->pieces.items[index];
        next = item->next_on_core;
        if (item->box.anchor)
            break;
        double rows = takes_rows(plan_node(of, item->box.population), resource) * each;
        double used = item->kernels.of[resource] + rows * box_neurons(&item->box);
        bool alone = before == NONE && next == NONE && !core->loose_count;
        if (alone && excess < whole && resource == SPK_WORDS) {
            /* It may have been the others' formats that made its lists too long. Building will tell. */
            core->capacity[resource] = MAX(core->capacity[resource], used);
            return 0;
        }
        if (resource == SPK_OUTPUT_SLOTS)
            of->tilings[item->box.population].row_slots =
                MAX(of->tilings[item->box.population].row_slots, rows);
        if (used > 0 && (used > excess || alone) &&
            trim_piece(of, index, plan_chip(of, core_index), resource, 1 - excess / used)) {
            excess = 0;
        } else if (used > 0 && !alone) {
            item = &of->pieces.items[index];
            item->core = NONE;
            *(before == NONE ? &core->first_piece : &of->pieces.items[before].next_on_core) = next;
            excess -= used;
        } else {
            before = index;
        }
    }
    return excess;
}

static void relieve_core(relief *work, uint32_t index)
{
    plan *of = work->of;
    core_plan *core = &of->cores.items[index];
    const core_plan before = *core;
    core->reliefs += core->reliefs < MOST_RELIEFS;
    double loose_share = 0;
    for (int resource = SPK_WORDS; resource < SUMMED; resource++) {
        double kept = work->share * before.capacity[resource];
        if (before.use.of[resource] <= before.capacity[resource] || !core_can_shed(of, core, resource))
            continue;
        double excess = shed_pieces(of, index, resource, before.use.of[resource] - kept);
        if (resource == SPK_WORDS && core->loose_count == core->fixed_count && core->design != NONE)
            split_fixed_boxes(of, core, excess);
        loose_share = MAX(loose_share, excess / (kept + excess));
        core->design = NONE;
    }
    plan_sum_core(of, core);
    /* It still counts as full, so that packing does not bring back what it gave up. */
    for (int resource = SPK_WORDS; resource < SUMMED; resource++)
        core->use.of[resource] = MIN(before.use.of[resource], core->capacity[resource]);
    if (loose_share > 0 && core->loose_count)
        shed_loose(work, index, loose_share);
}

/* Neurons that nothing feeds cost nothing to cut. So they give up the gaps that they fill beside loose
 * neurons, where a shed piece may then fit whole. */
static void clear_gap(plan *of, core_plan *core)
{
    for (piece *last; core->loose_count && (last = plan_piece(of, core->first_piece));) {
        const node *at = plan_node(of, last->box.population);
        if (last->box.anchor || at->kernels_in || node_has_rows(at) || node_feeds_rows(at))
            break;
        last->core = core->design = NONE;
        core->first_piece = last->next_on_core;
        usage_add(&core->use, &last->kernels, -1);
    }
}

bool core_can_shed(const plan *of, const core_plan *core, spk_resource resource)
{
    uint32_t takers =
        core->loose_count - core->fixed_count + is_anchored(of, (size_t)(core - of->cores.items));
    FOR_EACH_PIECE (item, of, core)
        if (!item->box.anchor &&
            (item->kernels.of[resource] > 0 || takes_rows(plan_node(of, item->box.population), resource)))
            takers += box_neurons(&item->box);
    return takers > 1 || (resource == SPK_WORDS && core->design != NONE && fixed_boxes_can_split(of, core));
}

void relieve_cores(plan *of, loose_cut *loose, const fanout *sent, double share)
{
    uint32_t cores = (uint32_t)of->cores.count, pieces = (uint32_t)of->pieces.count;
    of->chips = MAX(of->chips, plan_chips_for(of->shared, cores));
    loose_reweigh(loose, of, sent);
    relief work = {of, sent, loose->weights, .share = share, .old_cores = cores};
    work.new_core = POOL_NEW(&work.memory, uint32_t, of->loose_count);
    work.pulls = sums_create(&work.memory, 1, cores);
    /* A core's axons and slots count against it only if some core is over that limit. Otherwise more grouping
     * will make room. */
    bool scarce[SUMMED] = {[SPK_WORDS] = true};
    for (const core_plan *core = of->cores.items; core < of->cores.items + cores; core++)
        scarce[core_tightest(of, core)] |= core_is_over(of, core);
    for (uint32_t i = 0; i < cores && !work.memory.failed; i++) {
        const core_plan *core = &of->cores.items[i];
        double load = MAX(loose_load(of, core), core_time(core) / of->prices.step);
        for (int resource = SPK_WORDS; resource < SUMMED; resource++)
            load = scarce[resource] ? MAX(load, core_load(of, core, resource)) : load;
        for (uint32_t j = 0; j < core->loose_count; j++)
            work.new_core[core->first_loose + j] = i;
        if (!VEC_PUSH(&work.memory, &work.hosts, (struct host){core_is_over(of, core) ? INFINITY : load, i}))
            break;
    }
    for (uint32_t i = 0; i < cores && !work.memory.failed && !of->memory.failed; i++)
        if (work.hosts.items[i].load == INFINITY)
            relieve_core(&work, i);
    for (uint32_t i = 0; i < cores && of->pieces.count > pieces && !plan_is_paced(of); i++)
        clear_gap(of, &of->cores.items[i]);
    if (!work.memory.failed && !of->memory.failed)
        plan_reseat_loose(of, work.new_core);
    of->memory.failed |= work.memory.failed;
    pool_free(&work.memory);
    if (!of->memory.failed)
        pack_pieces(of, 0, true);
}
