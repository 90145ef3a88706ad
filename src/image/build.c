#include "image/build.h"

#include <string.h>

#include "base/error.h"
#include "chip/description.h"
#include "image/attributes.h"
#include "image/directory.h"
#include "image/tables.h"
#include "network/network.h"

/* One allocation for all the texts, since there may be millions. */
static const char *const *copy_names(pool *owner, char *const *names, uint32_t count)
{
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++)
        size += strlen(names[i]) + 1;
    const char **copies = POOL_NEW(owner, const char *, count);
    char *text = POOL_NEW(owner, char, size);
    for (uint32_t i = 0; copies && text && i < count; i++) {
        copies[i] = text;
        text = stpcpy(text, names[i]) + 1;
    }
    return copies;
}

static spk_population_info describe_population(pool *owner, const population *pop)
{
    spk_population_info info = {.name = pool_string(owner, pop->name),
                                .size = pop->size,
                                .rank = pop->rank,
                                .channels_first = pop->channels_first,
                                .host = pop->host,
                                .names = pop->names ? copy_names(owner, pop->names, pop->size) : NULL};
    memcpy(info.shape, pop->shape, pop->rank * sizeof *info.shape);
    copy_attributes(&info, pop->attributes, owner);
    return info;
}

spk_image *image_create(const spk_network *network, const spk_chip *chip, uint32_t core_count,
                        uint32_t host_block_count, spk_error *err)
{
    if (core_count > MAX_CORES || host_block_count > MAX_CORES) {
        error_set(err, SPK_NO_FIT, "%u cores and %u host blocks are over an image's limit of %d each",
                  core_count, host_block_count, MAX_CORES);
        return NULL;
    }
    spk_image *image = image_allocate(err);
    if (!image)
        return NULL;
    pool *owner = &image->memory;
    image->summary = (spk_summary){.name = pool_string(owner, network->name),
                                   .populations = (uint32_t)network->populations.count,
                                   .cores = core_count,
                                   .host_blocks = host_block_count,
                                   .step_ms = network->step_ms,
                                   .seed = network->seed,
                                   .chip = chip_copy(chip, owner, err)};
    image->blocks = POOL_NEW(owner, image_block, core_count + host_block_count);
    image->populations = POOL_NEW(owner, spk_population_info, network->populations.count);
    for (size_t i = 0; i < network->populations.count && !owner->failed; i++)
        image->populations[i] = describe_population(owner, &network->populations.items[i]);
    if (owner->failed ? fail_memory(err) : image->summary.chip != NULL)
        return image;
    spk_image_free(image);
    return NULL;
}

/* Blocks share slabs, which grow with the image until they lie in huge pages. NULL if there is no memory. */
static uint8_t *room_in_slab(spk_image *image, size_t size)
{
    enum { LARGEST_SLAB = 64 << 20, STORED_PER_SLAB_BYTE = 8 };
    struct image_slab *slab = &image->slab;
    uint8_t *room;
#pragma omp critical(image_slab)
    {
        if (size > slab->left) {
            size_t bytes = size + MIN(slab->stored / STORED_PER_SLAB_BYTE, LARGEST_SLAB);
            slab->next = pool_resize(&image->memory, NULL, bytes, 1);
            slab->left = slab->next ? bytes : 0;
        }
        room = slab->next;
        if (room)
            *slab = (struct image_slab){room + size, slab->left - size, slab->stored + size};
    }
    return room;
}

bool image_store_core(spk_image *image, uint32_t index, const spk_core *core, spk_error *err)
{
    if (core->host && core->output_axon_count > HOST_BLOCK_AXONS)
        return fail_as(err, SPK_NO_FIT, "%u host neurons need %u axons, over an image's limit of %d",
                       core->neuron_count, core->output_axon_count, HOST_BLOCK_AXONS);
    image_block *block = &image->blocks[index];
    pool scratch = {0};
    bool packed = tables_describe(core, &block->info, &block->memory, err) &&
                  tables_pack(core, &block->data, &scratch, err);
    uint8_t *room = packed ? room_in_slab(image, block->data.packed_size) : NULL;
    block->data.packed = room ? memcpy(room, block->data.packed, block->data.packed_size) : NULL;
    pool_free(&scratch);
    return room || (packed && fail_memory(err));
}

/* Only now is the index of each core known. */
static bool resolve_targets(const spk_image *image, spk_core_info *info, spk_error *err)
{
    uint32_t *targets = (uint32_t *)info->targets;
    for (uint32_t i = 0; i < info->target_count; i++) {
        uint32_t chip = targets[i] / MOST_CHIP_CORES, core = targets[i] % MOST_CHIP_CORES;
        targets[i] = image_core_at(image, chip, core);
        if (targets[i] == NO_CORE)
            return fail_input(err, "sends to core %u:%u, which is not there", chip, core);
    }
    return true;
}

bool image_finish(spk_image *image, const mapping_facts *facts, spk_error *err)
{
    image->summary.synapses = facts->synapses;
    image->summary.lower_bound = facts->lower_bound;
    image->summary.bound_resource = facts->bound_resource;
    image->binding = facts->binding;
    if (!directory_index_cores(image, err))
        return false;
    for (uint32_t i = 0; i < image_block_count(image); i++)
        if (!resolve_targets(image, &image->blocks[i].info, err))
            return fail_in_block(image, i, err);
    return directory_complete(image, err);
}

void image_keep_estimate(spk_image *image, const spk_traffic *per_step)
{
    image->per_step = *per_step;
    image->summary.per_step = &image->per_step;
}

void image_mark_budgeted(spk_image *image)
{
    image->summary.budgeted = true;
}
