/* The slots of a core depend on how its targets are cut, and the number of parts on what a part costs, so the
 * cut is made in rounds, each with what the one before has shown. */
#include "mapper/plan/slabs.h"

#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/fans.h"
#include "mapper/plan/pack.h"
#include "mapper/plan/run_cost.h"

enum {
    MAX_ROUNDS = 12,
    /* Of an irregular segment, before it is cut like any other. That costs axons, so not if they are short.
     */
    MAX_RECUTS = 4,
    MAX_AXON_RECUTS = 7,
    SMALLEST_PART = 8, /* neurons; below that, clustering has nothing to give */
    /* Guesses from below and from the middle, before any part is priced. */
    LEAST_SYNAPSE_BITS = 6,
    USUAL_SYNAPSE_BITS = 12,
    CORE_BITS = 64 * SPK_MAX_WORDS
};
/* How uneven parts may be when memory binds, and how full they are meant to be. */
static const double LOAD_SLACK = 1.015, AIMED_LOAD = 0.975, AIM_PER_ROUND = 0.01;
/* What a part gives up has sources of its own, so a core takes that of only a few parts. */
static const double FEW_OVERFULL = 0.03;
/* A little excess, in cores per core, is cheaper to move than to cut anew; more so with each round. */
static const double SMALL_EXCESS = 0.004, SMALL_EXCESS_PER_ROUND = 0.008;
/* With more of the slots in use than this, any excess of axons is met with more parts, and more so in each
 * round. */
static const double SLOTS_THAT_BEAR_A_MOVE = 0.7, GROWTH_PER_ROUND = 0.02;
/* A part with this many times the mean load holds hubs if more parts have not helped it. */
static const double LOPSIDED = 2;
/* If each part hears this share of all sources, clustering has found no structure. */
static const double NO_STRUCTURE = 0.45;
/* More cores mean more slots, so each round leaves more room for them. */
static const float SLOT_MARGIN_PER_ROUND = 0.02F;

typedef struct segment_state {
    part_limits wanted; /* with 0 parts, it is cut like a regular segment */
    bool unstructured;  /* then its neurons keep their order, too */
    uint32_t first_core, end_core;
} segment_state;

typedef struct cutting {
    slab_cutter *cutter;
    plan *into;
    neuron_ref *neurons;
    segment_state *states;
    fan_table fans; /* as counted in this round */
    slab_patience patience;
    int round;
    slab_outcome outcome;
} cutting;

bool slab_cutter_start(slab_cutter *cutter, planner *shared, spk_error *err)
{
    *cutter = (slab_cutter){.shared = shared};
    if (!sequence_build(shared->wires, &shared->memory, &cutter->all))
        return fail_memory(err);
    cutter->parts = POOL_NEW(&shared->memory, segment_parts, cutter->all.segments.count);
    if (!cutter->parts)
        return fail_memory(err);
    for (size_t i = 0; i < cutter->all.segments.count; i++) {
        const segment *stretch = &cutter->all.segments.items[i];
        if (stretch->irregular && !parts_prepare(shared, &cutter->all, stretch, &cutter->parts[i], err))
            return false;
    }
    return true;
}

void slab_cutter_free(slab_cutter *cutter)
{
    for (size_t i = 0; cutter->parts && i < cutter->all.segments.count; i++)
        parts_free(&cutter->parts[i]);
}

static part_limits limits_for(const segment *stretch, const segment_parts *parts, double count,
                              double capacity)
{
    uint32_t size = compartment_limit(stretch->delay_bits);
    uint64_t wanted = MAX((uint64_t)ceil(count), divide_up(parts->compartments, size));
    if (wanted > 1 && wanted * SMALLEST_PART > stretch->count)
        return (part_limits){0};
    double even = (double)parts->synapses / (double)wanted;
    return (part_limits){(uint32_t)wanted, size, (uint64_t)MAX(even * LOAD_SLACK, capacity)};
}

static bool start_cutting(cutting *work)
{
    const sequence *all = &work->cutter->all;
    planner *shared = work->cutter->shared;
    plan *into = work->into;
    into->sequence = work->neurons = POOL_NEW(&shared->memory, neuron_ref, all->count);
    work->states = POOL_NEW(&into->memory, segment_state, all->segments.count);

    for (uint32_t i = 0; i < shared->wires->node_count; i++) {
        const node *at = plan_node(into, i);
        if (at->tiled || at->pop->host || into->addresses[i].by_pixel || into->addresses[i].atoms == 1)
            continue;
        into->addresses[i].rank = POOL_NEW(&shared->memory, uint32_t, at->pop->size);
        into->addresses[i].neuron = POOL_NEW(&shared->memory, uint32_t, at->pop->size);
    }
    if (shared->memory.failed || into->memory.failed)
        return false;
    for (size_t i = 0; i < all->segments.count; i++) {
        const segment_parts *parts = &work->cutter->parts[i];
        if (all->segments.items[i].irregular)
            work->states[i].wanted = limits_for(&all->segments.items[i], parts,
                                                (double)parts->synapses * LEAST_SYNAPSE_BITS / CORE_BITS,
                                                (double)CORE_BITS / USUAL_SYNAPSE_BITS);
    }
    return true;
}

