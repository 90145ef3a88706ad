#include "mapper/graph/graph.h"

#include <string.h>

key_sums *sums_create(pool *memory, int count, uint32_t keys)
{
    enum { PADDING = 32 }; /* sums_add writes one key too many, and threads should share no cache line */
    key_sums *all = POOL_NEW(memory, key_sums, count);
    for (int i = 0; all && i < count; i++) {
        all[i].sum = POOL_NEW(memory, float, (size_t)keys + PADDING);
        all[i].keys = POOL_NEW(memory, uint32_t, (size_t)keys + PADDING);
    }
    return memory->failed ? NULL : all;
}

void sums_add_arcs(const weighted_graph *graph, uint32_t node, const uint32_t *part, key_sums *sums)
{
    /* Most arcs lead to the node's own part, and a sum in a register does not wait for memory. */
    uint32_t own = part[node];
    float inside = 0;
    key_sums local = {.sum = sums->sum, .keys = sums->keys, .count = sums->count};
    for (const arc *a = graph->arcs + graph->start[node], *end = graph->arcs + graph->start[node + 1];
         a < end; a++) {
        if (part[a->to] == own)
            inside += a->weight;
        else
            sums_add(&local, part[a->to], a->weight);
    }
    sums_add(&local, own, inside);
    sums->count = local.count;
}

uint32_t sums_to_arcs(key_sums *sums, uint32_t from, arc *arcs)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < sums->count; i++)
        if (sums->keys[i] != from)
            arcs[count++] = (arc){sums->keys[i], sums->sum[sums->keys[i]]};
    sums_clear(sums);
    return count;
}

void buckets_fill(buckets sorted, const uint32_t *key, uint32_t keys, const uint32_t *sequence,
                  uint32_t count)
{
    memset(sorted.start, 0, ((size_t)keys + 1) * sizeof *sorted.start);
    for (uint32_t i = 0; i < count; i++)
        sorted.start[key[i]]++;
    for (uint32_t k = 0; k < keys; k++)
        sorted.start[k + 1] += sorted.start[k];
    for (uint32_t i = count; i-- > 0;) {
        uint32_t item = sequence ? sequence[i] : i;
        sorted.items[--sorted.start[key[item]]] = item;
    }
}

bool buckets_create(pool *memory, buckets *sorted, const uint32_t *key, uint32_t keys,
                    const uint32_t *sequence, uint32_t count)
{
    sorted->start = POOL_NEW(memory, uint32_t, (size_t)keys + 1);
    sorted->items = POOL_NEW(memory, uint32_t, count);
    if (!sorted->start || !sorted->items)
        return false;
    buckets_fill(*sorted, key, keys, sequence, count);
    return true;
}

bool graph_reverse(pool *memory, const weighted_graph *forward, weighted_graph *backward)
{
    backward->count = forward->count;
    size_t arc_count = forward->start[forward->count];
    size_t *start = backward->start = POOL_NEW(memory, size_t, (size_t)forward->count + 1);
    backward->arcs = POOL_NEW(memory, arc, arc_count);
    if (memory->failed)
        return false;
    for (size_t a = 0; a < arc_count; a++)
        start[forward->arcs[a].to]++;
    for (uint32_t v = 0; v < forward->count; v++)
        start[v + 1] += start[v];
    for (uint32_t v = 0; v < forward->count; v++)
        for (size_t a = forward->start[v]; a < forward->start[v + 1]; a++)
            backward->arcs[--start[forward->arcs[a].to]] = (arc){v, forward->arcs[a].weight};
    return true;
}

bool graph_undirected(pool *memory, const weighted_graph *directed, weighted_graph *result)
{
    pool scratch = {0};
    weighted_graph backward;
    *result = (weighted_graph){.count = directed->count, .bulks = directed->bulks};
    result->start = POOL_NEW(memory, size_t, (size_t)directed->count + 1);
    result->arcs = POOL_NEW(memory, arc, 2 * directed->start[directed->count]);
    key_sums *sums = sums_create(&scratch, 1, directed->count);
    bool ok = sums && !memory->failed && graph_reverse(&scratch, directed, &backward);
    for (uint32_t v = 0; ok && v < directed->count; v++) {
        for (size_t a = directed->start[v]; a < directed->start[v + 1]; a++)
            sums_add(sums, directed->arcs[a].to, directed->arcs[a].weight);
        for (size_t a = backward.start[v]; a < backward.start[v + 1]; a++)
            sums_add(sums, backward.arcs[a].to, backward.arcs[a].weight);
        result->start[v + 1] = result->start[v] + sums_to_arcs(sums, v, result->arcs + result->start[v]);
    }
    pool_free(&scratch);
    return ok;
}
