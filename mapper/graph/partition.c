#include "mapper/graph/partition.h"

#include <math.h>
#include <string.h>

bool partition_create(pool *memory, partition *state, uint32_t parts, bulk limit)
{
    *state = (partition){.parts = parts, .limit = limit};
    state->fill = POOL_NEW(memory, bulk, parts);
    state->pressure = POOL_NEW(memory, bulk, parts);
    state->pulls = sums_create(memory, 1, parts);
    return !memory->failed;
}

void partition_assign(partition *state, uint32_t count, const bulk *bulks, uint32_t *part)
{
    state->count = count;
    state->bulks = bulks;
    state->part = part;
    memset(state->fill, 0, state->parts * sizeof *state->fill);
    for (uint32_t v = 0; v < count; v++)
        bulk_add(&state->fill[part[v]], &bulks[v], 1);
    bulk total = {0};
    for (uint32_t p = 0; p < state->parts; p++)
        bulk_add(&total, &state->fill[p], 1);
    for (int m = 0; m < MEASURES; m++)
        state->mean.of[m] = total.of[m] / count;
}

void partition_in_order(partition *state, uint32_t count, const bulk *bulks, const uint32_t *order,
                        uint32_t *part)
{
    double total = 0, before = 0;
    for (uint32_t v = 0; v < count; v++)
        total += partition_share(state, &bulks[v]);
    for (uint32_t i = 0; i < count; i++) {
        double share = partition_share(state, &bulks[order[i]]);
        part[order[i]] = MIN((uint32_t)((before + share / 2) / total * state->parts), state->parts - 1);
        before += share;
    }
    partition_assign(state, count, bulks, part);
}

void partition_move(partition *state, uint32_t node, uint32_t to)
{
    if (state->note_move)
        state->note_move(state, node, to);
    bulk_add(&state->fill[state->part[node]], &state->bulks[node], -1);
    bulk_add(&state->fill[to], &state->bulks[node], 1);
    state->part[node] = to;
}

void partition_set_stiffness(partition *state, double cost)
{
    for (int m = 0; m < MEASURES; m++) {
        double mean = state->mean.of[m], stiffness = mean > 0 ? cost / (mean * mean) : 0;
        /* The price of room, which is stiffness times pressure, carries over. */
        for (uint32_t p = 0; stiffness > 0 && p < state->parts; p++)
            state->pressure[p].of[m] *= state->stiffness.of[m] / stiffness;
        state->stiffness.of[m] = stiffness;
    }
}

void partition_update_pressure(partition *state)
{
    const double rate = 0.7;
    for (uint32_t p = 0; p < state->parts; p++)
        for (int m = 0; m < MEASURES; m++) {
            double *pressure = &state->pressure[p].of[m];
            *pressure = MAX(0, *pressure + rate * (state->fill[p].of[m] - state->limit.of[m]));
        }
}

node_move partition_best_move(const partition *state, uint32_t node, uint32_t also, key_sums *pulls)
{
    uint32_t own = state->part[node];
    const bulk *room = &state->bulks[node];
    node_move best = {NO_NODE, -INFINITY};
    state->add_pulls(state, node, pulls);
    pulls->keys[pulls->count] = also;
    for (uint32_t i = 0; i <= pulls->count; i++) {
        uint32_t to = pulls->keys[i];
        if (to == own || pulls->sum[to] <= best.gain)
            continue;
        float gain = pulls->sum[to] - (float)partition_penalty(state, to, room, 1);
        if (gain > best.gain)
            best = (node_move){to, gain};
    }
    best.gain -= pulls->sum[own] + (float)partition_penalty(state, own, room, -1);
    sums_clear(pulls);
    return best;
}
