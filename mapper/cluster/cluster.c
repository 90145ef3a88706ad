#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "mapper/cluster/sketch.h"
#include "mapper/graph/cut.h"

enum { FEWEST_PER_PART = 12, ENOUGH_PER_PART = 32, CHEAP_GROUPS = 16384 };
enum { EFFORT_PER_PIN = 2, LEAST_EFFORT = 500000 };

struct clustering {
    pool memory, group_memory;
    sketch known;
    grouping groups;
    bool has_groups;
    bulk total, largest;
};

static void weigh_vertices(clustering *clusters)
{
    sketch *known = &clusters->known;
    clusters->total = clusters->largest = (bulk){0};
    for (uint32_t v = 0; v < known->graph.vertex_count; v++) {
        known->bulks[v] = (bulk){{known->graph.size[v], known->graph.load[v]}};
        bulk_add(&clusters->total, &known->bulks[v], 1);
        clusters->largest.of[LOAD] = MAX(clusters->largest.of[LOAD], known->graph.load[v]);
    }
}

static void weigh_groups(const sketch *known, const grouping *groups)
{
    const bulk *finer = known->bulks;
    const uint32_t *parent = groups->group;
    for (uint32_t level = 0, count = known->graph.vertex_count; level < groups->tree.depth; level++) {
        const weighted_graph *coarse = &groups->tree.levels[level];
        memset(coarse->bulks, 0, coarse->count * sizeof *coarse->bulks);
        for (uint32_t v = 0; v < count; v++)
            bulk_add(&coarse->bulks[parent[v]], &finer[v], 1);
        finer = coarse->bulks;
        count = coarse->count;
        parent = groups->tree.parent[level];
    }
}

static bool study(clustering *clusters, const spk_job *job, spk_error *err)
{
    sketch *known = &clusters->known;
    known->bulks = POOL_NEW(&clusters->memory, bulk, known->graph.vertex_count);
    if (!known->bulks)
        return fail_memory(err);
    weigh_vertices(clusters);
    return sketch_list_nets(&clusters->memory, known, job, err) &&
           sketch_embed(&clusters->memory, known, job, err) &&
           (!known->structured || sketch_pair(&clusters->memory, known, job, err));
}

clustering *clustering_create(const hypergraph *graph, const spk_job *job, spk_error *err)
{
    clustering *clusters = calloc(1, sizeof *clusters);
    if (!clusters) {
        (void)fail_memory(err);
        return NULL;
    }
    clusters->known.graph = *graph;
    if (study(clusters, job, err))
        return clusters;
    clustering_free(clusters);
    return NULL;
}

void clustering_free(clustering *clusters)
{
    if (!clusters)
        return;
    pool_free(&clusters->memory);
    pool_free(&clusters->group_memory);
    free(clusters);
}

bool clustering_has_structure(const clustering *clusters)
{
    return clusters->known.structured;
}

/* The largest groups that are still small beside a part. Their cut is serial, so many parts get fewer each.
 */
static bool choose_groups(clustering *clusters, uint32_t parts, const spk_job *job, spk_error *err)
{
    const sketch *known = &clusters->known;
    uint64_t wanted =
        MAX(FEWEST_PER_PART * (uint64_t)parts, MIN(ENOUGH_PER_PART * (uint64_t)parts, CHEAP_GROUPS));
    uint32_t pairings = known->pairings;
    while (pairings > 0 && known->group_count[pairings] < wanted)
        pairings--;
    if (clusters->has_groups && clusters->groups.pairings == pairings)
        return true;
    pool_free(&clusters->group_memory);
    clusters->has_groups =
        grouping_build(&clusters->group_memory, known, pairings, &clusters->groups, job, err);
    return clusters->has_groups;
}

const uint32_t *clustering_order(clustering *clusters, uint32_t parts, const spk_job *job, spk_error *err)
{
    return choose_groups(clusters, parts, job, err) ? clusters->groups.order : NULL;
}

static bool cut_structured(clustering *clusters, pool *memory, partition *state, uint32_t *part,
                           const spk_job *job, spk_error *err)
{
    const sketch *known = &clusters->known;
    const grouping *groups = &clusters->groups;
    uint32_t vertices = known->graph.vertex_count;
    uint32_t *group_part = POOL_NEW(memory, uint32_t, groups->tree.levels[0].count);
    partition coarse;
    if (!partition_create(memory, &coarse, state->parts, state->limit))
        return fail_memory(err);
    weigh_groups(known, groups);
    rng random = {0};
    uint64_t effort = LEAST_EFFORT + EFFORT_PER_PIN * (uint64_t)known->first_net[vertices];
    if (!cut_graph(&groups->tree, &coarse, group_part, effort, &random, job, err))
        return false;
    for (uint32_t v = 0; v < vertices; v++)
        part[v] = group_part[groups->group[v]];
    partition_assign(state, vertices, known->bulks, part);
    return refine_parts(known, groups->order, state, job, err);
}

static void add_no_pulls(const partition *state, uint32_t node, tally *pulls)
{
    (void)state, (void)node, (void)pulls;
}

/* Every cut costs about the same, so deal the vertices out in turn: that evens out every measure. */
static bool cut_evenly(const sketch *known, partition *state, uint32_t *part, const spk_job *job,
                       spk_error *err)
{
    for (uint32_t v = 0; v < known->graph.vertex_count; v++)
        part[v] = v % state->parts;
    partition_assign(state, known->graph.vertex_count, known->bulks, part);
    partition_set_stiffness(state, 1);
    state->add_pulls = add_no_pulls;
    return partition_repair(state, NULL, job, err);
}

static bool assign_parts(clustering *clusters, pool *memory, part_limits limits, uint32_t *part,
                         const spk_job *job, spk_error *err)
{
    /* A load that cannot be kept gives way to the least that might be. */
    double least_load = MAX(ceil(clusters->total.of[LOAD] / limits.parts), clusters->largest.of[LOAD]);
    bulk limit = {{limits.max_size, MAX(MAX((double)limits.max_load, least_load), 1)}};
    partition state;
    if (!partition_create(memory, &state, limits.parts, limit))
        return fail_memory(err);
    return clusters->known.structured ? cut_structured(clusters, memory, &state, part, job, err)
                                      : cut_evenly(&clusters->known, &state, part, job, err);
}

bool clustering_cut(clustering *clusters, part_limits limits, uint32_t *order, uint32_t *part_start,
                    const spk_job *job, spk_error *err)
{
    const sketch *known = &clusters->known;
    uint32_t vertices = known->graph.vertex_count;
    weigh_vertices(clusters);
    if (clusters->total.of[SIZE] > (double)limits.parts * limits.max_size)
        return fail_as(err, SPK_NO_FIT, "%u parts of %u compartments cannot hold %.0f", limits.parts,
                       limits.max_size, clusters->total.of[SIZE]);
    if (known->structured && !choose_groups(clusters, limits.parts, job, err))
        return false;
    pool memory = {0};
    uint32_t *part = POOL_NEW(&memory, uint32_t, vertices);
    bool ok = part ? limits.parts == 1 || !vertices || assign_parts(clusters, &memory, limits, part, job, err)
                   : fail_memory(err);
    if (ok)
        buckets_fill((buckets){part_start, order}, part, limits.parts,
                     known->structured ? clusters->groups.order : NULL, vertices);
    pool_free(&memory);
    return ok;
}
