/* The network in memory. The builder has checked every value, so the code that reads it need not. */
#ifndef NETWORK_NETWORK_H
#define NETWORK_NETWORK_H

#include <synpack/chip.h>
#include <synpack/network.h>

#include "base/name_table.h"
#include "base/pool.h"
#include "chip/chip.h"
#include "network/trained.h"

/* Keeps the numbers of neurons across populations, and of a projection's weights, within 32 bits. */
enum { MAX_NEURONS = 1 << 28, MAX_PROJECTION_WEIGHTS = INT32_MAX };
enum { MAX_POPULATIONS = 1 << 20, MAX_PROJECTIONS = 1 << 22, MAX_NAME_BYTES = 4096 };
#define MAX_NETWORK_WEIGHTS (UINT64_C(1) << 32)

enum { DEFAULT_THRESHOLD = 512 };

/* count is 1, the population's channels or its size: the least of them that holds the values. */
typedef struct parameter {
    int32_t *values;
    uint32_t count;
} parameter;

typedef struct population {
    char *name;
    char **names;   /* NULL, or one per neuron */
    uint32_t first; /* the neurons of all populations before it */
    uint32_t size, rank, shape[SPK_MAX_RANK];
    /* The shape as a grid. Channels are the last axis, or the first; width is the last of the others, and
     * height the product of the rest. So a flat population is one pixel. */
    uint32_t height, width, channels;
    bool channels_first, host, soft_reset;
    parameter threshold, current_decay, voltage_decay, refractory, bias, bias_exp;
    float *rates;
    uint32_t rate_count; /* as a parameter's count */
    double scale;        /* what quantisation multiplied its numbers by; 0 if they are in the caller's unit */
    unrounded *unrounded; /* NULL unless it was quantised */
    trained_role role;
    spk_values attributes[SPK_ATTRIBUTE_COUNT];
} population;

/* One direction of a convolution: source = target * stride + tap * dilation - pad_before. */
typedef struct conv_axis {
    uint32_t taps, stride, dilation, pad_before, pad_after;
} conv_axis;

/* Pads so that the target is the source over the stride, rounded up. An odd row goes at the end. */
void conv_pad_same(conv_axis *axis, uint32_t source);

typedef struct projection {
    spk_projection_type type;
    uint32_t from, to;
    /* Dense: [from][to]. Sparse: by edge. One to one: by neuron. Conv: [y tap][x tap][in / groups][out]. */
    uint32_t weight_count;
    int16_t *weights; /* all there, with weight_exp applied; may be 0 */
    uint8_t *delays;  /* like weights, or NULL if all are max_delay */
    uint8_t max_delay;
    /* Sparse: the edges of source i are row_start[i] to row_start[i + 1], in any order; pairs may repeat. */
    uint32_t *row_start, *post;
    conv_axis y, x;
    uint32_t groups;
    float *unrounded; /* like weights; NULL if none was rounded */
    bool auxiliary;   /* it stands for a parameter of the unrounded neurons, not for trained weights */
} projection;

struct spk_network {
    pool memory;
    char *name; /* "" if it has none */
    VEC(population) populations;
    VEC(projection) projections;
    uint32_t neuron_count; /* with the host's */
    uint64_t weight_count; /* a sparse projection counts at least one for each source */
    double step_ms;        /* 0 if its steps have no length */
    uint64_t seed;
    training training;
    bool wraps_noted;
    name_table population_names;
    name_table files; /* that it was read from */
};

/* Finds a population by name. The failure suggests a near one. */
bool network_find_population(const spk_network *network, const char *name, uint32_t *index, spk_error *err);
bool network_add_file(spk_network *network, const char *path, spk_error *err);

static inline uint32_t population_pixels(const population *pop)
{
    return pop->height * pop->width;
}

static inline uint32_t neuron_at(const population *pop, uint32_t pixel, uint32_t channel)
{
    return pop->channels_first ? channel * population_pixels(pop) + pixel : pixel * pop->channels + channel;
}

static inline uint32_t neuron_channel(const population *pop, uint32_t neuron)
{
    return pop->channels_first ? neuron / population_pixels(pop) : neuron % pop->channels;
}

static inline uint32_t neuron_pixel(const population *pop, uint32_t neuron)
{
    return pop->channels_first ? neuron % population_pixels(pop) : neuron / pop->channels;
}

/* A neuron's place in an array of one value, one per channel or one per neuron. */
static inline uint32_t value_index(const population *pop, uint32_t count, uint32_t neuron)
{
    return count == 1 ? 0 : count == pop->size ? neuron : neuron_channel(pop, neuron);
}

static inline int32_t parameter_at(const population *pop, const parameter *values, uint32_t neuron)
{
    return values->values[value_index(pop, values->count, neuron)];
}

/* The share of its current that a neuron keeps in a step, which a float holds exactly. */
static inline float current_kept(const population *pop, uint32_t neuron)
{
    return (float)(MAX_CURRENT_DECAY - parameter_at(pop, &pop->current_decay, neuron)) /
           (MAX_CURRENT_DECAY + 1);
}

/* It has the highest threshold so as never to spike, and its voltage is what counts. */
bool population_is_readout(const population *pop);

static inline float real_at(const population *pop, reals given, uint32_t neuron)
{
    return given.count ? given.values[value_index(pop, given.count, neuron)] : 0;
}

static inline float neuron_rate(const population *pop, uint32_t neuron)
{
    return pop->rates[value_index(pop, pop->rate_count, neuron)];
}

static inline spk_profile neuron_profile(const population *pop, uint32_t neuron)
{
    return (spk_profile){.threshold = (uint32_t)parameter_at(pop, &pop->threshold, neuron),
                         .current_decay = (uint16_t)parameter_at(pop, &pop->current_decay, neuron),
                         .voltage_decay = (uint16_t)parameter_at(pop, &pop->voltage_decay, neuron),
                         .refractory = (uint8_t)parameter_at(pop, &pop->refractory, neuron),
                         .soft_reset = pop->soft_reset};
}

static inline uint8_t projection_delay(const projection *proj, size_t weight_index)
{
    return proj->delays ? proj->delays[weight_index] : proj->max_delay;
}

#endif
