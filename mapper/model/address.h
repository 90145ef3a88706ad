/* How a population's neurons are known to the cores that they send to.
 *
 * Neurons have ranks, and neighbouring ranks form a group, which takes one input axon and tells its members
 * apart by their atoms. A group is named by the rank of its first member. */
#ifndef MAPPER_MODEL_ADDRESS_H
#define MAPPER_MODEL_ADDRESS_H

#include "base/numbers.h"
#include "network/network.h"

typedef struct address {
    uint32_t atoms; /* in a full group */
    bool by_pixel;  /* groups are the channels of one pixel, as a kernel needs them */
    /* By neuron and by rank. If NULL, ranks go by pixel, then channel. */
    uint32_t *rank, *neuron;
} address;

static inline uint32_t address_rank(const address *known, const population *pop, uint32_t neuron)
{
    if (known->rank)
        return known->rank[neuron];
    return pop->channels_first ? neuron_pixel(pop, neuron) * pop->channels + neuron_channel(pop, neuron)
                               : neuron;
}

static inline uint32_t address_neuron(const address *known, const population *pop, uint32_t rank)
{
    if (known->neuron)
        return known->neuron[rank];
    return pop->channels_first ? neuron_at(pop, rank / pop->channels, rank % pop->channels) : rank;
}

static inline uint32_t address_atom(const address *known, const population *pop, uint32_t rank)
{
    return known->atoms == 1 ? 0 : (known->by_pixel ? rank % pop->channels : rank) % known->atoms;
}

static inline uint32_t address_group(const address *known, const population *pop, uint32_t neuron)
{
    uint32_t rank = address_rank(known, pop, neuron);
    return rank - address_atom(known, pop, rank);
}

static inline uint32_t address_group_size(const address *known, const population *pop, uint32_t group)
{
    return MIN(known->atoms, known->by_pixel ? pop->channels - group % pop->channels : pop->size - group);
}

static inline spk_axon_type address_axon_type(const address *known)
{
    return known->atoms == 1 ? SPK_DISCRETE : SPK_POP32;
}

#endif
