/* From an image to a machine, pass by pass. */
#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "run/bank.h"
#include "run/direct.h"
#include "run/inner_loops.h"
#include "run/loader.h"
#include "run/poisson_sources.h"

/* 8,192 chips. It keeps the numbers of slots, and a route's target, within 32 bits. */
enum { MAX_UNITS = (1 << 20) - 1 };

/* The least work for a shard, in neurons and messages. Less never repays the start of a thread. */
enum { SHARD_SIZE = 8192 };

static uint32_t count_shards(const spk_summary *summary, const spk_job *job)
{
    uint64_t useful = MIN(1 + (summary->neurons + summary->messages) / SHARD_SIZE, MAX(summary->cores, 1));
    return (uint32_t)MIN(useful, (uint64_t)MIN(job_threads(job), MAX_SHARDS));
}

spk_job machine_job(const machine *chip, const spk_job *job)
{
    spk_job own = job ? *job : (spk_job){0};
    own.threads = MIN(job_threads(job), (int)chip->shard_count);
    return own;
}

static bool unpack_core(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    loader *load = context;
    load->cores[index] = spk_image_load_core(load->image, (uint32_t)index, err);
    return load->cores[index];
}

static bool load_synapses(loader *load, delivery way, spk_error *err)
{
    if (way == DIRECTLY ||
        (way == QUICKEST_DELIVERY && direct_suits(load->chip, spk_image_summary(load->image))))
        return load_direct(load, true, err);
    return load_wiring(load, err) && load_watches(load, err) &&
           (!load->chip->sources || load_direct(load, false, err));
}

bool machine_load(machine *chip, const spk_image *image, machine_options options, const spk_job *job,
                  spk_error *err)
{
    const spk_summary *summary = spk_image_summary(image);
    if ((uint64_t)summary->cores + summary->host_blocks > MAX_UNITS)
        return fail_input(err, "%u cores and %u host blocks are over a run's limit of %d", summary->cores,
                          summary->host_blocks, MAX_UNITS);
    chip->loops = inner_loops_available(0);
    chip->core_count = summary->cores;
    chip->unit_count = summary->cores + summary->host_blocks;
    spk_job own = job ? *job : (spk_job){0};
    own.threads = (int)count_shards(summary, job);
    chip->shard_count = MIN((uint32_t)own.threads, options.most_shards);

    loader load = {.chip = chip, .image = image, .job = &own};
    load.cores = POOL_NEW(&load.scratch, spk_core *, chip->unit_count);
    if (!load.cores)
        return fail_memory(err);
    bool loaded = roster_of_image(&chip->roster, image, &chip->memory, err) &&
                  job_for_each(&own, "unpack", chip->unit_count, unpack_core, &load, err) &&
                  load_neurons(&load, err) && (!options.with_sources || sources_load(chip, image, err)) &&
                  load_synapses(&load, options.delivery, err);
    for (uint32_t u = 0; u < chip->unit_count; u++)
        spk_core_free(load.cores[u]);
    pool_free(&load.scratch);
    if (!loaded || !load_state(chip, err))
        return false;
    machine_reset(chip);
    return true;
}

void machine_free(machine *chip)
{
    for (uint32_t b = 0; b < chip->bank_count; b++)
        pool_free(&chip->banks[b].memory);
    pool_free(&chip->memory);
}
