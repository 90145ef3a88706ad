/* Images: a mapped network, whole. An image never changes, and unpacks a core only when asked for it. */
#ifndef SYNPACK_IMAGE_H
#define SYNPACK_IMAGE_H

#include <synpack/chip.h>
#include <synpack/network.h>
#include <synpack/timing.h>

SPK_BEGIN_DECLS

typedef struct spk_image spk_image;

typedef struct spk_usage {
    uint32_t used[SPK_RESOURCE_COUNT];
    uint32_t available[SPK_RESOURCE_COUNT];
} spk_usage;

typedef struct spk_summary {
    const char *name; /* the network's; "" if it has none */
    uint32_t populations, cores, chips, host_blocks;
    uint64_t neurons;            /* on cores */
    uint64_t synapses;           /* the network's, with a weight other than 0 */
    uint64_t messages;           /* sent when every neuron fires once */
    uint64_t off_chip_messages;  /* those of them that go from one chip to another */
    uint32_t lower_bound;        /* no mapping has fewer cores */
    spk_resource bound_resource; /* what sets lower_bound */
    spk_resource binding;        /* what keeps this mapping from having fewer cores */
    uint64_t used[SPK_RESOURCE_COUNT], available[SPK_RESOURCE_COUNT];
    /* The projection that takes most of `binding`, or with only binding_to the population; else NULL. */
    const char *binding_from, *binding_to;
    /* What spk_image_traffic gave at the image's own rates when it was mapped; NULL for format version 1. */
    const spk_traffic *per_step;
    bool budgeted;  /* it was mapped with max_cores or max_chips */
    double step_ms; /* the network's, like the seed; 0 if its steps have no length */
    uint64_t seed;
    const spk_chip *chip; /* that it was mapped for */
} spk_summary;

/* The neurons of one population on one core: `count` of those from `lowest` to `highest`. */
typedef struct spk_span {
    uint32_t population, lowest, highest, count;
} spk_span;

/* What is known of a core or a host block without unpacking it. A host block's usage is all 0. */
typedef struct spk_core_info {
    uint32_t chip;
    uint8_t core;
    uint8_t delay_bits;
    bool host;
    spk_usage usage;
    uint64_t messages, off_chip_messages; /* its share of the summary's */
    uint32_t neuron_count, span_count, target_count;
    const spk_span *spans;   /* by ascending population */
    const uint32_t *targets; /* the index of each core that its output axons name, ascending */
} spk_core_info;

/* Opens an image, and checks its size, header and directory. The file stays open, and each core is checked
 * when it is loaded. */
SPK_API spk_image *spk_image_read(const char *path, spk_error *err);
/* The same, from a copy of a file's bytes. */
SPK_API spk_image *spk_image_read_bytes(const void *bytes, size_t size, spk_error *err);
/* A failure leaves the path as it was. */
SPK_API bool spk_image_write(const spk_image *image, const char *path, spk_error *err);
/* Gives the sink the file's bytes. */
SPK_API bool spk_image_write_bytes(const spk_image *image, spk_sink sink, spk_error *err);
/* Gives the sink every table as JSON, a core at a time. docs/image-format.md has the keys. */
SPK_API bool spk_image_write_json(const spk_image *image, spk_sink sink, const spk_job *job, spk_error *err);
SPK_API void spk_image_free(spk_image *image);

/* These three return what the image owns, or NULL for an index out of range. Cores are in the order of
 * (chip, core), and every chip is below summary.chips. Host blocks follow, from index summary.cores on. */
SPK_API const spk_summary *spk_image_summary(const spk_image *image);
SPK_API const spk_population_info *spk_image_population(const spk_image *image, uint32_t index);
SPK_API const spk_core_info *spk_image_core_info(const spk_image *image, uint32_t index);

/* These give an index. For what the image does not have, the error says what it does have. */
SPK_API bool spk_image_find_population(const spk_image *image, const char *name, uint32_t *index,
                                       spk_error *err);
SPK_API bool spk_image_find_core(const spk_image *image, uint32_t chip, uint32_t core, uint32_t *index,
                                 spk_error *err);
/* The core or host block that holds a neuron, and the neuron's place in its `neurons`. Unpacks only cores
 * whose spans allow it. */
SPK_API bool spk_image_find_neuron(const spk_image *image, uint32_t population, uint32_t neuron,
                                   uint32_t *index, uint32_t *place, spk_error *err);

/* Unpacks one core or host block. Fails with SPK_BAD_INPUT unless it is undamaged, agrees with its
 * spk_core_info and keeps the limits of one core, and every index in its tables names something that exists.
 * What lies behind an axon is not checked: the packed lists, and the far end's type. */
SPK_API spk_core *spk_image_load_core(const spk_image *image, uint32_t index, spk_error *err);
SPK_API void spk_core_free(spk_core *core);

/* Loads every core and host block in turn, to find damage anywhere in the file. */
SPK_API bool spk_image_check(const spk_image *image, const spk_job *job, spk_error *err);

/* Proves that the image keeps every limit of the chip, and delivers exactly the network's synapses to
 * neurons with the network's parameters. Otherwise names the first difference, and fails with SPK_MISMATCH,
 * or as spk_image_load_core does. */
SPK_API bool spk_image_verify(const spk_image *image, const spk_network *network, const spk_job *job,
                              spk_error *err);

SPK_END_DECLS

#endif
