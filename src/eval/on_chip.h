/* Samples on the emulated chip. */
#ifndef EVAL_ON_CHIP_H
#define EVAL_ON_CHIP_H

#include "eval/feed.h"
#include "eval/outcome.h"
#include "run/meter.h"

/* One thread's. */
typedef struct chip_runner {
    machine chip;
    const machine *original; /* has the image's own biases */
    const spk_image *image;
    float **currents;       /* by inlet: the host's share of its current */
    bool *lasting;          /* by inlet: some current outlasts its step */
    bool *sole_input;       /* by inlet: nothing else reaches it */
    uint32_t *counted;      /* by neuron of the output: its spikes up to the latest step */
    uint64_t *total_spikes; /* by slot, over all samples */
    uint64_t wraps;
    meter *meter;
    uint64_t timed_samples;
} chip_runner;

/* The runner starts as zeros, and its machine needs machine_free. */
bool chip_runner_start(chip_runner *r, const machine *original, const spk_image *image, const sample_feed *f,
                       spk_error *err);
/* Runs the sample that the feed has loaded. */
bool chip_runner_run(chip_runner *r, sample_feed *f, outcome *result, spk_error *err);

#endif
