/* What a run has cost. A neuron's spike always does the same, so counting spikes counts everything. */
#include <math.h>

#include "base/error.h"
#include "run/run.h"

static bool estimate(const spk_run *run, const spk_job *job, spk_traffic *traffic, pool *scratch,
                     spk_error *err)
{
    const roster *list = &run->chip.roster;
    double *rates = POOL_NEW(scratch, double, list->neuron_count);
    const double **by_population = POOL_NEW(scratch, const double *, list->count);
    if (!rates || !by_population)
        return fail_memory(err);
    for (uint32_t id = 0; id < list->neuron_count && run->chip.step; id++)
        rates[id] = (double)machine_spike_count(&run->chip, id) / run->chip.step;
    for (uint32_t p = 0; p < list->count; p++)
        by_population[p] = rates + list->populations[p].first;
    const spk_job own = machine_job(&run->chip, job);
    return spk_image_traffic(run->image, by_population, &own, traffic, err);
}

bool spk_run_activity(const spk_run *run, const spk_job *job, spk_activity *activity, spk_error *err)
{
    pool scratch = {0};
    spk_traffic per_step;
    bool done = estimate(run, job, &per_step, &scratch, err);
    pool_free(&scratch);
    if (!done)
        return false;
    double steps = run->chip.step;
    *activity = (spk_activity){.spikes = (uint64_t)llround(per_step.spikes * steps),
                               .messages = (uint64_t)llround(per_step.messages * steps),
                               .off_chip_messages = (uint64_t)llround(per_step.off_chip_messages * steps),
                               .hops = (uint64_t)llround(per_step.hops * steps),
                               .synaptic_operations = (uint64_t)llround(per_step.synaptic_operations * steps),
                               .per_step = per_step,
                               .wraps = machine_wrap_count(&run->chip)};
    return true;
}
