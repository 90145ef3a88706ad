/* A random network on a random chip. */
#ifndef TESTS_CHIP_TRIAL_H
#define TESTS_CHIP_TRIAL_H

#include <synpack/map.h>

#include "base/pool.h"

typedef struct chip_trial {
    pool memory;
    uint64_t seed;
    spk_chip chip;
    spk_network *network;
    spk_image *image; /* NULL if it was not mapped */
} chip_trial;

/* Maps it, and for two seeds in three again: within a budget, or with some of the first assignment. Then
 * checks that the image verifies, opens again with its chip, and runs as the network does. SPK_NO_FIT is the
 * only failure that a small chip may cause. */
bool chip_trial_run(chip_trial *made, uint64_t seed, uint32_t most_neurons, spk_error *err);
void chip_trial_free(chip_trial *made);

#endif
