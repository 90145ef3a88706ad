/* Making an image from tables. */
#ifndef IMAGE_BUILD_H
#define IMAGE_BUILD_H

#include <synpack/image.h>

enum { HOST_BLOCK_NEURONS = 4096 };

/* What only the mapper knows of a summary. */
typedef struct mapping_facts {
    uint64_t synapses;
    uint32_t lower_bound;
    spk_resource bound_resource, binding;
} mapping_facts;

/* Copies what the image keeps of the network: its name, and its populations' names and shapes. */
spk_image *image_create(const spk_network *network, uint32_t core_count, uint32_t host_block_count,
                        spk_error *err);

/* Compresses a core or a host block into the image. Cores come in the order of (chip, core), then host
 * blocks. Threads may store different indices at once. */
bool image_store_core(spk_image *image, uint32_t index, const spk_core *core, spk_error *err);

/* Once every index is stored. */
bool image_finish(spk_image *image, const mapping_facts *facts, spk_error *err);

#endif
