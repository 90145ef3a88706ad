/* Cutting the core graph into chips. */
#ifndef MAPPER_CHIPS_H
#define MAPPER_CHIPS_H

#include "mapper/graph/partition.h"
#include "mapper/place/place.h"

/* The traffic between each two cores, both ways. Each axon of core c adds axon_price[c], if that is given. */
bool traffic_graph(pool *memory, const core_graph *cores, const float *axon_price, weighted_graph *result);

/* The edges as arcs, with no weights yet. */
bool directed_graph(pool *memory, const core_graph *cores, weighted_graph *result);
/* On average, and more than 0. */
float traffic_per_axon(const core_graph *cores);

/* Moves cores until few are short of slots. The sizes hold before and after. */
bool relieve_slots(const core_graph *cores, const weighted_graph *traffic, partition *state, uint64_t effort,
                   rng *random, spk_error *err);

bool cut_into_chips(const core_graph *cores, const weighted_graph *traffic, uint32_t chips, uint32_t *chip,
                    const spk_job *job, spk_error *err);

#endif
