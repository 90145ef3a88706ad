/* Refining a partition of a hypergraph on its true cost. */
#ifndef MAPPER_CLUSTER_REFINE_H
#define MAPPER_CLUSTER_REFINE_H

#include "mapper/cluster/embed.h"
#include "mapper/graph/partition.h"

typedef struct refine_terms {
    const uint32_t *order;   /* all vertices, with neighbours close */
    const uint32_t *chip_of; /* as in part_limits */
    bool continues;          /* the loads were counted on a cut that this one starts from */
    float haste;             /* 1 or more: how much sooner a vertex, and the whole, counts as settled */
} refine_terms;

/* Moves vertices, then makes the limit on sizes hard. */
bool refine_parts(const incidence *links, const embedding *space, refine_terms terms, partition *state,
                  const spk_job *job, spk_error *err);

#endif
