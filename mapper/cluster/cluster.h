/* Multilevel hypergraph partitioning: cutting an irregular graph into parts that share few sources, and
 * ordering each part so that the targets of a source lie close together. */
#ifndef MAPPER_CLUSTER_H
#define MAPPER_CLUSTER_H

#include <synpack/base.h>

#include "mapper/cluster/hypergraph.h"

typedef struct part_limits {
    uint32_t parts;
    uint32_t max_size; /* strict; parts * max_size may be exactly the total */
    uint64_t max_load; /* soft: an excess only costs */
    /* If set, each part's chip, in ascending order. Parts without shape then also keep sources on the chips
     * of their targets. */
    const uint32_t *chip_of;
} part_limits;

/* What can be kept between cuts of one graph. It refers to the graph's arrays. */
typedef struct clustering clustering;

clustering *clustering_create(const hypergraph *graph, const spk_job *job, spk_error *err);
void clustering_free(clustering *clusters);

/* False if the wiring is as good as random, and no cut is much better than another. */
bool clustering_has_structure(const clustering *clusters);

/* For wiring with so little structure that parts will have no shape. Cuts then skip the coarse levels, and
 * each starts from the last, even for another number of parts. It must follow clustering_order. */
void clustering_skip_coarse_levels(clustering *clusters);

/* For a graph with structure: its vertices in an order that, cut evenly, gives a rough partition into about
 * so many parts. It lasts until the next call of this or of clustering_cut. */
const uint32_t *clustering_order(clustering *clusters, uint32_t parts, const spk_job *job, spk_error *err);

/* Minimises connectivity: the sum over nets of weight * parts touched. Part p is order[part_start[p]] up to
 * order[part_start[p + 1]], with vertices that share nets close together. Neighbouring parts get
 * neighbouring numbers where that is easy. A part may be empty. Fails with SPK_NO_FIT if the sizes
 * cannot fit. A cut into as many parts as the last starts from that one. */
bool clustering_cut(clustering *clusters, part_limits limits, uint32_t *order, uint32_t *part_start,
                    const spk_job *job, spk_error *err);

#endif
