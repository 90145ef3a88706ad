/* The cores as the weighted graphs that are cut and annealed. */
#ifndef MAPPER_PLACE_TRAFFIC_GRAPH_H
#define MAPPER_PLACE_TRAFFIC_GRAPH_H

#include "mapper/graph/graph.h"
#include "mapper/place/core_graph.h"

/* The traffic between each two cores, both ways. Each axon of core c adds axon_price[c], if that is given. */
bool traffic_graph(pool *memory, const core_graph *cores, const float *axon_price, weighted_graph *result);

/* The edges as arcs, with weights of 0. */
bool directed_graph(pool *memory, const core_graph *cores, weighted_graph *result);
/* On average, and more than 0. */
float traffic_per_axon(const core_graph *cores);

#endif
