#include "mapper/cluster/cluster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "mapper/cluster/clique_graph.h"
#include "mapper/cluster/nearest.h"
#include "mapper/cluster/refine.h"
#include "mapper/graph/cut.h"
#include "mapper/graph/rebalance.h"

/* Nodes on the base level. Its cut is serial, so beyond CHEAP_NODES each part gets fewer. */
enum { FEWEST_PER_PART = 12, ENOUGH_PER_PART = 32, CHEAP_NODES = 16384 };
enum { EFFORT_PER_PIN = 2, LEAST_EFFORT = 500000 };
/* Without shape, every vertex is at a border in every round. Beyond CHEAP_PINS, the last percent is not worth
 * the wait. */
enum { CHEAP_PINS = 500000, MOST_HASTE = 4 };

struct clustering {
    pool memory;
    incidence links;
    embedding space;
    hierarchy first_levels;
    bulk *bulks, total; /* of the vertices */
    double largest_load;

    /* The first levels up to a base that suits the number of parts, and all above. Its depth is 0 until then.
     */
    hierarchy tree;
    uint32_t *base_node; /* per vertex */
    pool tree_memory;

    uint32_t *part, parts; /* of the last cut; 0 parts before the first */
    bool shapeless;
};

static void weigh_vertices(clustering *clusters)
{
    const hypergraph *graph = &clusters->links.graph;
    clusters->total = (bulk){0};
    clusters->largest_load = 0;
    for (uint32_t v = 0; v < graph->vertex_count; v++) {
        clusters->bulks[v] = (bulk){{graph->size[v], graph->load[v]}};
        bulk_add(&clusters->total, &clusters->bulks[v], 1);
        clusters->largest_load = MAX(clusters->largest_load, graph->load[v]);
    }
}

static void weigh_levels(const clustering *clusters)
{
    const hierarchy *tree = &clusters->tree;
    const bulk *finer = clusters->bulks;
    const uint32_t *parent = clusters->base_node;
    for (uint32_t level = tree->base, count = tree->levels[0].count; level < tree->depth; level++) {
        const weighted_graph *coarse = &tree->levels[level];
        memset(coarse->bulks, 0, coarse->count * sizeof *coarse->bulks);
        for (uint32_t v = 0; v < count; v++)
            bulk_add(&coarse->bulks[parent[v]], &finer[v], 1);
        finer = coarse->bulks;
        count = coarse->count;
        parent = tree->parent[level];
    }
}

static bool start_clustering(clustering *clusters, const hypergraph *graph, const spk_job *job,
                             spk_error *err)
{
    pool *memory = &clusters->memory;
    embedding *space = &clusters->space;
    clusters->bulks = POOL_NEW(memory, bulk, graph->vertex_count);
    clusters->base_node = POOL_NEW(memory, uint32_t, graph->vertex_count);
    clusters->part = POOL_NEW(memory, uint32_t, graph->vertex_count);
    if (memory->failed)
        return fail_memory(err);
    if (!incidence_build(memory, graph, &clusters->links, job, err) ||
        !embed(memory, &clusters->links, space, job, err))
        return false;
    weigh_vertices(clusters);
    bool ok = !space->peers ||
              coarsen_by_distance(memory, space, graph->vertex_count, &clusters->first_levels, job, err);
    pool_release(memory, space->points);
    space->points = NULL;
    return ok;
}

clustering *clustering_create(const hypergraph *graph, const spk_job *job, spk_error *err)
{
    clustering *clusters = calloc(1, sizeof *clusters);
    if (clusters ? start_clustering(clusters, graph, job, err) : fail_memory(err))
        return clusters;
    clustering_free(clusters);
    return NULL;
}

void clustering_free(clustering *clusters)
{
    if (!clusters)
        return;
    pool_free(&clusters->memory);
    pool_free(&clusters->tree_memory);
    free(clusters);
}

