/* The network as the mapper sees it.
 *
 * A node is a population, and a feed is a projection into it. A tiled population is cut into boxes, whose
 * convolutions stay kernels. The neurons of any other are loose: each can go to any core. All that is not a
 * kernel is a row: a list of one source's own, from a dense or a sparse feed. */
#ifndef MAPPER_MODEL_WIRING_H
#define MAPPER_MODEL_WIRING_H

#include "chip/board.h"
#include "encoders/lists.h"
#include "mapper/model/assignment.h"
#include "mapper/model/kinds.h"
#include "network/network.h"

enum { AXIS_Y, AXIS_X, AXIS_CHANNEL, AXES };

/* Feeds are kernels, dense or sparse, and the last two are rows. */
enum { ROW_TYPES = 2, FEED_TYPES = 3 };

/* A projection, or the synapses of a soft reset, as a kernel, a dense matrix or sparse rows. */
typedef struct feed {
    projection synapses;
    struct feed *next_in, *next_out; /* of the same type, into the same target and out of the same source */
    uint64_t synapse_count;          /* unrolled, without zeros */
    uint32_t field_bits;             /* of a weight and its delay, in fields that hold nearly all of them */
    double outliers;                 /* the share of the weights that are wider */
    double packed_bits;              /* kernel: those of a synapse in a long encoded list */
    double spared_bits;              /* the same with few patches; measured only for a budget */
    double stored_share;   /* kernel: the synapses stored for each weight; measured likewise, or 1 */
    uint32_t variety_bits; /* its synapses have at most 2^this values */
    /* Kernel: it sums windows of so many source pixels first, and `synapses` is what follows the sum. */
    uint32_t window[2];
    int8_t classic_exp; /* the weights' exponent, for a classic encoder */
    bool uniform;       /* kernel: all taps are alike */
    bool identity;      /* each source reaches only the target of its own number */
} feed;

typedef struct incoming_synapse {
    uint32_t source; /* numbered across populations */
    int16_t weight;
    uint8_t delay;
    int8_t classic_exp;
} incoming_synapse;

typedef struct node {
    const population *pop;
    const spk_chip *chip;
    bool tiled;
    bool irregular; /* it has sparse feeds, so the numbers of its neurons may say nothing */
    feed *kernels_in, *dense_in, *sparse_in;
    feed *kernels_out, *dense_out, *sparse_out;

    bool kinds_fit; /* one core can hold all its kinds, which are then in `kinds` */
    kinds kinds;
    /* If its kinds are too many and differ from pixel to pixel, they are split into layers that each fit a
     * core. A box is then there once for each layer, and leaves the compartments of the others empty. */
    uint32_t layer_count;
    kinds *layer_kinds;
    uint8_t *neuron_layer;
    uint8_t delay_bits;         /* the most that a neuron needs */
    uint8_t *neuron_delay_bits; /* NULL if none needs more than the least */
    /* Boxes and atoms count channels in an order that keeps those of one kind together. These lead from
     * that count to the network's and back, and are NULL if the two are the same. */
    uint32_t *network_channel, *sorted_channel;

    uint32_t window[2]; /* rows and columns: the pixels of one such window have the same targets */
    double row_bits;    /* the mean field_bits of the rows that it sends */

    double rate, row_rate;  /* mean rates: of its neurons, and of the sources of the rows into it */
    double operations;      /* on all its synapses, in a mean step */
    double *activity[AXES]; /* running sums for node_activity; NULL if all its neurons fire alike */
    uint64_t dense_synapses, sparse_synapses; /* into it */
    uint32_t row_sources;                     /* the neurons of all populations that send it rows */
    /* Its sparse feeds by target, NULL if it has none: from incoming_start[n] up to incoming_start[n + 1]. */
    uint32_t *incoming_start;
    incoming_synapse *incoming;
} node;

typedef struct wiring {
    pool memory;
    population_order order;
    const spk_network *network; /* the ordered one, whose numbers hold until the image is written */
    const spk_chip *chip;       /* a checked copy */
    encoder_choice encoder;
    bool budgeted;
    assignment assigned;
    node *nodes; /* by population */
    uint32_t node_count;
    uint32_t *upstream;     /* the populations, each before those that feed it, as far as loops allow */
    uint64_t synapse_count; /* the network's own */
} wiring;

/* The population of a neuron that is numbered across populations. */
static inline uint32_t wiring_population_of(const wiring *wires, uint32_t neuron)
{
    uint32_t low = 0, high = wires->node_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (wires->nodes[middle].pop->first <= neuron)
            low = middle;
        else
            high = middle;
    }
    return low;
}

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
    return kinds_add(at->chip, set, neuron_profile(at->pop, neuron), node_delay_bits(at, neuron));
}

static inline uint32_t node_network_channel(const node *at, uint32_t channel)
{
    return at->network_channel ? at->network_channel[channel] : channel;
}

/* `channel` is counted as boxes count it. */
static inline uint32_t node_neuron(const node *at, uint32_t pixel, uint32_t channel)
{
    return neuron_at(at->pop, pixel, node_network_channel(at, channel));
}

static inline bool node_in_layer(const node *at, uint32_t neuron, uint32_t layer)
{
    return !at->neuron_layer || at->neuron_layer[neuron] == layer;
}

static inline bool node_has_rows(const node *at)
{
    return at->dense_in || at->sparse_in;
}

static inline bool node_feeds_rows(const node *at)
{
    return at->dense_out || at->sparse_out;
}

/* The synapses of rows into one neuron. Dense feeds count with their mean. */
static inline uint64_t node_fan_in(const node *at, uint32_t neuron)
{
    return at->dense_synapses / at->pop->size +
           (at->incoming_start ? at->incoming_start[neuron + 1] - at->incoming_start[neuron] : 0);
}

static inline bool feed_is_reset(const feed *of)
{
    return of->identity && of->synapses.from == of->synapses.to;
}

#endif
