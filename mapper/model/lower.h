/* Rewriting projections in other forms with the same synapses. New arrays belong to `owner`. */
#ifndef MAPPER_MODEL_LOWER_H
#define MAPPER_MODEL_LOWER_H

#include "mapper/model/wiring.h"

/* Unrolled, without zeros. */
uint64_t count_synapses(const spk_network *network, const projection *proj);

/* The one-to-one projection of a soft-reset population's reset synapses that have this delay. */
bool reset_projection(const spk_network *network, uint32_t index, uint8_t delay, pool *owner,
                      projection *reset);

/* Whether a one-to-one projection joins two equal grids, and is the same at every pixel. */
bool is_pointwise_kernel(const spk_network *network, const projection *proj);
/* Makes such a projection the depthwise 1 x 1 convolution that it is. */
void lower_to_kernel(const spk_network *network, projection *proj, pool *owner);

/* `synapses` is count_synapses of it. */
bool lower_to_sparse(const spk_network *network, projection *proj, uint64_t synapses, pool *owner,
                     spk_error *err);

/* A pooling layer that was folded into a convolution shows as taps that repeat over the stride. Sets the
 * kernel's window to that of the pooling, and keeps one tap of each repeat. */
bool factor_out_pooling(const spk_network *network, feed *kernel, pool *owner);

/* Sorts the node's sparse feeds by target, into its incoming_start and incoming. */
bool transpose_inputs(wiring *wires, node *target, const spk_job *job, spk_error *err);

#endif
