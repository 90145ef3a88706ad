/* Synapses that make the chip's neurons do what the unrounded ones do, where no parameter can. They are added
 * after quantisation, so that they cost the trained weights no precision. */
#ifndef IMPORT_AUXILIARY_H
#define IMPORT_AUXILIARY_H

#include "network/network.h"

/* A bias of the chip's acts from step 0, and on the voltage. So each population's biases and first voltage
 * become the weights from a clock: a neuron that fires in every step, from the right one on. corrections is
 * NULL, or has for each population what to add to its biases. */
bool add_clocks(spk_network *network, const reals *corrections, spk_error *err);

/* The chip fires above the threshold, and a soft reset subtracts just that. After add_clocks. */
bool adjust_resets(spk_network *network, spk_error *err);

#endif
