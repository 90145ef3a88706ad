/* Chips for property tests. */
#ifndef SUPPORT_RANDOM_CHIP_H
#define SUPPORT_RANDOM_CHIP_H

#include <synpack/chip.h>

#include "base/pool.h"

/* Any mesh, capacities from a sixteenth to four times the default's, any subset of each set, dead cores and
 * costs. Its dead cores belong to `owner`. */
spk_chip random_chip(uint64_t seed, pool *owner);

#endif
