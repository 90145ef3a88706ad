/* What a population has besides the chip's parameters. No core's table holds these: the host does. */
#ifndef NETWORK_ATTRIBUTE_H
#define NETWORK_ATTRIBUTE_H

#include <stddef.h>

#include <synpack/network.h>

#include "base/pool.h"

/* The mean of a Poisson source's spikes in a step. It keeps a step's count within 16 bits. */
enum { MAX_POISSON_MEAN = 1000 };

#define MS_PER_SECOND 1000.0
#define MIN_STEP_MS 1e-6
#define MAX_STEP_MS 1e6

typedef struct attribute_kind {
    const char *key;
    size_t offset; /* of its array in spk_population_spec */
    bool on_host;  /* it is for the host's neurons, and otherwise for the chip's */
} attribute_kind;

extern const attribute_kind attribute_kinds[SPK_ATTRIBUTE_COUNT];

static inline spk_array *spec_attribute(const spk_population_spec *spec, spk_attribute which)
{
    return (spk_array *)((const char *)spec + attribute_kinds[which].offset);
}

static inline float value_of_neuron(spk_values given, uint32_t neuron)
{
    return given.count ? given.values[given.count > 1 ? neuron : 0] : 0;
}

static inline double poisson_mean(double hz, double step_ms)
{
    return hz * step_ms / MS_PER_SECOND;
}

static inline double rate_in_hz(double spikes_per_step, double step_ms)
{
    return spikes_per_step / step_ms * MS_PER_SECOND;
}

/* step_ms is the network's. The message of a failure is to follow the value. */
bool attribute_check(spk_attribute which, double value, double step_ms, spk_error *err);
/* The message of a failure is to follow the key. */
bool check_step_ms(double step_ms, spk_error *err);

#endif
