/* The loose neurons, in an order in which neighbours can share a core. */
#ifndef MAPPER_PLAN_SEQUENCE_H
#define MAPPER_PLAN_SEQUENCE_H

#include "mapper/plan/plan.h"

typedef struct neuron_ref {
    uint32_t population, neuron;
} neuron_ref;

/* A stretch of the sequence. Any of the neurons of an irregular one can share a core, so that clustering is
 * free to choose. */
typedef struct segment {
    uint32_t first, count;
    unsigned delay_bits;
    bool irregular;
} segment;

typedef struct sequence {
    neuron_ref *neurons;
    uint32_t count;
    VEC(segment) segments;
} sequence;

/* Long delays come first, since they shrink a core; then consumers before producers, whose slots depend on
 * them. False if `owner` runs out. */
bool sequence_build(const wiring *wires, pool *owner, sequence *made);

#endif
