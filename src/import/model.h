/* The network as an importer describes it: in the chip's units, but in real numbers. */
#ifndef IMPORT_MODEL_H
#define IMPORT_MODEL_H

#include "import/flow.h"

/* The decay that leaves nothing. */
enum { FULL_DECAY = 4096 };

typedef struct model_population {
    const char *name;
    tensor_shape shape;
    bool channels_first, host, soft_reset;
    /* Those without data have the network file's defaults. */
    values threshold, current_decay, voltage_decay, refractory;
    /* These are in the unit of the weights, and mean what they do for unrounded neurons. */
    flow input;        /* its bias enters the current */
    values bias;       /* enters the voltage */
    values subtracted; /* without data, the threshold */
    values start, ceiling;
    bool fires_at_threshold;
    /* As in a trained_role. A read-out's worth is that of a voltage of 1. */
    bool late;
    uint32_t depth;
    values worth;
    double bias_room;   /* the size of a bias from the host that it must be able to take */
    const float *rates; /* NULL, or each neuron's mean over the calibration's data */
    int32_t weight_exp;
    grid grid; /* for model_build: no channels, until a kernel has fixed the shape */
} model_population;

typedef struct model {
    VEC(model_population) populations;
    bool chip_units; /* its numbers are the chip's, and are quantised only on request */
    bool clocked;    /* no bias acts before its population's depth */
    bool slow_loops; /* may take more steps than the trainer's did */
    const char *name;
    training training;
    values output_delays;
    size_t output_count;
} model;

/* spikes gets the population's output. The new population is the model's last. */
bool model_add(importer *im, model *m, const model_population *pop, flow *spikes);
bool model_is_quantised(const importer *im, const model *m);
/* Makes a population one that never spikes, and whose voltage is its input of the step. */
void model_make_readout(const importer *im, const model *m, model_population *pop);
/* Called for each of the trainer's outputs. Of several, none is the output. */
void model_mark_output(model *m, uint32_t index);

#endif
