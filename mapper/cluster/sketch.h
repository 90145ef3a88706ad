/* What the passes of clustering know about a hypergraph. */
#ifndef MAPPER_SKETCH_H
#define MAPPER_SKETCH_H

#include "mapper/cluster/cluster.h"
#include "mapper/graph/partition.h"

enum { PEERS = 24, MAX_PAIRINGS = 5, BLOCK = 512 };

/* Vertices that share many nets have points close together. */
enum { DIMENSIONS = 8 };
typedef struct point {
    float at[DIMENSIONS];
} point;

typedef struct sketch {
    hypergraph graph;
    bulk *bulks;
    /* Vertex v is a pin of nets[first_net[v]] up to nets[first_net[v + 1]], in ascending order. Nets of one
     * pin cost the same in any cut, and are left out. */
    uint32_t *first_net, *nets;

    bool structured; /* false if the wiring is as good as random; then nothing below is set */
    point *points;   /* until the pairings are made */
    float *strength; /* per vertex: the sum of its nets' shares */
    uint32_t *peers; /* per vertex: PEERS pins of its nets, drawn by share; itself if it has no net */

    /* Each pairing joins groups of vertices two by two. */
    uint32_t pairings;
    uint32_t group_count[MAX_PAIRINGS + 1];
    uint32_t *parent[MAX_PAIRINGS];
} sketch;

static inline uint32_t net_size(const hypergraph *graph, uint32_t net)
{
    return graph->net_start[net + 1] - graph->net_start[net];
}

static inline float net_weight(const hypergraph *graph, uint32_t net)
{
    return graph->net_weight ? (float)graph->net_weight[net] : 1;
}

/* Tasks take BLOCK items each. */
static inline uint32_t block_end(size_t block, uint32_t count)
{
    return (uint32_t)MIN((block + 1) * BLOCK, count);
}

static inline void point_add(point *restrict sum, const point *restrict more, float times)
{
    for (int d = 0; d < DIMENSIONS; d++)
        sum->at[d] += times * more->at[d];
}

static inline float point_distance(const point *a, const point *b)
{
    float half[DIMENSIONS / 2];
    for (int d = 0; d < DIMENSIONS / 2; d++) {
        float low = a->at[d] - b->at[d], high = a->at[d + DIMENSIONS / 2] - b->at[d + DIMENSIONS / 2];
        half[d] = low * low + high * high;
    }
    return (half[0] + half[2]) + (half[1] + half[3]);
}

/* The passes that fill a sketch, in order. */
bool sketch_list_nets(pool *memory, sketch *known, const spk_job *job, spk_error *err);
bool sketch_embed(pool *memory, sketch *known, const spk_job *job, spk_error *err);
bool sketch_pair(pool *memory, sketch *known, const spk_job *job, spk_error *err);

/* The groups after some pairings, as a graph whose cuts are like those of the hypergraph. */
typedef struct grouping {
    uint32_t pairings;
    uint32_t *group; /* per vertex */
    hierarchy tree;
    uint32_t *order; /* the vertices, in the order of the tree */
} grouping;

bool grouping_build(pool *memory, const sketch *known, uint32_t pairings, grouping *groups,
                    const spk_job *job, spk_error *err);

/* Moves vertices to lower the true cost, then makes the limit on sizes hard. `order` has neighbours close. */
bool refine_parts(const sketch *known, const uint32_t *order, partition *state, const spk_job *job,
                  spk_error *err);

#endif
