/* Size-constrained label propagation: each vertex on a border moves to the part that lowers connectivity
 * most. A round takes the vertices in batches that are spread over the graph, so that those of one batch
 * hardly affect each other. Their gains are found in parallel. Then they choose one by one, as the parts
 * fill, and the connectivity sets are brought up to date in parallel. */
#include "mapper/cluster/refine.h"

#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/chip_pull.h"
#include "mapper/graph/rebalance.h"

enum { MOST_ROUNDS = 12, MOST_STUCK_ROUNDS = 3, BATCHES = 8, OPTIONS = 3 };
/* A vertex stays on the border while its best move loses at most NEAR_MISS. One that moves puts WOKEN_PEERS
 * of its peers there. */
enum { NEAR_MISS = 2, WOKEN_PEERS = 3 };
/* A task is a stretch of the order. Long ones reuse their nets while they are in the cache. */
enum { SHORTEST_STRETCH = 64, LONGEST_STRETCH = 512, FEWEST_STRETCHES = 4 * BATCHES };

/* A vertex's best moves. Their gains leave out the penalties, which change until it is its turn. */
typedef struct proposal {
    uint32_t vertex, own;
    bulk room; /* a copy, which spares the serial step a cache miss */
    node_move options[OPTIONS];
} proposal;

typedef struct refinement {
    const incidence *links;
    const embedding *space;
    partition *state;
    const uint32_t *order;
    connectivity table;
    chip_pull chips;
    float haste;
    key_sums *worker_sums, *chip_sums; /* by worker */
    float (*prices)[MEASURES];         /* per part: partition_price, as the batch began */
    bool *on_border;                   /* per vertex */
    node_move *best_moves;             /* per vertex: as it was last found */
    uint32_t stretch, stretches;       /* the length of one, and how many a batch has */
    uint32_t round, batch, net_ranges;
    bool stuck; /* some part stays too full, so all its vertices look for a way out */
    proposal *proposals;
    uint32_t *proposal_counts; /* per stretch */
    made_move *moves;
    uint32_t move_count;
} refinement;

static void add_net_pulls(const partition *state, uint32_t v, key_sums *pulls)
{
    connectivity_pull(state->objective, v, state->part[v], pulls);
}

static void move_pins(const partition *state, uint32_t v, uint32_t to)
{
    connectivity_move(state->objective, (made_move){v, state->part[v], to}, 0, UINT32_MAX);
}

/* The load that a part may have, given how coarse its vertices are. */
static double most_load(const refinement *work)
{
    const partition *state = work->state;
    const double precision = 0.01 * sqrt((double)work->haste);
    return state->limit.of[LOAD] + MAX(precision * state->limit.of[LOAD], state->mean.of[LOAD]);
}

/* The peers are a cheap first look: few of them lie elsewhere if a vertex is deep inside its part. */
static bool looks_like_border(const refinement *work, uint32_t v)
{
    const uint32_t *peers = peers_of(work->space, v), *part = work->state->part;
    uint32_t inside = 0, outside = 0;
    for (int i = 0; i < PEERS; i++) {
        inside += part[peers[i]] == part[v] && peers[i] != v;
        outside += part[peers[i]] != part[v];
    }
    return 5 * outside >= 2 * inside;
}

static float gain_with_penalties(const partition *state, const proposal *offer, int option)
{
    node_move plain = offer->options[option];
    return plain.gain - (float)(partition_penalty(state, plain.to, &offer->room, 1) +
                                partition_penalty(state, offer->own, &offer->room, -1));
}

static float pull_of(const refinement *work, const key_sums *pulls, const key_sums *by_chip, uint32_t part)
{
    return pulls->sum[part] + (work->chips.chip_of ? by_chip->sum[work->chips.chip_of[part]] : 0);
}

/* Lists the best moves, among the parts that pull and one at random. Returns the gain of the first. */
static float list_options(const refinement *work, uint32_t v, int worker, proposal *offer)
{
    const partition *state = work->state;
    const uint32_t own = state->part[v];
    rng random = {(uint64_t)work->round << 32 | v};
    *offer = (proposal){.vertex = v, .own = own, .room = state->bulks[v]};
    key_sums *pulls = &work->worker_sums[worker], *by_chip = &work->chip_sums[worker];
    connectivity_pull(&work->table, v, own, pulls);
    if (work->chips.chip_of)
        chip_pull_sum(&work->chips, v, by_chip);
    node_move *options = offer->options;
    float values[OPTIONS], own_pull = pull_of(work, pulls, by_chip, own);
    for (int k = 0; k < OPTIONS; k++) {
        options[k] = (node_move){own, -INFINITY};
        values[k] =
            own_pull + (float)partition_penalty(state, own, &offer->room, -1) - NEAR_MISS / work->haste;
    }
    /* Most parts pull alike, and their penalties take long to compare. So each must first pass by its prices.
     */
    const float near_tie = 0.25F, size = (float)offer->room.of[SIZE], load = (float)offer->room.of[LOAD];
    pulls->keys[pulls->count] = rng_below(&random, state->parts);
    for (uint32_t i = 0; i <= pulls->count; i++) {
        uint32_t to = pulls->keys[i];
        float pull = pull_of(work, pulls, by_chip, to);
        float least_penalty = size * work->prices[to][SIZE] + load * work->prices[to][LOAD];
        if (pull - MAX(near_tie, least_penalty) <= values[OPTIONS - 1] || to == own)
            continue;
        float value = pull - (float)partition_penalty(state, to, &offer->room, 1);
        for (int k = OPTIONS; k-- > 0 && value > values[k];) {
            if (k + 1 < OPTIONS) {
                values[k + 1] = values[k];
                options[k + 1] = options[k];
            }
            values[k] = value;
            options[k] = (node_move){to, pull - own_pull};
        }
    }
    sums_clear(pulls);
    sums_clear(by_chip);
    return gain_with_penalties(state, offer, 0);
}

