/* The time and energy of a step, after SANA-FE's model (Boyle et al. 2025). A core sends and receives at
 * once, and all cores and links work at once, so a step takes the barrier and the longest of them. */
#ifndef CHIP_TIMING_H
#define CHIP_TIMING_H

#include <synpack/chip.h>

static inline double sending_cost(const spk_event_costs *costs, double neurons, double spikes,
                                  double messages)
{
    return neurons * costs->neuron + spikes * costs->spike + messages * costs->message_out;
}

static inline double receiving_cost(const spk_event_costs *costs, double messages, double synapses)
{
    return messages * costs->message_in + synapses * costs->synapse;
}

#endif
