/* First an auction, after Bertsekas: a part that is too big evicts the node that loses least by leaving, and
 * raises its price, so the excess finds a cheap way to the parts with room. Then plain moves and swaps settle
 * what is left. */
#include "mapper/graph/rebalance.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"

typedef struct bidder {
    uint32_t node;
    float bid;
} bidder;

typedef struct rebalancing {
    partition *state;
    uint32_t *first, *next, *previous; /* each part's nodes, linked */
    node_move *best_move;              /* per node: as it was last found, without prices */
    uint32_t *evictions;               /* per part */
    float *price;                      /* per part, for a unit of size */
    bidder *bidders;                   /* of the part that is evicting */
    uint32_t bidder_count;
} rebalancing;

static double excess(const partition *state, uint32_t part)
{
    return state->fill[part].of[SIZE] - state->limit.of[SIZE];
}

static void link_node(rebalancing *work, uint32_t v)
{
    uint32_t *first = &work->first[work->state->part[v]];
    work->previous[v] = NO_NODE;
    work->next[v] = *first;
    if (*first != NO_NODE)
        work->previous[*first] = v;
    *first = v;
}

static void relocate(rebalancing *work, uint32_t v, uint32_t to)
{
    uint32_t before = work->previous[v], after = work->next[v];
    *(before == NO_NODE ? &work->first[work->state->part[v]] : &work->next[before]) = after;
    if (after != NO_NODE)
        work->previous[after] = before;
    partition_move(work->state, v, to);
    link_node(work, v);
}

static uint32_t emptiest_part(const partition *state)
{
    uint32_t best = 0;
    for (uint32_t p = 1; p < state->parts; p++)
        if (state->fill[p].of[SIZE] < state->fill[best].of[SIZE])
            best = p;
    return best;
}

/* What the node would gain for each unit of its size, after the price of the new part. */
static float bid(const rebalancing *work, uint32_t v, node_move choice)
{
    const partition *state = work->state;
    bulk load = {.of[LOAD] = state->bulks[v].of[LOAD]};
    double penalty =
        partition_penalty(state, choice.to, &load, 1) + partition_penalty(state, state->part[v], &load, -1);
    return (float)((choice.gain - penalty) / state->bulks[v].of[SIZE]) - work->price[choice.to];
}

/* Among the parts that pull the node, and the emptiest. Returns its bid. */
static float find_best_move(rebalancing *work, uint32_t v, uint32_t emptiest)
{
    const partition *state = work->state;
    key_sums *pulls = state->pulls;
    uint32_t own = state->part[v];
    float best = -INFINITY;
    state->add_pulls(state, v, pulls);
    pulls->keys[pulls->count] = emptiest;
    for (uint32_t i = 0; i <= pulls->count; i++) {
        node_move choice = {pulls->keys[i], pulls->sum[pulls->keys[i]] - pulls->sum[own]};
        float value = choice.to == own ? -INFINITY : bid(work, v, choice);
        if (value > best) {
            best = value;
            work->best_move[v] = choice;
        }
    }
    sums_clear(pulls);
    return best;
}

static void find_best_moves(rebalancing *work, uint32_t part, uint32_t emptiest)
{
    for (uint32_t v = work->first[part]; v != NO_NODE; v = work->next[v]) {
        work->best_move[v] = (node_move){emptiest, -INFINITY};
        find_best_move(work, v, emptiest);
    }
}

static void list_bidders(rebalancing *work, uint32_t part)
{
    work->bidder_count = 0;
    for (uint32_t v = work->first[part]; v != NO_NODE; v = work->next[v])
        if (work->best_move[v].gain > -INFINITY)
            work->bidders[work->bidder_count++] = (bidder){v, bid(work, v, work->best_move[v])};
}

static bidder *highest_bidder(const rebalancing *work)
{
    bidder *highest = work->bidders;
    for (bidder *other = highest; other < work->bidders + work->bidder_count; other++)
        highest = other->bid > highest->bid ? other : highest;
    return highest;
}

/* Bids go stale as nodes leave. So all of a part's are found again, at intervals that double, and the highest
 * is found again before it is accepted. */
static void evict(rebalancing *work, uint32_t part, uint32_t emptiest, float step)
{
    enum { MOST_RETRIES = 8 };
    const float markup = 1.02F; /* for graphs whose weights dwarf the step */
    uint32_t evictions = work->evictions[part]++, period = work->state->count / work->state->parts / 16 + 32;
    if (!work->bidder_count || (evictions % period == 0 && __builtin_popcount(evictions / period) == 1)) {
        find_best_moves(work, part, emptiest);
        list_bidders(work, part);
    }
    for (int retries = 0;; retries++) {
        bidder *highest = highest_bidder(work), stale = *highest;
        highest->bid = find_best_move(work, stale.node, emptiest);
        if (highest->bid + step < stale.bid && retries < MOST_RETRIES)
            continue;
        node_move choice = work->best_move[stale.node];
        work->price[part] = MAX(work->price[part], -highest->bid) * markup + step;
        relocate(work, stale.node, choice.to);
        work->best_move[stale.node] = (node_move){part, -choice.gain};
        *highest = work->bidders[--work->bidder_count];
        return;
    }
}

