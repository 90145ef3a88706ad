/* Random valid networks that mix every feature, and whose neurons spike when they are run. */
#ifndef TESTS_RANDOM_NETWORK_H
#define TESTS_RANDOM_NETWORK_H

#include <synpack/network.h>

/* About `scale` neurons: 30 makes a tiny network, and 3000 fills several cores. No neuron has more than
 * 1,000 targets or sources, so every one of them must map. Ends the program if the builder refuses it. */
spk_network *random_network(uint64_t seed, uint32_t scale);

#endif
