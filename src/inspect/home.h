/* Where a neuron lives: the start of a trace in either direction. */
#ifndef INSPECT_HOME_H
#define INSPECT_HOME_H

#include "inspect/show.h"

typedef struct neuron_home {
    const spk_image *image;
    core_contents contents; /* its core or host block */
    const spk_neuron *neuron;
} neuron_home;

/* Free its contents, after a failure too. */
bool home_find(neuron_home *home, const spk_image *image, uint32_t population, uint32_t neuron,
               spk_error *err);

/* "edges[40] lives on core 0:5, compartment 17" */
phrase home_phrase(const neuron_home *home);
/* Opens a JSON object with the answer, the neuron and its place. */
void write_home_members(writer *out, const neuron_home *home, phrase answer);

#endif