static bool auction(rebalancing *work, const spk_job *job, spk_error *err)
{
    enum { ROUNDS = 400 };
    const partition *state = work->state;
    /* Small steps find cheap ways, and growing ones end a price war. */
    const double first_step = 3, growth = 1.05;
    double step = first_step * state->stiffness.of[SIZE];
    bool busy = true;
    for (int round = 0; busy && round < ROUNDS; round++, step *= growth) {
        if (!job_report(job, "balance", round, ROUNDS, err))
            return false;
        busy = false;
        uint32_t emptiest = emptiest_part(state);
        for (uint32_t p = 0; p < state->parts; p++) {
            if (excess(state, p) > 0)
                list_bidders(work, p);
            while (excess(state, p) > 0) {
                if (excess(state, emptiest) >= 0)
                    emptiest = emptiest_part(state);
                evict(work, p, emptiest, (float)step);
                busy = true;
            }
        }
    }
    return true;
}

static uint32_t node_of_size(const rebalancing *work, uint32_t from, double size)
{
    while (from != NO_NODE && work->state->bulks[from].of[SIZE] != size)
        from = work->next[from];
    return from;
}

/* Gathers room for a node of size 2 where no part has more than 1 to spare. */
static bool gather_room(rebalancing *work)
{
    const partition *state = work->state;
    uint32_t giver = NO_NODE, taker = NO_NODE, from_full_part = NO_NODE;
    for (uint32_t p = 0; p < state->parts; p++) {
        uint32_t small = node_of_size(work, work->first[p], 1);
        bool has_room = excess(state, p) < 0;
        if (has_room && small != NO_NODE && giver == NO_NODE)
            giver = small;
        else if (has_room)
            taker = p;
        else if (small != NO_NODE && node_of_size(work, work->next[small], 1) != NO_NODE)
            from_full_part = small;
    }
    giver = giver == NO_NODE ? from_full_part : giver;
    if (giver == NO_NODE || taker == NO_NODE)
        return false;
    relocate(work, giver, taker);
    return true;
}

static bool settle_size(rebalancing *work, uint32_t part)
{
    const partition *state = work->state;
    while (excess(state, part) > 0) {
        uint32_t to = emptiest_part(state), small = node_of_size(work, work->first[part], 1);
        double room = -excess(state, to);
        uint32_t back = node_of_size(work, work->first[to], 1);
        if (small != NO_NODE || room >= 2) {
            relocate(work, small != NO_NODE ? small : work->first[part], to);
        } else if (back != NO_NODE) {
            relocate(work, work->first[part], to);
            relocate(work, back, part);
        } else if (!gather_room(work)) {
            return false;
        }
    }
    return true;
}

static bool run_rebalancing(rebalancing *work, const spk_job *job, spk_error *err)
{
    const partition *state = work->state;
    memset(work->first, 0xff, state->parts * sizeof *work->first);
    for (uint32_t v = state->count; v-- > 0;)
        link_node(work, v);
    if (!auction(work, job, err))
        return false;
    for (uint32_t p = 0; p < state->parts; p++)
        if (!settle_size(work, p))
            return fail_as(err, SPK_NO_FIT, "%u parts of %.0f compartments cannot hold these pairs",
                           state->parts, state->limit.of[SIZE]);
    return true;
}

bool rebalance(partition *state, const node_move *best_moves, const spk_job *job, spk_error *err)
{
    pool memory = {0};
    rebalancing work = {.state = state,
                        .first = POOL_NEW(&memory, uint32_t, state->parts),
                        .next = POOL_NEW(&memory, uint32_t, state->count),
                        .previous = POOL_NEW(&memory, uint32_t, state->count),
                        .best_move = POOL_NEW(&memory, node_move, state->count),
                        .evictions = POOL_NEW(&memory, uint32_t, state->parts),
                        .price = POOL_NEW(&memory, float, state->parts),
                        .bidders = POOL_NEW(&memory, bidder, state->count)};
    for (uint32_t v = 0; !memory.failed && v < state->count; v++)
        work.best_move[v] = best_moves ? best_moves[v] : (node_move){NO_NODE, -INFINITY};
    bool ok = memory.failed ? fail_memory(err) : run_rebalancing(&work, job, err);
    pool_free(&memory);
    return ok;
}
