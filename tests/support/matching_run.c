#include "support/matching_run.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/network.h"
#include "run/fuse.h"
#include "run/inner_loops.h"
#include "run/run.h"
#include "support/plain_simulation.h"

typedef struct pair {
    spk_run *run;
    spk_job job;
    plain_simulation plain;
    VEC(spk_spike) spikes; /* the plain one's */
    rng random;
} pair;

static bool inject_into_both(pair *both, spk_error *err)
{
    plain_simulation *plain = &both->plain;
    for (uint32_t p = 0; p < plain->network->populations.count; p++) {
        const population *pop = &plain->network->populations.items[p];
        for (uint32_t left = pop->host ? 1 + pop->size / 4 : rng_below(&both->random, 2); left; left--) {
            spk_spike spike = {plain->step, p, rng_below(&both->random, pop->size)};
            if (!spk_run_inject(both->run, &spike, 1, err))
                return false;
            plain->neurons[pop->first + spike.neuron].injected = true;
        }
    }
    return true;
}

static bool compare_state(pair *both, spk_error *err)
{
    plain_simulation *plain = &both->plain;
    for (uint32_t p = 0; p < plain->network->populations.count; p++) {
        const population *pop = &plain->network->populations.items[p];
        int32_t *currents = POOL_NEW(&plain->memory, int32_t, 2 * (size_t)pop->size),
                *voltages = currents + pop->size;
        if (!spk_run_read_state(both->run, p, currents, voltages, NULL, err))
            return false;
        for (uint32_t n = 0; n < pop->size; n++) {
            const plain_neuron *right = &plain->neurons[pop->first + n];
            if (currents[n] != right->current || voltages[n] != right->voltage)
                return fail_as(err, SPK_MISMATCH, "before step %u, the state of %s[%u] differs", plain->step,
                               pop->name, n);
        }
        pool_release(&plain->memory, currents);
    }
    return true;
}

static bool step_plainly(pair *both, spk_error *err)
{
    plain_simulation *plain = &both->plain;
    plain_step(plain);
    for (uint32_t p = 0; p < plain->network->populations.count; p++) {
        const population *pop = &plain->network->populations.items[p];
        for (uint32_t n = 0; n < pop->size; n++)
            if (plain->neurons[pop->first + n].spiked &&
                !VEC_PUSH(&plain->memory, &both->spikes, (spk_spike){plain->step - 1, p, n}))
                return fail_memory(err);
    }
    return true;
}

static bool prepare_run(pair *both, trial how, spk_error *err)
{
    spk_run *run = both->run;
    if (inner_loops_available(how.loops_rank))
        run->chip.loops = inner_loops_available(how.loops_rank);
    spk_run_set_wrapping(run, true);
    if (run->chip.shard_count == 1 && !run->chip.direct && how.seed % 4 >= 2 &&
        !machine_fuse(&run->chip, how.seed % 8 < 4 ? INT32_MAX : 2000, err))
        return false;
    if (how.seed % 2 == 0)
        return true;
    /* A reset must leave nothing of these steps. */
    for (uint32_t p = 0; p < both->plain.network->populations.count; p++)
        if (!spk_run_inject(run, (spk_spike[]){{9, p, 0}, {4, p, 0}, {6, p, 0}}, 3, err))
            return false;
    bool advanced = spk_run_advance(run, 5, &both->job, err);
    spk_run_reset(run);
    return advanced;
}

/* The run advances by random numbers of steps, short ones and ones long enough for threads. */
static bool advance_both(pair *both, uint32_t total_steps, spk_error *err)
{
    while (both->plain.step < total_steps) {
        uint32_t steps =
            rng_below(&both->random, 8) ? rng_below(&both->random, 4) : total_steps - both->plain.step;
        for (uint32_t i = 0; i < steps; i++)
            if (!inject_into_both(both, err) || !step_plainly(both, err))
                return false;
        if (!spk_run_advance(both->run, steps, &both->job, err) || !compare_state(both, err))
            return false;
    }
    return true;
}

static bool compare_spikes(const pair *both, reached *total, spk_error *err)
{
    size_t count;
    const spk_spike *spikes = spk_run_spikes(both->run, &count);
    if (count != both->spikes.count ||
        (count && memcmp(spikes, both->spikes.items, count * sizeof *spikes) != 0))
        return fail_as(err, SPK_MISMATCH, "%zu spikes, which are not the right %zu", count,
                       both->spikes.count);
    spk_activity activity;
    if (!spk_run_activity(both->run, &both->job, &activity, err))
        return false;
    *total = (reached){total->spikes + count, total->wraps + both->plain.wraps,
                       total->clamps + both->plain.clamps, total->fused + (both->run->chip.fusion != NULL)};
    return (activity.spikes == count && activity.wraps == both->plain.wraps) ||
           fail_as(err, SPK_MISMATCH, "other spikes or wraps were counted");
}

bool run_matches(const spk_network *network, const spk_image *image, trial how, reached *total,
                 spk_error *err)
{
    pair both = {.job.threads = how.threads, .plain = plain_start(network), .random = {how.seed}};
    both.run = run_create(image, how.seed % 5 == 1 ? DIRECTLY : BY_MESSAGES, &both.job, err);
    bool same = both.run && prepare_run(&both, how, err) && advance_both(&both, how.steps, err) &&
                compare_spikes(&both, total, err);
    pool_free(&both.plain.memory);
    spk_run_free(both.run);
    return same;
}
