/* The neuron equations on an unmapped network, written to be read. It shares no logic with the library. */
#ifndef TESTS_PLAIN_SIMULATION_H
#define TESTS_PLAIN_SIMULATION_H

#include <synpack/network.h>

#include "base/pool.h"

typedef struct plain_synapse {
    uint32_t from, to;
    int32_t weight, delay;
} plain_synapse;

typedef struct plain_neuron {
    int64_t current, voltage, held;
    int64_t arriving[64]; /* by step, modulo 64 */
    bool injected;        /* the caller's, for the next step */
    bool spiked;          /* in the latest step */
} plain_neuron;

/* Neurons are numbered through all populations. */
typedef struct plain_simulation {
    pool memory;
    const spk_network *network;
    VEC(plain_synapse) synapses;
    plain_neuron *neurons;
    uint32_t step;
    uint64_t wraps, clamps; /* so that a test can tell that it reached them */
} plain_simulation;

/* Ends the program if there is no memory. Free its pool afterwards. */
plain_simulation plain_start(const spk_network *network);
void plain_step(plain_simulation *simulation);

#endif
