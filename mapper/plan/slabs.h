/* Putting the sequence on cores: an irregular segment part by part, any other as far as each core takes it.
 */
#ifndef MAPPER_PLAN_SLABS_H
#define MAPPER_PLAN_SLABS_H

#include "mapper/plan/parts.h"

typedef struct slab_cutter {
    planner *shared;
    sequence all;
    segment_parts *parts; /* by segment */
} slab_cutter;

/* The caller frees the cutter, also after a failure. */
bool slab_cutter_start(slab_cutter *cutter, planner *shared, spk_error *err);
void slab_cutter_free(slab_cutter *cutter);

typedef enum slab_outcome {
    SLABS_DONE,
    SLABS_TOO_MANY, /* patience ran out */
    SLABS_STUCK     /* one neuron is too much for the last core */
} slab_outcome;

/* The most cores that are worth cutting. */
typedef struct slab_patience {
    size_t for_axons; /* where axons or slots bind, which other groups could cure */
    size_t for_any;
} slab_patience;

/* Fills a plan that has no cores yet, by its addresses and share. Unless the outcome is SLABS_DONE, its cores
 * only show what was short. */
bool cut_slabs(slab_cutter *cutter, plan *into, slab_patience patience, slab_outcome *outcome,
               spk_error *err);

#endif