/* Neighbours in the order lie far apart in memory, and each read leads to the next. So the vertices after
 * this one are each prefetched one step further. */
PREFETCHER void look_ahead(const refinement *work, const uint32_t *next, size_t left)
{
    if (left <= PULL_STEPS)
        return;
    __builtin_prefetch(&work->state->bulks[next[PULL_STEPS]]);
    __builtin_prefetch(&work->state->part[next[PULL_STEPS]]);
    __builtin_prefetch(&work->best_moves[next[PULL_STEPS]]);
    connectivity_look_ahead(&work->table, next);
    if (work->chips.chip_of)
        chip_pull_look_ahead(&work->chips, next);
}

static bool seeks_move(const refinement *work, uint32_t v)
{
    const partition *state = work->state;
    return (work->stuck && state->fill[state->part[v]].of[LOAD] > most_load(work)) ||
           (work->round ? work->on_border[v] : looks_like_border(work, v));
}

static bool propose_stretch(void *context, size_t index, int worker, spk_error *err)
{
    (void)err;
    enum { AHEAD = 8 };
    const refinement *work = context;
    size_t first = (index * BATCHES + work->batch) * work->stretch, count = 0;
    uint32_t seekers[LONGEST_STRETCH];
    for (size_t place = first, end = MIN(first + work->stretch, work->state->count); place < end; place++) {
        if (!work->round && place + AHEAD < end) {
            __builtin_prefetch(peers_of(work->space, work->order[place + AHEAD]));
            __builtin_prefetch(peers_of(work->space, work->order[place + AHEAD]) + PEERS - 1);
        }
        if (seeks_move(work, work->order[place]))
            seekers[count++] = work->order[place];
    }
    proposal *next = work->proposals + index * work->stretch;
    for (size_t i = 0; i < count; i++) {
        uint32_t v = seekers[i];
        look_ahead(work, seekers + i, count - i);
        work->on_border[v] = list_options(work, v, worker, next) >= -NEAR_MISS / work->haste;
        work->best_moves[v] = next->options[0];
        next += work->on_border[v];
    }
    work->proposal_counts[index] = next - (work->proposals + index * work->stretch);
    return true;
}

/* Makes the best move, if it still gains, and returns the gain. */
static float decide(refinement *work, const proposal *offer)
{
    const uint32_t v = offer->vertex, own = offer->own;
    node_move best = {NO_NODE, 0};
    for (int k = 0; k < OPTIONS; k++) {
        node_move option = {offer->options[k].to, gain_with_penalties(work->state, offer, k)};
        best = option.gain > best.gain ? option : best;
    }
    if (best.to == NO_NODE)
        return 0;
    work->moves[work->move_count++] = (made_move){v, own, best.to};
    work->best_moves[v] = (node_move){own, -offer->options[0].gain};
    partition_move(work->state, v, best.to);
    chip_pull_move(&work->chips, v, best.to);
    const uint32_t *peers = peers_of(work->space, v);
    for (int k = 0; k < WOKEN_PEERS; k++)
        work->on_border[peers[(k * (PEERS / WOKEN_PEERS) + work->round) % PEERS]] = true;
    return best.gain;
}

static bool update_nets(void *context, size_t range, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const refinement *work = context;
    uint64_t nets = work->links->graph.net_count;
    for (uint32_t i = 0; i < work->move_count; i++)
        connectivity_move(&work->table, work->moves[i], nets * range / work->net_ranges,
                          nets * (range + 1) / work->net_ranges);
    return true;
}

