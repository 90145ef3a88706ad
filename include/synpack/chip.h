/* The Loihi-style chip: its limits, and the tables of one core. docs/chip.md gives their meaning. */
#ifndef SYNPACK_CHIP_H
#define SYNPACK_CHIP_H

#include <synpack/base.h>

SPK_BEGIN_DECLS

enum {
    SPK_CORES_PER_CHIP = 128,
    SPK_MAX_COMPARTMENTS = 1024, /* at 3 delay bits; each further bit halves it */
    SPK_MAX_WORDS = 16384,
    SPK_MAX_FORMATS = 15,
    SPK_MAX_FLAT_FORMATS = 7, /* in the flat view, where each takes two ids */
    SPK_MAX_INPUT_AXONS = 4096,
    SPK_MAX_OUTPUT_SLOTS = 4096,
    SPK_MAX_PROFILES = 32,
    SPK_MAX_THRESHOLDS = 8,
    SPK_MAX_ENTRY_SYNAPSES = 60,
    SPK_MAX_LIST_WORDS = 256,
    SPK_MAX_BASE = 255,
    SPK_MAX_DELAY = 62,
    SPK_MAX_WEIGHT = 32640
};

/* What a core can run out of. */
typedef enum spk_resource {
    SPK_COMPARTMENTS,
    SPK_WORDS,
    SPK_INPUT_AXONS,
    SPK_OUTPUT_SLOTS,
    SPK_FORMATS,
    SPK_PROFILES,
    SPK_THRESHOLDS,
    SPK_RESOURCE_COUNT
} spk_resource;

/* For people, such as "synapse memory". The string is static. */
SPK_API const char *spk_resource_name(spk_resource resource);

typedef enum spk_compression { SPK_SPARSE = 0, SPK_RUNLENGTH = 1, SPK_DENSE = 3 } spk_compression;
typedef enum spk_sign { SPK_MIXED = 1, SPK_EXCITATORY = 2, SPK_INHIBITORY = 3 } spk_sign;
typedef enum spk_axon_type { SPK_DISCRETE, SPK_POP16, SPK_POP32 } spk_axon_type;

typedef struct spk_format {
    uint8_t compression; /* spk_compression */
    uint8_t sign;        /* spk_sign */
    uint8_t weight_bits;
    int8_t weight_exp;
    uint8_t delay_bits;
    uint8_t index_bits;
    uint8_t skip_bits; /* 0 unless SPK_RUNLENGTH */
    uint8_t index_offset;
    uint8_t index_mult;
} spk_format;

/* A spike with atom a runs the list at word ptr + a * length, and adds base to its compartments. */
typedef struct spk_input_axon {
    uint16_t ptr;
    uint16_t length;
    uint8_t base;
    uint8_t type; /* spk_axon_type */
} spk_input_axon;

typedef struct spk_output_axon {
    uint32_t chip;
    uint16_t axon; /* a place in that core's input axons */
    uint8_t core;
    uint8_t type; /* spk_axon_type */
} spk_output_axon;

/* A pairing of a neuron profile and a threshold. */
typedef struct spk_profile {
    uint32_t threshold;
    uint16_t current_decay;
    uint16_t voltage_decay;
    uint8_t refractory;
    bool soft_reset;
} spk_profile;

typedef struct spk_neuron {
    uint32_t population;
    uint32_t neuron;
    uint32_t first_axon; /* its output axons are a range of the core's */
    uint32_t axon_count;
    float rate; /* expected spikes per step; only traffic estimates use it */
    uint16_t atom;
    uint16_t compartment; /* the even one of a soft-reset pair */
    int16_t bias;
    uint8_t bias_exp;
    uint8_t profile;
} spk_neuron;

/* One core's tables. A host block, which lists host neurons, has only neurons and output axons. */
typedef struct spk_core {
    uint32_t chip;
    uint8_t core;
    uint8_t delay_bits;
    bool host;
    uint32_t format_count;
    uint32_t word_count;
    uint32_t input_axon_count;
    uint32_t output_axon_count;
    uint32_t profile_count;
    uint32_t neuron_count;
    const spk_format *formats; /* formats[i] has id i + 1 */
    const uint64_t *memory;
    const spk_input_axon *input_axons;
    const spk_output_axon *output_axons;
    const spk_profile *profiles;
    const spk_neuron *neurons; /* by ascending compartment */
} spk_core;

SPK_END_DECLS

#endif
