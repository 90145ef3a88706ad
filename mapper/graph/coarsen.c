#include <string.h>

#include "mapper/graph/graph.h"

uint32_t number_pairs(uint32_t count, uint32_t *mate, const uint32_t *favourite, uint32_t *parent)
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

/* Pairs each node with the free neighbour that it is tied to most strongly for their size. */
static void match(const weighted_graph *fine, rng *random, uint32_t *turns, uint32_t *mate,
                  uint32_t *favourite)
{
    for (uint32_t v = 0; v < fine->count; v++) {
        uint32_t other = rng_below(random, v + 1);
        turns[v] = turns[other];
        turns[other] = v;
        mate[v] = favourite[v] = NO_NODE;
    }
    for (uint32_t turn = 0; turn < fine->count; turn++) {
        uint32_t v = turns[turn], best_free = NO_NODE;
        if (mate[v] != NO_NODE)
            continue;
        float strongest = 0, strongest_free = 0;
        for (size_t a = fine->start[v]; a < fine->start[v + 1]; a++) {
            uint32_t to = fine->arcs[a].to;
            float tie = fine->arcs[a].weight / (float)fine->bulks[to].of[SIZE];
            if (tie > strongest) {
                strongest = tie;
                favourite[v] = to;
            }
            if (tie > strongest_free && mate[to] == NO_NODE) {
                strongest_free = tie;
                best_free = to;
            }
        }
        /* A much weaker tie would join two clusters. */
        if (best_free != NO_NODE && 4 * strongest_free >= strongest) {
            mate[v] = best_free;
            mate[best_free] = v;
        }
    }
}

static void absorb(const weighted_graph *fine, uint32_t v, const uint32_t *parent, weighted_graph *coarse,
                   tally *sums)
{
    bulk_add(&coarse->bulks[parent[v]], &fine->bulks[v], 1);
    for (size_t a = fine->start[v]; a < fine->start[v + 1]; a++)
        tally_add(sums, parent[fine->arcs[a].to], fine->arcs[a].weight);
}

static bool contract(pool *memory, const weighted_graph *fine, const uint32_t *mate, const uint32_t *parent,
                     tally *sums, weighted_graph *coarse)
{
    size_t most_arcs = MIN(fine->start[fine->count], (size_t)coarse->count * coarse->count);
    coarse->start = POOL_NEW(memory, size_t, (size_t)coarse->count + 1);
    coarse->bulks = POOL_NEW(memory, bulk, coarse->count);
    coarse->arcs = pool_resize(memory, NULL, most_arcs, sizeof(arc));
    if (memory->failed)
        return false;
    for (uint32_t v = 0; v < fine->count; v++) {
        if (mate[v] < v)
            continue;
        absorb(fine, v, parent, coarse, sums);
        if (mate[v] != NO_NODE)
            absorb(fine, mate[v], parent, coarse, sums);
        size_t *start = &coarse->start[parent[v]];
        start[1] = start[0] + tally_to_arcs(sums, parent[v], coarse->arcs + start[0]);
    }
    return true;
}

/* How much more a node is tied to what comes after its parent than to what comes before. */
static float forward_pull(const weighted_graph *fine, uint32_t v, const uint32_t *place)
{
    float pull = 0;
    for (size_t a = fine->start[v]; a < fine->start[v + 1]; a++) {
        int64_t ahead = (int64_t)place[fine->arcs[a].to] - place[v];
        pull += ahead ? fine->arcs[a].weight / (float)ahead : 0;
    }
    return pull;
}

static void order_level(const hierarchy *tree, uint32_t level, uint32_t *place, uint32_t *scratch)
{
    const weighted_graph *fine = &tree->levels[level];
    uint32_t pairs = tree->levels[level + 1].count, *order = tree->order[level];
    for (uint32_t i = 0; i < pairs; i++)
        scratch[tree->order[level + 1][i]] = i;
    for (uint32_t v = 0; v < fine->count; v++)
        place[v] = scratch[tree->parent[level][v]];
    buckets_fill((buckets){scratch, order}, place, pairs, NULL, fine->count);
    for (uint32_t i = 0; i + 1 < fine->count; i++) {
        uint32_t first = order[i], second = order[i + 1];
        if (place[first] == place[second] &&
            forward_pull(fine, first, place) > forward_pull(fine, second, place)) {
            order[i] = second;
            order[i + 1] = first;
        }
    }
}

static bool build_levels(pool *memory, pool *scratch, rng *random, hierarchy *tree)
{
    size_t count = tree->levels[0].count;
    uint32_t *turns = POOL_NEW(scratch, uint32_t, count), *mate = POOL_NEW(scratch, uint32_t, count);
    uint32_t *favourite = POOL_NEW(scratch, uint32_t, count);
    tally *sums = tallies_create(scratch, 1, count);
    if (!sums)
        return false;
    for (uint32_t level = 0;; level++) {
        const weighted_graph *fine = &tree->levels[level];
        tree->depth = level + 1;
        tree->order[level] = POOL_NEW(memory, uint32_t, fine->count);
        tree->parent[level] = POOL_NEW(memory, uint32_t, fine->count);
        if (memory->failed)
            return false;
        if (fine->count <= 1)
            break;
        match(fine, random, turns, mate, favourite);
        weighted_graph *coarse = &tree->levels[level + 1];
        coarse->count = number_pairs(fine->count, mate, favourite, tree->parent[level]);
        if (!contract(memory, fine, mate, tree->parent[level], sums, coarse))
            return false;
    }
    for (uint32_t level = tree->depth - 1; level-- > 0;)
        order_level(tree, level, turns, mate);
    return true;
}

bool hierarchy_build(pool *memory, const weighted_graph *finest, rng *random, hierarchy *result)
{
    pool scratch = {0};
    result->levels[0] = *finest;
    bool ok = build_levels(memory, &scratch, random, result);
    pool_free(&scratch);
    return ok;
}
