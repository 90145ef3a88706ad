/* Encoding the lists of one core. A list is all that one spike does there. The mapper has no other price for
 * one, and writes no other bits. */
#ifndef ENCODERS_LISTS_H
#define ENCODERS_LISTS_H

#include <synpack/map.h>

#include "base/pool.h"

typedef struct synapse {
    int16_t weight;       /* not 0 */
    uint16_t compartment; /* counted from the axon's base */
    uint8_t delay;
    int8_t classic_exp; /* see classic_exponent; the optimal encoder ignores it */
} synapse;

/* Synapses by ascending compartment. A compartment may repeat, with the same delay or another. */
typedef struct synapse_list {
    const synapse *synapses;
    uint32_t count;
    /* 1 to MAX_STRIDE. Above 1, the compartments fall into a few classes modulo stride, and each class is
     * meant to be encoded with index_mult = stride - 1 and its remainder as index_offset. */
    uint32_t stride;
    /* It will be padded to one length with the list before. Then only the longest of them has to be short,
     * and the others may spend their padding on fewer synapses. */
    bool padded_with_previous;
} synapse_list;

/* List i is words[start[i]] up to words[start[i + 1]], with its closing count. It names no compartment
 * above its last synapse's. It may be longer than an axon can run. */
typedef struct packed_lists {
    spk_format formats[SPK_MAX_FORMATS];
    uint32_t format_count;
    uint32_t *start;
    uint64_t *words;
} packed_lists;

static inline uint32_t packed_list_words(const packed_lists *packed, size_t list)
{
    return packed->start[list + 1] - packed->start[list];
}

typedef struct encoder_choice {
    const spk_chip *chip;
    spk_encoder encoder;
    uint32_t max_formats;
    uint32_t draw;        /* the seed of the sample on which the optimal encoder chooses formats */
    bool spares_synapses; /* spend words to store fewer synapses, since each takes the chip time */
} encoder_choice;

/* Chooses formats for these lists, and packs each one. The arrays of `packed` belong to `owner`. Fails with
 * SPK_NO_FIT only if the lists cannot do with max_formats. The optimal encoder always can with all 15, and
 * with 2 if the chip has 8-bit weights. A classic one needs those, and its compression. */
bool encode_lists(const synapse_list *lists, size_t count, encoder_choice choice, pool *owner,
                  packed_lists *packed, spk_error *err);

/* Refuses a chip that lacks what this classic encoder writes. */
bool check_classic_chip(spk_encoder encoder, const spk_chip *chip, spk_error *err);

/* The exponent at which a classic encoder's 8 bits hold all of a projection's weights. If there is none,
 * fails and names a weight by its index. */
bool classic_exponent(const int16_t *weights, size_t count, int8_t *exponent, spk_error *err);

#endif
