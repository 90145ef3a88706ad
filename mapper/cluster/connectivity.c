#include "mapper/cluster/connectivity.h"

#include "base/error.h"
#include "base/job.h"

enum { SPARE_ENTRIES = 3, MOST_ENTRIES = 1000 };

/* Sets are read and written in whole vectors, and filled up with NO_ENTRY. */
enum { AT_ONCE = 4 };
typedef uint32_t lanes __attribute__((vector_size(AT_ONCE * sizeof(pin_count)), aligned(4), may_alias));
typedef float weight_lanes __attribute__((vector_size(AT_ONCE * sizeof(float)), aligned(4), may_alias));
#define NO_ENTRY UINT32_MAX

static pin_count entry_of(uint32_t part, uint32_t pins)
{
    return part << PIN_BITS | MIN(pins, MOST_PINS);
}

/* Sets are short and of all lengths, so a loop over each would mostly mispredict its end. They are copied
 * into one sequence instead. */
enum { GATHERED = 2048 };
typedef struct pull_sequence {
    uint32_t parts[GATHERED];
    float weights[GATHERED];
} pull_sequence;

/* `alone` is the entry of a part that holds no pin but the vertex's own. That part does not pull. */
static void gather(pull_sequence *all, size_t at, connectivity_set set, pin_count alone)
{
    const weight_lanes weight = set.weight + (weight_lanes){0};
    for (size_t k = 0; k < set.count; k += AT_ONCE) {
        lanes some = *(const lanes *)(set.entries + k);
        *(lanes *)(all->parts + at + k) = some >> PIN_BITS;
        *(lanes *)(all->weights + at + k) = (lanes)weight & (lanes)(some != alone);
    }
}

void connectivity_pull(const connectivity *table, uint32_t v, uint32_t own, key_sums *pulls)
{
    const uint32_t *nets = table->links->nets, end = table->links->first_net[v + 1];
    pull_sequence all;
    key_sums sums = {.sum = pulls->sum, .keys = pulls->keys};
    for (uint32_t i = table->links->first_net[v]; i < end;) {
        size_t count = 0;
        while (i < end && count + MOST_ENTRIES + SPARE_ENTRIES + AT_ONCE <= GATHERED) {
            uint32_t net = nets[i], repeats = 0;
            for (; i < end && nets[i] == net; i++)
                repeats++;
            connectivity_set set = table->sets[net];
            gather(&all, count, set, entry_of(own, repeats));
            count += set.count;
        }
        for (size_t k = 0; k < count; k++)
            sums_add(&sums, all.parts[k], all.weights[k]);
    }
    pulls->count = sums.count;
}

static uint32_t any_lane(lanes some)
{
    return some[0] | some[1] | some[2] | some[3];
}

/* Counts the pin in its new part, without a branch for each entry. */
static void move_pin(connectivity_set *set, uint32_t from, uint32_t to)
{
    pin_count *entries = set->entries;
    lanes joined = {0}, emptied = {0}, ordinal = {1, 2, 3, 4};
    for (size_t k = 0, count = set->count; k < count; k += AT_ONCE, ordinal += AT_ONCE) {
        lanes some = *(lanes *)(entries + k), counted = (lanes)((some & MOST_PINS) != MOST_PINS) & 1;
        lanes is_from = (lanes)(some >> PIN_BITS == from), is_to = (lanes)(some >> PIN_BITS == to);
        some += (is_to & counted) - (is_from & counted);
        *(lanes *)(entries + k) = some;
        joined |= is_to;
        emptied |= ordinal & (lanes)(some == entry_of(from, 0));
    }
    if (any_lane(emptied)) {
        entries[any_lane(emptied) - 1] = entries[--set->count];
        entries[set->count] = NO_ENTRY;
    }
    if (!any_lane(joined) && set->count < set->room)
        entries[set->count++] = entry_of(to, 1);
}

void connectivity_move(const connectivity *table, made_move made, uint32_t first_net, uint32_t end_net)
{
    const incidence *links = table->links;
    const uint32_t *first = links->nets + links->first_net[made.vertex],
                   *end = links->nets + links->first_net[made.vertex + 1];
    while (first < end && *first < first_net)
        first++;
    while (first < end && end[-1] >= end_net)
        end--;
    for (const uint32_t *net = first; net < end; net++)
        prefetch_entries(&table->sets[*net]);
    for (const uint32_t *net = first; net < end; net++)
        move_pin(&table->sets[*net], made.from, made.to);
}

typedef struct pin_counting {
    const connectivity *table;
    const partition *state;
    key_sums *worker_sums;
    pool *pools; /* by worker */
} pin_counting;

/* Leaves the net's pins in `pins`, counted by part. */
static connectivity_set size_set(const pin_counting *work, uint32_t net, key_sums *pins)
{
    const hypergraph *graph = &work->table->links->graph;
    connectivity_set set = {.weight = net_weight(graph, net)};
    uint32_t size = net_size(graph, net);
    if (size < 2)
        return set;
    for (uint32_t i = graph->net_start[net]; i < graph->net_start[net + 1]; i++)
        sums_add(pins, work->state->part[graph->pins[i]], 1);
    /* A net that is all over the place would take most of the time, and guide nothing. */
    if ((float)pins->count > MIN(SCATTERED * set.weight, MOST_ENTRIES))
        return set;
    set.count = pins->count;
    set.room = AT_ONCE * divide_up(MIN(MIN(size, work->state->parts), pins->count + SPARE_ENTRIES), AT_ONCE);
    return set;
}

static bool count_block(void *context, size_t block, int worker, spk_error *err)
{
    const pin_counting *work = context;
    connectivity_set *sets = work->table->sets;
    key_sums *pins = &work->worker_sums[worker];
    const uint32_t first = block * BLOCK, end = block_end(block, work->table->links->graph.net_count);
    VEC(pin_count) all = {0};
    for (uint32_t net = first; net < end; net++) {
        sets[net] = size_set(work, net, pins);
        for (uint32_t k = 0; k < sets[net].room; k++) {
            pin_count next =
                k < pins->count ? entry_of(pins->keys[k], (uint32_t)pins->sum[pins->keys[k]]) : NO_ENTRY;
            if (!VEC_PUSH(&work->pools[worker], &all, next))
                return fail_memory(err);
        }
        sums_clear(pins);
    }
    pin_count *next = pool_resize(&work->pools[worker], all.items, all.count, sizeof *next);
    if (!next)
        return fail_memory(err);
    for (uint32_t net = first; net < end; next += sets[net++].room)
        sets[net].entries = next;
    return true;
}

bool connectivity_build(pool *memory, connectivity *table, const partition *state, key_sums *worker_sums,
                        const spk_job *job, spk_error *err)
{
    uint32_t nets = table->links->graph.net_count;
    int workers = job_threads(job);
    pin_counting work = {table, state, worker_sums, POOL_NEW(memory, pool, workers)};
    table->sets = POOL_NEW(memory, connectivity_set, nets);
    if (!work.pools || !table->sets)
        return fail_memory(err);
    bool ok = job_for_each(job, "refine", divide_up(nets, BLOCK), count_block, &work, err);
    for (int worker = 0; worker < workers; worker++)
        pool_adopt(memory, &work.pools[worker]);
    return ok;
}
