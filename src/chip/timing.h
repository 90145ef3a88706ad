/* The time and energy of a step: SANA-FE's model of Loihi (Boyle et al. 2025), with the cost of a synapse
 * from Davies et al. (2018). A core sends and receives at once, and all cores and links work at once, so a
 * step takes the barrier and the longest of them. */
#ifndef CHIP_TIMING_H
#define CHIP_TIMING_H

#include <synpack/chip.h>

typedef spk_event_costs event_costs;

static const event_costs EVENT_NS = {9.7, 30, 5.1, 16, 3.5, 4.1, 6.5, 1800};
static const event_costs EVENT_PJ = {72.8, 69.3, 111, 0, 23.6, 3.0, 4.2, 0};

static inline double sending_cost(const event_costs *costs, double neurons, double spikes, double messages)
{
    return neurons * costs->neuron + spikes * costs->spike + messages * costs->message_out;
}

static inline double receiving_cost(const event_costs *costs, double messages, double synapses)
{
    return messages * costs->message_in + synapses * costs->synapse;
}

#endif
