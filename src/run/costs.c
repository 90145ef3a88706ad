/* What a run has cost. A neuron's spike always does the same, so counting spikes counts all but time. */
#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/tally.h"
#include "run/direct.h"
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

/* `received` has zeros, before and after. */
static bool tally_unit(const machine *chip, uint32_t index, core_arrivals *received, tallied_core *sums)
{
    const unit *self = &chip->units[index];
    const double steps = MAX(chip->step, 1);
    for (size_t slot = (size_t)self->first_group * LANES;
         slot < (size_t)(self->first_group + self->groups) * LANES; slot++) {
        const slot_sender *neuron = &chip->senders[slot];
        const uint32_t spikes = chip->slots[neuron->id] == slot ? machine_spike_count(chip, neuron->id) : 0;
        sums->spikes += spikes / steps;
        sums->messages_out += spikes / steps * neuron->route_count;
        if (spikes && neuron->route_count)
            footprint_add(chip->direct->senders[neuron->id].footprint, chip->direct->shape, spikes, received,
                          NULL);
    }
    const spk_core_info *info = chip->meter->units[index];
    sums->neurons = info->neuron_count;
    for (const uint32_t *target = info->targets; target < info->targets + info->target_count; target++) {
        core_flow flow = {*target, (double)received[*target].messages / steps,
                          (double)received[*target].synapses / steps};
        received[*target] = (core_arrivals){0};
        if (!VEC_PUSH(&sums->memory, &sums->flows, flow))
            return false;
    }
    return true;
}

/* Footprints spare a second reading of the image, which would take as long as thousands of steps. */
static bool estimate_from_footprints(const spk_run *run, spk_traffic *traffic, pool *scratch, spk_error *err)
{
    const machine *chip = &run->chip;
    const spk_summary *summary = spk_image_summary(run->image);
    core_arrivals *received = POOL_NEW(scratch, core_arrivals, chip->core_count);
    traffic_tally all;
    bool done =
        tally_start(&all, summary->chip, summary->chips, summary->cores, summary->host_blocks, 1) && received;
    for (uint32_t c = 0; done && c < chip->core_count; c++)
        tally_receiver(&all, c, (spk_site){chip->meter->units[c]->chip, chip->meter->units[c]->core},
                       (tallied_lists){0});
    for (uint32_t u = 0; done && u < chip->unit_count; u++)
        done = tally_unit(chip, u, received, &all.cores[u]);
    if (done) {
        tally_finish(&all);
        *traffic = all.traffic;
        traffic->rates = SPK_RATES_OF_CALLER;
    }
    tally_free(&all);
    return done || fail_memory(err);
}

static bool estimate(const spk_run *run, const spk_job *job, spk_traffic *traffic, pool *scratch,
                     spk_error *err)
{
    if (run->chip.direct && run->chip.direct->for_all)
        return estimate_from_footprints(run, traffic, scratch, err);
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
