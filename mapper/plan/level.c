#include "mapper/plan/level.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "chip/timing.h"
#include "mapper/graph/graph.h"
#include "mapper/plan/bracket.h"

/* It looks at no more lists than this for each synapse, times the share of the step that it could save. */
enum { EFFORT_PER_SYNAPSE = 160 };
/* Time that a move adds to a core beyond the goal counts so many times more, since it must move on again. */
static const double OVER_GOAL_COST = 4;
/* The goal is this factor over even work, and a step is worth levelling if it is WORTH over the goal. */
static const double GOAL = 1.01, WORTH = 1.03;
/* Moves go by the lists as they were counted, so a pass leaves a few cores slower than it thinks. */
enum { MOST_PASSES = 3 };

typedef struct level_core {
    usage use;
    kinds kinds;
    uint32_t first; /* place, or NONE */
} level_core;

/* A place is an index into the plan's loose neurons. */
typedef struct levelling {
    const plan *of;
    const fanout *sent;
    double goal, effort;
    level_core *cores;
    uint32_t *core_of, *next; /* by place; the latter links those of one core */
    uint32_t *home;           /* by neuron across populations: its core plus 1, or 0 if it is not loose */
    uint32_t slowest, idlest;
    key_sums *targets_here; /* by source: its synapses on the slowest core */
    key_sums *heard;        /* by core: the spikes of one neuron's sources that it receives already */
} levelling;

typedef struct transfer {
    uint32_t place, to;
    usage freed, added; /* on the slowest core, and on `to` */
    double cost;        /* for each nanosecond that the slowest core gains */
} transfer;

typedef struct mover {
    const node *at;
    uint32_t index, neuron; /* its population, and its number there */
    const incoming_synapse *first, *end;
} mover;

static mover mover_at(const plan *of, uint32_t place)
{
    uint32_t index = wiring_population_of(of->shared->wires, of->loose[place]);
    mover who = {plan_node(of, index), index, of->loose[place] - plan_node(of, index)->pop->first, NULL,
                 NULL};
    if (who.at->incoming) {
        who.first = who.at->incoming + who.at->incoming_start[who.neuron];
        who.end = who.at->incoming + who.at->incoming_start[who.neuron + 1];
    }
    return who;
}

static double time_of(const usage *use)
{
    return MAX(use->of[RECEIVING], use->of[SENDING]);
}

/* Returns the spikes in a mean step of so many sources like this one. */
static double listen(levelling *work, uint32_t neuron, uint32_t sources)
{
    const row_source *source = fanout_source(work->sent, neuron);
    for (uint32_t i = 0; i < source->list_count; i++)
        sums_add(work->heard, source->lists[i].core, source->rate * (float)sources);
    work->effort -= source->list_count;
    return (double)source->rate * sources;
}

/* What the neuron takes on any core, with a list of its own from each source. */
static usage own_use(const levelling *work, const mover *who, double spikes)
{
    const node *at = who->at;
    const spk_event_costs *ns = &at->chip->ns;
    double synapses = (double)node_fan_in(at, who->neuron), rate = neuron_rate(at->pop, who->neuron);
    double lists =
        node_feeds_rows(at) ? fanout_source(work->sent, at->pop->first + who->neuron)->list_count : 0;
    return (usage){
        .of = {[SPK_COMPARTMENTS] = node_compartments(at),
               [SPK_WORDS] = synapses,
               [SPK_INPUT_AXONS] = synapses,
               [SPK_OUTPUT_SLOTS] = lists * axon_slots(lone_axon_type(at->chip), work->of->chips > 1),
               [RECEIVING] = receiving_cost(ns, spikes, at->row_rate * synapses),
               [SENDING] =
                   sending_cost(ns, 1, rate, rate * (lists + work->of->tilings[who->index].messages))}};
}