/* Groups follow the sequence, so that their members share a core and have like targets. */
static bool rank_neurons(cutting *work)
{
    uint32_t *ranked = POOL_NEW(&work->into->memory, uint32_t, work->cutter->shared->wires->node_count);
    for (uint32_t i = 0; ranked && i < work->cutter->all.count; i++) {
        neuron_ref ref = work->neurons[i];
        const address *known = &work->into->addresses[ref.population];
        if (known->rank) {
            known->rank[ref.neuron] = ranked[ref.population];
            known->neuron[ranked[ref.population]++] = ref.neuron;
        }
    }
    return ranked;
}

static bool order_neurons(cutting *work, spk_error *err)
{
    const sequence *all = &work->cutter->all;
    for (size_t i = 0; i < all->segments.count; i++) {
        const segment *stretch = &all->segments.items[i];
        segment_parts *parts = &work->cutter->parts[i];
        if (work->states[i].wanted.parts &&
            !parts_cut(work->cutter->shared, parts, work->states[i].wanted, err))
            return false;
        for (uint32_t j = 0; j < stretch->count; j++)
            work->neurons[stretch->first + j] =
                all->neurons[stretch->first +
                             (parts->part_start && !work->states[i].unstructured ? parts->order[j] : j)];
    }
    return rank_neurons(work) || fail_memory(err);
}

/* Until there are counts from a round before, those of this round serve as they grow. */
static bool reset_fans(cutting *work)
{
    work->fans = fans_create(work->cutter->shared);
    if (work->fans && !work->round)
        fans_adopt(work->into, work->fans);
    return work->fans;
}

static bool price_part(void *context, size_t index, int worker, spk_error *err)
{
    const cutting *work = context;
    const plan *into = work->into;
    core_plan *core = &into->cores.items[index];
    workspace *space = &into->shared->spaces[worker];
    piece *part = plan_piece(into, core->first_piece);
    if (!price_runs(into, core, NULL, space, &part->cost))
        return fail_memory(err);
    part->cost.use[SPK_INPUT_AXONS] *= part->scale.of[SPK_INPUT_AXONS];
    fans_count(work->fans, &space->rows);
    return true;
}

static bool seat_parts(cutting *work, spk_error *err)
{
    plan *into = work->into;
    const sequence *all = &work->cutter->all;
    for (size_t i = 0; i < all->segments.count; i++) {
        segment_state *state = &work->states[i];
        const uint32_t *start = work->cutter->parts[i].part_start;
        state->first_core = (uint32_t)into->cores.count;
        for (uint32_t part = 0; state->wanted.parts > 1 && part < state->wanted.parts; part++) {
            piece run = new_run(into->shared, all->segments.items[i].first + start[part],
                                start[part + 1] - start[part]);
            if (run.count && plan_add_core(into) != NONE)
                plan_add_piece(into, (uint32_t)into->cores.count - 1, run);
        }
        state->end_core = (uint32_t)into->cores.count;
    }
    if (into->memory.failed)
        return fail_memory(err);
    return job_for_each(into->shared->job, "pack", into->cores.count, price_part, work, err);
}

static bool short_of_axons(const core_plan *core)
{
    return core_pressure(core) > SPK_WORDS;
}

static void close_core(cutting *work, size_t index)
{
    plan *into = work->into;
    const core_plan *core = &into->cores.items[index];
    into->memory.failed |= !find_run_sources(into, core, NULL, into->shared->spaces);
    fans_count(work->fans, &into->shared->spaces->rows);
    if (index >= (short_of_axons(core) ? MIN(work->patience.for_axons, work->patience.for_any)
                                       : work->patience.for_any))
        work->outcome = SLABS_TOO_MANY;
}

static bool seat_other_segments(cutting *work, spk_error *err)
{
    plan *into = work->into;
    const sequence *all = &work->cutter->all;
    size_t open = into->cores.count;
    for (size_t i = 0; i < all->segments.count; i++) {
        const segment *stretch = &all->segments.items[i];
        piece run =
            new_run(into->shared, stretch->first, work->states[i].wanted.parts > 1 ? 0 : stretch->count);
        run.scale.of[SPK_OUTPUT_SLOTS] += SLOT_MARGIN_PER_ROUND * (float)work->round;
        for (bool closed = open == into->cores.count; run.count && work->outcome == SLABS_DONE;
             closed = true) {
            if (closed && open < into->cores.count)
                close_core(work, open++);
            pack_run_start(into, &run, closed);
            if (into->memory.failed)
                return fail_memory(err);
            if (open + 1 < into->cores.count)
                close_core(work, open++);
            const core_plan *last = &into->cores.items[open];
            if (MAX(core_load(last, SPK_WORDS), core_load(last, SPK_INPUT_AXONS)) > 1)
                work->outcome = SLABS_STUCK;
            if (!job_report(into->shared->job, "pack", stretch->first + stretch->count - run.count,
                            all->count, err))
                return false;
        }
    }
    if (open < into->cores.count && work->outcome == SLABS_DONE)
        close_core(work, open);
    return true;
}

