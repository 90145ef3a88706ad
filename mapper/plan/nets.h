/* An irregular segment of the sequence as a hypergraph, and its cut into parts of one core each. */
#ifndef MAPPER_PLAN_NETS_H
#define MAPPER_PLAN_NETS_H

#include "mapper/cluster/cluster.h"
#include "mapper/plan/sequence.h"

typedef struct segment_nets {
    pool memory;
    hypergraph graph;
    clustering *clusters; /* NULL if clustering would gain nothing */
    bool local;      /* its neurons' targets lie near each other, so a placement can keep messages short */
    uint32_t *loads; /* the graph's, for the caller to set before each cut */
    uint32_t *rough_order;
    uint32_t *order; /* places in the segment */
    uint32_t *part_start;
    bool shapeless; /* parts will have none, as in random wiring */
} segment_nets;

/* For about so many parts. `made` starts with zeros. The caller frees it, also after a failure. */
bool nets_build(const planner *shared, const sequence *all, const segment *stretch, uint32_t parts,
                segment_nets *made, spk_error *err);
/* Whether a cut into so many parts would gain nothing on the rough order. */
bool nets_are_scattered(segment_nets *made, uint32_t parts);
/* About the parts that the sources of shapeless nets need for their slots. */
double nets_parts_for_slots(const planner *shared, const segment_nets *made);
/* Unless `first_core` is NONE, the parts will be the cores from there on, and save slots on their chips. */
bool nets_cut(const planner *shared, segment_nets *made, part_limits limits, uint32_t first_core,
              spk_error *err);
void nets_free(segment_nets *made);

#endif
