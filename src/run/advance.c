/* The loop over time steps: input, the shards, then recording. */
#include "base/error.h"
#include "base/job.h"
#include "run/direct.h"
#include "run/meter.h"
#include "run/poisson_sources.h"
#include "run/run.h"
#include "run/team.h"

/* Work is counted in messages and group updates, each of which takes some 10 ns. */
enum {
    STEP_WORK = 4,          /* what even an empty step takes */
    SHARED_STEP_WORK = 600, /* less is not worth handing to another processor */
    TEAM_WORK = 100 * 1000, /* nor is less, in a whole call, worth waking threads for */
    PROGRESS_WORK = 1000 * 1000,
    SYNAPSES_PER_WORK = 8 /* of those that are reached directly */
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
    size_t work = STEP_WORK + chip->group_count + (chip->direct ? direct_work(chip) / SYNAPSES_PER_WORK : 0);
    for (uint32_t s = 0; s < chip->shard_count; s++)
        work += chip->shards[s].message_count + chip->shards[s].fired_count;
    return work;
}

static void feed_input(spk_run *run)
{
    agenda_play(&run->input, &run->chip);
    for (size_t i = 0; i < run->noises.count; i++)
        poisson_inject(&run->noises.items[i], &run->chip);
    if (run->chip.sources)
        sources_send(&run->chip);
}

/* Draws the step's Poisson spikes, which changes nothing yet, and counts those that are to be recorded. */
static size_t draw_spikes(const spk_run *run)
{
    const sources *all = run->chip.sources;
    if (!all)
        return 0;
    sources_draw(&run->chip);
    size_t count = 0;
    for (const poisson_source *own = all->populations; own < all->populations + all->count; own++)
        for (uint32_t id = own->first; run->recorded[own->population] && id < own->first + own->size; id++)
            count += run->chip.drawn[id];
    return count;
}

/* Returns how many neurons that are recorded drew a spike. */
static size_t mark_drawn(spk_run *run)
{
    const sources *all = run->chip.sources;
    size_t count = 0;
    for (const poisson_source *own = all->populations; own < all->populations + all->count; own++) {
        for (uint32_t id = own->first; run->recorded[own->population] && id < own->first + own->size; id++) {
            run->drawn[id / 64] |= (uint64_t)(run->chip.drawn[id] > 0) << id % 64;
            count += run->chip.drawn[id] > 0;
        }
    }
    return count;
}

static void record_spikes(spk_run *run)
{
    const machine *chip = &run->chip;
    size_t left = chip->sources ? mark_drawn(run) : 0;
    for (const shard *own_shard = chip->shards; own_shard < chip->shards + chip->shard_count; own_shard++) {
        for (uint32_t i = 0; i < own_shard->fired_count; i++)
            run->fired[own_shard->fired[i] / 64] |= 1ULL << own_shard->fired[i] % 64;
        left += own_shard->fired_count;
    }
    spk_spike spike = {0}, *next = run->spikes.items + run->spikes.count;
    for (uint32_t word = 0; left; word++) {
        const uint64_t fired = run->fired[word], drawn = run->drawn[word];
        run->fired[word] = run->drawn[word] = 0;
        for (uint64_t bits = fired | drawn; bits; bits &= bits - 1) {
            const uint32_t bit = (uint32_t)__builtin_ctzll(bits), id = word * 64 + bit;
            uint32_t count = fired >> bit & 1;
            left -= count + (drawn >> bit & 1);
            if (drawn >> bit & 1)
                count += chip->drawn[id];
            spike = roster_spike(&chip->roster, chip->step, id, spike.population);
            for (; count && run->recorded[spike.population]; count--)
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
    size_t most_spikes = run->recorded_neurons + draw_spikes(run);
    if (!VEC_RESERVE(&run->memory, &run->spikes, most_spikes) ||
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
    const uint32_t most = chip->sources ? chip->sources->most_steps : MAX_STEP + 1;
    if (steps > most - chip->step)
        return fail_input(err, "%u steps after %u are over a run's limit of %u", steps, chip->step, most);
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
