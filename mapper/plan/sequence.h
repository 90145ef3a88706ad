/* The loose neurons, in an order in which neighbours can share a core. */
#ifndef MAPPER_PLAN_SEQUENCE_H
#define MAPPER_PLAN_SEQUENCE_H

#include "mapper/plan/plan.h"

/* A stretch of the sequence. Any of the neurons of an irregular one can share a core, so that clustering is
 * free to choose. */
typedef struct segment {
    uint32_t first, count;
    unsigned delay_bits;
    bool irregular;
    const region *region; /* that its neurons are confined to, or NULL */
} segment;

typedef struct sequence {
    neuron_ref *neurons;
    uint32_t count;
    VEC(segment) segments;
} sequence;

/* It leaves out fixed neurons. Confined ones come first; then long delays, since they shrink a core; then
 * consumers before producers, whose slots depend on them. False if `owner` runs out. */
bool sequence_build(const planner *shared, pool *owner, sequence *made);

#endif
