/* What leaves a node: a sum of populations' spikes, each through a linear map and a delay, and a constant.
 * Stateless nodes turn one flow into the next, so a whole path between two populations is one term. */
#ifndef IMPORT_FLOW_H
#define IMPORT_FLOW_H

#include "import/kernel.h"

/* Branches that fork and meet again multiply the paths. */
enum { MAX_TERMS = 1024 };

typedef struct term {
    uint32_t source; /* a population of the model */
    linear map;
    values input_delays, output_delays; /* in steps; a synapse has the sum of its two */
} term;

/* Flows may share their terms, so a change makes new ones. One of zeros is nothing yet. */
typedef struct flow {
    tensor_shape shape;
    const term *terms;
    size_t term_count;
    values bias;
} flow;

static inline const term *flow_end(const flow *f)
{
    return f->term_count ? f->terms + f->term_count : f->terms;
}

bool flow_from_spikes(importer *im, uint32_t source, const tensor_shape *s, flow *result);
/* Whether it is one population's spikes, unchanged. */
bool flow_is_spikes(const flow *f);

/* Gives the flow terms of its own, to be changed. */
term *flow_own_terms(importer *im, flow *f);

bool flow_add(importer *im, flow *sum, const flow *other);
bool flow_map(importer *im, flow *f, const linear *map, const tensor_shape *result);
bool flow_convolve(importer *im, flow *f, const linear *kernel, unsigned spatial_axes);
bool flow_scale(importer *im, flow *f, values gains);
/* Puts element i at places[i] of a shape. */
bool flow_move(importer *im, flow *f, const uint32_t *places, const tensor_shape *result);
/* Axis i of the result is axis order[i] of the flow. */
bool flow_transpose(importer *im, flow *f, const uint32_t *order);
bool flow_put_channels_last(importer *im, flow *f);
bool flow_delay(importer *im, flow *f, values steps);
/* Adds one value, one per channel or one per element, if the tensor is there. */
bool flow_add_bias(importer *im, flow *f, const tensor *bias, bool channels_first);

#endif
