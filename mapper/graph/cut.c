#include "mapper/graph/cut.h"

#include "base/error.h"
#include "base/job.h"

enum { FEWEST_SWEEPS = 6, MOST_SWEEPS = 400, LONGEST_SLEEP = 12 };
enum { FEWEST_PER_PART = 6 }; /* nodes, on the level that is cut first */
enum { ARCS_PER_VISIT = 16 }; /* what a node costs beside its arcs */

typedef struct annealing {
    partition *state;
    rng *random;
    float *scale; /* per node: the unit of its losses */
    uint8_t *sleep;
} annealing;

static void add_arc_pulls(const partition *state, uint32_t node, key_sums *pulls)
{
    sums_add_arcs(state->objective, node, state->part, pulls);
}

double cut_weight(const weighted_graph *whole, const uint32_t *part)
{
    double weight = 0;
    for (uint32_t v = 0; v < whole->count; v++)
        for (size_t a = whole->start[v]; a < whole->start[v + 1]; a++)
            weight += part[whole->arcs[a].to] != part[v] ? whole->arcs[a].weight : 0;
    return weight / 2;
}

/* Returns the mean weight of a node's arcs. A light node is annealed by its own weight, or the heat would
 * scatter the quiet regions of the graph. */
static double set_scales(const weighted_graph *level, float *scale)
{
    double total = 0;
    for (uint32_t v = 0; v < level->count; v++)
        total += scale[v] = node_degree(level, v);
    double mean = total > 0 ? total / level->count : 1;
    for (uint32_t v = 0; v < level->count; v++)
        scale[v] = (float)(scale[v] > 0 ? MIN(scale[v], mean) : mean);
    return mean;
}

/* Offers each node its best move. One that would lose much by it sleeps through the next sweeps. */
static void sweep(annealing *work, float heat)
{
    const float loss_per_sweep_asleep = 1.5F * heat + 0.03F;
    partition *state = work->state;
    for (uint32_t v = 0; v < state->count; v++) {
        if (work->sleep[v]) {
            work->sleep[v]--;
            continue;
        }
        node_move best = partition_best_move(state, v, rng_below(work->random, state->parts), state->pulls);
        float loss = -best.gain / work->scale[v];
        if (loss < heat * tolerated_loss((uint32_t)rng_next(work->random)))
            partition_move(state, v, best.to);
        else
            work->sleep[v] = (uint8_t)MIN(loss / loss_per_sweep_asleep, LONGEST_SLEEP);
    }
    partition_update_pressure(state);
}

bool anneal_parts(const weighted_graph *level, partition *state, double heat, uint64_t effort, rng *random,
                  const spk_job *job, spk_error *err)
{
    pool memory = {0};
    annealing work = {state, random, POOL_NEW(&memory, float, level->count),
                      POOL_NEW(&memory, uint8_t, level->count)};
    bool ok = !memory.failed || fail_memory(err);
    uint64_t sweeps = effort / (level->start[level->count] + ARCS_PER_VISIT * (uint64_t)level->count);
    sweeps = MAX(FEWEST_SWEEPS, MIN(sweeps, MOST_SWEEPS));
    /* A part that is too full by a given share of itself pushes as hard on every level. */
    const double push = 0.65;
    double stiffness = ok ? push * set_scales(level, work.scale) * state->parts / level->count : 0;
    for (uint64_t done = 0; done < sweeps && (ok = ok && job_report(job, "cut", done, sweeps, err)); done++) {
        double left = (double)(sweeps - 1 - done) / (double)sweeps;
        partition_set_stiffness(state, stiffness * (2 - left));
        sweep(&work, (float)(heat * left));
    }
    pool_free(&memory);
    return ok;
}

void cut_in_order(const hierarchy *tree, partition *state, uint32_t *part)
{
    const weighted_graph *base = state->objective = &tree->levels[tree->base];
    state->add_pulls = add_arc_pulls;
    partition_in_order(state, base->count, base->bulks, tree->order[tree->base], part);
    partition_set_stiffness(state, 1);
}

bool cut_graph(const hierarchy *tree, partition *state, uint32_t *part, uint64_t effort, rng *random,
               const spk_job *job, spk_error *err)
{
    const double first_heat = 0.15, later_heat = 0.085;
    uint32_t top = tree->base;
    while (top + 1 < tree->depth && tree->levels[top + 1].count >= FEWEST_PER_PART * (uint64_t)state->parts)
        top++;
    bool ok = true;
    state->add_pulls = add_arc_pulls;
    for (uint32_t depth = top + 1; ok && depth-- > tree->base;) {
        const weighted_graph *level = state->objective = &tree->levels[depth];
        if (depth == top) {
            partition_in_order(state, level->count, level->bulks, tree->order[depth], part);
        } else {
            for (uint32_t v = level->count; v-- > 0;)
                part[v] = part[tree->parent[depth][v]];
            partition_assign(state, level->count, level->bulks, part);
        }
        ok = anneal_parts(level, state, depth == top ? first_heat : later_heat,
                          effort / (top + 1 - tree->base), random, job, err);
    }
    return ok;
}
