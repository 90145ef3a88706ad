#include "mapper/cluster/touches.h"

#include "base/error.h"
#include "base/job.h"

enum { SPARE_TOUCHES = 3, MOST_TOUCHES = 1000 };
enum { PIN_BITS = 8, MOST_PINS = (1 << PIN_BITS) - 1 };

/* Lists are read and written in whole vectors, and filled up with NO_TOUCH. */
enum { AT_ONCE = 4 };
typedef uint32_t lanes __attribute__((vector_size(AT_ONCE * sizeof(touch)), aligned(4), may_alias));
typedef float weight_lanes __attribute__((vector_size(AT_ONCE * sizeof(float)), aligned(4), may_alias));
#define NO_TOUCH UINT32_MAX

static touch touch_of(uint32_t part, uint32_t pins)
{
    return part << PIN_BITS | MIN(pins, MOST_PINS);
}

/* Lists are short and of all lengths, so a loop over each would mostly mispredict its end. They are copied
 * into one sequence instead. */
enum { GATHERED = 2048 };
typedef struct gathering {
    uint32_t parts[GATHERED];
    float weights[GATHERED];
} gathering;

/* The touch `alone` has no weight. */
static void gather(gathering *all, size_t at, touch_list list, touch alone)
{
    const weight_lanes weight = list.weight + (weight_lanes){0};
    for (size_t k = 0; k < list.count; k += AT_ONCE) {
        lanes some = *(const lanes *)(list.touches + k);
        *(lanes *)(all->parts + at + k) = some >> PIN_BITS;
        *(lanes *)(all->weights + at + k) = (lanes)weight & (lanes)(some != alone);
    }
}

PREFETCHER void prefetch_touches(const touch_table *table, const uint32_t *net, const uint32_t *end)
{
    for (; net < end; net++)
        __builtin_prefetch(table->lists[*net].touches);
}

void touches_pull(const touch_table *table, uint32_t v, uint32_t own, tally *pulls)
{
    const uint32_t *nets = table->known->nets, end = table->known->first_net[v + 1];
    prefetch_touches(table, nets + table->known->first_net[v], nets + end);
    gathering all;
    tally sums = {.sum = pulls->sum, .keys = pulls->keys};
    for (uint32_t i = table->known->first_net[v]; i < end;) {
        size_t count = 0;
        while (i < end && count + MOST_TOUCHES + SPARE_TOUCHES + AT_ONCE <= GATHERED) {
            uint32_t net = nets[i], repeats = 0;
            for (; i < end && nets[i] == net; i++)
                repeats++;
            touch_list list = table->lists[net];
            gather(&all, count, list, touch_of(own, repeats));
            count += list.count;
        }
        for (size_t k = 0; k < count; k++)
            tally_add(&sums, all.parts[k], all.weights[k]);
    }
    pulls->count = sums.count;
}

static uint32_t any_lane(lanes some)
{
    return some[0] | some[1] | some[2] | some[3];
}

static void move_pin(touch_list *list, uint32_t from, uint32_t to)
{
    touch *touches = list->touches;
    lanes joined = {0}, emptied = {0}, ordinal = {1, 2, 3, 4};
    for (size_t k = 0, count = list->count; k < count; k += AT_ONCE, ordinal += AT_ONCE) {
        lanes some = *(lanes *)(touches + k), counted = (lanes)((some & MOST_PINS) != MOST_PINS) & 1;
        lanes is_from = (lanes)(some >> PIN_BITS == from), is_to = (lanes)(some >> PIN_BITS == to);
        some += (is_to & counted) - (is_from & counted);
        *(lanes *)(touches + k) = some;
        joined |= is_to;
        emptied |= ordinal & (lanes)(some == touch_of(from, 0));
    }
    if (any_lane(emptied)) {
        touches[any_lane(emptied) - 1] = touches[--list->count];
        touches[list->count] = NO_TOUCH;
    }
    if (!any_lane(joined) && list->count < list->room)
        touches[list->count++] = touch_of(to, 1);
}

void touches_move(const touch_table *table, transfer made, uint32_t first_net, uint32_t end_net)
{
    const sketch *known = table->known;
    const uint32_t *first = known->nets + known->first_net[made.vertex],
                   *end = known->nets + known->first_net[made.vertex + 1];
    while (first < end && *first < first_net)
        first++;
    while (first < end && end[-1] >= end_net)
        end--;
    prefetch_touches(table, first, end);
    for (const uint32_t *net = first; net < end; net++)
        move_pin(&table->lists[*net], made.from, made.to);
}

typedef struct counting {
    const touch_table *table;
    const partition *state;
    tally *tallies;
    pool *pools; /* by worker */
} counting;

/* Leaves the net's pins in the tally, by part. */
static touch_list size_list(const counting *work, uint32_t net, tally *pins)
{
    const hypergraph *graph = &work->table->known->graph;
    touch_list list = {.weight = net_weight(graph, net)};
    uint32_t size = net_size(graph, net);
    if (size < 2)
        return list;
    for (uint32_t i = graph->net_start[net]; i < graph->net_start[net + 1]; i++)
        tally_add(pins, work->state->part[graph->pins[i]], 1);
    /* A net that is all over the place would take most of the time, and guide nothing. */
    if ((float)pins->count > MIN(SCATTERED * list.weight, MOST_TOUCHES))
        return list;
    list.count = pins->count;
    list.room = AT_ONCE * divide_up(MIN(MIN(size, work->state->parts), pins->count + SPARE_TOUCHES), AT_ONCE);
    return list;
}

static bool count_block(void *context, size_t block, int worker, spk_error *err)
{
    const counting *work = context;
    touch_list *lists = work->table->lists;
    tally *pins = &work->tallies[worker];
    const uint32_t first = block * BLOCK, end = block_end(block, work->table->known->graph.net_count);
    VEC(touch) all = {0};
    for (uint32_t net = first; net < end; net++) {
        lists[net] = size_list(work, net, pins);
        for (uint32_t k = 0; k < lists[net].room; k++) {
            touch next =
                k < pins->count ? touch_of(pins->keys[k], (uint32_t)pins->sum[pins->keys[k]]) : NO_TOUCH;
            if (!VEC_PUSH(&work->pools[worker], &all, next))
                return fail_memory(err);
        }
        tally_clear(pins);
    }
    touch *next = pool_resize(&work->pools[worker], all.items, all.count, sizeof *next);
    if (!next)
        return fail_memory(err);
    for (uint32_t net = first; net < end; next += lists[net++].room)
        lists[net].touches = next;
    return true;
}

bool touches_count(pool *memory, touch_table *table, const partition *state, tally *tallies,
                   const spk_job *job, spk_error *err)
{
    uint32_t nets = table->known->graph.net_count;
    int workers = job_threads(job);
    counting work = {table, state, tallies, POOL_NEW(memory, pool, workers)};
    table->lists = POOL_NEW(memory, touch_list, nets);
    if (!work.pools || !table->lists)
        return fail_memory(err);
    bool ok = job_for_each(job, "refine", divide_up(nets, BLOCK), count_block, &work, err);
    for (int worker = 0; worker < workers; worker++)
        pool_adopt(memory, &work.pools[worker]);
    return ok;
}
