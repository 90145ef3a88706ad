/* How neurons are known to the cores that they send to.
 *
 * A group takes one input axon on a core, and tells its members apart by their atoms. A neuron with discrete
 * axons is a group of one. The groups of a population that kernels read are channels of one pixel. For any
 * other neuron, its `way` says which group it is in. */
#ifndef MAPPER_MODEL_ADDRESS_H
#define MAPPER_MODEL_ADDRESS_H

#include <assert.h>

#include "base/numbers.h"
#include "mapper/model/wiring.h"

/* All zeros stand for a discrete axon. */
typedef struct way {
    uint32_t first_member; /* its group is so many of address_book.members, from this one on */
    uint16_t members;
    uint16_t atom : 14, type : 2;
} way;

typedef struct address_book {
    const uint32_t *pixel_atoms; /* by population: the channels in a group; 0 if no kernel reads it */
    way *ways;                   /* by neuron across populations */
    uint32_t *members;
} address_book;

typedef struct address {
    uint32_t group; /* a number below the network's neurons, which no other group has */
    uint16_t atom, members;
    spk_axon_type type;
} address;

/* The type that holds the most atoms. */
static inline spk_axon_type wide_axon_type(const spk_chip *chip)
{
    return chip_has_axon_type(chip, SPK_POP32)   ? SPK_POP32
           : chip_has_axon_type(chip, SPK_POP16) ? SPK_POP16
                                                 : SPK_DISCRETE;
}

/* For a neuron that is in no group. */
static inline spk_axon_type lone_axon_type(const spk_chip *chip)
{
    return chip_has_axon_type(chip, SPK_DISCRETE) ? SPK_DISCRETE : wide_axon_type(chip);
}

static inline spk_axon_type pixel_axon_type(const spk_chip *chip, uint32_t atoms)
{
    return atoms == 1 ? lone_axon_type(chip) : wide_axon_type(chip);
}

static inline uint32_t most_atoms(const spk_chip *chip)
{
    return axon_atoms(wide_axon_type(chip));
}

static inline uint32_t base_step(spk_axon_type type)
{
    return type == SPK_POP16 ? POP16_BASE_STEP : 1;
}

/* A population's groups are numbered from its first neuron on, pixel by pixel and without gaps. */
static inline uint32_t groups_per_pixel(const population *pop, uint32_t atoms)
{
    return pop->channels <= atoms ? 1 : (pop->channels - 1) / atoms + 1;
}

static inline address address_of(const address_book *book, const wiring *wires, uint32_t index,
                                 uint32_t neuron)
{
    const node *at = &wires->nodes[index];
    const population *pop = at->pop;
    uint32_t atoms = book->pixel_atoms[index];
    if (!atoms) {
        assert(book->ways);
        way own = book->ways[pop->first + neuron];
        return own.members ? (address){book->members[own.first_member], own.atom, own.members, own.type}
                           : (address){pop->first + neuron, 0, 1, lone_axon_type(wires->chip)};
    }
    uint32_t channel = neuron_channel(pop, neuron), pixel = neuron_pixel(pop, neuron);
    channel = at->sorted_channel ? at->sorted_channel[channel] : channel;
    uint32_t group = channel < atoms ? 0 : channel / atoms, first = group * atoms;
    return (address){pop->first + pixel * groups_per_pixel(pop, atoms) + group, (uint16_t)(channel - first),
                     (uint16_t)MIN(atoms, pop->channels - first), pixel_axon_type(wires->chip, atoms)};
}

/* A member of a group of this population's, numbered across populations. */
static inline uint32_t address_member(const address_book *book, const wiring *wires, uint32_t index,
                                      address group, uint32_t atom)
{
    const node *at = &wires->nodes[index];
    if (!book->pixel_atoms[index])
        return group.members == 1 ? group.group : book->members[book->ways[group.group].first_member + atom];
    uint32_t atoms = book->pixel_atoms[index], groups = groups_per_pixel(at->pop, atoms),
             place = group.group - at->pop->first;
    return at->pop->first + node_neuron(at, place / groups, place % groups * atoms + atom);
}

#endif
