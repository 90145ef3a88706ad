/* What the spikes of one unit reach, read straight from the cores' packed lists. */
#ifndef RUN_AXON_READER_H
#define RUN_AXON_READER_H

#include "run/direct.h"
#include "run/loader.h"

/* Where an output axon leads. */
typedef struct destination {
    const spk_core *core;
    spk_input_axon axon;
    uint32_t index, first_slot, lanes;
    uint8_t pair_bits, shard, tile;
} destination;

typedef VEC(direct_synapse) direct_synapses;

/* It starts as zeros, and serves one unit after another. Its owner frees the memory. */
typedef struct axon_reader {
    pool memory;
    const spk_core *from;
    uint32_t slots;
    VEC(destination) destinations; /* by output axon */
    decoded_list list;             /* the latest */
    uint32_t last_cell;            /* of all so far */
} axon_reader;

bool axon_reader_start(axon_reader *self, const loader *load, uint32_t unit_index, spk_error *err);

/* Appends the synapses that the unit's neuron n reaches through its output axon a, but for zeros and those to
 * no lane. The list lives in the reader's memory. */
bool axon_reader_add_list(axon_reader *self, uint32_t n, uint32_t a, direct_synapses *synapses,
                          spk_error *err);

/* For load_direct: marks the cores that Poisson sources reach, and makes the strips of the steady ones.
 */
bool load_strips(loader *load, axon_reader *lists, spk_error *err);

#endif
