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
    SLABS_TOO_MANY, /* axons or slots bind, and would take over `patience` cores */
    SLABS_STUCK     /* one neuron is too much for the last core */
} slab_outcome;

/* Fills a plan that has no cores yet, by its addresses and share. Unless the outcome is SLABS_DONE, its cores
 * only show what was short. */
bool cut_slabs(slab_cutter *cutter, plan *into, size_t patience, slab_outcome *outcome, spk_error *err);

#endif
