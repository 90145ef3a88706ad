/* What quantisation leaves for the network to keep: its scales, and the numbers before they were rounded. */
#ifndef QUANTISE_RECORD_H
#define QUANTISE_RECORD_H

#include "network/network.h"

typedef struct recorded_population {
    double scale; /* as a population's */
    unrounded *neurons;
} recorded_population;

/* Starts as zeros, but for what stands before its memory, which the caller frees. */
typedef struct quantisation {
    /* NULL, or by population: the size of a bias, in 64ths, that must fit the chip beside its own. */
    const double *bias_room;
    bool rates_alike; /* so a projection of small weights matters little, and is not judged alone */
    /* The specs are a user's, so errors number them, and only cells are scaled unless the options ask. */
    bool of_model;
    bool delays_in_ms;
    double dt_ms;
    pool memory;
    recorded_population *populations;
    reals *weights; /* by projection, in its spec's order; absent if none was rounded */
} quantisation;

/* Hands the record over to the network that the quantised specs built. */
bool network_keep_record(spk_network *network, quantisation *record, const spk_projection_spec *projections,
                         spk_error *err);
/* Once the network is whole: from then on it takes no projection into a population that was scaled. */
void network_set_scales(spk_network *network, const quantisation *record, size_t population_count);

#endif
