#include "eval/feed.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

/* Sending frames ahead of their steps helps a matrix, but would push a kernel's sums out of the cache. */
enum { MOST_FRAMES_AT_ONCE = 32 };

static uint32_t count_frames_at_once(const task *t)
{
    bool dense = t->samples.stepped && !t->direct_input;
    for (uint32_t i = t->first_out[t->input]; i < t->first_out[t->input + 1]; i++)
        dense = dense && t->maps[t->outgoing[i]].type == SPK_PROJECTION_DENSE;
    return dense ? MIN(t->trainer_steps, MOST_FRAMES_AT_ONCE) : 1;
}

static bool add_inlet(sample_feed *f, uint32_t target, uint32_t delay)
{
    if (!f->inlet_of[target]) {
        if (!VEC_PUSH(&f->memory, &f->inlets, (fed_population){.population = target}))
            return false;
        f->inlet_of[target] = (uint32_t)f->inlets.count;
    }
    float_ring *ring = &f->inlets.items[f->inlet_of[target] - 1].ring;
    ring->row_count = MAX(ring->row_count, delay + f->frames_at_once);
    f->last_change = MAX(f->last_change, delay + 1);
    return true;
}

bool feed_start(sample_feed *f, const task *t, spk_error *err)
{
    f->task = t;
    f->frame_count = t->samples.stepped ? t->trainer_steps : 1;
    f->frames_at_once = count_frames_at_once(t);
    f->starts = POOL_NEW(&f->memory, size_t, (size_t)f->frame_count + 1);
    f->scratch = POOL_NEW(&f->memory, float, t->scratch_size);
    f->dense = POOL_NEW(&f->memory, float, 2 * (size_t)t->samples.size);
    f->inlet_of = POOL_NEW(&f->memory, uint32_t, t->network->populations.count);
    bool done = !f->memory.failed && (!t->direct_input || add_inlet(f, t->input, 0));
    for (uint32_t i = t->first_out[t->input]; done && !t->direct_input && i < t->first_out[t->input + 1];
         i++) {
        const projection *proj = &t->network->projections.items[t->outgoing[i]];
        done = add_inlet(f, proj->to, proj->max_delay);
    }
    for (fed_population *in = f->inlets.items; done && in < VEC_END(&f->inlets); in++) {
        in->ring.width = layout_size(&t->layouts[in->population]);
        in->ring.rows = new_panels(&f->memory, (size_t)in->ring.width * in->ring.row_count);
        in->level = t->samples.stepped ? in->ring.rows : new_panels(&f->memory, in->ring.width);
    }
    return !f->memory.failed || fail_memory(err);
}

/* In the order of the input's neurons, and in its unit. */
static const float *read_frame(const sample_feed *f, size_t sample, uint32_t frame)
{
    const task *t = f->task;
    const population *pop = task_population(t, t->input);
    float *values = f->dense;
    samples_read(&t->samples, sample, frame, values, values + pop->size);
    const float step = (float)t->network->training.input_step;
    for (uint32_t n = 0; step != 0 && n < pop->size; n++)
        values[n] = fmaxf(INT8_MIN, fminf(rintf(values[n] / step), INT8_MAX)) * step;
    for (uint32_t n = 0; (t->gain != 1 || t->offset != 0) && n < pop->size; n++)
        values[n] = values[n] * t->gain + t->offset;
    return values;
}

bool feed_load(sample_feed *f, size_t sample, spk_error *err)
{
    uint32_t size = f->task->samples.size;
    f->sources.count = f->values.count = 0;
    for (uint32_t frame = 0; frame < f->frame_count; frame++) {
        if (!VEC_RESERVE(&f->memory, &f->sources, size) || !VEC_RESERVE(&f->memory, &f->values, size))
            return fail_memory(err);
        f->sources.count +=
            find_active(read_frame(f, sample, frame), size, VEC_END(&f->sources), VEC_END(&f->values)).count;
        f->starts[frame + 1] = f->values.count = f->sources.count;
    }
    return true;
}

active_set feed_frame(const sample_feed *f, uint32_t step)
{
    if (step >= f->task->trainer_steps)
        return (active_set){0};
    const size_t *start = f->starts + MIN(step, f->frame_count - 1);
    return (active_set){f->sources.items + *start, f->values.items + *start, start[1] - *start};
}

static void send_frames(const sample_feed *f, uint32_t first)
{
    const task *t = f->task;
    active_set frames[MOST_FRAMES_AT_ONCE] = {0};
    uint32_t count = MIN(f->frames_at_once, f->frame_count - first);
    for (uint32_t i = 0; i < count; i++)
        frames[i] = feed_frame(f, first + i);
    for (size_t i = 0; t->direct_input && i < frames->count; i++)
        f->inlets.items->ring.rows[frames->sources[i]] = frames->values[i];
    for (uint32_t i = t->first_out[t->input]; !t->direct_input && i < t->first_out[t->input + 1]; i++) {
        uint32_t target = t->network->projections.items[t->outgoing[i]].to;
        float_map_apply(&t->maps[t->outgoing[i]], frames, count,
                        &f->inlets.items[f->inlet_of[target] - 1].ring, f->scratch);
    }
}

/* A held frame is sent once, and the levels keep what it brings. Otherwise a level is a row of its ring. */
bool feed_advance(sample_feed *f, uint32_t step)
{
    const bool held = !f->task->samples.stepped;
    if (held && step > f->last_change)
        return false;
    for (fed_population *in = f->inlets.items; in < VEC_END(&f->inlets); in++) {
        if (step == 0)
            memset(in->ring.rows, 0, (size_t)in->ring.width * in->ring.row_count * sizeof(float));
        if (step == 0 || !held)
            memset(in->level, 0, in->ring.width * sizeof(float));
    }
    uint32_t travel = !f->task->direct_input;
    if (step >= travel && step - travel < f->frame_count && (step - travel) % f->frames_at_once == 0)
        send_frames(f, step - travel);
    for (fed_population *in = f->inlets.items; in < VEC_END(&f->inlets); in++) {
        float *arriving = ring_row(&in->ring, 0);
        if (held) {
            add_floats(in->level, arriving, in->ring.width);
            memset(arriving, 0, in->ring.width * sizeof *arriving);
        } else {
            in->level = arriving;
        }
        in->ring.now = (in->ring.now + 1) % in->ring.row_count;
    }
    return true;
}
