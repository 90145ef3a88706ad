/* From a soft limit on the sizes of parts to a hard one. */
#ifndef MAPPER_GRAPH_REBALANCE_H
#define MAPPER_GRAPH_REBALANCE_H

#include <synpack/base.h>

#include "mapper/graph/partition.h"

/* Moves nodes, whose sizes are 1 or 2, at the least cost that it can find, or fails with SPK_NO_FIT. Loads
 * are only estimates, so their limit stays soft. `best_moves`, if given, has for each node a good move that
 * may be out of date, or a gain of -INFINITY where there is none. */
bool rebalance(partition *state, const node_move *best_moves, const spk_job *job, spk_error *err);

#endif
