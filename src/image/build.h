/* Making an image from tables. */
#ifndef IMAGE_BUILD_H
#define IMAGE_BUILD_H

#include <synpack/image.h>

#include "chip/chip.h"

/* A host block holds at most so many neurons and output axons. */
enum { HOST_BLOCK_NEURONS = 4096, HOST_BLOCK_AXONS = 1 << 24 };
_Static_assert((int)HOST_BLOCK_NEURONS >= MOST_COMPARTMENTS,
               "what has room for a host block has room for a core");

/* As in spk_summary. Populations count from 1, and 0 is none. */
typedef struct binding_cause {
    spk_resource resource;
    uint32_t from, to;
} binding_cause;

/* What only the mapper knows of a summary. */
typedef struct mapping_facts {
    uint64_t synapses;
    uint32_t lower_bound;
    spk_resource bound_resource;
    binding_cause binding;
} mapping_facts;

/* Copies the chip, and what the image keeps of the network: its name, step and seed, and its populations'
 * names, shapes and attributes. */
spk_image *image_create(const spk_network *network, const spk_chip *chip, uint32_t core_count,
                        uint32_t host_block_count, spk_error *err);

/* Compresses a core or a host block into the image. Cores come in the order of (chip, core), then host
 * blocks. Threads may store different indices at once. */
bool image_store_core(spk_image *image, uint32_t index, const spk_core *core, spk_error *err);

/* Once every index is stored. Fails if a core is over a limit or out of order, if an axon names no core, or
 * if a population has too many or too few neurons. Either way the caller frees the image. */
bool image_finish(spk_image *image, const mapping_facts *facts, spk_error *err);

/* Both are for the summary, and may be left out. */
void image_keep_estimate(spk_image *image, const spk_traffic *per_step);
void image_mark_budgeted(spk_image *image);

#endif
