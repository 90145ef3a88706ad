/* What both passes of a verification know. */
#ifndef VERIFY_VERIFIER_H
#define VERIFY_VERIFIER_H

#include "base/error.h"
#include "image/image.h"
#include "network/network.h"

#define fail_mismatch(err, ...) fail_as(err, SPK_MISMATCH, __VA_ARGS__)

typedef struct verifier {
    const spk_image *image;
    const spk_network *network;
    const spk_job *job;
    size_t resident_bytes; /* of unpacked cores, which only the targets of a single core may exceed */
    pool memory;
    uint32_t *network_index; /* of each of the image's populations */
    uint32_t *homes;         /* of each of the network's neurons, counted through all populations */
    /* Population i sends through the projections from outgoing[first_outgoing[i]] up to the next one's. */
    uint32_t *first_outgoing, *outgoing;
} verifier;

/* A home is a core's index and a compartment, in one number. The last few mean that there is none. */
enum { MOST_VERIFIED_CORES = UINT32_MAX / MOST_COMPARTMENTS };

static inline uint32_t home_at(uint32_t core, uint32_t compartment)
{
    return core * MOST_COMPARTMENTS + compartment;
}

static inline uint32_t home_core(uint32_t home)
{
    return home / MOST_COMPARTMENTS;
}

static inline uint32_t home_compartment(uint32_t home)
{
    return home % MOST_COMPARTMENTS;
}

static inline const population *population_of(const verifier *check, const spk_neuron *neuron)
{
    return &check->network->populations.items[check->network_index[neuron->population]];
}

/* Puts `"edges" neuron 40` in front of an error, with its name if it has one, and then `after`. The neuron is
 * counted through all populations. Returns false. */
bool fail_at_neuron(const verifier *check, uint32_t neuron, const char *after, spk_error *err);

#endif
