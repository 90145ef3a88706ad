/* The connectivity set of each net: the parts that it touches, with its pins in each, as vertices move. */
#ifndef MAPPER_CLUSTER_CONNECTIVITY_H
#define MAPPER_CLUSTER_CONNECTIVITY_H

#include "mapper/cluster/incidence.h"
#include "mapper/graph/partition.h"

/* A part in the upper bits, and the net's pins in it in the lower. A count that reaches MOST_PINS stays
 * there.
 */
typedef uint32_t pin_count;
enum { PIN_BITS = 8, MOST_PINS = (1 << PIN_BITS) - 1 };

/* A part that finds no room here goes uncounted, which only makes some gains inexact. */
typedef struct connectivity_set {
    pin_count *entries;
    uint16_t count, room;
    float weight; /* of the net */
} connectivity_set;

typedef struct connectivity {
    const incidence *links;
    connectivity_set *sets; /* per net */
} connectivity;

/* `worker_sums` are by worker, with a key for each part. */
bool connectivity_build(pool *memory, connectivity *table, const partition *state, key_sums *worker_sums,
                        const spk_job *job, spk_error *err);

/* A part pulls with the weight of the nets that have another pin in it. `pulls` starts clear. */
void connectivity_pull(const connectivity *table, uint32_t v, uint32_t own, key_sums *pulls);

/* A set of ten pins mostly lies in two cache lines. */
PREFETCHER void prefetch_entries(const connectivity_set *set)
{
    __builtin_prefetch(set->entries);
    __builtin_prefetch(set->entries + set->count);
}

/* A pull reads in so many steps. This takes the first for next[PULL_STEPS], and the last for next[1]. */
enum { PULL_STEPS = 4 };
PREFETCHER void connectivity_look_ahead(const connectivity *table, const uint32_t *next)
{
    const uint32_t *first = table->links->first_net, *nets = table->links->nets;
    __builtin_prefetch(first + next[4]);
    __builtin_prefetch(nets + first[next[3]]);
    __builtin_prefetch(nets + first[next[3] + 1]);
    for (uint32_t i = first[next[2]]; i < first[next[2] + 1]; i++)
        __builtin_prefetch(&table->sets[nets[i]]);
    for (uint32_t i = first[next[1]]; i < first[next[1] + 1]; i++)
        prefetch_entries(&table->sets[nets[i]]);
}

typedef struct made_move {
    uint32_t vertex, from, to;
} made_move;

/* Changes only the nets from first_net up to end_net, so that threads can share the work. */
void connectivity_move(const connectivity *table, made_move made, uint32_t first_net, uint32_t end_net);

#endif
