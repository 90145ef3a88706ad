/* Moves single vertices to lower the true cost.
 *
 * That cost is flat: a net is paid for until its last pin leaves a part. So the first rounds also charge a
 * little for the second pin, the third and so on, which drains the parts that a net barely touches. Each
 * round looks for promising vertices in parallel, and then moves them one by one on fresh figures. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/sketch.h"

enum { FEW_PINS = 32, SPARE_TOUCHES = 3, SCATTERED = 24, LONGEST_SLEEP = 40 };

typedef struct touch {
    uint32_t part, pins;
} touch;

/* The parts that a net touches. A part that finds no room here goes uncounted, which only blurs a gain. */
typedef struct touch_list {
    size_t first;
    uint32_t count, room;
} touch_list;

typedef struct refinement {
    const sketch *known;
    partition *state;
    const uint32_t *order;
    touch_list *lists;
    touch *touches;
    tally *tallies;
    float discount[FEW_PINS + 1]; /* what a pin saves by joining so many others */
    float temperature, unit;
    uint32_t round;
    uint8_t *sleep; /* by place in the order; 0 after the search for a vertex that is promising */
} refinement;

static void add_net_pulls(const partition *state, uint32_t v, tally *pulls)
{
    const refinement *work = state->objective;
    const sketch *known = work->known;
    uint32_t own = state->part[v];
    for (uint32_t i = known->first_net[v], end = known->first_net[v + 1]; i < end;) {
        uint32_t net = known->nets[i], repeats = 0;
        for (; i < end && known->nets[i] == net; i++)
            repeats++;
        float weight = net_weight(&known->graph, net);
        const touch *touches = work->touches + work->lists[net].first;
        for (uint32_t k = 0, count = work->lists[net].count; k < count; k++) {
            uint32_t others = touches[k].pins - (touches[k].part == own ? repeats : 0);
            tally_add(pulls, touches[k].part, weight * work->discount[MIN(others, FEW_PINS)]);
        }
    }
}

static void move_pin(touch_list *list, touch *touches, uint32_t from, uint32_t to)
{
    bool joined = false;
    for (uint32_t k = list->count; k-- > 0;) {
        joined |= touches[k].part == to;
        touches[k].pins += (touches[k].part == to) - (touches[k].part == from);
        if (!touches[k].pins)
            touches[k] = touches[--list->count];
    }
    if (!joined && list->count < list->room)
        touches[list->count++] = (touch){to, 1};
}

static void move_pins(const partition *state, uint32_t v, uint32_t to)
{
    const refinement *work = state->objective;
    for (uint32_t i = work->known->first_net[v]; i < work->known->first_net[v + 1]; i++) {
        touch_list *list = &work->lists[work->known->nets[i]];
        move_pin(list, work->touches + list->first, state->part[v], to);
    }
}

/* Sizes the lists on the first visit, and fills them on the second. */
static bool count_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)err;
    const refinement *work = context;
    const hypergraph *graph = &work->known->graph;
    tally *pins = &work->tallies[worker];
    for (uint32_t net = block * BLOCK; net < block_end(block, graph->net_count); net++) {
        touch_list *list = &work->lists[net];
        uint32_t size = net_size(graph, net);
        if (size < 2 || (work->touches && !list->room))
            continue;
        for (uint32_t i = graph->net_start[net]; i < graph->net_start[net + 1]; i++)
            tally_add(pins, work->state->part[graph->pins[i]], 1);
        /* A net that is all over the place would take most of the time, and guide nothing. */
        if (pins->count <= SCATTERED * net_weight(graph, net))
            list->room = MIN(MIN(size, work->state->parts), pins->count + SPARE_TOUCHES);
        for (uint32_t k = 0; work->touches && k < pins->count; k++)
            work->touches[list->first + list->count++] =
                (touch){pins->keys[k], (uint32_t)pins->sum[pins->keys[k]]};
        tally_clear(pins);
    }
    return true;
}

