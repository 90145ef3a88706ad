/* The connectivity set of each net: the parts that it touches, with its pins in each, as vertices move. */
#ifndef MAPPER_CLUSTER_CONNECTIVITY_H
#define MAPPER_CLUSTER_CONNECTIVITY_H

#include "mapper/cluster/incidence.h"
#include "mapper/graph/partition.h"

/* A part in the upper 24 bits, and the net's pins in it in the lower 8. A count that reaches 255 stays there.
 */
typedef uint32_t pin_count;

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

typedef struct made_move {
    uint32_t vertex, from, to;
} made_move;

/* Changes only the nets from first_net up to end_net, so that threads can share the work. */
void connectivity_move(const connectivity *table, made_move made, uint32_t first_net, uint32_t end_net);

#endif
