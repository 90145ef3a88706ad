/* A neuron fires at most once a step, so each channel is scaled until nearly all its activations are at most
 * 1: the percentile method of Rueckauer et al., "Conversion of continuous-valued deep networks to efficient
 * event-driven networks" (2017), by channel. */
#include "import/calibrate.h"

#include <math.h>
#include <string.h>

#include "import/activations.h"

/* The share of a channel's positive activations that may be cut off. */
static const double CLIPPED = 1e-3;
/* A channel's scale is at least this share of its layer's. A nearly silent channel would otherwise get
 * weights so large that the layer's other weights round to nothing. */
static const double LEAST_SCALE = 0.25;

/* A histogram of activations has this many bins to an octave, over so many octaves round 1. */
enum {
    BIN_BITS = 3,
    OCTAVES = 64,
    BIN_COUNT = OCTAVES << BIN_BITS,
    FLOAT_FRACTION_BITS = 23,
    FLOAT_EXPONENT_OF_1 = 127
};

typedef struct layer_survey {
    grid grid;           /* whose channels are scaled apart */
    uint32_t *histogram; /* [channel][bin], of what is above 0; NULL for the host and for read-outs */
    double *sums;        /* by neuron */
    double *scales;      /* by neuron: the activation that is a spike in every step */
} layer_survey;

typedef struct activation_survey {
    const model *model;
    layer_survey *layers;
    size_t samples;
} activation_survey;

static uint32_t bin_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int32_t bin = (int32_t)(bits >> (FLOAT_FRACTION_BITS - BIN_BITS)) -
                  ((FLOAT_EXPONENT_OF_1 - OCTAVES / 2) << BIN_BITS);
    return (uint32_t)MAX(0, MIN(bin, BIN_COUNT - 1));
}

static double bin_top(uint32_t bin)
{
    return ldexp(1 + (double)(bin % (1 << BIN_BITS) + 1) / (1 << BIN_BITS),
                 (int)(bin >> BIN_BITS) - OCTAVES / 2);
}

static void take_sample(void *context, const float *const *activations)
{
    activation_survey *s = context;
    s->samples++;
    for (size_t i = 0; i < s->model->populations.count; i++) {
        const layer_survey *layer = &s->layers[i];
        const grid *g = &layer->grid;
        const uint32_t pixels = g->height * g->width;
        const float *next = activations[i];
        for (uint32_t outer = 0; layer->histogram && outer < (g->channels_first ? g->channels : pixels);
             outer++)
            for (uint32_t inner = 0; inner < (g->channels_first ? pixels : g->channels); inner++, next++)
                layer->histogram[(size_t)(g->channels_first ? outer : inner) * BIN_COUNT + bin_of(*next)] +=
                    *next > 0;
        for (uint32_t n = 0; n < pixels * g->channels; n++)
            layer->sums[n] += activations[i][n];
    }
}

/* A kernel stays one only if its gains go by its channels. Where kernels disagree, a layer has one scale. */
static void follow_kernel(layer_survey *layer, const grid *g, bool *fixed)
{
    uint32_t size = g->channels * g->height * g->width;
    layer->grid = !*fixed || grid_equal(&layer->grid, g) ? *g : (grid){1, 1, size, false};
    *fixed = true;
}

