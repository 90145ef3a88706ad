#include "eval/reference.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "floats/vectors.h"

/* Arrays of one value for each neuron. */
enum {
    THRESHOLD,
    SUBTRACTED,
    CURRENT_KEPT,
    VOLTAGE_KEPT,
    CURRENT_BIAS,
    VOLTAGE_BIAS,
    STEPS_HELD,
    START,
    PARAMETER_COUNT,
    CURRENT = PARAMETER_COUNT,
    VOLTAGE,
    HOLD,
    FIRED,
    ARRAY_COUNT
};

/* What is smaller has decayed to nothing, and would slow some processors as a subnormal number. */
static const float TINY = 1e-20F;

typedef struct float_layer {
    float *arrays[ARRAY_COUNT];
    float_ring ring; /* without rows if the population is not simulated */
} float_layer;

static void set_neuron(float_layer *layer, const population *pop, uint32_t n)
{
    spk_profile profile = neuron_profile(pop, n);
    float given[PARAMETER_COUNT] = {
        [THRESHOLD] = (float)profile.threshold,
        [SUBTRACTED] = (float)profile.threshold,
        [CURRENT_KEPT] = (float)(MAX_CURRENT_DECAY - profile.current_decay) / MAX_VOLTAGE_DECAY,
        [VOLTAGE_KEPT] = 1 - (float)profile.voltage_decay / MAX_VOLTAGE_DECAY,
        [VOLTAGE_BIAS] =
            ldexpf((float)parameter_at(pop, &pop->bias, n), parameter_at(pop, &pop->bias_exp, n) - 6),
        [STEPS_HELD] = (float)(profile.refractory - 1)};
    const unrounded *exact = pop->unrounded;
    if (exact) {
        float threshold = real_at(pop, exact->threshold, n);
        given[THRESHOLD] = exact->fires_at_threshold ? nextafterf(threshold, -INFINITY) : threshold;
        given[SUBTRACTED] = real_at(pop, exact->subtracted, n);
        given[CURRENT_KEPT] = real_at(pop, exact->current_kept, n);
        given[VOLTAGE_KEPT] = real_at(pop, exact->voltage_kept, n);
        given[CURRENT_BIAS] = real_at(pop, exact->current_bias, n);
        given[VOLTAGE_BIAS] = real_at(pop, exact->voltage_bias, n);
        given[START] = real_at(pop, exact->start, n);
    }
    if (!pop->soft_reset)
        given[SUBTRACTED] = 0;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        layer->arrays[i][n] = given[i];
}

static bool start_layer(reference *r, float_layer *layer, const population *pop)
{
    layer->ring.width = pop->size;
    layer->ring.row_count = MAX(layer->ring.row_count, 1);
    layer->ring.rows = POOL_NEW(&r->memory, float, (size_t)pop->size * layer->ring.row_count);
    float *arrays = POOL_NEW(&r->memory, float, (size_t)pop->size *ARRAY_COUNT);
    if (r->memory.failed)
        return false;
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        layer->arrays[i] = arrays + i * pop->size;
    for (uint32_t n = 0; n < pop->size; n++)
        set_neuron(layer, pop, n);
    return true;
}

bool reference_start(reference *r, const task *t, spk_error *err)
{
    const spk_network *network = t->network;
    r->layers = POOL_NEW(&r->memory, float_layer, network->populations.count);
    r->sources = POOL_NEW(&r->memory, uint32_t, t->largest);
    r->values = POOL_NEW(&r->memory, float, t->largest);
    if (r->memory.failed)
        return fail_memory(err);
    for (const projection *proj = network->projections.items; proj < VEC_END(&network->projections); proj++) {
        float_ring *ring = &r->layers[proj->to].ring;
        if (network->training.kind != TRAINED_ANALOG && !proj->auxiliary)
            ring->row_count = MAX(ring->row_count, proj->max_delay + 1U);
    }
    for (uint32_t i = 0; i < network->populations.count; i++) {
        const population *pop = task_population(t, i);
        if (!pop->host && !pop->role.clock && !start_layer(r, &r->layers[i], pop))
            return fail_memory(err);
    }
    return true;
}

static void send(const reference *r, const feed *f, uint32_t index, const float *dense)
{
    const task *t = f->task;
    if (t->first_out[index] == t->first_out[index + 1])
        return;
    active_set active = find_active(dense, task_population(t, index)->size, r->sources, r->values);
    for (uint32_t i = t->first_out[index]; i < t->first_out[index + 1]; i++) {
        uint32_t target = t->network->projections.items[t->outgoing[i]].to;
        float_map_apply(&t->maps[t->outgoing[i]], &active, 1, &r->layers[target].ring, f->scratch);
    }
}

