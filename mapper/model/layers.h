/* Keeping apart the kinds of neuron of a tiled population, where one core cannot hold them all. */
#ifndef MAPPER_MODEL_LAYERS_H
#define MAPPER_MODEL_LAYERS_H

#include "mapper/model/wiring.h"

/* For kinds that differ from pixel to pixel: sorts them into layers that each fit a core, by first fit.
 * False, and the node is as it was, if that takes more than `most` layers or `owner` runs out. */
bool split_into_layers(node *at, uint32_t most, pool *owner);

/* For kinds that follow the channels: sets network_channel and sorted_channel, unless a kernel needs the
 * channels in their order. False if there is no memory. */
bool sort_channels(wiring *wires, node *at);

#endif
