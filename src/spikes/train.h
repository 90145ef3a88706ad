/* Spikes as single numbers, whose order is that of (step, population, neuron). */
#ifndef SPIKES_TRAIN_H
#define SPIKES_TRAIN_H

#include "spikes/roster.h"

typedef VEC(uint64_t) spike_train;

static inline uint64_t spike_key(uint32_t step, uint32_t id)
{
    return (uint64_t)step << 32 | id;
}

static inline uint32_t key_step(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

static inline uint32_t key_id(uint64_t key)
{
    return (uint32_t)key;
}

/* Sorts a train whose first `sorted` keys are in order already, and drops repeats. A failure changes
 * nothing. */
bool train_sort(spike_train *train, size_t sorted, pool *memory, spk_error *err);

/* Adds checked spikes to a sorted train, which stays sorted. A failure changes nothing. */
bool train_add(spike_train *train, const roster *list, const spk_spike *spikes, size_t count, pool *memory,
               spk_error *err);

/* Fills an empty train from a spike file, sorted. */
bool train_read(spike_train *train, const roster *list, const char *path, pool *memory, spk_error *err);

#endif
