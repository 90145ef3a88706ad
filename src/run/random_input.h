/* Random input. It draws the gaps between spiking neurons, so its cost follows the spikes, and it draws them
 * in integers, so that every machine gets the same ones. */
#ifndef RUN_RANDOM_INPUT_H
#define RUN_RANDOM_INPUT_H

#include "run/machine.h"

enum { MAX_GAP_BITS = 32 };

typedef struct poisson {
    uint32_t population;
    uint64_t seed;
    uint32_t gap_bits;
    uint64_t silent[MAX_GAP_BITS]; /* the chance, in 2^-64ths, that 2^i neurons in a row do not spike */
} poisson;

/* rate is above 0, and at most 1. */
poisson poisson_start(const roster *list, uint32_t population, double rate, uint64_t seed);

/* Injects the spikes of the machine's next step. They depend only on the seed, population and step. */
void poisson_inject(const poisson *source, machine *chip);

#endif
