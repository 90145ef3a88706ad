/* Moves single vertices to lower the true cost. Each round looks for promising vertices in parallel, and then
 * moves them one by one on fresh figures. */

#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/sketch.h"

enum { SPARE_TOUCHES = 3, SCATTERED = 24, MOST_TOUCHES = 1000 };
enum { MOST_ROUNDS = 12, WOKEN_PEERS = 3, NEAR_MISS = 2 };

typedef struct touch {
    uint32_t part, pins;
} touch;

/* The parts that a net touches. A part that finds no room here goes uncounted, which only blurs a gain. */
typedef struct touch_list {
    size_t first;
    uint16_t count, room;
    float weight;
} touch_list;

typedef struct refinement {
    const sketch *known;
    partition *state;
    const uint32_t *order;
    touch_list *lists;
    touch *touches;
    tally *tallies;
    uint32_t round;
    bool *on_border, *promising; /* per vertex */
} refinement;

/* A part pulls with the weight of the nets that have another pin in it. */
static void add_net_pulls(const partition *state, uint32_t v, tally *pulls)
{
    const refinement *work = state->objective;
    const uint32_t *nets = work->known->nets, own = state->part[v], end = work->known->first_net[v + 1];
    for (uint32_t i = work->known->first_net[v]; i < end; i++)
        __builtin_prefetch(work->touches + work->lists[nets[i]].first);
    float alone = 0;
    for (uint32_t i = work->known->first_net[v]; i < end;) {
        uint32_t net = nets[i], repeats = 0;
        for (; i < end && nets[i] == net; i++)
            repeats++;
        touch_list list = work->lists[net];
        const touch *touches = work->touches + list.first;
        for (uint32_t k = 0; k < list.count; k++) {
            tally_add(pulls, touches[k].part, list.weight);
            if ((touches[k].part == own) & (touches[k].pins == repeats))
                alone += list.weight;
        }
    }
    pulls->sum[own] -= alone;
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
        if ((float)pins->count <= MIN(SCATTERED * net_weight(graph, net), MOST_TOUCHES))
            list->room = MIN(MIN(size, work->state->parts), pins->count + SPARE_TOUCHES);
        list->weight = net_weight(graph, net);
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

/* The peers are a cheap first look: few of them lie elsewhere if a vertex is deep inside its part. */
static bool looks_like_border(const refinement *work, uint32_t v)
{
    const uint32_t *peers = work->known->peers + (size_t)v * PEERS, *part = work->state->part;
    uint32_t inside = 0, outside = 0;
    for (int i = 0; i < PEERS; i++) {
        inside += part[peers[i]] == part[v] && peers[i] != v;
        outside += part[peers[i]] != part[v];
    }
    return 5 * outside >= 2 * inside;
}

static move propose(const refinement *work, uint32_t v, tally *pulls)
{
    rng random = {(uint64_t)work->round << 32 | v};
    return partition_best_move(work->state, v, rng_below(&random, work->state->parts), pulls);
}

static bool search_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)err;
    const refinement *work = context;
    for (uint32_t i = block * BLOCK; i < block_end(block, work->state->count); i++) {
        uint32_t v = work->order[i];
        if (work->round ? !work->on_border[v] : !looks_like_border(work, v))
            continue;
        float gain = propose(work, v, &work->tallies[worker]).gain;
        work->promising[v] = gain > 0;
        work->on_border[v] = gain >= -NEAR_MISS;
    }
    return true;
}

/* Returns the gain. The peers of a vertex that moved get another look. */
static double move_promising(const refinement *work)
{
    double gain = 0;
    for (uint32_t i = 0; i < work->state->count; i++) {
        uint32_t v = work->order[i];
        if (!work->promising[v])
            continue;
        work->promising[v] = false;
        move best = propose(work, v, work->tallies);
        if (best.gain <= 0)
            continue;
        partition_move(work->state, v, best.to);
        gain += best.gain;
        for (int k = 0; k < WOKEN_PEERS; k++)
            work->on_border[work->known->peers[(size_t)v * PEERS +
                                               (k * (PEERS / WOKEN_PEERS) + work->round) % PEERS]] = true;
    }
    return gain;
}

/* The gain that makes another round worth its time, which grows with the parts that a net touches. */
static double worthwhile_gain(const refinement *work)
{
    double nets = 1, touches = 0;
    for (uint32_t net = 0; net < work->known->graph.net_count; net++) {
        nets += work->lists[net].count > 0;
        touches += work->lists[net].count;
    }
    const double least_share = 3e-4;
    return least_share * touches * touches / nets;
}

static bool run_rounds(refinement *work, const spk_job *job, spk_error *err)
{
    partition *state = work->state;
    double enough = worthwhile_gain(work), gain;
    const double stiffening = 1.2;
    double stiffness = 0.02;
    do {
        partition_set_stiffness(state, stiffness);
        stiffness *= stiffening;
        if (!job_for_each(job, "refine", divide_up(state->count, BLOCK), search_block, work, err))
            return false;
        gain = move_promising(work);
        partition_update_pressure(state);
    } while (++work->round < MOST_ROUNDS && gain > enough);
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
                       .on_border = POOL_NEW(&memory, bool, state->count),
                       .promising = POOL_NEW(&memory, bool, state->count)};
    state->objective = &work;
    state->add_pulls = add_net_pulls;
    state->note_move = move_pins;
    bool ok = memory.failed ? fail_memory(err)
                            : count_touches(&memory, &work, job, err) && run_rounds(&work, job, err) &&
                                  partition_repair(state, work.on_border, job, err);
    pool_free(&memory);
    return ok;
}
