#include "import/activations.h"

#include <string.h>

#include "base/job.h"

enum {
    MOST_SAMPLES = 1024, /* more no longer move a channel's range */
    SAMPLES_PER_THREAD = 4
};

/* For one sample of a batch. */
typedef struct slot {
    float **activations; /* by population */
    uint32_t *sources;
    float *values, *scratch;
} slot;

typedef struct pass {
    const model *model;
    const sample_set *samples;
    size_t taken, first; /* of all samples, and the batch's first among those */
    float_map **maps;    /* by population, then by term */
    slot *slots;
} pass;

float_map float_map_from(const linear *map, pool *memory)
{
    size_t count = map->type == SPK_PROJECTION_ONE_TO_ONE ? map->inputs : map->weights.count;
    float *weights = POOL_NEW(memory, float, count);
    for (size_t i = 0; weights && i < count; i++)
        weights[i] = (float)value_at(map->weights, i);
    float_map made = {.type = map->type,
                      .inputs = map->inputs,
                      .outputs = map->outputs,
                      .weights = weights,
                      .row_start = map->row_start,
                      .post = map->post,
                      .in.grid = map->in,
                      .out.grid = map->out,
                      .y = map->y,
                      .x = map->x,
                      .groups = map->groups};
    float_map_prepare(&made, memory);
    return made;
}

bool model_measure_samples(const model *m, const spk_array *x, uint32_t *input, sample_set *samples,
                           spk_error *err)
{
    size_t inputs = 0;
    for (uint32_t i = 0; i < m->populations.count; i++)
        if (m->populations.items[i].host && !inputs++)
            *input = i;
    if (inputs != 1)
        return fail_input(err, "the network has %zu inputs, but the data feeds one", inputs);
    const tensor_shape *s = &m->populations.items[*input].shape;
    return samples_measure(samples, x, s->rank, s->axes, m->training.input_channels_last, err);
}

static uint32_t size_of(const pass *p, size_t index)
{
    return (uint32_t)shape_size(&p->model->populations.items[index].shape);
}

static bool prepare_pass(pass *p, size_t slot_count, pool *memory)
{
    const size_t count = p->model->populations.count;
    uint32_t largest = 0;
    size_t scratch_size = 0;
    p->maps = POOL_NEW(memory, float_map *, count);
    p->slots = POOL_NEW(memory, slot, slot_count);
    for (size_t i = 0; !memory->failed && i < count; i++) {
        const flow *input = &p->model->populations.items[i].input;
        largest = MAX(largest, size_of(p, i));
        p->maps[i] = POOL_NEW(memory, float_map, input->term_count);
        for (size_t k = 0; p->maps[i] && k < input->term_count; k++) {
            p->maps[i][k] = float_map_from(&input->terms[k].map, memory);
            scratch_size = MAX(scratch_size, p->maps[i][k].scratch_size);
        }
    }
    for (size_t k = 0; !memory->failed && k < slot_count; k++) {
        slot *s = &p->slots[k];
        *s = (slot){POOL_NEW(memory, float *, count), POOL_NEW(memory, uint32_t, largest),
                    POOL_NEW(memory, float, largest), POOL_NEW(memory, float, scratch_size)};
        for (size_t i = 0; s->activations && i < count; i++)
            s->activations[i] = POOL_NEW(memory, float, size_of(p, i));
    }
    return !memory->failed;
}

static void read_input(const pass *p, size_t sample, const slot *s, float *mean)
{
    for (uint32_t frame = 0; frame < p->samples->frames; frame++) {
        samples_read(p->samples, sample, frame, s->values, NULL);
        for (uint32_t n = 0; n < p->samples->size; n++)
            mean[n] += s->values[n] / (float)p->samples->frames;
    }
}

static bool compute_sample(void *context, size_t place, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const pass *p = context;
    const slot *s = &p->slots[place];
    for (size_t i = 0; i < p->model->populations.count; i++) {
        const model_population *pop = &p->model->populations.items[i];
        const float_ring sums = {s->activations[i], size_of(p, i), 1, 0};
        for (uint32_t n = 0; n < sums.width; n++)
            sums.rows[n] = (float)value_at(pop->input.bias, n);
        if (pop->host)
            read_input(p, (p->first + place) * p->samples->count / p->taken, s, sums.rows);
        for (size_t k = 0; k < pop->input.term_count; k++) {
            uint32_t source = pop->input.terms[k].source;
            active_set active =
                find_active(s->activations[source], size_of(p, source), s->sources, s->values);
            float_map_apply(&p->maps[i][k], &active, 1, &sums, s->scratch);
        }
        const float ceiling = (float)value_at(pop->ceiling, 0);
        for (uint32_t n = 0; pop->ceiling.data && n < sums.width; n++)
            sums.rows[n] = MIN(MAX(sums.rows[n], 0), ceiling);
    }
    return true;
}

bool model_activations(importer *im, const model *m, const sample_set *samples, activation_reader *read,
                       void *context)
{
    pool memory = {0};
    pass p = {.model = m, .samples = samples, .taken = MIN(samples->count, MOST_SAMPLES)};
    const spk_job quiet = {.threads = job_threads(im->job)};
    const size_t batch = MIN(p.taken, (size_t)quiet.threads * SAMPLES_PER_THREAD);
    bool done = prepare_pass(&p, batch, &memory) || fail_memory(im->err);
    for (; done && p.first < p.taken; p.first += batch) {
        size_t count = MIN(batch, p.taken - p.first);
        done = job_report(im->job, "calibrate", p.first, p.taken, im->err) &&
               job_for_each(&quiet, "calibrate", count, compute_sample, &p, im->err);
        for (size_t i = 0; done && i < count; i++)
            read(context, (const float *const *)p.slots[i].activations);
    }
    pool_free(&memory);
    return done;
}