VECTORISED static void update(float *const *arrays, const float *input, uint32_t size, bool soft_reset)
{
    const float *threshold = arrays[THRESHOLD], *subtracted = arrays[SUBTRACTED],
                *steps_held = arrays[STEPS_HELD];
    const float *current_kept = arrays[CURRENT_KEPT], *voltage_kept = arrays[VOLTAGE_KEPT];
    const float *current_bias = arrays[CURRENT_BIAS], *voltage_bias = arrays[VOLTAGE_BIAS];
    float *currents = arrays[CURRENT], *voltages = arrays[VOLTAGE], *holds = arrays[HOLD],
          *fired = arrays[FIRED];
    const float resets = soft_reset ? 0 : 1;
#pragma omp simd
    for (uint32_t n = 0; n < size; n++) {
        float current = currents[n] * current_kept[n] + input[n] + current_bias[n];
        float voltage = voltages[n] * voltage_kept[n] + current + voltage_bias[n] - subtracted[n] * fired[n];
        float free = (float)(holds[n] == 0), spike = free * (float)isgreater(voltage, threshold[n]);
        currents[n] = current * (float)isgreater(fabsf(current), TINY);
        voltages[n] = voltage * (float)isgreater(fabsf(voltage), TINY) * (free - spike * resets);
        holds[n] += free - 1 + spike * steps_held[n];
        fired[n] = spike;
    }
}

VECTORISED static void step_layer(const reference *r, const feed *f, uint32_t index, uint32_t step,
                                  outcome *result)
{
    const task *t = f->task;
    const population *pop = task_population(t, index);
    float_layer *layer = &r->layers[index];
    float *input = ring_row(&layer->ring, 0);
    if (f->inlet_of[index])
        add_floats(input, f->inlets.items[f->inlet_of[index] - 1].level, pop->size);
    if (step >= pop->role.depth)
        update(layer->arrays, input, pop->size, pop->soft_reset);
    memset(input, 0, pop->size * sizeof *input);
    layer->ring.now = (layer->ring.now + 1) % layer->ring.row_count;
    if (step < task_window_end(t, index))
        add_floats(result->spikes + pop->first, layer->arrays[FIRED], pop->size);
    for (uint32_t n = 0; index == t->output && n < pop->size; n++)
        if (task_output_counts(t, step, n))
            result->sums[n] += layer->arrays[population_is_readout(pop) ? VOLTAGE : FIRED][n];
}

static void run_spiking(const reference *r, feed *f, outcome *result)
{
    const task *t = f->task;
    const uint32_t count = (uint32_t)t->network->populations.count;
    for (float_layer *layer = r->layers; layer < r->layers + count; layer++) {
        size_t bytes = layer->ring.width * sizeof(float);
        if (!layer->ring.rows)
            continue;
        memset(layer->ring.rows, 0, bytes * layer->ring.row_count);
        memset(layer->arrays[PARAMETER_COUNT], 0, bytes * (ARRAY_COUNT - PARAMETER_COUNT));
        memcpy(layer->arrays[VOLTAGE], layer->arrays[START], bytes);
    }
    for (uint32_t step = 0; step < t->steps; step++) {
        feed_advance(f, step);
        for (uint32_t i = 0; i < count; i++)
            if (r->layers[i].ring.rows)
                step_layer(r, f, i, step, result);
        for (uint32_t i = 0; i < count; i++)
            if (r->layers[i].ring.rows)
                send(r, f, i, r->layers[i].arrays[FIRED]);
    }
}

static void activate(const task *t, uint32_t index, float_layer *layer, outcome *result)
{
    const population *pop = task_population(t, index);
    const bool readout = population_is_readout(pop);
    for (uint32_t n = 0; n < pop->size; n++) {
        float value = layer->ring.rows[n] + layer->arrays[CURRENT_BIAS][n] + layer->arrays[VOLTAGE_BIAS][n];
        if (!readout && pop->unrounded) {
            value = MAX(value, 0) / real_at(pop, pop->unrounded->unit, n);
            value = MIN(value, real_at(pop, pop->unrounded->ceiling, n));
        }
        layer->ring.rows[n] = 0;
        layer->arrays[FIRED][n] = readout ? 0 : value;
        result->spikes[pop->first + n] = layer->arrays[FIRED][n] * (float)t->trainer_steps;
        if (index == t->output)
            result->sums[n] = (double)value * t->trainer_steps;
    }
}

/* Populations stand in the order in which they were computed. Input that varies counts by its mean. */
static void run_analog(const reference *r, const feed *f, outcome *result)
{
    const task *t = f->task;
    float *mean = f->dense;
    memset(mean, 0, t->samples.size * sizeof *mean);
    for (size_t i = 0; i < f->sources.count; i++)
        mean[f->sources.items[i]] += f->values.items[i] / (float)f->frame_count;
    send(r, f, t->input, mean);
    for (uint32_t i = 0; i < t->network->populations.count; i++) {
        if (!r->layers[i].ring.rows)
            continue;
        activate(t, i, &r->layers[i], result);
        send(r, f, i, r->layers[i].arrays[FIRED]);
    }
}

void reference_run(reference *r, feed *f, outcome *result)
{
    if (f->task->network->training.kind == TRAINED_ANALOG)
        run_analog(r, f, result);
    else
        run_spiking(r, f, result);
}