bool clustering_has_structure(const clustering *clusters)
{
    return clusters->space.peers;
}

void clustering_skip_coarse_levels(clustering *clusters)
{
    clusters->shapeless = true;
}

/* Its base is the coarsest of the first levels whose nodes are still small beside a part. */
static bool build_tree(clustering *clusters, uint32_t parts, const spk_job *job, spk_error *err)
{
    hierarchy *tree = &clusters->tree;
    uint64_t wanted =
        MAX(FEWEST_PER_PART * (uint64_t)parts, MIN(ENOUGH_PER_PART * (uint64_t)parts, CHEAP_NODES));
    uint32_t base = clusters->first_levels.depth - 1;
    while (base > 0 && clusters->first_levels.levels[base].count < wanted)
        base--;
    if (tree->depth && tree->base == base)
        return true;
    pool_free(&clusters->tree_memory);
    *tree = clusters->first_levels;
    tree->base = base;
    tree->depth = base + 1;
    for (uint32_t v = 0; v < tree->levels[0].count; v++) {
        clusters->base_node[v] = v;
        for (uint32_t level = 0; level < base; level++)
            clusters->base_node[v] = tree->parent[level][clusters->base_node[v]];
    }
    bool ok = clique_graph(&clusters->tree_memory, &clusters->links.graph, &clusters->space,
                           clusters->base_node, tree->levels[base].count, &tree->levels[base], job, err);
    if (ok)
        weigh_levels(clusters);
    ok = ok && (hierarchy_complete(&clusters->tree_memory, tree, &(rng){0}) || fail_memory(err));
    tree->depth = ok ? tree->depth : 0;
    return ok;
}

const uint32_t *clustering_order(clustering *clusters, uint32_t parts, const spk_job *job, spk_error *err)
{
    return build_tree(clusters, parts, job, err) ? clusters->tree.order[0] : NULL;
}

static bool cut_coarsely(clustering *clusters, pool *memory, partition *state, const spk_job *job,
                         spk_error *err)
{
    const hierarchy *tree = &clusters->tree;
    uint32_t vertices = clusters->links.graph.vertex_count;
    uint32_t *base_part = POOL_NEW(memory, uint32_t, tree->levels[tree->base].count);
    partition coarse;
    if (!partition_create(memory, &coarse, state->parts, state->limit))
        return fail_memory(err);
    weigh_levels(clusters);
    uint64_t effort = LEAST_EFFORT + EFFORT_PER_PIN * (uint64_t)clusters->links.first_net[vertices];
    if (!cut_graph(tree, &coarse, base_part, effort, &(rng){0}, job, err))
        return false;
    for (uint32_t v = 0; v < vertices; v++)
        clusters->part[v] = base_part[clusters->base_node[v]];
    partition_assign(state, vertices, clusters->bulks, clusters->part);
    return true;
}

/* Vertices keep their last part while it has room. The others are dealt out in turn, a few neighbours at a
 * time: larger clumps would hold each other in place against the refinement. */
static void deal_out(clustering *clusters, partition *state)
{
    enum { CLUMP = 4 };
    const uint32_t *order = clusters->tree.order[0], vertices = clusters->links.graph.vertex_count;
    uint32_t *part = clusters->part;
    double even = 0;
    for (uint32_t v = 0; v < vertices; v++)
        even += partition_share(state, &clusters->bulks[v]) / state->parts;
    for (uint32_t v = 0; v < vertices; v++) {
        if (clusters->parts && part[v] < state->parts && partition_share(state, &state->fill[part[v]]) < even)
            bulk_add(&state->fill[part[v]], &clusters->bulks[v], 1);
        else
            part[v] = NO_NODE;
    }
    for (uint32_t i = 0, dealt = 0, turn = 0; i < vertices; i++) {
        if (part[order[i]] != NO_NODE)
            continue;
        for (uint32_t tries = 0; dealt % CLUMP == 0 && tries < state->parts; tries++)
            if (partition_share(state, &state->fill[turn = (turn + 1) % state->parts]) < even)
                break;
        part[order[i]] = turn;
        bulk_add(&state->fill[turn], &clusters->bulks[order[i]], 1);
        dealt++;
    }
    partition_assign(state, vertices, clusters->bulks, part);
}

