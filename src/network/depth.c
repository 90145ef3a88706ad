/* Longest paths, in topological order: the reverse of that in which a depth-first search finishes the nodes.
 */
#include "network/depth.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/pool.h"

typedef struct depth_first_order {
    const depth_edge *edges;
    /* Lists of edges, counted from 1 so that 0 ends them. */
    size_t *first, *next; /* by node, and by edge */
    size_t *untried;      /* by node */
    bool *seen;
    uint32_t *stack, *order, *place;
    uint32_t unplaced;
} depth_first_order;

static void search_from(depth_first_order *s, uint32_t root)
{
    uint32_t height = 0;
    s->seen[s->stack[height++] = root] = true;
    while (height) {
        uint32_t node = s->stack[height - 1];
        size_t edge = s->untried[node];
        if (!edge) {
            s->order[s->place[node] = --s->unplaced] = node;
            height--;
            continue;
        }
        s->untried[node] = s->next[edge - 1];
        uint32_t target = s->edges[edge - 1].to;
        if (!s->seen[target])
            s->seen[s->stack[height++] = target] = true;
    }
}

bool raise_depths(uint32_t *depths, uint32_t node_count, const depth_edge *edges, size_t edge_count,
                  spk_error *err)
{
    pool memory = {0};
    depth_first_order s = {.edges = edges,
                           .first = POOL_NEW(&memory, size_t, node_count),
                           .next = POOL_NEW(&memory, size_t, edge_count),
                           .untried = POOL_NEW(&memory, size_t, node_count),
                           .seen = POOL_NEW(&memory, bool, node_count),
                           .stack = POOL_NEW(&memory, uint32_t, node_count),
                           .order = POOL_NEW(&memory, uint32_t, node_count),
                           .place = POOL_NEW(&memory, uint32_t, node_count),
                           .unplaced = node_count};
    bool *fed = POOL_NEW(&memory, bool, node_count);
    if (memory.failed) {
        pool_free(&memory);
        return fail_memory(err);
    }
    for (size_t i = edge_count; i--;) {
        s.next[i] = s.first[edges[i].from];
        s.untried[edges[i].from] = s.first[edges[i].from] = i + 1;
        fed[edges[i].to] |= edges[i].from != edges[i].to;
    }
    for (int sources_only = 1; sources_only >= 0; sources_only--)
        for (uint32_t node = 0; node < node_count; node++)
            if (!s.seen[node] && !(sources_only && fed[node]))
                search_from(&s, node);
    for (uint32_t i = 0; i < node_count; i++) {
        for (size_t link = s.first[s.order[i]]; link; link = s.next[link - 1]) {
            const depth_edge *edge = &edges[link - 1];
            if (s.place[edge->to] > i)
                depths[edge->to] = MAX(depths[edge->to], depths[edge->from] + edge->steps);
        }
    }
    pool_free(&memory);
    return true;
}
