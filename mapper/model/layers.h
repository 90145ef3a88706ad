/* Parting a population's kinds of neuron into layers, each of which fits one core. */
#ifndef MAPPER_MODEL_LAYERS_H
#define MAPPER_MODEL_LAYERS_H

#include "mapper/model/wiring.h"

/* False, and the node is as it was, if that takes more than `most` layers or `owner` runs out. */
bool part_into_layers(node *at, uint32_t most, pool *owner);

#endif
