/* A core holds few thresholds. So each neuron's voltage is measured in its own unit, which gives all of a
 * population the same threshold and changes no spike. */
#ifndef QUANTISE_FOLD_H
#define QUANTISE_FOLD_H

#include "quantise/scale_group.h"

/* Lists a population's different thresholds, and returns how many. It stops at one more than a core holds. */
size_t list_thresholds(const scale_group *group, double levels[SPK_MAX_THRESHOLDS + 1]);

/* Whether the group's kernels are few enough synapses to be listed. */
bool can_unroll_kernels(const scale_group *group);
/* Readies the group's inputs for gains that differ: a weight for each synapse, or in a kernel that stays, for
 * each tap. */
bool spell_out_weights(scale_group *group, bool unroll_kernels);

/* Sets the group's gains, and applies them to its thresholds and biases. Thresholds that differ within a
 * channel cannot go into a kernel: they stay if a core holds them all, and otherwise the kernel is unrolled.
 */
bool fold_thresholds(scale_group *group);

#endif
