/* Spikes as plain additions at fixed places of the rings. So that each delay has such a place, the rings of a
 * fused machine do not turn: their rows move up.
 *
 * A target is an offset in the rings, in bytes, plus WATCHED_TARGET if its sums have 32 bits. */
#ifndef RUN_FUSION_H
#define RUN_FUSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WATCHED_TARGET = 1, NARROW_OFFSET = 128 };

/* Neurons that reach the same groups of lanes, as those of a matrix do, or the channels of a pool's window.
 * Their rows of weights are summed in registers, and only the total goes to memory.
 *
 * A row has a line of 16-bit weights for each target. A narrow row has one for each two: the second's weights
 * are in the high bytes, and the first's, plus NARROW_OFFSET, in the low ones. */
typedef struct fused_bundle {
    uint32_t targets; /* an offset in the store */
    uint32_t lines;
    uint32_t first_member; /* the sum of the earlier bundles' neurons */
    uint32_t most_at_once; /* rows whose total is sure to suit its targets */
    bool narrow;
} fused_bundle;

typedef struct single_addition {
    uint32_t target;
    int32_t weight;
} single_addition;

typedef struct fused_neuron {
    uint32_t bundle;
    uint32_t row; /* an offset in the store */
    /* Most neurons have just one weight outside their row, their soft reset, and it is quicker to reach here.
     * Its weight is 0 if there is none. */
    single_addition first_single;
    uint32_t further_singles, further_count; /* an offset in the store, and a count */
} fused_neuron;

typedef struct fusion {
    const char *store;
    const fused_bundle *bundles;
    uint32_t bundle_count;
    fused_neuron *neurons; /* by slot */
    uint32_t *fused;       /* by group: a mask of those that send no messages */
} fusion;

/* What one machine writes. */
typedef struct fused_spikes {
    uint32_t *slots; /* of the latest step */
    size_t count;
    uint32_t *rows;       /* from each bundle's first_member on */
    uint32_t *row_counts; /* by bundle; zeros between steps */
    uint32_t *bundles;    /* that have rows */
} fused_spikes;

#endif