static bool run_round(refinement *work, double *gain, const spk_job *job, spk_error *err)
{
    enum { MOVES_PER_RANGE = 64 };
    *gain = 0;
    for (work->batch = 0; work->batch < BATCHES; work->batch++) {
        for (uint32_t p = 0; p < work->state->parts; p++)
            for (int m = 0; m < MEASURES; m++)
                work->prices[p][m] = (float)partition_price(work->state, p, m);
        if (!job_for_each(job, "refine", work->stretches, propose_stretch, work, err))
            return false;
        work->move_count = 0;
        for (size_t index = 0; index < work->stretches; index++)
            for (uint32_t i = 0; i < work->proposal_counts[index]; i++)
                *gain += decide(work, &work->proposals[index * work->stretch + i]);
        work->net_ranges = MIN(work->move_count / MOVES_PER_RANGE + 1, (uint32_t)job_threads(job));
        if (!job_for_each(job, "refine", work->net_ranges, update_nets, work, err))
            return false;
    }
    return true;
}

/* The gain that makes another round worth its time, which grows with the parts that a net touches, and with
 * its pins where those are many. */
static double worthwhile_gain(const refinement *work, double touches, double nets)
{
    const double least_share = 3e-4, many_pins = 64;
    double pins = work->links->first_net[work->state->count];
    return least_share * touches * touches / nets * MAX(1, pins / nets / many_pins);
}

/* Emptying a part saves all its touches. So the penalty for a given share of excess grows with those. */
static double first_stiffness(const partition *state, double touches)
{
    const double least = 0.03, per_touch = 3;
    return MAX(least, per_touch * touches / state->count * state->parts / state->count);
}

static double worst_excess(const refinement *work)
{
    const partition *state = work->state;
    double fullest = 0;
    for (uint32_t p = 0; p < state->parts; p++)
        fullest = MAX(fullest, state->fill[p].of[LOAD]);
    return fullest - most_load(work);
}

static bool run_rounds(refinement *work, const spk_job *job, spk_error *err)
{
    partition *state = work->state;
    double nets = 1, touches = 0;
    for (uint32_t net = 0; net < work->links->graph.net_count; net++) {
        nets += work->table.sets[net].count > 0;
        touches += work->table.sets[net].count;
    }
    const double stiffening = 1.2, stuck_stiffening = 4, relief = 0.8;
    int stuck_rounds = 0;
    double enough = work->haste * worthwhile_gain(work, touches, nets),
           stiffness = first_stiffness(state, touches), gain;
    double excess = INFINITY, before;
    do {
        partition_set_stiffness(state, stiffness);
        if (!run_round(work, &gain, job, err) ||
            (work->chips.chip_of && !chip_pull_reweigh(&work->chips, job, err)))
            return false;
        partition_update_pressure(state);
        before = excess;
        excess = worst_excess(work);
        work->stuck = gain <= enough && excess > 0 && excess > before * relief;
        stuck_rounds += work->stuck;
        stiffness *= work->stuck ? stuck_stiffening : stiffening;
    } while (++work->round < MOST_ROUNDS &&
             (gain > enough || (excess > 0 && stuck_rounds < MOST_STUCK_ROUNDS)));
    return true;
}

bool refine_parts(const incidence *links, const embedding *space, refine_terms terms, partition *state,
                  const spk_job *job, spk_error *err)
{
    pool memory = {0};
    size_t stretch = MAX(SHORTEST_STRETCH, MIN(state->count / FEWEST_STRETCHES, LONGEST_STRETCH));
    size_t stretches = divide_up(state->count, BATCHES * stretch), batch_size = stretches * stretch;
    refinement work = {
        .links = links,
        .space = space,
        .state = state,
        .order = terms.order,
        .haste = terms.haste,
        .table = {.links = links},
        .worker_sums = sums_create(&memory, job_threads(job), state->parts),
        .chip_sums = sums_create(&memory, job_threads(job), chip_pull_keys(terms.chip_of, state->parts)),
        .prices = pool_alloc(&memory, state->parts, sizeof *work.prices),
        .on_border = POOL_NEW(&memory, bool, state->count),
        .best_moves = POOL_NEW(&memory, node_move, state->count),
        .stretch = stretch,
        .stretches = stretches,
        .proposal_counts = POOL_NEW(&memory, uint32_t, stretches),
        .proposals = POOL_NEW(&memory, proposal, batch_size),
        .moves = POOL_NEW(&memory, made_move, batch_size)};
    for (uint32_t v = 0; !memory.failed && v < state->count; v++)
        work.best_moves[v] = (node_move){NO_NODE, -INFINITY};
    work.chips = (chip_pull){.table = &work.table, .state = state, .chip_of = terms.chip_of};
    bool ok = (!memory.failed || fail_memory(err)) &&
              connectivity_build(&memory, &work.table, state, work.worker_sums, job, err) &&
              (!terms.chip_of || chip_pull_start(&memory, &work.chips, terms.continues, job, err)) &&
              run_rounds(&work, job, err);
    state->objective = &work.table;
    state->add_pulls = add_net_pulls;
    state->note_move = move_pins;
    ok = ok && rebalance(state, work.best_moves, job, err);
    pool_free(&memory);
    return ok;
}
