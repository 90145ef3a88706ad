/* The network as an importer describes it: in the chip's units, but in real numbers. */
#ifndef IMPORT_MODEL_H
#define IMPORT_MODEL_H

#include "import/flow.h"

/* The decay that leaves nothing. */
enum { FULL_DECAY = 4096 };

typedef struct model_population {
    const char *name;
    shape shape;
    bool channels_first, host, soft_reset;
    /* Those without data have the network file's defaults. */
    values threshold, current_decay, voltage_decay, refractory;
    flow input; /* its bias is the population's, in the unit of the weights */
    int32_t weight_exp;
    grid grid; /* for model_build: no channels, until a kernel has fixed the shape */
} model_population;

typedef struct model {
    VEC(model_population) populations;
    bool chip_units; /* its numbers are the chip's, and are quantised only on request */
} model;

/* spikes gets the population's output. The new population is the model's last. */
bool model_add(importer *im, model *m, const model_population *pop, flow *spikes);
/* Makes a population one that never spikes, and whose voltage is its input of the step. */
void model_make_readout(const importer *im, const model *m, model_population *pop);
spk_network *model_build(importer *im, model *m);

#endif
