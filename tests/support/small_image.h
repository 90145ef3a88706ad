/* A small network and tables for it that were written by hand, for tests to spoil.
 *
 *   "in" (host, 3 named neurons) -> "hidden" (2, soft reset; core 0:0) -> "out" (3; core 1:5) -> "out" */
#ifndef TESTS_SMALL_IMAGE_H
#define TESTS_SMALL_IMAGE_H

#include <synpack/image.h>

#include "base/pool.h"

enum { IN, HIDDEN, OUT }; /* populations */
enum { HIDDEN_CORE, OUT_CORE, HOST_BLOCK, SMALL_BLOCKS };

/* Room for more of everything than a core may have. */
typedef struct small_block {
    spk_core core;
    spk_format formats[SPK_MAX_FORMATS + 1];
    uint64_t memory[SPK_MAX_WORDS + 1];
    spk_input_axon input_axons[SPK_MAX_INPUT_AXONS + 1];
    spk_output_axon output_axons[SPK_MAX_OUTPUT_SLOTS + 1];
    spk_profile profiles[SPK_MAX_PROFILES + 1];
    spk_neuron neurons[4];
} small_block;

typedef struct small_mapping {
    spk_network *network;
    spk_chip chip;
    small_block blocks[SMALL_BLOCKS];
} small_mapping;

/* Both need the memory to be there. */
small_mapping *small_mapping_create(void);
void small_mapping_free(small_mapping *mapping);

spk_image *small_mapping_image(const small_mapping *mapping, spk_error *err);

/* Replaces one word with fields, given as pairs of value and width, from the lowest bit on. */
#define SET_WORD(block, word, ...) ((block)->memory[word] = pack_fields((const int[]){__VA_ARGS__, 0, 0}))
uint64_t pack_fields(const int *pairs);

/* Collects a sink's bytes, and keeps a NUL after them. One of zeros is empty. */
typedef struct collected {
    pool memory;
    VEC(char) bytes;
} collected;

spk_sink collect_into(collected *output);

#endif
