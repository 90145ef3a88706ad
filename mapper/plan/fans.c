#include "mapper/plan/fans.h"

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/run_cost.h"

fan_table fans_create(planner *shared)
{
    fan_table fans = POOL_NEW(&shared->memory, uint32_t *, shared->wires->node_count);
    for (uint32_t i = 0; fans && i < shared->wires->node_count; i++) {
        const node *at = &shared->wires->nodes[i];
        if (node_feeds_rows(at) && !at->pop->host)
            fans[i] = POOL_NEW(&shared->memory, uint32_t, at->pop->size);
    }
    return shared->memory.failed ? NULL : fans;
}

void fans_count(fan_table fans, const row_finder *rows)
{
    for (size_t i = 0; i < rows->groups.count; i++) {
        const row_group *source = &rows->groups.items[i];
        if (fans[source->population])
            __atomic_fetch_add(&fans[source->population][source->group], 1, __ATOMIC_RELAXED);
    }
}

static void tally_run(const plan *of, piece *run)
{
    run_tally tally = run_tally_start(of, of->shared->spaces);
    for (uint32_t i = 0; i < run->count; i++)
        run_tally_add(&tally, of->sequence[run->first + i]);
    run->scale = of->shared->run_scale;
    run->cost.use[SPK_COMPARTMENTS] = tally.cost.use[SPK_COMPARTMENTS];
    run->cost.use[SPK_OUTPUT_SLOTS] = tally.cost.use[SPK_OUTPUT_SLOTS] * run->scale.of[SPK_OUTPUT_SLOTS];
}

void fans_adopt(plan *into, fan_table fans)
{
    for (uint32_t i = 0; i < into->shared->wires->node_count; i++) {
        const population *pop = plan_node(into, i)->pop;
        outflow *sent = &into->outflows[i];
        sent->group_to_runs = fans[i];
        sent->to_runs = 0;
        for (uint32_t group = 0, members; fans[i] && group < pop->size; group += members) {
            members = address_group_size(&into->addresses[i], pop, group);
            sent->to_runs += (double)fans[i][group] * members / pop->size;
        }
    }
    for (size_t i = 0; i < into->cores.count; i++) {
        FOR_EACH_PIECE (part, into, &into->cores.items[i])
            if (part->is_run)
                tally_run(into, part);
        plan_sum_costs(into, &into->cores.items[i]);
    }
}

typedef struct recount {
    const plan *of;
    fan_table fans;
} recount;

static bool count_core(void *context, size_t index, int worker, spk_error *err)
{
    const recount *work = context;
    workspace *space = &work->of->shared->spaces[worker];
    if (!find_run_sources(work->of, &work->of->cores.items[index], NULL, space))
        return fail_memory(err);
    fans_count(work->fans, &space->rows);
    return true;
}

bool fans_recount(plan *of, spk_error *err)
{
    recount work = {of, fans_create(of->shared)};
    if (!work.fans)
        return fail_memory(err);
    if (!job_for_each(of->shared->job, "pack", of->cores.count, count_core, &work, err))
        return false;
    fans_adopt(of, work.fans);
    return true;
}
