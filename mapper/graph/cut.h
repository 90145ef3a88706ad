/* Cutting a graph into parts with little weight between them, by annealing on each level of a hierarchy. */
#ifndef MAPPER_CUT_H
#define MAPPER_CUT_H

#include "mapper/graph/partition.h"

/* Leaves `state`, which is fresh from partition_create, with the finest level's nodes in `part` and with the
 * cut as its objective. Its limits are still soft. `effort` is about the arcs to visit. */
bool cut_graph(const hierarchy *tree, partition *state, uint32_t *part, uint64_t effort, rng *random,
               const spk_job *job, spk_error *err);

/* The same, by cutting the finest level's order into even pieces. Nothing beats that on a chain. */
void cut_in_order(const hierarchy *tree, partition *state, uint32_t *part);

/* Anneals the parts as they are, on the state's own objective. Heat is in units of a node's arcs in `level`.
 */
bool anneal_parts(const weighted_graph *level, partition *state, double heat, uint64_t effort, rng *random,
                  const spk_job *job, spk_error *err);

double cut_weight(const weighted_graph *whole, const uint32_t *part);

#endif
