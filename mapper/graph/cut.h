/* Multilevel graph partitioning (Hendrickson and Leland), which refines each level by simulated annealing. */
#ifndef MAPPER_CUT_H
#define MAPPER_CUT_H

#include <synpack/base.h>

#include "mapper/graph/coarsen.h"
#include "mapper/graph/partition.h"

/* Leaves `state`, which is fresh from partition_create, with the base level's nodes in `part` and with the
 * cut as its objective. Its limits are still soft. `effort` is about the arcs to visit. */
bool cut_graph(const hierarchy *tree, partition *state, uint32_t *part, uint64_t effort, rng *random,
               const spk_job *job, spk_error *err);

/* The same, by cutting the base level's order into even pieces. Nothing beats that on a chain. */
void cut_in_order(const hierarchy *tree, partition *state, uint32_t *part);

/* Anneals the parts as they are, on the state's own objective. `heat` is the first temperature, as a share of
 * the weight of a node's arcs in `level`. */
bool anneal_parts(const weighted_graph *level, partition *state, double heat, uint64_t effort, rng *random,
                  const spk_job *job, spk_error *err);

/* The weight of the arcs between parts, in an undirected graph. */
double cut_weight(const weighted_graph *whole, const uint32_t *part);

#endif
