/* Cutting an irregular graph into parts that share few sources, and ordering each part for small gaps. */
#ifndef MAPPER_CLUSTER_H
#define MAPPER_CLUSTER_H

#include <synpack/base.h>

#define NO_VERTEX UINT32_MAX

/* Refinement leaves out a net that touches more parts than this. */
enum { SCATTERED = 24 };

/* A vertex is a neuron to place. A net is a source, and its pins are the vertices that it reaches: it
 * costs one message and one input axon in each part that it touches. */
typedef struct hypergraph {
    uint32_t vertex_count, net_count;
    const uint32_t *net_start;  /* the pins of net n are pins[net_start[n]] up to pins[net_start[n + 1]] */
    const uint32_t *pins;       /* in any order; a pin may repeat, and a net may have none */
    const uint32_t *net_weight; /* sources with the same pins may be one net; NULL if all are 1 */
    const uint32_t *net_source; /* the vertex that fires the net, or NO_VERTEX if it is outside the graph */
    const uint8_t *size;        /* per vertex: compartments, 1 or 2 */
    const uint32_t *load;       /* per vertex: its share of whatever else fills a core; read at each cut */
} hypergraph;

typedef struct part_limits {
    uint32_t parts;
    uint32_t max_size; /* strict; parts * max_size may be exactly the total */
    uint64_t max_load; /* soft: an excess only costs */
} part_limits;

/* What can be kept between cuts of one graph. It refers to the graph's arrays. */
typedef struct clustering clustering;

clustering *clustering_create(const hypergraph *graph, const spk_job *job, spk_error *err);
void clustering_free(clustering *clusters);

/* False if the wiring is as good as random, and no cut is much better than another. */
bool clustering_has_structure(const clustering *clusters);

/* For a graph with structure: its vertices in an order whose even pieces are a rough cut into about so many
 * parts. It lasts until the next call of this or of clustering_cut. */
const uint32_t *clustering_order(clustering *clusters, uint32_t parts, const spk_job *job, spk_error *err);

/* Minimises the sum over nets of weight * parts touched. Part p is order[part_start[p]] up to
 * order[part_start[p + 1]], with vertices that share nets close together. Neighbouring parts get
 * neighbouring numbers where that is easy. A part may be empty. Fails with SPK_NO_FIT if the sizes
 * cannot fit. */
bool clustering_cut(clustering *clusters, part_limits limits, uint32_t *order, uint32_t *part_start,
                    const spk_job *job, spk_error *err);

#endif
