#include "eval/reference.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "floats/vectors.h"

enum {
    THRESHOLD,
    SUBTRACTED,
    CURRENT_KEPT,
    VOLTAGE_KEPT,
    CURRENT_BIAS,
    VOLTAGE_BIAS,
    STEPS_HELD,
    START,
    PARAMETER_COUNT
};

enum { CURRENT, VOLTAGE, HOLD, FIRED, SPIKES, STATE_COUNT };

/* What is smaller has decayed to nothing, and would slow some processors as a subnormal number. */
static const float TINY = 1e-20F;
static const float MOST_IN_A_BURST = 1 << 20;

/* The arrays are in the population's layout. Padding has zeros, and so never spikes. */
typedef struct float_layer {
    float *parameters[PARAMETER_COUNT], *state[STATE_COUNT];
    uint32_t *places; /* by neuron */
    uint32_t period;  /* after which the parameters repeat, so that fewer need be read */
    bool plain;       /* no current lasts, no voltage is held, and no neuron bursts */
    bool fed_by_layers;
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
        layer->parameters[i][layer->places[n]] = given[i];
    layer->plain &= given[CURRENT_KEPT] == 0 && given[STEPS_HELD] == 0;
}

static uint32_t find_period(const float_layer *layer, const float_layout *layout)
{
    const uint32_t size = layout_size(layout), period = layout->pixel_width ? layout->pixel_width : PANEL;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (memcmp(layer->parameters[i], layer->parameters[i] + period, (size - period) * sizeof(float)) != 0)
            return size;
    return period;
}

static bool start_layer(reference *r, const task *t, uint32_t index)
{
    const population *pop = task_population(t, index);
    const size_t size = layout_size(&t->layouts[index]);
    float_layer *layer = &r->layers[index];
    layer->ring.width = (uint32_t)size;
    layer->ring.row_count = MAX(layer->ring.row_count, 1);
    layer->ring.rows = new_panels(&r->memory, size * layer->ring.row_count);
    layer->places = POOL_NEW(&r->memory, uint32_t, pop->size);
    float *arrays = new_panels(&r->memory, size * (PARAMETER_COUNT + STATE_COUNT));
    if (r->memory.failed)
        return false;
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        layer->parameters[i] = arrays + i * size;
    for (size_t i = 0; i < STATE_COUNT; i++)
        layer->state[i] = arrays + (PARAMETER_COUNT + i) * size;
    layer->plain = !t->bursts;
    for (uint32_t n = 0; n < pop->size; n++) {
        layer->places[n] = layout_place(&t->layouts[index], n);
        set_neuron(layer, pop, n);
    }
    layer->period = find_period(layer, &t->layouts[index]);
    return true;
}

bool reference_start(reference *r, const task *t, spk_error *err)
{
    const spk_network *network = t->network;
    r->layers = POOL_NEW(&r->memory, float_layer, network->populations.count);
    r->sources = POOL_NEW(&r->memory, uint32_t, t->largest);
    r->values = POOL_NEW(&r->memory, float, t->largest);
    r->pooled = new_panels(&r->memory, t->largest);
    if (r->memory.failed)
        return fail_memory(err);
    for (const projection *proj = network->projections.items; proj < VEC_END(&network->projections); proj++) {
        float_layer *layer = &r->layers[proj->to];
        if (network->training.kind == TRAINED_ANALOG || proj->auxiliary)
            continue;
        layer->ring.row_count = MAX(layer->ring.row_count, proj->max_delay + 1U);
        layer->fed_by_layers |= !task_population(t, proj->from)->host;
    }
    for (uint32_t i = 0; i < network->populations.count; i++) {
        const population *pop = task_population(t, i);
        if (!pop->host && !pop->role.clock && !start_layer(r, t, i))
            return fail_memory(err);
    }
    return true;
}

static void send(const reference *r, const sample_feed *f, uint32_t index, const float *dense)
{
    const task *t = f->task;
    for (uint32_t i = t->first_out[index]; i < t->first_out[index + 1]; i++) {
        const float_map *map = &t->maps[t->outgoing[i]];
        uint32_t target = t->network->projections.items[t->outgoing[i]].to;
        active_set active = float_map_find_sources(map, dense, r->sources, r->values, r->pooled);
        float_map_apply(map, &active, 1, &r->layers[target].ring, f->scratch);
    }
}

/* Flags as factors of 1 or 0, so that the loop over neurons needs no branch. */
typedef struct step_rules {
    float resets, counts, bursts;
} step_rules;

