/* What a core's memory holds: its lists, and whose bits they are.
 *
 * A population axon does not say how many atoms it has; only its senders know. So the lists are found by
 * reading the memory from its first word on, which needs no other core. */
#ifndef INSPECT_CONTENTS_H
#define INSPECT_CONTENTS_H

#include <synpack/image.h>

#include "base/pool.h"
#include "chip/chip.h"

typedef enum bit_use {
    BITS_WEIGHTS,
    BITS_INDICES,
    BITS_DELAYS,
    BITS_HEADERS,
    BITS_PADDING,
    BIT_USES
} bit_use;

const char *bit_use_name(bit_use use);

enum { NO_AXON = UINT16_MAX, NO_NEURON = UINT16_MAX };

/* A list with at least one synapse. */
typedef struct stored_list {
    uint16_t word, words, synapses;
    uint16_t axon, atom; /* the nearest input axon that runs it, or NO_AXON */
    uint8_t base;        /* that axon's */
} stored_list;

/* One population's share of a core. A shared list counts for the neurons that it reaches from its base. */
typedef struct population_share {
    uint32_t population, neurons;
    uint32_t bits[BIT_USES];
} population_share;

typedef struct core_contents {
    pool memory;
    spk_core *core;
    uint32_t index;
    uint16_t neuron_at[MOST_COMPARTMENTS]; /* a place in the core's neurons, or NO_NEURON */
    const char *labels[MOST_COMPARTMENTS]; /* of the neurons there, as far as a list has shown them */
    /* The rest is empty until contents_find_lists. */
    VEC(stored_list) lists;
    VEC(population_share) shares; /* the most neurons first */
    uint32_t synapses;
    uint32_t unexplained_words; /* neither a list nor padding */
} core_contents;

/* contents is zeros or holds a core, which is kept if it is this one. Free it after a failure too. */
bool contents_load(core_contents *contents, const spk_image *image, uint32_t index, spk_error *err);
bool contents_find_lists(core_contents *contents, spk_error *err);
void contents_free(core_contents *contents);

/* The neuron that receives at this compartment, or NULL. */
static inline const spk_neuron *contents_neuron(const core_contents *contents, uint32_t compartment)
{
    bool taken = compartment < MOST_COMPARTMENTS && contents->neuron_at[compartment] != NO_NEURON;
    return taken ? &contents->core->neurons[contents->neuron_at[compartment]] : NULL;
}

#endif
