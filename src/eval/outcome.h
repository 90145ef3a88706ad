#ifndef EVAL_OUTCOME_H
#define EVAL_OUTCOME_H

#include <stdbool.h>

/* What one version of the network did with one sample, within the trainer's steps. */
typedef struct outcome {
    float *spikes; /* by neuron of the network */
    double *sums;  /* by neuron of the output: its spikes or, of a read-out, its voltages in weights */
    bool burst;    /* in this or an earlier sample, a neuron sent several spikes in a step */
} outcome;

#endif
