/* The populations that spikes refer to, whether an image or a network has them. */
#ifndef SPIKES_ROSTER_H
#define SPIKES_ROSTER_H

#include <synpack/run.h>

#include "base/pool.h"

#define MAX_STEP (UINT32_MAX - 1)

typedef struct roster_entry {
    const char *name;
    uint32_t first, size; /* a neuron's id is first + its number */
} roster_entry;

/* Refers to the names of what it was made from. */
typedef struct roster {
    roster_entry *populations;
    uint32_t count, neuron_count;
} roster;

bool roster_of_image(roster *list, const spk_image *image, pool *memory, spk_error *err);
bool roster_of_network(roster *list, const spk_network *network, pool *memory, spk_error *err);

bool roster_check_population(const roster *list, uint32_t index, spk_error *err);
bool roster_check_neuron(const roster *list, uint32_t index, int64_t neuron, spk_error *err);
/* Also refuses a step of `steps` or later. The error names the element. */
bool roster_check_spikes(const roster *list, const spk_spike *spikes, size_t count, uint32_t steps,
                         spk_error *err);

static inline uint32_t roster_id(const roster *list, uint32_t index, uint32_t neuron)
{
    return list->populations[index].first + neuron;
}

/* The spike of a neuron id. The search starts at population `from`, so ascending ids take no time. */
static inline spk_spike roster_spike(const roster *list, uint32_t step, uint32_t id, uint32_t from)
{
    if (id < list->populations[from].first)
        from = 0;
    while (id - list->populations[from].first >= list->populations[from].size)
        from++;
    return (spk_spike){.step = step, .population = from, .neuron = id - list->populations[from].first};
}

#endif
