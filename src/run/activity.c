/* What a run has cost. A neuron's spike always does the same, so counting spikes counts all but time. */
#include <math.h>

#include "base/error.h"
#include "run/meter.h"
#include "run/run.h"

bool machine_traffic(const machine *chip, const spk_image *image, const double *rates, const spk_job *job,
                     spk_traffic *traffic, spk_error *err)
{
    pool scratch = {0};
    const double **by_population = POOL_NEW(&scratch, const double *, chip->roster.count);
    for (uint32_t p = 0; by_population && p < chip->roster.count; p++)
        by_population[p] = rates + chip->roster.populations[p].first;
    const spk_job own = machine_job(chip, job);
    bool done =
        by_population ? spk_image_traffic(image, by_population, &own, traffic, err) : fail_memory(err);
    pool_free(&scratch);
    return done;
}

static bool estimate(const spk_run *run, const spk_job *job, spk_traffic *traffic, pool *scratch,
                     spk_error *err)
{
    const roster *list = &run->chip.roster;
    double *rates = POOL_NEW(scratch, double, list->neuron_count);
    if (!rates)
        return fail_memory(err);
    for (uint32_t id = 0; id < list->neuron_count && run->chip.step; id++)
        rates[id] = (double)machine_spike_count(&run->chip, id) / run->chip.step;
    return machine_traffic(&run->chip, run->image, rates, job, traffic, err);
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
    if (run->chip.step)
        per_step.step_ns = (double)run->chip.meter->total_ps / PS_PER_NS / steps;
    *activity = (spk_activity){.spikes = (uint64_t)llround(per_step.spikes * steps),
                               .messages = (uint64_t)llround(per_step.messages * steps),
                               .off_chip_messages = (uint64_t)llround(per_step.off_chip_messages * steps),
                               .hops = (uint64_t)llround(per_step.hops * steps),
                               .synaptic_operations = (uint64_t)llround(per_step.synaptic_operations * steps),
                               .per_step = per_step,
                               .wraps = machine_wrap_count(&run->chip)};
    return true;
}
