/* Weighted graphs, and the sums and sorts by key that their algorithms share. */
#ifndef MAPPER_GRAPH_H
#define MAPPER_GRAPH_H

#include <stdint.h>

#include "base/numbers.h"
#include "base/pool.h"

#define NO_NODE UINT32_MAX

/* The weights of a node: the room that it takes in its part, under a strict limit and a soft one. Whole
 * numbers, so sums are exact. */
enum { SIZE, LOAD, MEASURES };
typedef struct bulk {
    double of[MEASURES];
} bulk;

static inline void bulk_add(bulk *sum, const bulk *more, double times)
{
    for (int measure = 0; measure < MEASURES; measure++)
        sum->of[measure] += times * more->of[measure];
}

typedef struct arc {
    uint32_t to;
    float weight;
} arc;

/* Node v has arcs[start[v]] up to arcs[start[v + 1]], none of them to itself. */
typedef struct weighted_graph {
    uint32_t count;
    size_t *start;
    arc *arcs;
    bulk *bulks;
} weighted_graph;

static inline float node_degree(const weighted_graph *graph, uint32_t v)
{
    float weight = 0;
    for (size_t a = graph->start[v]; a < graph->start[v + 1]; a++)
        weight += graph->arcs[a].weight;
    return weight;
}

/* A sparse accumulator: it sums positive amounts by key, and is cleared in the time that it took to fill. */
typedef struct key_sums {
    float *sum;
    uint32_t *keys;
    uint32_t count;
    char own_cache_line[108]; /* each thread has its own, and they lie in one array */
} key_sums;

/* An array of `count`, for keys below `keys`. NULL if `memory` has failed. */
key_sums *sums_create(pool *memory, int count, uint32_t keys);

static inline void sums_add(key_sums *sums, uint32_t key, float amount)
{
    sums->keys[sums->count] = key;
    sums->count += (sums->sum[key] == 0) & (amount > 0);
    sums->sum[key] += amount;
}

static inline void sums_clear(key_sums *sums)
{
    for (uint32_t i = 0; i < sums->count; i++)
        sums->sum[sums->keys[i]] = 0;
    sums->count = 0;
}

/* Adds the weights of a node's arcs, by the part that they lead to. */
void sums_add_arcs(const weighted_graph *graph, uint32_t node, const uint32_t *part, key_sums *sums);
/* Writes the sums as arcs from node `from`, clears them, and returns how many there are. */
uint32_t sums_to_arcs(key_sums *sums, uint32_t from, arc *arcs);

/* Items by key: those with key k are items[start[k]] up to items[start[k + 1]]. */
typedef struct buckets {
    uint32_t *start, *items;
} buckets;

/* Each bucket keeps the order of `sequence`, which lists all items, or is NULL for ascending order. */
void buckets_fill(buckets sorted, const uint32_t *key, uint32_t keys, const uint32_t *sequence,
                  uint32_t count);
bool buckets_create(pool *memory, buckets *sorted, const uint32_t *key, uint32_t keys,
                    const uint32_t *sequence, uint32_t count);

/* The result has no bulks. */
bool graph_reverse(pool *memory, const weighted_graph *forward, weighted_graph *backward);
/* Adds to each arc its reverse. The result shares the bulks. */
bool graph_undirected(pool *memory, const weighted_graph *directed, weighted_graph *result);

#endif
