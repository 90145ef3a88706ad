#include "mapper/cluster/clique_graph.h"

#include <string.h>

#include "base/error.h"
#include "base/job.h"

enum { MOST_ARCS = 64 };

typedef struct expansion {
    const embedding *space;
    const uint32_t *node_of;
    buckets members;  /* the vertices of each node */
    uint32_t *target; /* per vertex: a pin of a net that it fires, or itself */
    /* Until the gaps are closed, a block's arcs begin at its first_arc, and `start` holds counts. */
    weighted_graph directed;
    key_sums *worker_sums;
} expansion;

static size_t first_arc(const expansion *work, size_t block)
{
    return (size_t)work->members.start[block * BLOCK] * (PEERS + 1);
}

/* Keeps the heavier arcs. Stray pins make many light ones, which no coarsening would merge. */
static uint32_t thin_out(arc *arcs, uint32_t count)
{
    while (count > MOST_ARCS) {
        float total = 0;
        for (uint32_t i = 0; i < count; i++)
            total += arcs[i].weight;
        uint32_t kept = 0, droppable = count - MOST_ARCS;
        for (uint32_t i = 0; i < count; i++)
            if (i - kept == droppable || arcs[i].weight * (float)count > total)
                arcs[kept++] = arcs[i];
        count = kept < count ? kept : MOST_ARCS;
    }
    return count;
}

static bool expand_block(void *context, size_t block, int worker, spk_error *err)
{
    (void)err;
    /* A source saves no message by sitting with its targets, but it saves hops. */
    const float source_weight = 1.0F / 256;
    const expansion *work = context;
    key_sums *sums = &work->worker_sums[worker];
    arc *arcs = work->directed.arcs + first_arc(work, block);
    for (uint32_t node = block * BLOCK; node < block_end(block, work->directed.count); node++) {
        for (uint32_t i = work->members.start[node]; i < work->members.start[node + 1]; i++) {
            uint32_t v = work->members.items[i];
            const uint32_t *peers = peers_of(work->space, v);
            for (int k = 0; k < PEERS; k++)
                sums_add(sums, work->node_of[peers[k]], work->space->degree[v] / PEERS);
            sums_add(sums, work->node_of[work->target[v]], source_weight);
        }
        work->directed.start[node + 1] = thin_out(arcs, sums_to_arcs(sums, node, arcs));
        arcs += work->directed.start[node + 1];
    }
    return true;
}

static void close_gaps(const expansion *work)
{
    size_t *start = work->directed.start;
    for (uint32_t node = 0; node < work->directed.count; node++)
        start[node + 1] += start[node];
    for (size_t block = 0; block * BLOCK < work->directed.count; block++) {
        size_t first = start[block * BLOCK], end = start[block_end(block, work->directed.count)];
        memmove(work->directed.arcs + first, work->directed.arcs + first_arc(work, block),
                (end - first) * sizeof(arc));
    }
}

static void pick_targets(const hypergraph *graph, uint32_t *target)
{
    for (uint32_t v = 0; v < graph->vertex_count; v++)
        target[v] = v;
    for (uint32_t net = 0; graph->net_source && net < graph->net_count; net++)
        if (graph->net_source[net] != NO_VERTEX && net_size(graph, net))
            target[graph->net_source[net]] =
                graph->pins[graph->net_start[net] + hash_mix(0, net) % net_size(graph, net)];
}

bool clique_graph(pool *memory, const hypergraph *graph, const embedding *space, const uint32_t *node_of,
                  uint32_t nodes, weighted_graph *result, const spk_job *job, spk_error *err)
{
    pool scratch = {0};
    uint32_t vertices = graph->vertex_count;
    expansion work = {
        .space = space,
        .node_of = node_of,
        .target = POOL_NEW(&scratch, uint32_t, vertices),
        .directed = {.count = nodes,
                     .start = POOL_NEW(&scratch, size_t, (size_t)nodes + 1),
                     .arcs = pool_resize(&scratch, NULL, (size_t)vertices * (PEERS + 1), sizeof(arc)),
                     .bulks = POOL_NEW(memory, bulk, nodes)},
        .worker_sums = sums_create(&scratch, job_threads(job), nodes)};
    bool ok = (buckets_create(&scratch, &work.members, node_of, nodes, NULL, vertices) && !scratch.failed &&
               !memory->failed) ||
              fail_memory(err);
    if (ok) {
        pick_targets(graph, work.target);
        ok = job_for_each(job, "cluster", divide_up(nodes, BLOCK), expand_block, &work, err);
    }
    if (ok) {
        close_gaps(&work);
        ok = graph_undirected(memory, &work.directed, result) || fail_memory(err);
    }
    pool_free(&scratch);
    return ok;
}
