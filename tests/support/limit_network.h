/* Random networks that sit on the chip's limits. */
#ifndef TESTS_LIMIT_NETWORK_H
#define TESTS_LIMIT_NETWORK_H

#include <synpack/network.h>

/* Consecutive seeds go through all the limits in turn. Every one of the networks must map. */
enum { LIMIT_THEMES = 10 };
spk_network *limit_network(uint64_t seed);

#endif
