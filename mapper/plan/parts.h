/* An irregular segment of the sequence, cut into parts of one core each. */
#ifndef MAPPER_PLAN_PARTS_H
#define MAPPER_PLAN_PARTS_H

#include "mapper/cluster/cluster.h"
#include "mapper/plan/sequence.h"

/* One of zeros has not been cut yet. */
typedef struct segment_parts {
    pool memory;
    hypergraph graph;
    clustering *clusters;
    uint64_t compartments, synapses, sources;
    part_limits limits;
    uint32_t *order; /* places in the segment */
    uint32_t *part_start;
} segment_parts;

/* Makes the segment's graph. The caller frees `parts`, also after a failure. */
bool parts_prepare(const planner *shared, const sequence *all, const segment *stretch, segment_parts *parts,
                   spk_error *err);
bool parts_cut(const planner *shared, segment_parts *parts, part_limits limits, spk_error *err);
void parts_free(segment_parts *parts);

#endif