static bool start_survey(importer *im, activation_survey *s)
{
    const model_population *pops = s->model->populations.items;
    const size_t count = s->model->populations.count;
    bool *fixed = IMPORT_NEW(im, bool, count);
    if (!fixed || !(s->layers = IMPORT_NEW(im, layer_survey, count)))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t channels = (uint32_t)pops[i].shape.axes[pops[i].channels_first ? 0 : pops[i].shape.rank - 1];
        s->layers[i].grid =
            (grid){channels, 1, (uint32_t)(shape_size(&pops[i].shape) / channels), pops[i].channels_first};
        for (const term *t = pops[i].input.terms; t != flow_end(&pops[i].input); t++) {
            if (t->map.type != SPK_PROJECTION_CONV)
                continue;
            follow_kernel(&s->layers[t->source], &t->map.in, &fixed[t->source]);
            follow_kernel(&s->layers[i], &t->map.out, &fixed[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        layer_survey *layer = &s->layers[i];
        size_t size = shape_size(&pops[i].shape);
        if (!(layer->sums = IMPORT_NEW(im, double, size)) ||
            !(layer->scales = IMPORT_NEW(im, double, size)) ||
            (pops[i].ceiling.data &&
             !(layer->histogram = IMPORT_NEW(im, uint32_t, (size_t)layer->grid.channels * BIN_COUNT))))
            return false;
    }
    return true;
}

static uint64_t count_positive(const uint32_t *histograms, uint32_t channels)
{
    uint64_t total = 0;
    for (size_t i = 0; i < (size_t)channels * BIN_COUNT; i++)
        total += histograms[i];
    return total;
}

/* Of the positive activations in some channels' histograms. 0 if there are none. */
static double percentile(const uint32_t *histograms, uint32_t channels)
{
    uint64_t total = count_positive(histograms, channels), above = 0;
    for (uint32_t bin = BIN_COUNT; total && bin--;) {
        for (size_t channel = 0; channel < channels; channel++)
            above += histograms[channel * BIN_COUNT + bin];
        if ((double)above > CLIPPED * (double)total)
            return bin_top(bin);
    }
    return 0;
}

/* For a layer that the data never activates. */
static double scale_of_sources(const activation_survey *s, const model_population *pop)
{
    double largest = 0;
    for (size_t k = 0; k < pop->input.term_count; k++)
        largest = fmax(largest, s->layers[pop->input.terms[k].source].scales[0]);
    return largest;
}

static void choose_scales(const importer *im, const activation_survey *s, const model_population *pop,
                          layer_survey *layer)
{
    const grid *g = &layer->grid;
    double whole = percentile(layer->histogram, g->channels);
    if (whole == 0) {
        note(im->options, "\"%s\" is 0 for every sample; check that the data is scaled as in training",
             pop->name);
        whole = scale_of_sources(s, pop);
    }
    for (uint32_t channel = 0; channel < g->channels; channel++) {
        const uint32_t *histogram = layer->histogram + (size_t)channel * BIN_COUNT;
        /* A channel with too few activations for the percentile takes at least its layer's scale. */
        bool known = (double)count_positive(histogram, 1) * CLIPPED >= 1;
        double scale = fmax(percentile(histogram, 1), known ? whole * LEAST_SCALE : whole);
        for (uint32_t pixel = 0; pixel < g->height * g->width; pixel++)
            layer->scales[grid_index(g, channel, 0, pixel)] = fmin(scale, value_at(pop->ceiling, 0));
    }
}

static bool rescale_input(importer *im, const activation_survey *s, model_population *pop, values gains)
{
    term *terms = flow_own_terms(im, &pop->input);
    for (size_t k = 0; terms && k < pop->input.term_count; k++) {
        uint32_t size = terms[k].map.inputs;
        linear worth = linear_diagonal(size, (values){s->layers[terms[k].source].scales, size});
        if (!linear_compose(im, &worth, &terms[k].map, &terms[k].map))
            return false;
    }
    return terms && flow_scale(im, &pop->input, gains);
}

/* Starting at half the threshold rounds a count of spikes to the nearest, in place of down. A threshold of a
 * half, with the whole subtracted, is the same from rest. */
static void start_halfway(model_population *pop)
{
    static const double whole = 1, half = 0.5;
    pop->threshold = (values){&half, 1};
    pop->subtracted = (values){&whole, 1};
}

/* The host's drive must be able to fire a neuron in every step or in none, whatever its own bias. That room
 * also keeps the reset's weight far from wrapping the input. */
static double bias_room(const model_population *pop)
{
    double largest = 0;
    for (size_t i = 0; i < pop->input.bias.count; i++)
        largest = fmax(largest, fabs(pop->input.bias.data[i]));
    return 2 + largest;
}

static bool rescale(importer *im, const activation_survey *s, model_population *pop,
                    const layer_survey *layer)
{
    const size_t size = shape_size(&pop->shape);
    double *gains = IMPORT_NEW(im, double, size), *ceilings = gains ? IMPORT_NEW(im, double, size) : NULL;
    float *rates = ceilings ? IMPORT_NEW(im, float, size) : NULL;
    if (!rates)
        return false;
    for (size_t n = 0; n < size; n++) {
        gains[n] = 1 / layer->scales[n];
        ceilings[n] = value_at(pop->ceiling, 0) * gains[n];
        rates[n] = (float)(layer->sums[n] / (double)s->samples * gains[n]);
    }
    if (!rescale_input(im, s, pop, (values){gains, size}))
        return false;
    if (!layer->histogram)
        return true;
    pop->worth = (values){layer->scales, size};
    pop->ceiling = (values){ceilings, size};
    pop->rates = rates;
    pop->bias_room = bias_room(pop);
    if (pop->soft_reset)
        start_halfway(pop);
    return true;
}

bool model_calibrate(importer *im, model *m)
{
    uint32_t input;
    sample_set samples;
    activation_survey s = {.model = m};
    if (!model_measure_samples(m, &im->options->calibration, &input, &samples, im->err))
        return fail_within(im->err, "--calibrate: ");
    if (samples.largest == 0)
        return fail_input(im->err, "--calibrate: x: is all zeros");
    if (!start_survey(im, &s) || !model_activations(im, m, &samples, take_sample, &s))
        return false;
    double input_scale = fmax(samples.largest, 1);
    if (input_scale > 1)
        note(im->options, "\"%s\": a spike in every step stands for %.4g, the data's largest value",
             m->populations.items[input].name, input_scale);
    for (size_t i = 0; i < m->populations.count; i++) {
        model_population *pop = &m->populations.items[i];
        layer_survey *layer = &s.layers[i];
        for (size_t n = 0, size = shape_size(&pop->shape); n < size; n++)
            layer->scales[n] = pop->host ? input_scale : 1;
        if (layer->histogram)
            choose_scales(im, &s, pop, layer);
        if (!pop->host && !rescale(im, &s, pop, layer))
            return false;
    }
    m->clocked = true;
    m->training.kind = TRAINED_ANALOG;
    m->training.input_gain = 1 / input_scale;
    note(im->options, "calibrated on %zu samples", s.samples);
    return true;
}
