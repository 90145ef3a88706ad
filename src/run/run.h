/* A machine, with what goes into it and what is recorded of it. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "run/agenda.h"
#include "run/poisson.h"

struct spk_run {
    machine chip;
    const spk_image *image;
    pool memory;

    bool wrapping;
    agenda input;
    VEC(poisson) sources;

    bool *recorded; /* by population */
    size_t recorded_neurons;
    uint64_t *fired; /* a bit for each id, to put a step's spikes in order; 0 between steps */
    VEC(spk_spike) spikes;
    VEC(spk_sample) probes, samples;
};

#endif
