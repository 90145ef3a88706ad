/* Building test networks in a few lines. Populations are known by number, and named "p0", "p1" and so on.
 * Every call ends the program if the builder refuses it. */
#ifndef TESTS_NETWORK_MAKER_H
#define TESTS_NETWORK_MAKER_H

#include "base/numbers.h"
#include "network/network.h"

typedef enum weight_kind {
    WEIGHTS_BELL,    /* like trained ones, within 255 */
    WEIGHTS_SAME,    /* all 24 */
    WEIGHTS_EVEN,    /* within 254, so that a classic encoder holds them */
    WEIGHTS_SCALES,  /* a few bits each, at any exponent */
    WEIGHTS_EXTREME, /* anything within the limit, and the limit itself */
    WEIGHT_KINDS
} weight_kind;

/* The fields after `random` apply to what is added next. */
typedef struct network_maker {
    spk_network *network;
    rng random;
    weight_kind weights;
    uint8_t least_delay, most_delay;
    bool host, soft_reset, channels_first;
    uint32_t threshold;
    uint32_t thresholds, decays; /* above 1: neurons take turns at so many values */
} network_maker;

network_maker maker_start(uint64_t seed);
/* From low to high, both included. */
uint32_t maker_pick(network_maker *maker, uint32_t low, uint32_t high);

uint32_t maker_grid(network_maker *maker, uint32_t height, uint32_t width, uint32_t channels);
uint32_t maker_flat(network_maker *maker, uint32_t size);

/* A new population behind a square kernel with "same" padding. With 0 channels it is depthwise. */
uint32_t maker_conv(network_maker *maker, uint32_t from, uint32_t channels, uint32_t taps, uint32_t stride);
/* The same behind a pool of 2 x 2 and a kernel of 3 x 3, folded into one kernel as importers do. */
uint32_t maker_pooled_conv(network_maker *maker, uint32_t from, uint32_t channels);
void maker_dense(network_maker *maker, uint32_t from, uint32_t to);
void maker_one_to_one(network_maker *maker, uint32_t from, uint32_t to);
/* Each source gets `fan_out` targets, which may repeat, among the `reach` that follow its own place. */
void maker_sparse(network_maker *maker, uint32_t from, uint32_t to, uint32_t fan_out, uint32_t reach);

/* One population, whose neurons each have so many targets anywhere in it. */
spk_network *make_random_graph(uint32_t size, uint32_t fan_out);

#endif
