/* Samples in parallel, each thread on a machine of its own, and the totals of them all. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <synpack/map.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "eval/on_chip.h"
#include "eval/reference.h"
#include "eval/score.h"
#include "run/fuse.h"

enum { ON_CHIP, UNROUNDED, VERSIONS };

/* Fusing pays only while its weights stay near the cache. Past this size, sending messages is as fast. */
enum { MOST_FUSED_BYTES = 1 << 27 };

/* To time a step, every message must be counted, which undoes the gain of fusing. So only this many samples,
 * evenly spread, are timed. Their sampling error is far below the timing model's own. */
enum { TIMED_SAMPLES = 100 };

/* Totals are kept in fixed point, so that the order of the samples cannot change them. */
static const double UNITS_PER_SPIKE = 256;

typedef struct layer_totals {
    int64_t sizes[VERSIONS], difference;
} layer_totals;

typedef struct worker {
    bool started;
    sample_feed feed;
    chip_runner chip;
    reference reference;
    outcome outcomes[VERSIONS];
    layer_totals *layers; /* by population */
} worker;

typedef struct owned_evaluation {
    spk_evaluation result; /* first, so that the caller's pointer is also this struct's */
    pool memory;
} owned_evaluation;

typedef struct evaluator {
    task task;
    const spk_image *image;
    machine original;
    worker *workers;
    int worker_count;
    double *outputs[VERSIONS];
    spk_evaluation *result;
    pool *kept; /* the result's */
} evaluator;

static bool start_worker(const evaluator *s, worker *w, spk_error *err)
{
    const task *t = &s->task;
    pool *memory = &w->feed.memory;
    for (int version = 0; version < VERSIONS; version++)
        w->outcomes[version] =
            (outcome){.spikes = POOL_NEW(memory, float, t->network->neuron_count),
                      .sums = POOL_NEW(memory, double, task_population(t, t->output)->size)};
    w->layers = POOL_NEW(memory, layer_totals, t->network->populations.count);
    if (memory->failed)
        return fail_memory(err);
    return w->started = feed_start(&w->feed, t, err) &&
                        chip_runner_start(&w->chip, &s->original, s->image, &w->feed, err) &&
                        (!t->compared || reference_start(&w->reference, t, err));
}

static void compare_layer(const task *t, uint32_t index, const outcome *outcomes, layer_totals *totals)
{
    const population *pop = task_population(t, index);
    double on_chip = 0, in_floats = 0, difference = 0;
    const size_t summed = index == t->output ? pop->size : 0;
    for (size_t n = 0; n < summed; n++) {
        on_chip += fabs(outcomes[ON_CHIP].sums[n]);
        in_floats += fabs(outcomes[UNROUNDED].sums[n]);
        difference += fabs(outcomes[ON_CHIP].sums[n] - outcomes[UNROUNDED].sums[n]);
    }
    const float *a = outcomes[ON_CHIP].spikes + pop->first, *b = outcomes[UNROUNDED].spikes + pop->first;
#pragma omp simd reduction(+ : on_chip, in_floats, difference)
    for (size_t n = summed; n < pop->size; n++) {
        on_chip += a[n];
        in_floats += fabsf(b[n]);
        difference += fabsf(a[n] - b[n]);
    }
    const double most = 0x1p40; /* fmin also turns NaN into this */
    totals->sizes[ON_CHIP] += llround(fmin(on_chip * UNITS_PER_SPIKE, most));
    totals->sizes[UNROUNDED] += llround(fmin(in_floats * UNITS_PER_SPIKE, most));
    totals->difference += llround(fmin(difference * UNITS_PER_SPIKE, most));
}

static bool is_layer(const population *pop)
{
    return !pop->host && !pop->role.clock;
}