typedef struct balance {
    double cores, load, words, slots; /* in cores */
    double excess, axon_excess;       /* the load over 1, and that of it which axons or slots cause */
    double peak, overfull;
    double messages;
} balance;

static balance weigh_cores(const plan *of, size_t first, size_t end)
{
    balance sum = {.cores = (double)(end - first)};
    for (size_t i = first; i < end; i++) {
        const core_plan *core = &of->cores.items[i];
        double load = core_peak_load(core);
        sum.load += load;
        sum.overfull += load > 1;
        sum.peak = MAX(sum.peak, load);
        sum.slots += core_load(core, SPK_OUTPUT_SLOTS);
        sum.words += core_load(core, SPK_WORDS);
        sum.excess += MAX(0, load - 1);
        sum.axon_excess += short_of_axons(core) ? MAX(0, load - 1) : 0;
        sum.messages += core->cost.messages;
    }
    return sum;
}

/* Returns whether the cores must be cut again. */
static bool review_excess(cutting *work, const balance *sum)
{
    if ((sum->axon_excess > sum->excess / 2 && sum->cores + sum->excess > (double)work->patience.for_axons) ||
        sum->words > (double)work->patience.for_any)
        work->outcome = SLABS_TOO_MANY;
    return sum->excess > (SMALL_EXCESS + SMALL_EXCESS_PER_ROUND * work->round) * sum->cores;
}

static bool review_parts(cutting *work, size_t index)
{
    segment_state *state = &work->states[index];
    const segment_parts *parts = &work->cutter->parts[index];
    balance sum = weigh_cores(work->into, state->first_core, state->end_core);
    /* Neurons that move to another core take more slots of their senders than they free. */
    bool tight = sum.axon_excess > 0 && sum.slots > SLOTS_THAT_BEAR_A_MOVE * sum.cores;
    bool many = sum.overfull > work->round + FEW_OVERFULL * sum.cores;
    if (!review_excess(work, &sum) && !tight && !many)
        return false;
    bool axons = sum.axon_excess > sum.excess / 2;
    double count = axons ? MAX(sum.load, sum.cores * MIN(sum.peak, 1 + sum.excess / sum.cores +
                                                                       GROWTH_PER_ROUND * work->round))
                         : sum.words / (AIMED_LOAD - AIM_PER_ROUND * work->round);
    count = MAX(count, state->wanted.parts + (work->round || axons));
    /* Even parts share out the axons. But the last of very even ones can be ragged, and then slack helps. */
    bool lopsided = sum.peak > LOPSIDED * sum.load / sum.cores;
    double capacity = axons && !lopsided ? 0 : (double)parts->synapses / sum.words / LOAD_SLACK / LOAD_SLACK;
    state->unstructured =
        sum.cores >= SMALLEST_PART && sum.messages > NO_STRUCTURE * sum.cores * (double)parts->sources;

    if (state->unstructured || (lopsided && work->round > 1) ||
        work->round >= (axons || tight ? MAX_AXON_RECUTS : MAX_RECUTS))
        state->wanted = (part_limits){0};
    else
        state->wanted = limits_for(&work->cutter->all.segments.items[index], parts, count, capacity);
    return true;
}

static bool review(cutting *work)
{
    size_t segments = work->cutter->all.segments.count;
    balance others =
        weigh_cores(work->into, segments ? work->states[segments - 1].end_core : 0, work->into->cores.count);
    bool again = review_excess(work, &others);
    for (size_t i = 0; i < segments; i++)
        again |= review_parts(work, i);
    return again;
}

bool cut_slabs(slab_cutter *cutter, plan *into, slab_patience patience, slab_outcome *outcome, spk_error *err)
{
    cutting work = {.cutter = cutter, .into = into, .patience = patience, .outcome = SLABS_DONE};
    if (!start_cutting(&work))
        return fail_memory(err);
    for (; work.round < MAX_ROUNDS && work.outcome == SLABS_DONE; work.round++) {
        into->cores.count = into->pieces.count = 0;
        if (!reset_fans(&work))
            return fail_memory(err);
        if (!order_neurons(&work, err) || !seat_parts(&work, err) || !seat_other_segments(&work, err))
            return false;
        into->chips = MAX(into->chips, (double)divide_up(into->cores.count, SPK_CORES_PER_CHIP));
        fans_adopt(into, work.fans);
        if (work.outcome == SLABS_DONE && !review(&work))
            break;
    }
    *outcome = work.outcome;
    return !into->memory.failed || fail_memory(err);
}
