/* A machine, with what goes into it and what is recorded of it. */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "run/agenda.h"
#include "run/random_input.h"

struct spk_run {
    machine chip;
    const spk_image *image;
    pool memory;

    bool wrapping;
    agenda input;
    VEC(poisson) noises;

    bool *recorded; /* by population */
    size_t recorded_neurons;
    /* A bit for each id, to put a step's spikes in order; 0 between steps. The second is for Poisson sources.
     */
    uint64_t *fired, *drawn;
    VEC(spk_spike) spikes;
    VEC(spk_sample) probes, samples;
};

spk_run *run_create(const spk_image *image, delivery way, const spk_job *job, spk_error *err);

#endif