static bool run_sample(void *context, size_t sample, int thread, spk_error *err)
{
    const evaluator *s = context;
    const task *t = &s->task;
    worker *w = &s->workers[thread];
    if ((!w->started && !start_worker(s, w, err)) || !feed_load(&w->feed, sample, err))
        return false;
    w->chip.chip.meter = sample % divide_up(t->samples.count, TIMED_SAMPLES) ? NULL : w->chip.meter;
    for (int version = 0; version <= t->compared; version++) {
        outcome *result = &w->outcomes[version];
        memset(result->spikes, 0, t->network->neuron_count * sizeof *result->spikes);
        memset(result->sums, 0, task_population(t, t->output)->size * sizeof *result->sums);
        if (version == UNROUNDED)
            reference_run(&w->reference, &w->feed, result);
        else if (!chip_runner_run(&w->chip, &w->feed, result, err))
            return fail_within(err, "sample %zu, ", sample);
        task_convert_outputs(t, result->sums, s->outputs[version] + sample * t->output_count);
    }
    for (uint32_t i = 0; t->compared && i < t->network->populations.count; i++)
        if (is_layer(task_population(t, i)))
            compare_layer(t, i, w->outcomes, &w->layers[i]);
    return true;
}

static double deviation(const evaluator *s, uint32_t index)
{
    layer_totals sum = {0};
    for (const worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        for (int version = 0; w->started && version < VERSIONS; version++)
            sum.sizes[version] += w->layers[index].sizes[version];
        sum.difference += w->started ? w->layers[index].difference : 0;
    }
    return (double)sum.difference / (double)MAX(MAX(sum.sizes[ON_CHIP], sum.sizes[UNROUNDED]), 1);
}

/* An error passes on to all later layers, so the one to blame is where it grows most. rates is by neuron. */
static bool describe_layers(evaluator *s, const double *rates, spk_error *err)
{
    task *t = &s->task;
    const spk_network *network = t->network;
    spk_eval_layer *layers = POOL_NEW(s->kept, spk_eval_layer, network->populations.count);
    double *inherited = POOL_NEW(&t->memory, double, network->populations.count), most_growth = 0;
    if (!(s->result->layers = layers) || !inherited)
        return fail_memory(err);
    for (const projection *proj = network->projections.items; proj < VEC_END(&network->projections); proj++)
        if (t->depths[proj->from] <= t->depths[proj->to] && proj->from != proj->to)
            inherited[proj->to] = fmax(inherited[proj->to], deviation(s, proj->from));
    for (uint32_t i = 0; i < network->populations.count; i++) {
        const population *pop = task_population(t, i);
        if (!is_layer(pop))
            continue;
        spk_eval_layer *layer = &layers[s->result->layer_count++];
        *layer = (spk_eval_layer){pool_string(s->kept, pop->name), pop->size, 0,
                                  t->compared ? deviation(s, i) : NAN};
        for (uint32_t n = 0; n < pop->size; n++)
            layer->spikes += rates[pop->first + n] * t->steps;
        if (layer->deviation - inherited[i] > most_growth) {
            most_growth = layer->deviation - inherited[i];
            s->result->worst_layer = layer;
        }
    }
    return !s->kept->failed || fail_memory(err);
}

static bool describe_activity(evaluator *s, const spk_job *job, spk_error *err)
{
    task *t = &s->task;
    spk_evaluation *result = s->result;
    double *rates = POOL_NEW(&t->memory, double, t->network->neuron_count);
    if (!rates)
        return fail_memory(err);
    uint64_t timed_ps = 0, timed_samples = 0;
    for (const worker *w = s->workers; w < s->workers + s->worker_count; w++) {
        result->wraps += w->chip.wraps;
        timed_ps += w->started ? w->chip.meter->total_ps : 0;
        timed_samples += w->chip.timed_samples;
        result->bursts |= w->outcomes[UNROUNDED].burst;
        for (uint32_t id = 0; w->started && id < t->network->neuron_count; id++)
            rates[id] += (double)w->chip.total_spikes[s->original.slots[id]];
    }
    for (uint32_t id = 0; id < t->network->neuron_count; id++)
        rates[id] /= (double)t->samples.count * t->steps;
    spk_traffic per_step;
    if (!machine_traffic(&s->original, s->image, rates, job, &per_step, err))
        return false;
    result->spikes = per_step.spikes * t->steps;
    result->synaptic_operations = per_step.synaptic_operations * t->steps;
    result->energy_pj = per_step.energy_pj * t->steps;
    result->time_ns = (double)timed_ps / PS_PER_NS / (double)timed_samples;
    return describe_layers(s, rates, err);
}

