/* Images: a mapped network, whole. An image never changes, and unpacks a core only when asked for it. */
#ifndef SYNPACK_IMAGE_H
#define SYNPACK_IMAGE_H

#include <synpack/chip.h>
#include <synpack/network.h>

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
} spk_summary;

typedef struct spk_population_info {
    const char *name;
    uint32_t size, rank, shape[SPK_MAX_RANK];
    bool channels_first, host;
    const char *const *names; /* NULL, or one per neuron */
} spk_population_info;

typedef struct spk_core_info {
    uint32_t chip;
    uint8_t core;
    spk_usage usage;
} spk_core_info;

/* Opens an image and checks its header. The file stays open, and each core is checked when it is loaded. */
SPK_API spk_image *spk_image_read(const char *path, spk_error *err);
/* A failure leaves the path as it was. */
SPK_API bool spk_image_write(const spk_image *image, const char *path, spk_error *err);
SPK_API void spk_image_free(spk_image *image);

/* These three return what the image owns, or NULL for an index out of range. Cores are in the order of
 * (chip, core). */
SPK_API const spk_summary *spk_image_summary(const spk_image *image);
SPK_API const spk_population_info *spk_image_population(const spk_image *image, uint32_t index);
SPK_API const spk_core_info *spk_image_core_info(const spk_image *image, uint32_t index);

/* Unpacks one core. Host blocks follow the cores, from index summary.cores on. */
SPK_API spk_core *spk_image_load_core(const spk_image *image, uint32_t index, spk_error *err);
SPK_API void spk_core_free(spk_core *core);

/* Proves that the image keeps every limit of the chip, and delivers exactly the network's synapses to
 * neurons with the network's parameters. Otherwise fails with SPK_MISMATCH, and names the first difference.
 */
SPK_API bool spk_image_verify(const spk_image *image, const spk_network *network, const spk_job *job,
                              spk_error *err);

SPK_END_DECLS

#endif
