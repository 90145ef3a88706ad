/* Holding the run of an image against a plain simulation of its network. */
#ifndef TESTS_MATCHING_RUN_H
#define TESTS_MATCHING_RUN_H

#include <synpack/image.h>

typedef struct trial {
    uint64_t seed;
    uint32_t steps;
    int threads;
    unsigned loops_rank;
} trial;

/* What the trials came across. */
typedef struct reached {
    uint64_t spikes, wraps, clamps, fused;
} reached;

/* Compares the spikes and the state, under random input. Adds to `total`. */
bool run_matches(const spk_network *network, const spk_image *image, trial how, reached *total,
                 spk_error *err);

#endif