static bool count_touches(pool *memory, refinement *work, const spk_job *job, spk_error *err)
{
    uint32_t nets = work->known->graph.net_count;
    if (!job_for_each(job, "refine", divide_up(nets, BLOCK), count_block, work, err))
        return false;
    size_t total = 0;
    for (uint32_t net = 0; net < nets; net++) {
        work->lists[net].first = total;
        total += work->lists[net].room;
    }
    work->touches = POOL_NEW(memory, touch, total);
    return work->touches ? job_for_each(job, "refine", divide_up(nets, BLOCK), count_block, work, err)
                         : fail_memory(err);
}

/* The best move of a vertex in this round, if annealing accepts it with `margin` to help. */
static move propose(const refinement *work, uint32_t v, tally *pulls, float *needed)
{
    rng random = {hash_mix(work->round, (uint64_t)v << 16)};
    *needed = -work->temperature * tolerated_loss((uint32_t)rng_next(&random));
    return partition_best_move(work->state, v, rng_below(&random, work->state->parts), pulls);
}

static bool search_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)err;
    const refinement *work = context;
    for (uint32_t i = block * BLOCK; i < block_end(block, work->state->count); i++) {
        if (work->sleep[i] > 1) {
            work->sleep[i]--;
            continue;
        }
        float needed;
        move best = propose(work, work->order[i], &work->tallies[worker], &needed);
        float doubt = -best.gain / work->unit;
        work->sleep[i] =
            best.gain + 0.3 * work->unit >= needed ? 0 : 1 + (uint8_t)MIN(0.5 * doubt * doubt, LONGEST_SLEEP);
    }
    return true;
}

static void move_promising(const refinement *work)
{
    for (uint32_t i = 0; i < work->state->count; i++) {
        if (work->sleep[i])
            continue;
        float needed;
        move best = propose(work, work->order[i], work->tallies, &needed);
        if (best.gain > needed)
            partition_move(work->state, work->order[i], best.to);
    }
    partition_update_pressure(work->state);
}

static void set_smoothing(refinement *work, float smoothing)
{
    for (int others = 1; others < FEW_PINS; others++)
        work->discount[others] = 1 - smoothing / (float)others;
    work->discount[FEW_PINS] = 1;
    for (int others = 1; others < FEW_PINS; others++)
        work->discount[others] += smoothing / FEW_PINS;
}

static bool run_rounds(refinement *work, const spk_job *job, spk_error *err)
{
    const uint32_t rounds = 16;
    partition *state = work->state;
    work->unit = 1;
    for (work->round = 0; work->round < rounds; work->round++) {
        float left = (float)(rounds - 1 - work->round) / (float)rounds;
        set_smoothing(work, 0.6 * left);
        work->temperature = 0.3 * work->unit * left;
        partition_set_stiffness(state, work->unit * (0.02 + 0.1 * (1 - left) * (1 - left)));
        if (!job_for_each(job, "refine", divide_up(state->count, BLOCK), search_block, work, err))
            return false;
        move_promising(work);
    }
    return true;
}

bool refine_parts(const sketch *known, const uint32_t *order, partition *state, const spk_job *job,
                  spk_error *err)
{
    pool memory = {0};
    refinement work = {.known = known,
                       .state = state,
                       .order = order,
                       .lists = POOL_NEW(&memory, touch_list, known->graph.net_count),
                       .tallies = tallies_create(&memory, job_threads(job), state->parts),
                       .sleep = POOL_NEW(&memory, uint8_t, state->count)};
    state->objective = &work;
    state->add_pulls = add_net_pulls;
    state->note_move = move_pins;
    bool ok = memory.failed ? fail_memory(err)
                            : count_touches(&memory, &work, job, err) && run_rounds(&work, job, err) &&
                                  partition_repair(state, job, err);
    pool_free(&memory);
    return ok;
}