static void consider(const levelling *work, const mover *who, const usage *own, uint32_t to, transfer *best)
{
    const level_core *host = &work->cores[to];
    const usage *slowest = &work->cores[work->slowest].use;
    double saved = receiving_cost(&who->at->chip->ns, work->heard->sum[to], 0);
    double receiving = own->of[RECEIVING] - saved;
    double time = MAX(host->use.of[RECEIVING] + receiving, host->use.of[SENDING] + own->of[SENDING]);
    double gain = best->freed.of[slowest->of[SENDING] > slowest->of[RECEIVING] ? SENDING : RECEIVING];
    double cost = (receiving + own->of[SENDING] + OVER_GOAL_COST * MAX(0, time - work->goal)) / gain;
    if (time >= time_of(slowest) || !(cost < best->cost))
        return;
    const core_plan *planned = &work->of->cores.items[to];
    kinds together = host->kinds;
    bool fits = core_admits(work->of, planned, who->index) &&
                node_add_kind(who->at, who->neuron, &together) &&
                host->use.of[SPK_COMPARTMENTS] + own->of[SPK_COMPARTMENTS] <=
                    core_compartments(who->at->chip, kinds_delay_bits(&together));
    for (int resource = SPK_WORDS; resource < SUMMED; resource++)
        fits &= host->use.of[resource] + own->of[resource] <= planned->capacity[resource];
    if (fits) {
        *best = (transfer){best->place, to, best->freed, *own, cost};
        best->added.of[RECEIVING] = receiving;
    }
}

/* To a core that hears some of its sources, or to the idlest. Its cost is INFINITY if there is none. */
static transfer best_transfer(levelling *work, uint32_t place)
{
    mover who = mover_at(work->of, place);
    double spikes = 0, own_spikes = 0; /* the latter of the sources that have no other target here */
    for (const incoming_synapse *from = who.first; from != who.end; from++) {
        double rate = listen(work, from->source, 1);
        spikes += rate;
        own_spikes += work->targets_here->sum[from->source] == 1 ? rate : 0;
    }
    for (const feed *matrix = who.at->dense_in; matrix; matrix = matrix->next_in) {
        const population *from = plan_node(work->of, matrix->synapses.from)->pop;
        spikes += listen(work, from->first, from->size);
    }
    usage own = own_use(work, &who, spikes);
    transfer best = {.place = place, .freed = own_use(work, &who, own_spikes), .cost = INFINITY};
    best.freed.of[SPK_WORDS] = best.freed.of[SPK_INPUT_AXONS] = 0;
    for (uint32_t i = 0; i < work->heard->count; i++)
        consider(work, &who, &own, work->heard->keys[i], &best);
    consider(work, &who, &own, work->idlest, &best);
    sums_clear(work->heard);
    return best;
}

/* A source's core sends one message more or fewer where a list comes or goes. */
static void tell_source(levelling *work, uint32_t neuron, uint32_t to)
{
    const row_source *source = fanout_source(work->sent, neuron);
    double lists = --work->targets_here->sum[neuron] > 0;
    for (uint32_t i = 0; i < source->list_count; i++)
        lists -= source->lists[i].core == to;
    if (work->home[neuron])
        work->cores[work->home[neuron] - 1].use.of[SENDING] +=
            sending_cost(&work->of->shared->chip->ns, 0, 0, source->rate * lists);
}

static void seat(levelling *work, uint32_t place, uint32_t core)
{
    work->core_of[place] = core;
    work->home[work->of->loose[place]] = core + 1;
    work->next[place] = work->cores[core].first;
    work->cores[core].first = place;
}

static void carry_out(levelling *work, const transfer *move)
{
    mover who = mover_at(work->of, move->place);
    usage_add(&work->cores[work->slowest].use, &move->freed, -1);
    usage_add(&work->cores[move->to].use, &move->added, 1);
    node_add_kind(who.at, who.neuron, &work->cores[move->to].kinds);
    uint32_t *link = &work->cores[work->slowest].first;
    while (*link != move->place)
        link = &work->next[*link];
    *link = work->next[move->place];
    seat(work, move->place, move->to);
    for (const incoming_synapse *from = who.first; from != who.end; from++)
        tell_source(work, from->source, move->to);
}

typedef struct ranked_place {
    double cost;
    uint32_t place;
} ranked_place;

static int by_cost(const void *left, const void *right)
{
    const ranked_place *a = left, *b = right;
    return a->cost != b->cost ? COMPARE(a->cost, b->cost) : COMPARE(a->place, b->place);
}

/* Takes the slowest core half of the way to the goal, by its cheapest moves. Returns whether there was any.
 */
static bool unload_slowest(levelling *work)
{
    const level_core *core = &work->cores[work->slowest];
    ranked_place ranked[MOST_COMPARTMENTS];
    uint32_t count = 0, moves = 0;
    for (uint32_t place = core->first; place != NONE; place = work->next[place]) {
        mover who = mover_at(work->of, place);
        for (const incoming_synapse *from = who.first; from != who.end; from++)
            sums_add(work->targets_here, from->source, 1);
    }
    for (uint32_t place = core->first; place != NONE; place = work->next[place])
        if (neuron_anchor(work->of->shared, work->of->loose[place]) == NOT_FIXED)
            ranked[count++] = (ranked_place){best_transfer(work, place).cost, place};
    qsort(ranked, count, sizeof *ranked, by_cost);
    double aim = (time_of(&core->use) + work->goal) / 2;
    for (uint32_t i = 0; i < count && !isinf(ranked[i].cost) && time_of(&core->use) > aim; i++) {
        transfer move = best_transfer(work, ranked[i].place);
        bool last =
            work->next[core->first] == NONE && work->of->cores.items[work->slowest].first_piece == NONE;
        if (isinf(move.cost) || last)
            continue;
        carry_out(work, &move);
        moves++;
    }
    sums_clear(work->targets_here);
    return moves;
}

