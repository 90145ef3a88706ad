/* Cutting the loose neurons, those that are in no box, into cores.
 *
 * Each has a weight: the share of a core's memory, axons, slots or time that it took at the last count. Their
 * sequence is cut by next fit: a new core starts where weight, compartments or kinds are used up. A graph
 * with structure is first clustered into parts that weigh one core each. */
#ifndef MAPPER_PLAN_LOOSE_H
#define MAPPER_PLAN_LOOSE_H

#include "mapper/plan/fanout.h"
#include "mapper/plan/nets.h"

/* CUT_IN_ORDER is for graphs that clustering does not help. The others are cut roughly until the number of
 * cores is about known: in the order that clustering starts from, which is much quicker. */
typedef enum cut_mode { CUT_IN_ORDER, CUT_ROUGHLY, CUT_BY_CLUSTERING } cut_mode;

typedef struct loose_cut {
    pool memory;
    const planner *shared;
    sequence all;
    segment_nets *nets; /* by segment */
    float *weights;     /* by neuron across populations */
    struct seat {
        uint32_t neuron, core;
        float weight;  /* in `saved` only */
    } * seats, *saved; /* core by core, with the fixed neurons */
    uint32_t seat_count, cores, saved_cores;
    cut_mode mode;
    double fan_out;  /* the highest mean of the segments that are clustered; at least 1 */
    bool local;      /* as for some segment's nets */
    bool slots_bind; /* at the last count */
    bool paced;      /* as plan_is_paced */
} loose_cut;

/* The first weights are a guess from below. The caller frees the cut, also after a failure. */
bool loose_start(loose_cut *made, const planner *shared, spk_error *err);
/* Frees the hypergraphs early. No cut can follow. */
void loose_free_nets(loose_cut *made);
void loose_free(loose_cut *made);

/* Ends the rough cuts. Returns whether clustering follows: at the present weights, it may gain nothing. */
bool loose_begin_clustering(loose_cut *made);

bool loose_cut_anew(loose_cut *made, spk_error *err);
/* About how many cores that would give. */
uint32_t loose_cores_wanted(loose_cut *made);

/* These scale the weights: by a factor, towards so many cores, and to at most so many. */
void loose_scale(loose_cut *made, double factor);
void loose_scale_to(loose_cut *made, double cores);
void loose_scale_below(loose_cut *made, uint32_t most);
/* Raises the first weights, so that they share their synapses out over at least so many cores. */
void loose_spread(loose_cut *made, double cores);

/* Keeps the cut and its weights, and goes back to them. */
void loose_save(loose_cut *made);
void loose_restore(loose_cut *made);

/* Gives an empty plan the cores of the cut. */
void loose_seat(const loose_cut *made, plan *into);

#endif