static bool cut_structured(clustering *clusters, pool *memory, const uint32_t *chip_of, partition *state,
                           const spk_job *job, spk_error *err)
{
    uint32_t vertices = clusters->links.graph.vertex_count;
    if (clusters->parts == state->parts)
        partition_assign(state, vertices, clusters->bulks, clusters->part);
    else if (clusters->shapeless)
        deal_out(clusters, state);
    else if (!cut_coarsely(clusters, memory, state, job, err))
        return false;
    refine_terms terms = {.order = clusters->tree.order[0], .continues = clusters->parts, .haste = 1};
    if (clusters->shapeless) {
        terms.chip_of = chip_of;
        terms.haste = MAX(1, MIN((float)clusters->links.first_net[vertices] / CHEAP_PINS, MOST_HASTE));
    }
    return refine_parts(&clusters->links, &clusters->space, terms, state, job, err);
}

static void add_no_pulls(const partition *state, uint32_t node, key_sums *pulls)
{
    (void)state, (void)node, (void)pulls;
}

/* Every cut costs about the same, so deal the vertices out in turn: that evens out every measure. */
static bool cut_evenly(const clustering *clusters, partition *state, const spk_job *job, spk_error *err)
{
    uint32_t *part = clusters->part;
    for (uint32_t v = 0; v < clusters->links.graph.vertex_count; v++)
        part[v] = v % state->parts;
    partition_assign(state, clusters->links.graph.vertex_count, clusters->bulks, part);
    partition_set_stiffness(state, 1);
    state->add_pulls = add_no_pulls;
    return rebalance(state, NULL, job, err);
}

static bool assign_parts(clustering *clusters, pool *memory, part_limits limits, const spk_job *job,
                         spk_error *err)
{
    /* A limit on loads that no partition can keep is raised to the least that one might. */
    double least_load = MAX(ceil(clusters->total.of[LOAD] / limits.parts), clusters->largest_load);
    bulk limit = {{limits.max_size, MAX(MAX((double)limits.max_load, least_load), 1)}};
    partition state;
    if (!partition_create(memory, &state, limits.parts, limit))
        return fail_memory(err);
    return clustering_has_structure(clusters)
               ? cut_structured(clusters, memory, limits.chip_of, &state, job, err)
               : cut_evenly(clusters, &state, job, err);
}

bool clustering_cut(clustering *clusters, part_limits limits, uint32_t *order, uint32_t *part_start,
                    const spk_job *job, spk_error *err)
{
    uint32_t vertices = clusters->links.graph.vertex_count;
    weigh_vertices(clusters);
    if (clusters->total.of[SIZE] > (double)limits.parts * limits.max_size)
        return fail_as(err, SPK_NO_FIT, "%u parts of %u compartments cannot hold %.0f", limits.parts,
                       limits.max_size, clusters->total.of[SIZE]);
    bool keeps_tree = !clustering_has_structure(clusters) || clusters->shapeless;
    if (!keeps_tree && !build_tree(clusters, limits.parts, job, err))
        return false;
    pool memory = {0};
    if (limits.parts == 1)
        memset(clusters->part, 0, vertices * sizeof *clusters->part);
    bool ok = limits.parts == 1 || !vertices || assign_parts(clusters, &memory, limits, job, err);
    clusters->parts = ok ? limits.parts : 0;
    if (ok)
        buckets_fill((buckets){part_start, order}, clusters->part, limits.parts,
                     clustering_has_structure(clusters) ? clusters->tree.order[0] : NULL, vertices);
    pool_free(&memory);
    return ok;
}
