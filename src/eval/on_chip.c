#include "eval/on_chip.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "inspect/phrase.h"

static bool open_inlets(chip_runner *r, const sample_feed *f, spk_error *err)
{
    const task *t = f->task;
    for (size_t i = 0; i < f->inlets.count; i++) {
        const population *pop = task_population(t, f->inlets.items[i].population);
        r->sole_input[i] = true;
        r->lasting[i] = pop->current_decay.count > 1 || pop->current_decay.values[0] != MAX_CURRENT_DECAY;
        if (!(r->currents[i] = POOL_NEW(&r->chip.memory, float, pop->size)))
            return fail_memory(err);
        if (!machine_open_biases(&r->chip, f->inlets.items[i].population, err))
            return false;
    }
    for (const projection *proj = t->network->projections.items; proj < VEC_END(&t->network->projections);
         proj++)
        if (f->inlet_of[proj->to] && !proj->auxiliary && !task_population(t, proj->from)->host)
            r->sole_input[f->inlet_of[proj->to] - 1] = false;
    return true;
}

bool chip_runner_start(chip_runner *r, const machine *original, const spk_image *image, const sample_feed *f,
                       spk_error *err)
{
    if (!machine_fork(&r->chip, original, err))
        return false;
    pool *memory = &r->chip.memory;
    r->original = original;
    r->image = image;
    r->currents = POOL_NEW(memory, float *, f->inlets.count);
    r->lasting = POOL_NEW(memory, bool, f->inlets.count);
    r->sole_input = POOL_NEW(memory, bool, f->inlets.count);
    r->counted = POOL_NEW(memory, uint32_t, task_population(f->task, f->task->output)->size);
    r->total_spikes = POOL_NEW(memory, uint64_t, (size_t)original->group_count * LANES);
    r->meter = meter_create(&r->chip, image);
    if (memory->failed)
        return fail_memory(err);
    return !f->task->real_input || open_inlets(r, f, err);
}

static bool overflow(chip_runner *r, const task *t, uint32_t step, uint32_t index, uint32_t neuron,
                     const char *cause, spk_error *err)
{
    r->wraps++;
    return t->options.wrap || fail_overflow(r->image, (spk_spike){step, index, neuron}, cause, err);
}

/* Whether the largest bias already fires the neuron in every step. If so, clamping a constant drive to the
 * range of biases changes no spike. */
static bool largest_bias_saturates(const population *pop, uint32_t n)
{
    float needed = 2 * (float)parameter_at(pop, &pop->threshold, n);
    const unrounded *exact = pop->unrounded;
    if (exact)
        needed = real_at(pop, exact->threshold, n) + real_at(pop, exact->subtracted, n) +
                 fabsf(real_at(pop, exact->voltage_bias, n)) +
                 fabsf(real_at(pop, exact->current_bias, n)) / (1 - current_kept(pop, n));
    return needed * WEIGHT_SCALE < HIGHEST_BIAS;
}

/* The host delivers real input as biases. Those bypass the neuron's current, so the host computes that
 * current, with its decay, and writes it as the bias. */
static bool write_biases(chip_runner *r, const sample_feed *f, size_t place, spk_error *err)
{
    const fed_population *in = &f->inlets.items[place];
    const population *pop = task_population(f->task, in->population);
    const float_layout *layout = &f->task->layouts[in->population];
    float *currents = r->currents[place];
    const bool lasts = r->lasting[place] && r->chip.step > 0;
    for (uint32_t n = 0; n < pop->size; n++) {
        currents[n] = in->level[layout_place(layout, n)] + (lasts ? currents[n] * current_kept(pop, n) : 0);
        float bias = (float)machine_bias(r->original, pop->first + n) + currents[n] * WEIGHT_SCALE;
        if (!(bias >= LOWEST_BIAS && bias <= HIGHEST_BIAS)) {
            bool harmless =
                !f->task->samples.stepped && r->sole_input[place] && largest_bias_saturates(pop, n);
            if (!harmless && !overflow(r, f->task, r->chip.step, in->population, n,
                                       "what the input gives it is past the largest bias, and --calibrate "
                                       "with such data would leave room",
                                       err))
                return false;
            bias = bias < 0 ? LOWEST_BIAS : HIGHEST_BIAS;
        }
        machine_set_bias(&r->chip, pop->first + n, nearest_bias((int32_t)(bias + copysignf(0.5F, bias))));
    }
    return true;
}

static bool feed_step(chip_runner *r, sample_feed *f, spk_error *err)
{
    const task *t = f->task;
    if (!t->real_input) {
        active_set frame = feed_frame(f, r->chip.step);
        for (size_t i = 0, first = task_population(t, t->input)->first; i < frame.count; i++)
            machine_inject(&r->chip, (uint32_t)first + frame.sources[i]);
        return true;
    }
    bool changed = feed_advance(f, r->chip.step);
    for (size_t i = 0; i < f->inlets.count; i++)
        if ((changed || r->lasting[i]) && !write_biases(r, f, i, err))
            return false;
    return true;
}

/* Of the step that was just done. */
static bool read_output(chip_runner *r, const task *t, outcome *result, spk_error *err)
{
    const population *pop = task_population(t, t->output);
    const uint32_t step = r->chip.step - 1;
    const bool readout = population_is_readout(pop);
    for (uint32_t n = 0; n < pop->size; n++) {
        uint32_t spikes = machine_spike_count(&r->chip, pop->first + n) - r->counted[n];
        int32_t voltage = machine_voltage(&r->chip, pop->first + n);
        r->counted[n] += spikes;
        if (!task_output_counts(t, step, n))
            continue;
        result->sums[n] += readout ? (double)voltage / WEIGHT_SCALE : spikes;
        if (readout && (spikes || voltage == -MAX_VOLTAGE) &&
            !overflow(r, t, step, t->output, n, "the read-out's voltage outgrows its 24 bits", err))
            return false;
    }
    return true;
}

static void read_spikes(const chip_runner *r, const task *t, outcome *result)
{
    for (uint32_t i = 0; i < t->network->populations.count; i++) {
        const population *pop = task_population(t, i);
        if (MIN(task_window_end(t, i), t->steps) == r->chip.step)
            for (uint32_t id = pop->first; id < pop->first + pop->size; id++)
                result->spikes[id] = (float)machine_spike_count(&r->chip, id);
    }
}

bool chip_runner_run(chip_runner *r, sample_feed *f, outcome *result, spk_error *err)
{
    const task *t = f->task;
    machine *chip = &r->chip;
    machine_reset(chip);
    memset(r->counted, 0, task_population(t, t->output)->size * sizeof *r->counted);
    while (chip->step < t->steps) {
        if (!feed_step(r, f, err))
            return false;
        if (chip->step == 0 && t->network->training.input_ahead) {
            machine_send_ahead(chip);
        } else {
            machine_run_shard(chip, 0);
            chip->step++;
        }
        if (chip->meter)
            meter_step(chip);
        if (!(t->options.wrap || machine_check_wraps(chip, r->image, err)) || !read_output(r, t, result, err))
            return false;
        if (chip->step + 1 >= t->trainer_steps)
            read_spikes(r, t, result);
    }
    r->wraps += machine_wrap_count(chip);
    r->timed_samples += chip->meter != NULL;
    for (size_t slot = 0; slot < (size_t)chip->group_count * LANES; slot++)
        r->total_spikes[slot] += chip->spike_counts[slot];
    return true;
}
