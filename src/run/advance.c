/* The loop over time steps: input, the shards, then recording. */
#include "base/error.h"
#include "base/job.h"
#include "run/meter.h"
#include "run/run.h"
#include "run/team.h"

/* Work is counted in messages and group updates, each of which takes some 10 ns. */
enum {
    STEP_WORK = 4,          /* what even an empty step takes */
    SHARED_STEP_WORK = 600, /* less is not worth handing to another processor */
    TEAM_WORK = 100 * 1000, /* nor is less, in a whole call, worth waking threads for */
    PROGRESS_WORK = 1000 * 1000
};

typedef struct stint {
    spk_run *run;
    const spk_job *job;
    spk_error *err;
    uint32_t first, end;
    size_t unreported_work;
} stint;

static size_t next_step_work(const machine *chip)
{
    size_t work = STEP_WORK + chip->group_count;
    for (uint32_t s = 0; s < chip->shard_count; s++)
        work += chip->shards[s].message_count + chip->shards[s].fired_count;
    return work;
}

static void feed_input(spk_run *run)
{
    agenda_play(&run->input, &run->chip);
    for (size_t i = 0; i < run->sources.count; i++)
        poisson_inject(&run->sources.items[i], &run->chip);
}

static void record_spikes(spk_run *run)
{
    const machine *chip = &run->chip;
    size_t left = 0;
    for (const shard *part = chip->shards; part < chip->shards + chip->shard_count; part++) {
        for (uint32_t i = 0; i < part->fired_count; i++)
            run->fired[part->fired[i] / 64] |= 1ULL << part->fired[i] % 64;
        left += part->fired_count;
    }
    spk_spike spike = {0}, *next = run->spikes.items + run->spikes.count;
    for (uint32_t word = 0; left; run->fired[word++] = 0) {
        for (uint64_t bits = run->fired[word]; bits; bits &= bits - 1, left--) {
            uint32_t id = word * 64 + (uint32_t)__builtin_ctzll(bits);
            spike = roster_spike(&chip->roster, chip->step, id, spike.population);
            if (run->recorded[spike.population])
                *next++ = spike;
        }
    }
    run->spikes.count = (size_t)(next - run->spikes.items);
}

static void record_samples(spk_run *run)
{
    for (size_t i = 0; i < run->probes.count; i++) {
        spk_sample sample = run->probes.items[i];
        uint32_t id = roster_id(&run->chip.roster, sample.population, sample.neuron);
        sample.step = run->chip.step;
        sample.current = machine_current(&run->chip, id);
        sample.voltage = machine_voltage(&run->chip, id);
        run->samples.items[run->samples.count++] = sample;
    }
}

/* A step is done wholly or not at all. One in which something wraps is done. */
static bool do_step(stint *task, team *crew)
{
    spk_run *run = task->run;
    size_t work = next_step_work(&run->chip);
    if (task->unreported_work >= PROGRESS_WORK) {
        task->unreported_work = 0;
        if (!job_report(task->job, "run", run->chip.step - task->first, task->end - task->first, task->err))
            return false;
    }
    task->unreported_work += work;
    if (!VEC_RESERVE(&run->memory, &run->spikes, run->recorded_neurons) ||
        !VEC_RESERVE(&run->memory, &run->samples, run->probes.count))
        return fail_memory(task->err);

    feed_input(run);
    team_run_step(work >= SHARED_STEP_WORK ? crew : NULL, &run->chip);
    meter_step(&run->chip);
    if (run->recorded_neurons)
        record_spikes(run);
    record_samples(run);
    run->chip.step++;
    return run->wrapping || machine_check_wraps(&run->chip, run->image, task->err);
}

static bool do_remaining_steps(team *crew, void *context)
{
    stint *task = context;
    while (task->run->chip.step < task->end)
        if (!do_step(task, crew))
            return false;
    return true;
}

bool spk_run_advance(spk_run *run, uint32_t steps, const spk_job *job, spk_error *err)
{
    machine *chip = &run->chip;
    if (steps > MAX_STEP + 1 - chip->step)
        return fail_input(err, "%u steps after %u are over a run's limit of %u", steps, chip->step,
                          MAX_STEP + 1);
    stint task = {run, job, err, chip->step, chip->step + steps, PROGRESS_WORK};
    int threads = machine_job(chip, job).threads;
    while (chip->step < task.end) {
        size_t work = next_step_work(chip);
        if (threads > 1 && work >= SHARED_STEP_WORK && task.end - chip->step >= TEAM_WORK / work &&
            !team_is_stalled(chip))
            return team_work(chip, threads, do_remaining_steps, &task);
        if (!do_step(&task, NULL))
            return false;
    }
    return true;
}
