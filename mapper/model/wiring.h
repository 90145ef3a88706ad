/* The network as the mapper sees it.
 *
 * A tiled population is cut into boxes, whose convolutions stay kernels. Any other is cut into runs of
 * neurons. All that is not a kernel is a row: a list of one source's own, from a dense or a sparse feed. */
#ifndef MAPPER_MODEL_WIRING_H
#define MAPPER_MODEL_WIRING_H

#include "encoders/lists.h"
#include "mapper/model/kinds.h"
#include "network/network.h"

/* A projection, or the synapses of a soft reset, as a kernel, a dense matrix or sparse rows. */
typedef struct feed {
    projection synapses;
    struct feed *next_in, *next_out; /* of the same type, into the same target and out of the same source */
    uint64_t synapse_count;          /* unrolled, without zeros */
    double weight_bits;              /* kernel: what a weight costs in a long run, with its delay */
    int8_t classic_exp;
    bool uniform;  /* kernel: all taps are alike, as in a pool */
    bool identity; /* each source reaches only the target of its own number */
} feed;

typedef struct incoming_synapse {
    uint32_t source; /* numbered across populations */
    int16_t weight;
    uint8_t delay;
    int8_t classic_exp;
} incoming_synapse;

typedef struct node {
    const population *pop;
    bool tiled;
    bool irregular; /* it has sparse feeds, so the numbers of its neurons may say nothing */
    feed *kernels_in, *dense_in, *sparse_in;
    feed *kernels_out, *dense_out, *sparse_out;

    bool kinds_fit; /* one core can hold all its kinds, which are then in `kinds` */
    kinds kinds;
    uint8_t delay_bits;         /* the most that a neuron needs */
    uint8_t *neuron_delay_bits; /* NULL if none needs more than the least */

    uint64_t dense_synapses, sparse_synapses; /* into it */
    /* Its sparse feeds by target, NULL if it has none: from incoming_start[n] up to incoming_start[n + 1]. */
    size_t *incoming_start;
    incoming_synapse *incoming;
} node;

typedef struct wiring {
    pool memory;
    const spk_network *network;
    encoder_choice encoder;
    node *nodes; /* by population */
    uint32_t node_count;
    uint64_t synapse_count; /* the network's own */
    bool has_kernels;
} wiring;

/* With `unroll`, no population is tiled. The caller frees `memory`, also after a failure. */
bool wiring_build(wiring *wires, const spk_network *network, encoder_choice encoder, bool unroll,
                  const spk_job *job, spk_error *err);

/* The population of a neuron that is numbered across populations. */
uint32_t wiring_population_of(const wiring *wires, uint32_t neuron);

/* The same, quicker if it is often the population of the call before. */
static inline uint32_t wiring_population_near(const wiring *wires, uint32_t neuron, uint32_t guess)
{
    const population *pop = wires->nodes[guess].pop;
    return neuron - pop->first < pop->size ? guess : wiring_population_of(wires, neuron);
}

static inline uint32_t node_compartments(const node *at)
{
    return at->pop->soft_reset ? 2 : 1;
}

static inline unsigned node_delay_bits(const node *at, uint32_t neuron)
{
    return at->neuron_delay_bits ? at->neuron_delay_bits[neuron] : MIN_DELAY_BITS;
}

static inline bool node_add_kind(const node *at, uint32_t neuron, kinds *set)
{
    return kinds_add(set, neuron_profile(at->pop, neuron), node_delay_bits(at, neuron));
}

static inline bool node_has_rows(const node *at)
{
    return at->dense_in || at->sparse_in;
}

static inline bool node_feeds_rows(const node *at)
{
    return at->dense_out || at->sparse_out;
}

/* The synapses of its rows into one neuron; of dense feeds, the mean. */
static inline uint64_t node_fan_in(const node *at, uint32_t neuron)
{
    return at->dense_synapses / at->pop->size +
           (at->incoming_start ? at->incoming_start[neuron + 1] - at->incoming_start[neuron] : 0);
}

#endif
