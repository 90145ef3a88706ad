/* Cutting the core graph into chips, and placing each chip's cores on its mesh. */
#ifndef MAPPER_PLACE_H
#define MAPPER_PLACE_H

#include <synpack/base.h>

typedef struct core_edge {
    uint32_t target;  /* another core; each stands once per source core */
    uint32_t axons;   /* output axons to it; each takes one more slot if the two are on different chips */
    uint64_t traffic; /* messages times their rates, in any fixed unit; all edges sum to under 2^52 */
} core_edge;

typedef struct core_graph {
    uint32_t core_count;
    const uint32_t *edge_start; /* core c sends along edges[edge_start[c]] up to edges[edge_start[c + 1]] */
    const core_edge *edges;
    const uint32_t *spare_slots; /* per core: what it has left if all its axons stay on its chip */
    /* Up to this traffic times the time of a hop, a link is no slower than the busiest core. 0 ignores links.
     */
    double harmless_link;
} core_graph;

/* Gives each core a site, chip * SPK_CORES_PER_CHIP + core, on the fewest chips that hold them. Minimises
 * the slots over the spare ones, then the traffic between chips, then traffic * hops, as far as that leaves
 * no link slower than the cores. No more slots are missing than if the cores filled the chips in their order.
 */
bool place_cores(const core_graph *graph, uint32_t *sites, const spk_job *job, spk_error *err);

#endif
