#include "mapper/graph/coarsen.h"

#include <string.h>

/* Nodes without a mate pair up if they have the same favourite, or none, so that stars and isolated nodes
 * shrink too. Numbers the pairs into `parent`, and returns their count. */
static uint32_t number_pairs(uint32_t count, uint32_t *mate, const uint32_t *favourite, uint32_t *parent)
{
    uint32_t *waiting_for = parent, waiting_alone = NO_NODE;
    memset(waiting_for, 0xff, count * sizeof *waiting_for);
    for (uint32_t v = 0; v < count; v++) {
        if (mate[v] != NO_NODE)
            continue;
        uint32_t *waiting = favourite[v] == NO_NODE ? &waiting_alone : &waiting_for[favourite[v]];
        mate[v] = *waiting;
        if (*waiting != NO_NODE)
            mate[*waiting] = v;
        *waiting = *waiting == NO_NODE ? v : NO_NODE;
    }
    uint32_t pairs = 0;
    for (uint32_t v = 0; v < count; v++)
        parent[v] = mate[v] < v ? parent[mate[v]] : pairs++;
    return pairs;
}

/* Pairs each free node with the free neighbour whose arc is heaviest, per unit of its size where the graph
 * has bulks. A node's favourite is the best neighbour, free or not, in the first graph that gives it any. */
static void match(const weighted_graph *fine, const uint32_t *turns, uint32_t *mate, uint32_t *favourite)
{
    for (uint32_t turn = 0; turn < fine->count; turn++) {
        uint32_t v = turns[turn], partner = NO_NODE, best_neighbour = NO_NODE;
        if (mate[v] != NO_NODE)
            continue;
        float best = 0, best_free = 0;
        for (size_t a = fine->start[v]; a < fine->start[v + 1]; a++) {
            uint32_t to = fine->arcs[a].to;
            float rating = fine->arcs[a].weight / (fine->bulks ? (float)fine->bulks[to].of[SIZE] : 1);
            if (rating > best) {
                best = rating;
                best_neighbour = to;
            }
            if (rating > best_free && mate[to] == NO_NODE) {
                best_free = rating;
                partner = to;
            }
        }
        favourite[v] = favourite[v] == NO_NODE ? best_neighbour : favourite[v];
        /* A much lighter arc would join two clusters. */
        if (partner != NO_NODE && 4 * best_free >= best) {
            mate[v] = partner;
            mate[partner] = v;
        }
    }
}

bool hierarchy_add_level(pool *memory, hierarchy *tree, const weighted_graph *graphs, uint32_t graph_count,
                         rng *random)
{
    const size_t count = graphs->count;
    uint32_t *parent = tree->parent[tree->depth - 1] = POOL_NEW(memory, uint32_t, count);
    uint32_t *turns = POOL_NEW(memory, uint32_t, 3 * count);
    if (!parent || !turns)
        return false;
    uint32_t *mate = turns + count, *favourite = mate + count;
    for (uint32_t v = 0; v < count; v++) {
        uint32_t other = random ? rng_below(random, v + 1) : v;
        turns[v] = turns[other];
        turns[other] = v;
        mate[v] = favourite[v] = NO_NODE;
    }
    for (uint32_t i = 0; i < graph_count; i++)
        match(&graphs[i], turns, mate, favourite);
    tree->levels[tree->depth++] = (weighted_graph){.count = number_pairs(count, mate, favourite, parent)};
    pool_release(memory, turns);
    return true;
}

/* Gives the last level its arcs and bulks. */
static bool contract(pool *memory, hierarchy *tree, buckets children, key_sums *sums)
{
    weighted_graph *coarse = &tree->levels[tree->depth - 1];
    const weighted_graph *fine = coarse - 1;
    const uint32_t *parent = tree->parent[tree->depth - 2];
    size_t most_arcs = MIN(fine->start[fine->count], (size_t)coarse->count * coarse->count);
    coarse->start = POOL_NEW(memory, size_t, (size_t)coarse->count + 1);
    coarse->bulks = POOL_NEW(memory, bulk, coarse->count);
    coarse->arcs = pool_resize(memory, NULL, most_arcs, sizeof(arc));
    if (memory->failed)
        return false;
    buckets_fill(children, parent, coarse->count, NULL, fine->count);
    for (uint32_t node = 0; node < coarse->count; node++) {
        for (uint32_t i = children.start[node]; i < children.start[node + 1]; i++) {
            uint32_t v = children.items[i];
            bulk_add(&coarse->bulks[node], &fine->bulks[v], 1);
            for (size_t a = fine->start[v]; a < fine->start[v + 1]; a++)
                sums_add(sums, parent[fine->arcs[a].to], fine->arcs[a].weight);
        }
        size_t *start = &coarse->start[node];
        start[1] = start[0] + sums_to_arcs(sums, node, coarse->arcs + start[0]);
    }
    return true;
}

/* The weight of a node's arcs to what comes after its parent, less those to what comes before. Near ones
 * count most. */
static float forward_pull(const weighted_graph *fine, uint32_t v, const uint32_t *place)
{
    float pull = 0;
    for (size_t a = fine->start[v]; a < fine->start[v + 1]; a++) {
        int64_t ahead = (int64_t)place[fine->arcs[a].to] - place[v];
        pull += ahead ? fine->arcs[a].weight / (float)ahead : 0;
    }
    return pull;
}

/* Nodes follow the order of their parents, and each pair is turned to face its neighbours. */
static void order_level(const hierarchy *tree, uint32_t level, uint32_t *place, uint32_t *scratch)
{
    const weighted_graph *fine = &tree->levels[level];
    uint32_t pairs = tree->levels[level + 1].count, *order = tree->order[level];
    for (uint32_t i = 0; i < pairs; i++)
        scratch[tree->order[level + 1][i]] = i;
    for (uint32_t v = 0; v < fine->count; v++)
        place[v] = scratch[tree->parent[level][v]];
    buckets_fill((buckets){scratch, order}, place, pairs, NULL, fine->count);
    for (uint32_t i = 0; level >= tree->base && i + 1 < fine->count; i++) {
        uint32_t first = order[i], second = order[i + 1];
        if (place[first] == place[second] &&
            forward_pull(fine, first, place) > forward_pull(fine, second, place)) {
            order[i] = second;
            order[i + 1] = first;
        }
    }
}

bool hierarchy_complete(pool *memory, hierarchy *tree, rng *random)
{
    pool scratch = {0};
    tree->base = tree->depth - 1;
    const size_t most = tree->levels[0].count;
    buckets room = {POOL_NEW(&scratch, uint32_t, most + 1), POOL_NEW(&scratch, uint32_t, most)};
    key_sums *sums = sums_create(&scratch, 1, tree->levels[tree->base].count);
    bool ok = sums;
    while (ok && tree->levels[tree->depth - 1].count > 1)
        ok = hierarchy_add_level(memory, tree, &tree->levels[tree->depth - 1], 1, random) &&
             contract(memory, tree, room, sums);
    for (uint32_t level = tree->depth; ok && level-- > 0;) {
        ok = (tree->order[level] = POOL_NEW(memory, uint32_t, tree->levels[level].count));
        if (ok && level + 1 < tree->depth)
            order_level(tree, level, room.items, room.start);
    }
    pool_free(&scratch);
    return ok;
}

bool hierarchy_build(pool *memory, const weighted_graph *finest, rng *random, hierarchy *tree)
{
    *tree = (hierarchy){.depth = 1, .levels[0] = *finest};
    return hierarchy_complete(memory, tree, random);
}
