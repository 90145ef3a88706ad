#include "import/bias_room.h"

#include <math.h>
#include <string.h>

#include "base/job.h"
#include "floats/samples.h"
#include "import/activations.h"

/* For what rounding adds, and for the rest of the population's own bias. */
static const double MARGIN = 1.02;

/* One thread's. */
typedef struct current_probe {
    float *frame, *amounts, *currents, *scratch;
    uint32_t *sources;
    float *largest; /* by neuron */
} current_probe;

typedef struct measure {
    const sample_set *samples;
    const model_population *pop;
    VEC(float_map) maps;
    current_probe *probes;
} measure;

static bool measure_sample(void *context, size_t sample, int worker, spk_error *err)
{
    (void)err;
    const measure *s = context;
    const current_probe *p = &s->probes[worker];
    const float_ring currents = {p->currents, (uint32_t)shape_size(&s->pop->shape), 1, 0};
    const values decays = s->pop->current_decay;
    memset(p->currents, 0, currents.width * sizeof *p->currents);
    for (uint32_t frame = 0; frame < s->samples->frames; frame++) {
        samples_read(s->samples, sample, frame, p->frame, p->amounts);
        active_set active = find_active(p->frame, s->samples->size, p->sources, p->amounts);
        for (size_t i = 0; i < s->maps.count; i++)
            float_map_apply(&s->maps.items[i], &active, 1, &currents, p->scratch);
        for (uint32_t n = 0; n < currents.width; n++) {
            float lost = decays.data ? (float)(rint(value_at(decays, n)) + 1) / FULL_DECAY : 1;
            p->largest[n] = MAX(p->largest[n], fabsf(p->currents[n]) / (s->samples->stepped ? 1 : lost));
            p->currents[n] *= 1 - lost;
        }
    }
    return true;
}

/* Quantisation may scale each neuron up to the population's highest threshold. */
static double bias_room_for(const measure *s, int threads)
{
    const values thresholds = s->pop->threshold;
    double highest = 0, room = 0;
    for (size_t n = 0; n < thresholds.count; n++)
        highest = fmax(highest, thresholds.data[n]);
    for (size_t n = 0, size = shape_size(&s->pop->shape); n < size; n++) {
        double own = value_at(thresholds, n), gain = own > 0 && own < highest ? highest / own : 1;
        for (int i = 0; i < threads; i++)
            room = fmax(room, s->probes[i].largest[n] * gain);
    }
    return room * MARGIN;
}

static bool measure_population(importer *im, const sample_set *samples, uint32_t input, model_population *pop,
                               pool *memory)
{
    const size_t size = shape_size(&pop->shape);
    const int threads = job_threads(im->job);
    measure s = {.samples = samples, .pop = pop, .probes = POOL_NEW(memory, current_probe, threads)};
    for (const term *t = pop->input.terms; t != flow_end(&pop->input); t++)
        if (t->source == input)
            (void)VEC_PUSH(memory, &s.maps, float_map_from(&t->map, memory));
    size_t scratch_size = 0;
    for (size_t i = 0; i < s.maps.count; i++)
        scratch_size = MAX(scratch_size, s.maps.items[i].scratch_size);
    for (int i = 0; s.maps.count && s.probes && i < threads; i++)
        s.probes[i] = (current_probe){POOL_NEW(memory, float, samples->size),
                                      POOL_NEW(memory, float, samples->size),
                                      POOL_NEW(memory, float, size),
                                      POOL_NEW(memory, float, scratch_size),
                                      POOL_NEW(memory, uint32_t, samples->size),
                                      POOL_NEW(memory, float, size)};
    if (memory->failed)
        return fail_memory(im->err);
    if (!s.maps.count)
        return true;
    if (!job_for_each(im->job, "calibrate", samples->count, measure_sample, &s, im->err))
        return false;
    pop->bias_room = bias_room_for(&s, threads);
    return true;
}

bool model_leave_room(importer *im, model *m)
{
    const spk_read_options *options = im->options;
    const bool asked = options->calibration.type != SPK_ABSENT;
    const spk_array *x = asked ? &options->calibration : &options->test_inputs;
    if (x->type == SPK_ABSENT)
        return true;
    sample_set samples;
    uint32_t input;
    if (!model_measure_samples(m, x, &input, &samples, asked ? im->err : NULL))
        return !asked ||
               fail_within(im->err, "--calibrate: "); /* or else the evaluation says what is wrong */
    bool done = true;
    for (size_t i = 0; done && !(samples.stepped && samples.binary) && i < m->populations.count; i++) {
        pool memory = {0};
        done = measure_population(im, &samples, input, &m->populations.items[i], &memory);
        pool_free(&memory);
    }
    return done;
}
