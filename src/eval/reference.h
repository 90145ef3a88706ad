/* Samples on the network as it was before rounding, in floating point. An analog network has no steps: its
 * activations stand for spikes per step. */
#ifndef EVAL_REFERENCE_H
#define EVAL_REFERENCE_H

#include "eval/feed.h"
#include "eval/outcome.h"

/* One thread's. */
typedef struct reference {
    pool memory;
    struct float_layer *layers; /* by population */
    uint32_t *sources;
    float *values, *pooled;
} reference;

/* The reference starts as zeros. The caller frees its memory. */
bool reference_start(reference *r, const task *t, spk_error *err);
/* Runs the sample that the feed has loaded. */
void reference_run(reference *r, sample_feed *f, outcome *result);

#endif
