/* Nodes in parts of limited room, and the moves that improve them, for any objective.
 *
 * While a search runs the limits are soft. A part pays the square of its excess, and a part that stays too
 * full starts paying earlier (an augmented Lagrangian), so nodes can flow through parts that are full. */
#ifndef MAPPER_PARTITION_H
#define MAPPER_PARTITION_H

#include "mapper/graph/graph.h"

typedef struct partition {
    uint32_t count, parts;
    const bulk *bulks;
    uint32_t *part;
    bulk limit, mean;      /* of a part, and of a node */
    bulk stiffness;        /* the penalty is this times the square of fill + pressure - limit */
    bulk *fill, *pressure; /* per part; the pressure is its Lagrange multiplier, in units of bulk */
    key_sums *pulls;       /* room for those of one node */

    /* The objective. A part's pull on a node is what the node saves by being in it, so a move gains the pull
     * of the new part less that of the old. */
    const void *objective;
    void (*add_pulls)(const struct partition *state, uint32_t node, key_sums *pulls);
    void (*note_move)(const struct partition *state, uint32_t node, uint32_t to); /* may be NULL */
} partition;

typedef struct node_move {
    uint32_t to; /* NO_NODE if there is no other part */
    float gain;
} node_move;

bool partition_create(pool *memory, partition *state, uint32_t parts, bulk limit);
/* Takes up nodes that have parts already. The pressure stays. */
void partition_assign(partition *state, uint32_t count, const bulk *bulks, uint32_t *part);
/* Cuts the sequence of all nodes into parts of even bulk. */
void partition_in_order(partition *state, uint32_t count, const bulk *bulks, const uint32_t *order,
                        uint32_t *part);
void partition_move(partition *state, uint32_t node, uint32_t to);

/* An excess of one average node will cost `cost`. */
void partition_set_stiffness(partition *state, double cost);
/* Raises it where a part is too full, and lowers it elsewhere. */
void partition_update_pressure(partition *state);
/* The best move to a part that pulls the node, or to `also`, with penalties. Leaves the pulls clear. */
node_move partition_best_move(const partition *state, uint32_t node, uint32_t also, key_sums *pulls);

/* The share of a part that so much bulk takes. */
static inline double partition_share(const partition *state, const bulk *room)
{
    return MAX(room->of[SIZE] / state->limit.of[SIZE], room->of[LOAD] / state->limit.of[LOAD]);
}

static inline double partition_excess(const partition *state, uint32_t part, int measure)
{
    return state->fill[part].of[measure] + state->pressure[part].of[measure] - state->limit.of[measure];
}

/* The least that the penalty of a part rises by, for each unit that joins it. */
static inline double partition_price(const partition *state, uint32_t part, int measure)
{
    return 2 * state->stiffness.of[measure] * MAX(partition_excess(state, part, measure), 0);
}

/* What the penalty of a part rises by if the node joins it (`times` is 1) or leaves it (-1). */
static inline double partition_penalty(const partition *state, uint32_t part, const bulk *node, double times)
{
    double penalty = 0;
    for (int m = 0; m < MEASURES; m++) {
        double excess = partition_excess(state, part, m);
        double before = MAX(excess, 0), after = MAX(excess + times * node->of[m], 0);
        penalty += state->stiffness.of[m] * (after * after - before * before);
    }
    return penalty;
}

/* About -log2 of a uniform number: the loss that annealing accepts at temperature 1. Needs no libm, whose
 * last digits differ between machines. */
static inline float tolerated_loss(uint32_t random_bits)
{
    union {
        float value;
        int32_t bits;
    } uniform = {(float)(random_bits >> 8 | 1)};
    return 127 + 24 - (float)uniform.bits / (1 << 23);
}

#endif
