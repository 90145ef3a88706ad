/* The traffic, time and energy of a step. docs/timing.md has the model, its source and its error. */
#ifndef SYNPACK_TIMING_H
#define SYNPACK_TIMING_H

#include <synpack/base.h>

SPK_BEGIN_DECLS

/* Which rates an estimate assumes. */
typedef enum spk_rate_source {
    SPK_RATES_ALL_ONE, /* the image's, and all are 1: every neuron fires in every step */
    SPK_RATES_OF_IMAGE,
    SPK_RATES_OF_CALLER
} spk_rate_source;

/* What takes longest in a step. */
typedef enum spk_bottleneck {
    SPK_SENDING,   /* the busiest core's neurons, spikes and messages out */
    SPK_RECEIVING, /* its messages in, and their synapses */
    SPK_LINK       /* the busiest link's hops */
} spk_bottleneck;

/* One direction of the wire between two neighbouring tiles. */
typedef struct spk_link {
    uint32_t chip;
    uint8_t from_x, from_y, to_x, to_y;
} spk_link;

/* Averages per time step. Energy and time are estimates. */
typedef struct spk_traffic {
    spk_rate_source rates;
    double spikes, messages; /* the host's included */
    double off_chip_messages;
    double hops; /* of the messages that stay on their chip */
    double synaptic_operations;
    spk_link busiest_link; /* the one that takes longest; zeros if no message leaves its tile */
    double link_messages, link_ns;
    uint32_t busiest_core; /* the one that takes longest, as an index for spk_image_core_info */
    double core_operations, core_ns;
    double synapse_pj, neuron_pj,
        mesh_pj;      /* neurons with their spikes; messages with their hops, and the barrier */
    double energy_pj; /* the sum of those three */
    double step_ns;   /* steady_ns, or in a run the mean of each step's own time */
    double steady_ns; /* of a step with just these averages: the barrier, and the longer of link_ns and
                         core_ns */
    double work_ns;   /* the sum over all cores of their sending, or of their receiving if that is more */
    spk_bottleneck bottleneck; /* of steady_ns */
    double barrier_ns;         /* the chip's */
} spk_traffic;

/* The time of a step if so many cores shared its work evenly. A mapping may well need longer: a neuron's work
 * cannot be divided, and more cores take more messages. */
SPK_API double spk_traffic_even_ns(const spk_traffic *traffic, uint32_t cores);

SPK_END_DECLS

#endif
