/* Cutting the core graph into chips. */
#ifndef MAPPER_CHIPS_H
#define MAPPER_CHIPS_H

#include "mapper/graph/graph.h"
#include "mapper/place/place.h"

/* The traffic between each two cores, both ways. Each axon of core c adds axon_price[c], if that is given. */
bool traffic_graph(pool *memory, const core_graph *cores, const float *axon_price, weighted_graph *result);

bool cut_into_chips(const core_graph *cores, const weighted_graph *traffic, uint32_t chips, uint32_t *chip,
                    const spk_job *job, spk_error *err);

#endif
