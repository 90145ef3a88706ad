/* Spikes as single numbers, whose order is that of (step, population, neuron). */
#ifndef SPIKES_TRAIN_H
#define SPIKES_TRAIN_H

#include "spikes/roster.h"

typedef VEC(uint64_t) spike_train;

static inline uint64_t spike_key(const roster *list, spk_spike spike)
{
    return (uint64_t)spike.step << 32 | roster_id(list, spike.population, spike.neuron);
}

static inline uint32_t key_step(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

static inline uint32_t key_id(uint64_t key)
{
    return (uint32_t)key;
}

/* Also drops repeats. */
bool train_sort(spike_train *train, pool *memory, spk_error *err);

/* Fills an empty train from a spike file, sorted. */
bool train_read(spike_train *train, const roster *list, const char *path, pool *memory, spk_error *err);

#endif
