/* Refining a partition of a hypergraph on its true cost. */
#ifndef MAPPER_CLUSTER_REFINE_H
#define MAPPER_CLUSTER_REFINE_H

#include "mapper/cluster/embed.h"
#include "mapper/graph/partition.h"

/* Moves vertices, then makes the limit on sizes hard. `order` lists them all, with neighbours close. */
bool refine_parts(const incidence *links, const embedding *space, const uint32_t *order, partition *state,
                  const spk_job *job, spk_error *err);

#endif
