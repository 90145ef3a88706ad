/* Estimating a list's bits under each decomposition, so that only the promising ones are tried. */
#ifndef ENCODERS_OPTIMAL_ESTIMATE_H
#define ENCODERS_OPTIMAL_ESTIMATE_H

#include "encoders/optimal/decompose.h"

/* Where a list's synapses lie when each remainder of a stride has a strand. */
typedef struct spacing {
    uint32_t strands;
    uint32_t extent; /* the indices that they span, without the longest gaps */
    uint32_t index_bits;
    uint32_t shape;    /* the cheapest one for all the synapses */
    uint32_t overhead; /* the bits that are neither weights nor delays, in that shape */
} spacing;

spacing spacing_of(const spk_chip *chip, synapse_list list, unsigned stride, unsigned payload_bits);

/* The counts of a list's synapses that estimates need. */
typedef struct list_census {
    const spk_chip *chip;
    const last_resort *resort;
    synapse_list list;
    demand needs;
    uint32_t negative, delayed;
    uint32_t large[18]; /* by bit: those whose magnitude reaches it */
    uint32_t fine[3];   /* by n: those with a 1 in the n bits from demand_shift up */
    spacing spacings[MAX_STRIDE + 1];
    uint32_t strides_known; /* the set of those whose spacing has been measured */
    uint32_t patch_price;   /* bits that estimates add for each patch; 0 when the census is taken */
} list_census;

/* The list is not empty. */
void census_take(list_census *counts, const spk_chip *chip, const last_resort *resort, synapse_list list);

enum { HOPELESS = 1 << 30 };

/* With the best formats for it. HOPELESS if the decomposition makes no sense for the list. */
uint32_t estimate_bits(list_census *counts, decomposition how);

typedef struct ranked_decomposition {
    decomposition how;
    uint32_t bits;
    uint32_t tag; /* the caller's own */
} ranked_decomposition;

enum { MAX_RANKED = 12 };

/* The cheapest decompositions so far, the cheapest first. */
typedef struct decomposition_ranking {
    size_t count, most; /* up to MAX_RANKED */
    ranked_decomposition items[MAX_RANKED];
} decomposition_ranking;

static inline void ranking_start(decomposition_ranking *ranking, size_t most)
{
    ranking->count = 0;
    ranking->most = most;
}

/* Ignores one that is HOPELESS. */
void ranking_add(decomposition_ranking *ranking, ranked_decomposition next);

/* Adds every decomposition whose body has this stride. */
void rank_decompositions(list_census *counts, unsigned stride, decomposition_ranking *ranking);

#endif
