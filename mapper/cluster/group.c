/* The graph of the groups: two are tied by the peers that the vertices of one have in the other. */
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/cluster/sketch.h"

enum { MOST_TIES = 64 };

typedef struct tying {
    const sketch *known;
    const uint32_t *group;
    buckets members;
    uint32_t *target;    /* per vertex: a pin of a net that it fires, or itself */
    weighted_graph ties; /* until they are packed, a block's arcs begin at its first_arc */
    tally *tallies;
} tying;

static size_t first_arc(const tying *work, size_t block)
{
    return (size_t)work->members.start[block * BLOCK] * (PEERS + 1);
}

/* Keeps the stronger ties. Stray pins make many weak ones, which no coarsening would merge. */
static uint32_t thin_out(arc *arcs, uint32_t count)
{
    while (count > MOST_TIES) {
        float total = 0;
        for (uint32_t i = 0; i < count; i++)
            total += arcs[i].weight;
        uint32_t kept = 0, droppable = count - MOST_TIES;
        for (uint32_t i = 0; i < count; i++)
            if (i - kept == droppable || arcs[i].weight * (float)count > total)
                arcs[kept++] = arcs[i];
        count = kept < count ? kept : MOST_TIES;
    }
    return count;
}

static bool tie_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)err;
    /* A source saves no message by sitting with its targets, but it saves hops. */
    const float source_tie = 1.0F / 256;
    const tying *work = context;
    tally *sums = &work->tallies[worker];
    arc *arcs = work->ties.arcs + first_arc(work, block);
    for (uint32_t g = block * BLOCK; g < block_end(block, work->ties.count); g++) {
        for (uint32_t i = work->members.start[g]; i < work->members.start[g + 1]; i++) {
            uint32_t v = work->members.items[i];
            const uint32_t *peers = work->known->peers + (size_t)v * PEERS;
            for (int k = 0; k < PEERS; k++)
                tally_add(sums, work->group[peers[k]], work->known->strength[v] / PEERS);
            tally_add(sums, work->group[work->target[v]], source_tie);
            bulk_add(&work->ties.bulks[g], &work->known->bulks[v], 1);
        }
        work->ties.start[g + 1] = thin_out(arcs, tally_to_arcs(sums, g, arcs));
        arcs += work->ties.start[g + 1];
    }
    return true;
}

static void pack_ties(const tying *work)
{
    size_t *start = work->ties.start;
    for (uint32_t g = 0; g < work->ties.count; g++)
        start[g + 1] += start[g];
    for (size_t block = 0; block * BLOCK < work->ties.count; block++) {
        size_t first = start[block * BLOCK], end = start[block_end(block, work->ties.count)];
        memmove(work->ties.arcs + first, work->ties.arcs + first_arc(work, block),
                (end - first) * sizeof(arc));
    }
}

static void pick_targets(const hypergraph *nets, uint32_t *target)
{
    for (uint32_t v = 0; v < nets->vertex_count; v++)
        target[v] = v;
    for (uint32_t net = 0; nets->net_source && net < nets->net_count; net++)
        if (nets->net_source[net] != NO_VERTEX && net_size(nets, net))
            target[nets->net_source[net]] =
                nets->pins[nets->net_start[net] + hash_mix(0, net) % net_size(nets, net)];
}

static bool tie_groups(pool *memory, const sketch *known, const grouping *groups, weighted_graph *result,
                       const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    uint32_t vertices = known->graph.vertex_count, count = known->group_count[groups->pairings];
    tying work = {.known = known,
                  .group = groups->group,
                  .target = POOL_NEW(&scratch, uint32_t, vertices),
                  .ties = {.count = count,
                           .start = POOL_NEW(&scratch, size_t, (size_t)count + 1),
                           .arcs = pool_resize(&scratch, NULL, (size_t)vertices * (PEERS + 1), sizeof(arc)),
                           .bulks = POOL_NEW(memory, bulk, count)},
                  .tallies = tallies_create(&scratch, job_threads(job), count)};
    bool ok = (buckets_create(&scratch, &work.members, groups->group, count, NULL, vertices) &&
               !scratch.failed && !memory->failed) ||
              fail_memory(err);
    if (ok) {
        pick_targets(&known->graph, work.target);
        ok = job_for_each(job, "cluster", divide_up(count, BLOCK), tie_block, &work, err);
    }
    if (ok) {
        pack_ties(&work);
        ok = graph_undirected(memory, &work.ties, result) || fail_memory(err);
    }
    pool_free(&scratch);
    return ok;
}

/* Carries the order of the groups down through the pairings. */
static bool order_vertices(const sketch *known, grouping *groups)
{
    pool scratch = {0};
    size_t vertices = known->graph.vertex_count;
    uint32_t *place = POOL_NEW(&scratch, uint32_t, vertices + 1),
             *key = POOL_NEW(&scratch, uint32_t, vertices);
    bool ok = !scratch.failed;
    memcpy(groups->order, groups->tree.order[0], groups->tree.levels[0].count * sizeof *groups->order);
    for (uint32_t level = groups->pairings; ok && level-- > 0;) {
        uint32_t count = known->group_count[level], pairs = known->group_count[level + 1];
        for (uint32_t i = 0; i < pairs; i++)
            place[groups->order[i]] = i;
        for (uint32_t g = 0; g < count; g++)
            key[g] = place[known->parent[level][g]];
        buckets_fill((buckets){place, groups->order}, key, pairs, NULL, count);
    }
    pool_free(&scratch);
    return ok;
}

bool grouping_build(pool *memory, const sketch *known, uint32_t pairings, grouping *groups,
                    const spk_job *job, spk_error *err)
{
    uint32_t vertices = known->graph.vertex_count;
    groups->pairings = pairings;
    groups->group = POOL_NEW(memory, uint32_t, vertices);
    groups->order = POOL_NEW(memory, uint32_t, vertices);
    if (memory->failed)
        return fail_memory(err);
    for (uint32_t v = 0; v < vertices; v++) {
        groups->group[v] = v;
        for (uint32_t level = 0; level < pairings; level++)
            groups->group[v] = known->parent[level][groups->group[v]];
    }
    weighted_graph finest;
    rng random = {0};
    if (!tie_groups(memory, known, groups, &finest, job, err))
        return false;
    return (hierarchy_build(memory, &finest, &random, &groups->tree) && order_vertices(known, groups)) ||
           fail_memory(err);
}
