#ifndef TESTS_SAME_NETWORK_H
#define TESTS_SAME_NETWORK_H

#include <synpack/network.h>

/* Whether the two are alike in everything that mapping reads. */
bool same_network(const spk_network *a, const spk_network *b);

#endif
