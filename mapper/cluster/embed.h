/* Which vertices of a hypergraph belong together, found without listing all that share a net. */
#ifndef MAPPER_CLUSTER_EMBED_H
#define MAPPER_CLUSTER_EMBED_H

#include "mapper/cluster/incidence.h"

enum { DIMENSIONS = 8, PEERS = 24 };

typedef struct point {
    float at[DIMENSIONS];
} point;

/* All by vertex. A net's share is what each of its pins bears of its cost. */
typedef struct embedding {
    point *points; /* vertices that share many nets lie close together */
    float *degree; /* the sum of its nets' shares */
    /* A sample of its neighbours: PEERS pins of its nets, drawn by share, or itself where there is none. NULL
     * if the wiring is as good as random. */
    uint32_t *peers;
} embedding;

bool embed(pool *memory, const incidence *links, embedding *space, const spk_job *job, spk_error *err);

static inline uint32_t *peers_of(const embedding *space, uint32_t v)
{
    return space->peers + (size_t)v * PEERS;
}

static inline void point_add(point *restrict sum, const point *restrict more, float times)
{
    for (int d = 0; d < DIMENSIONS; d++)
        sum->at[d] += times * more->at[d];
}

static inline float squared_distance(const point *a, const point *b)
{
    float half[DIMENSIONS / 2];
    for (int d = 0; d < DIMENSIONS / 2; d++) {
        float low = a->at[d] - b->at[d], high = a->at[d + DIMENSIONS / 2] - b->at[d + DIMENSIONS / 2];
        half[d] = low * low + high * high;
    }
    return (half[0] + half[2]) + (half[1] + half[3]);
}

#endif