/* Returns whether the slowest is over the goal. */
static bool find_extremes(levelling *work)
{
    uint32_t cores = (uint32_t)work->of->cores.count;
    for (uint32_t i = 0; i < cores; i++) {
        double time = time_of(&work->cores[i].use);
        work->slowest = time > time_of(&work->cores[work->slowest].use) ? i : work->slowest;
        work->idlest = time < time_of(&work->cores[work->idlest].use) ? i : work->idlest;
    }
    work->effort -= cores;
    return time_of(&work->cores[work->slowest].use) > work->goal;
}

/* Returns whether any neuron moved. The plan must then be counted again. */
static bool level_cores(plan *of, const fanout *sent, double goal, double *effort)
{
    const wiring *wires = of->shared->wires;
    pool memory = {0};
    levelling work = {.of = of,
                      .sent = sent,
                      .goal = goal,
                      .effort = *effort,
                      .cores = POOL_NEW(&memory, level_core, of->cores.count),
                      .core_of = POOL_NEW(&memory, uint32_t, of->loose_count),
                      .next = POOL_NEW(&memory, uint32_t, of->loose_count),
                      .home = POOL_NEW(&memory, uint32_t, wires->network->neuron_count),
                      .targets_here = sums_create(&memory, 1, wires->network->neuron_count),
                      .heard = sums_create(&memory, 1, (uint32_t)of->cores.count)};
    for (uint32_t i = 0; !memory.failed && i < of->cores.count; i++) {
        const core_plan *core = &of->cores.items[i];
        work.cores[i] = (level_core){core->use, core->kinds, NONE};
        for (uint32_t place = core->first_loose; place < core->first_loose + core->loose_count; place++)
            seat(&work, place, i);
    }
    bool moved = false;
    while (!memory.failed && work.effort > 0 && find_extremes(&work) && unload_slowest(&work))
        moved = true;
    *effort = work.effort;
    if (moved)
        plan_reseat_loose(of, work.core_of);
    of->memory.failed |= memory.failed;
    pool_free(&memory);
    return moved;
}

static void copy_seats(plan *to, const plan *from)
{
    memcpy(to->loose, from->loose, from->loose_count * sizeof *from->loose);
    memcpy(to->cores.items, from->cores.items, from->cores.count * sizeof *from->cores.items);
}

bool level_plan(plan_search *made, uint32_t budget, double enough, spk_error *err)
{
    plan *of = &made->best, kept = *of;
    double goal = MAX(plan_even_step(of) * GOAL, enough);
    double effort = 0;
    for (uint32_t i = 0; i < of->shared->wires->node_count; i++)
        effort += EFFORT_PER_SYNAPSE * (1 - goal * WORTH / plan_step(of)) *
                  (double)plan_node(of, i)->sparse_synapses;
    if (!of->loose_count || !(effort > 0))
        return true;
    pool scratch = {0};
    kept.loose = POOL_NEW(&scratch, uint32_t, of->loose_count);
    kept.cores.items = POOL_NEW(&scratch, core_plan, of->cores.count);
    bool sound = (!scratch.failed || fail_memory(err)) && search_close(made, err);
    if (sound)
        copy_seats(&kept, of);
    made->best_is_counted = true;
    for (int pass = 0; sound && pass < MOST_PASSES && plan_step(of) > goal * WORTH &&
                       level_cores(of, &made->count.sent, goal, &effort);
         pass++) {
        sound = !of->memory.failed && count_rows(&made->count, of, err);
        made->best_is_counted = plan_step(of) < plan_step(&kept) && standing_of(of).expected_cores <= budget;
        if (made->best_is_counted)
            copy_seats(&kept, of);
        goal = MAX(plan_even_step(of) * GOAL, enough);
    }
    if (!made->best_is_counted)
        copy_seats(of, &kept);
    pool_free(&scratch);
    return of->memory.failed ? fail_memory(err) : sound;
}
