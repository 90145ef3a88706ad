/* A Loihi-style chip: its description, and the tables of one core. docs/chip.md gives their meaning. */
#ifndef SYNPACK_CHIP_H
#define SYNPACK_CHIP_H

#include <synpack/base.h>

SPK_BEGIN_DECLS

/* The limits of the default chip. Another has its own, in its spk_chip. */
enum {
    SPK_CORES_PER_CHIP = 128,
    SPK_MAX_COMPARTMENTS = 1024,
    SPK_MAX_WORDS = 16384,
    SPK_MAX_INPUT_AXONS = 4096,
    SPK_MAX_OUTPUT_SLOTS = 4096
};

/* No chip goes beyond these. */
enum {
    SPK_MAX_FORMATS = 15,
    SPK_MAX_FLAT_FORMATS = 7, /* in the flat view, where each takes two ids */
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

/* What the events of a step take, in ns or in pJ. docs/timing.md has the model. */
typedef struct spk_event_costs {
    double neuron; /* in every step */
    double spike, message_out, message_in;
    double synapse; /* stored, so also of weight 0 */
    double hop_x, hop_y;
    double barrier;
} spk_event_costs;

/* Where a core is on a board. */
typedef struct spk_site {
    uint32_t chip, core;
} spk_site;

/* A kind of chip, and the dead cores of a board of them. To make one, copy the default and change it.
 * docs/chip-file.md has the ranges. */
typedef struct spk_chip {
    const char *name;
    /* Core n is on tile t = n / cores_per_tile, at x = t / mesh_height and y = t % mesh_height. */
    uint32_t mesh_width, mesh_height, cores_per_tile;
    /* Of one core. Compartments are at 3 delay bits, and each further bit halves them. */
    uint32_t capacity[SPK_RESOURCE_COUNT];
    /* Sets, with bit n for the value n: 1 << SPK_SPARSE, 1 << 8 for weights of 8 bits, 1 << SPK_POP16. */
    uint32_t compressions, weight_bits, axon_types;
    uint32_t dead_core_count;
    const spk_site *dead_cores; /* they hold nothing, and still route */
    spk_event_costs ns, pj;
} spk_chip;

/* It is static. */
SPK_API const spk_chip *spk_chip_default(void);
/* Fails with the key and its range. Every call that takes a chip checks it so. */
SPK_API bool spk_chip_check(const spk_chip *chip, spk_error *err);
/* Reads a chip file, or its text. */
SPK_API spk_chip *spk_chip_read(const char *path, spk_error *err);
SPK_API spk_chip *spk_chip_read_text(const char *text, size_t size, spk_error *err);
/* Gives the sink a chip file with every key. */
SPK_API bool spk_chip_write(const spk_chip *chip, spk_sink sink, spk_error *err);
/* Only for a chip that was read. */
SPK_API void spk_chip_free(spk_chip *chip);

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
    uint32_t compartments;     /* that it has at its delay bits; 0 stands for the default chip's */
} spk_core;

SPK_END_DECLS

#endif
