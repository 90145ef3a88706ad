/* The cores to place, and what they send to each other. */
#ifndef MAPPER_PLACE_CORE_GRAPH_H
#define MAPPER_PLACE_CORE_GRAPH_H

#include "mapper/place/sites.h"

typedef struct core_edge {
    uint32_t target;  /* another core; each stands once per source core */
    uint32_t axons;   /* output axons to it; each takes one more slot if the two are on different chips */
    uint64_t traffic; /* messages times their rates, in any fixed unit; all edges sum to under 2^52 */
} core_edge;

typedef struct core_graph {
    const spk_chip *chip;
    uint32_t core_count;
    const region *const *regions; /* per core; NULL for anywhere */
    const spk_site *first_sites;  /* from find_sites */
    const uint32_t *edge_start;   /* core c sends along edges[edge_start[c]] up to edges[edge_start[c + 1]] */
    const core_edge *edges;
    const uint32_t *spare_slots; /* per core: what it has left if all its axons stay on its chip */
    /* Up to this traffic times the time of a hop, a link is no slower than the busiest core. 0 ignores links.
     */
    double harmless_link;
} core_graph;

#endif