static bool check_image(const spk_image *image, const spk_network *network, spk_error *err)
{
    bool same = spk_image_summary(image)->populations == network->populations.count;
    for (uint32_t i = 0; same && i < network->populations.count; i++) {
        const spk_population_info *info = spk_image_population(image, i);
        const population *pop = &network->populations.items[i];
        same = strcmp(info->name, pop->name) == 0 && info->size == pop->size && info->host == pop->host;
    }
    return same ||
           fail_as(err, SPK_MISMATCH, "the image was mapped from another network: their populations differ");
}

static bool start_result(evaluator *s, const spk_array *y, spk_error *err)
{
    const task *t = &s->task;
    for (int version = 0; version <= t->compared; version++)
        s->outputs[version] = pool_alloc(s->kept, t->samples.count, t->output_count * sizeof(double));
    *s->result = (spk_evaluation){.samples = t->samples.count,
                                  .steps = t->trainer_steps,
                                  .latency = t->steps - t->trainer_steps,
                                  .real_input = t->real_input,
                                  .output = pool_string(s->kept, task_population(t, t->output)->name),
                                  .output_count = t->output_count,
                                  .chip.outputs = s->outputs[ON_CHIP],
                                  .unrounded.outputs = s->outputs[UNROUNDED]};
    return s->kept->failed ? fail_memory(err) : read_labels(s->result, y, s->kept, err);
}

static bool run_samples(evaluator *s, const spk_job *job, spk_error *err)
{
    spk_evaluation *result = s->result;
    result->cores = spk_image_summary(s->image)->cores;
    if (!(s->workers = POOL_NEW(&s->task.memory, worker, job_threads(job))))
        return fail_memory(err);
    s->worker_count = job_threads(job);
    if (!check_image(s->image, s->task.network, err) ||
        !machine_load(&s->original, s->image, (machine_options){1, BY_MESSAGES, false}, job, err) ||
        !machine_fuse(&s->original, MOST_FUSED_BYTES, err) ||
        !job_for_each(job, "evaluate", s->task.samples.count, run_sample, s, err) ||
        !score_answers(result, &result->chip, s->kept, err) ||
        !score_answers(result, &result->unrounded, s->kept, err))
        return false;
    result->agreement = share_equal(result->chip.predictions, result->unrounded.predictions, result->samples);
    return describe_activity(s, job, err);
}

static void end_session(evaluator *s)
{
    for (int i = 0; i < s->worker_count; i++) {
        pool_free(&s->workers[i].feed.memory);
        machine_free(&s->workers[i].chip.chip);
        pool_free(&s->workers[i].reference.memory);
    }
    machine_free(&s->original);
    pool_free(&s->task.memory);
}

spk_evaluation *spk_network_evaluate(const spk_network *network, const spk_image *image, const spk_data *data,
                                     const spk_eval_options *options, const spk_job *job, spk_error *err)
{
    owned_evaluation *owned = calloc(1, sizeof *owned);
    if (!owned)
        return (void)fail_memory(err), NULL;
    evaluator s = {.image = image, .result = &owned->result, .kept = &owned->memory};
    spk_image *mapped = NULL;
    bool done = task_prepare(&s.task, network, &data->x, options, err) && start_result(&s, &data->y, err) &&
                (image || (s.image = mapped = spk_network_map(network, NULL, job, err))) &&
                run_samples(&s, job, err);
    end_session(&s);
    spk_image_free(mapped);
    if (done)
        return &owned->result;
    spk_evaluation_free(&owned->result);
    return NULL;
}

void spk_evaluation_free(spk_evaluation *evaluation)
{
    owned_evaluation *owned = (owned_evaluation *)evaluation;
    if (owned)
        pool_free(&owned->memory);
    free(owned);
}
