/* Looking inside an image: its summary, its traffic, one core, the way of a spike, and the report page.
 * docs/inspect.md explains the output. A call that fails may already have written a part of it. */
#ifndef SYNPACK_INSPECT_H
#define SYNPACK_INSPECT_H

#include <synpack/image.h>

SPK_BEGIN_DECLS

/* Flags for the calls that take a style. Output starts with its answer in one line, which JSON has under
 * the key "answer". */
enum {
    SPK_SHOW_TEXT = 0,
    SPK_SHOW_JSON = 1,
    SPK_SHOW_BRIEF = 2 /* the answer, without the tables that follow it */
};

/* Does it fit, and why on so many cores? Loads no core. */
SPK_API bool spk_image_show_summary(const spk_image *image, unsigned style, spk_sink sink, spk_error *err);

/* Which rates an estimate assumes. */
typedef enum spk_rate_source {
    SPK_RATES_ALL_ONE, /* the image's, and all are 1: every neuron fires in every step */
    SPK_RATES_OF_IMAGE,
    SPK_RATES_OF_CALLER
} spk_rate_source;

/* One direction of the wire between two neighbouring tiles. */
typedef struct spk_link {
    uint32_t chip;
    uint8_t from_x, from_y, to_x, to_y;
} spk_link;

/* Averages per time step. Energy and time are estimates, from figures published for Loihi. */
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
    double synapse_pj, neuron_pj, mesh_pj;
    double energy_pj; /* the sum of those three */
    double step_ns;   /* the longer of link_ns and core_ns */
} spk_traffic;

/* rates is NULL for those that the image was mapped with. Otherwise rates[p][n] is the spikes per step of
 * neuron n of population p, finite and not negative; a NULL rates[p] keeps the image's for that population. */
SPK_API bool spk_image_traffic(const spk_image *image, const double *const *rates, const spk_job *job,
                               spk_traffic *traffic, spk_error *err);
/* traffic is an estimate for this image. */
SPK_API bool spk_image_show_traffic(const spk_image *image, const spk_traffic *traffic, unsigned style,
                                    spk_sink sink, spk_error *err);

SPK_END_DECLS

#endif
