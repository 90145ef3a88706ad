#include "mapper/graph/cut.h"

#include <string.h>

#include "base/error.h"
#include "base/job.h"

enum { FEWEST_SWEEPS = 6, MOST_SWEEPS = 400, LONGEST_SLEEP = 12 };

static void add_arc_pulls(const partition *state, uint32_t node, tally *pulls)
{
    const weighted_graph *level = state->objective;
    /* Most arcs lead to the node's own part, and a sum in a register does not wait for memory. */
    uint32_t own = state->part[node];
    float inside = 0;
    for (size_t a = level->start[node]; a < level->start[node + 1]; a++) {
        uint32_t part = state->part[level->arcs[a].to];
        if (part == own)
            inside += level->arcs[a].weight;
        else
            tally_add(pulls, part, level->arcs[a].weight);
    }
    tally_add(pulls, own, inside);
}

double cut_weight(const weighted_graph *whole, const uint32_t *part)
{
    double weight = 0;
    for (uint32_t v = 0; v < whole->count; v++)
        for (size_t a = whole->start[v]; a < whole->start[v + 1]; a++)
            weight += part[whole->arcs[a].to] != part[v] ? whole->arcs[a].weight : 0;
    return weight / 2;
}

static double mean_degree(const weighted_graph *level)
{
    double weight = 0;
    for (size_t a = 0; a < level->start[level->count]; a++)
        weight += level->arcs[a].weight;
    return weight > 0 ? weight / level->count : 1;
}

/* A node that is far from moving sleeps for some sweeps. */
static void sweep(partition *state, float temperature, float unit, uint8_t *sleep, rng *random)
{
    for (uint32_t v = 0; v < state->count; v++) {
        if (sleep[v]) {
            sleep[v]--;
            continue;
        }
        move best = partition_best_move(state, v, rng_below(random, state->parts), state->pulls);
        if (best.gain > -temperature * tolerated_loss((uint32_t)rng_next(random)))
            partition_move(state, v, best.to);
        else
            sleep[v] = (uint8_t)MIN(-best.gain / (1.5 * temperature + unit), LONGEST_SLEEP);
    }
    partition_update_pressure(state);
}

static bool anneal(partition *state, double heat, uint64_t effort, uint8_t *sleep, rng *random,
                   const spk_job *job, spk_error *err)
{
    const weighted_graph *level = state->objective;
    uint64_t sweeps = effort / (level->start[level->count] + 16 * (uint64_t)level->count);
    sweeps = MAX(FEWEST_SWEEPS, MIN(sweeps, MOST_SWEEPS));
    double degree = mean_degree(level), nodes_per_part = (double)level->count / state->parts;
    memset(sleep, 0, level->count);
    for (uint64_t done = 0; done < sweeps; done++) {
        if (!job_report(job, "cut", done, sweeps, err))
            return false;
        double left = (double)(sweeps - 1 - done) / (double)sweeps;
        partition_set_stiffness(state, degree * 0.4 / nodes_per_part * (2 - left));
        sweep(state, (float)(degree * heat * left), (float)(degree * 0.03), sleep, random);
    }
    return true;
}

bool cut_graph(const hierarchy *tree, partition *state, uint32_t *part, uint64_t effort, rng *random,
               const spk_job *job, spk_error *err)
{
    uint32_t top = 0;
    while (top + 1 < tree->depth && tree->levels[top + 1].count >= 6 * (uint64_t)state->parts)
        top++;
    pool memory = {0};
    uint32_t *coarse_part = POOL_NEW(&memory, uint32_t, tree->levels[0].count);
    uint8_t *sleep = POOL_NEW(&memory, uint8_t, tree->levels[0].count);
    bool ok = !memory.failed || fail_memory(err);
    state->add_pulls = add_arc_pulls;
    for (uint32_t depth = top + 1; ok && depth-- > 0;) {
        const weighted_graph *level = &tree->levels[depth];
        state->objective = (void *)level;
        if (depth == top) {
            partition_in_order(state, level->count, level->bulks, tree->order[depth], part);
        } else {
            memcpy(coarse_part, part, tree->levels[depth + 1].count * sizeof *part);
            for (uint32_t v = 0; v < level->count; v++)
                part[v] = coarse_part[tree->parent[depth][v]];
            partition_assign(state, level->count, level->bulks, part);
        }
        double heat = depth == top ? 0.15 : 0.1;
        ok = anneal(state, heat, effort / (top + 1), sleep, random, job, err);
    }
    pool_free(&memory);
    return ok;
}