/* Returns whether a neuron sent several spikes. */
static inline __attribute__((always_inline)) bool update_panels(const float_layer *layer, const float *input,
                                                                step_rules rules, bool plain)
{
    const float_layer l = *layer;
    const float *threshold = l.parameters[THRESHOLD], *subtracted = l.parameters[SUBTRACTED];
    const float *current_kept = l.parameters[CURRENT_KEPT], *voltage_kept = l.parameters[VOLTAGE_KEPT];
    const float *current_bias = l.parameters[CURRENT_BIAS], *voltage_bias = l.parameters[VOLTAGE_BIAS];
    const float *steps_held = l.parameters[STEPS_HELD];
    float *currents = l.state[CURRENT], *voltages = l.state[VOLTAGE], *holds = l.state[HOLD];
    float *fired = l.state[FIRED], *spikes = l.state[SPIKES];
    int32_t further[PANEL] = {0}, any_further = 0;
    for (size_t first = 0, own = 0; first < l.ring.width; first += PANEL) {
#pragma omp simd
        for (size_t k = 0; k < PANEL; k++) {
            const size_t n = first + k, p = own + k;
            float current = (plain ? input[n] : currents[n] * current_kept[p] + input[n]) + current_bias[p];
            float voltage =
                voltages[n] * voltage_kept[p] + current + voltage_bias[p] - subtracted[p] * fired[n];
            float free = plain ? 1 : (float)(holds[n] == 0);
            float spike = free * (float)isgreater(voltage, threshold[p]);
            voltages[n] = voltage * (float)isgreater(fabsf(voltage), TINY) * (free - spike * rules.resets);
            if (!plain) {
                float more = (voltage / (threshold[p] + TINY) - 1) * spike * rules.bursts;
                int32_t whole = (int32_t)(isless(fabsf(more), MOST_IN_A_BURST) ? more : 0);
                currents[n] = current * (float)isgreater(fabsf(current), TINY);
                holds[n] += free - 1 + spike * steps_held[p];
                further[k] |= whole;
                spike += (float)whole;
            }
            fired[n] = spike;
            spikes[n] += spike * rules.counts;
        }
        own = own + PANEL == l.period ? 0 : own + PANEL;
    }
    for (size_t k = 0; k < PANEL; k++)
        any_further |= further[k];
    return any_further;
}

VECTORISED static bool update_layer(const float_layer *layer, const float *input, step_rules rules)
{
    return layer->plain ? update_panels(layer, input, rules, true)
                        : update_panels(layer, input, rules, false);
}

VECTORISED static void step_layer(const reference *r, const sample_feed *f, uint32_t index, uint32_t step,
                                  outcome *result)
{
    const task *t = f->task;
    const population *pop = task_population(t, index);
    float_layer *layer = &r->layers[index];
    float *row = ring_row(&layer->ring, 0);
    const float *level = f->inlet_of[index] ? f->inlets.items[f->inlet_of[index] - 1].level : NULL;
    if (level && layer->fed_by_layers)
        add_floats(row, level, layer->ring.width);
    const step_rules rules = {!pop->soft_reset, step < task_window_end(t, index), t->bursts};
    if (step >= pop->role.depth)
        result->burst |= update_layer(layer, level && !layer->fed_by_layers ? level : row, rules);
    if (layer->fed_by_layers)
        memset(row, 0, layer->ring.width * sizeof *row);
    layer->ring.now = (layer->ring.now + 1) % layer->ring.row_count;
    for (uint32_t n = 0; index == t->output && n < pop->size; n++)
        if (task_output_counts(t, step, n))
            result->sums[n] += layer->state[population_is_readout(pop) ? VOLTAGE : FIRED][layer->places[n]];
}

static void run_spiking(const reference *r, sample_feed *f, outcome *result)
{
    const task *t = f->task;
    const uint32_t count = (uint32_t)t->network->populations.count;
    for (float_layer *layer = r->layers; layer < r->layers + count; layer++) {
        size_t bytes = layer->ring.width * sizeof(float);
        if (!layer->ring.rows)
            continue;
        memset(layer->ring.rows, 0, bytes * layer->ring.row_count);
        memset(layer->state[0], 0, bytes * STATE_COUNT);
        memcpy(layer->state[VOLTAGE], layer->parameters[START], bytes);
    }
    for (uint32_t step = 0; step < t->steps; step++) {
        feed_advance(f, step);
        for (uint32_t i = 0; i < count; i++)
            if (r->layers[i].ring.rows)
                step_layer(r, f, i, step, result);
        for (uint32_t i = 0; i < count; i++)
            if (r->layers[i].ring.rows)
                send(r, f, i, r->layers[i].state[FIRED]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const population *pop = task_population(t, i);
        for (uint32_t n = 0; r->layers[i].ring.rows && n < pop->size; n++)
            result->spikes[pop->first + n] = r->layers[i].state[SPIKES][r->layers[i].places[n]];
    }
}

static void activate(const task *t, uint32_t index, float_layer *layer, outcome *result)
{
    const population *pop = task_population(t, index);
    const bool readout = population_is_readout(pop);
    for (uint32_t n = 0; n < pop->size; n++) {
        const uint32_t place = layer->places[n];
        float value = layer->ring.rows[place] + layer->parameters[CURRENT_BIAS][place] +
                      layer->parameters[VOLTAGE_BIAS][place];
        if (!readout && pop->unrounded) {
            value = MAX(value, 0) / real_at(pop, pop->unrounded->unit, n);
            value = MIN(value, real_at(pop, pop->unrounded->ceiling, n));
        }
        layer->ring.rows[place] = 0;
        layer->state[FIRED][place] = readout ? 0 : value;
        result->spikes[pop->first + n] = layer->state[FIRED][place] * (float)t->trainer_steps;
        if (index == t->output)
            result->sums[n] = (double)value * t->trainer_steps;
    }
}

/* Populations stand in the order in which they were computed. Input that varies counts by its mean. */
static void run_analog(const reference *r, const sample_feed *f, outcome *result)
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
        send(r, f, i, r->layers[i].state[FIRED]);
    }
}

void reference_run(reference *r, sample_feed *f, outcome *result)
{
    if (f->task->network->training.kind == TRAINED_ANALOG)
        run_analog(r, f, result);
    else
        run_spiking(r, f, result);
}
