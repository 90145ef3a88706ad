/* Unpacking blocks. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "image/tables.h"

typedef struct loaded_core {
    spk_core core; /* first, so that spk_core_free finds the pool */
    pool memory;
} loaded_core;

static bool same_targets(const spk_image *image, const spk_core_info *listed, const spk_core_info *found)
{
    bool same = listed->target_count == found->target_count;
    for (uint32_t i = 0; same && i < listed->target_count; i++) {
        const spk_core_info *target = &image->blocks[listed->targets[i]].info;
        same = found->targets[i] == core_address(target->chip, target->core);
    }
    return same;
}

static bool check_directory_entry(const spk_image *image, const spk_core_info *listed,
                                  const spk_core_info *found, spk_error *err)
{
    const char *differing = NULL;
    if (listed->span_count != found->span_count ||
        memcmp(listed->spans, found->spans, listed->span_count * sizeof *listed->spans) != 0)
        differing = "neurons";
    else if (memcmp(listed->usage.used, found->usage.used, sizeof listed->usage.used) != 0)
        differing = "resources";
    else if (listed->messages != found->messages || listed->off_chip_messages != found->off_chip_messages)
        differing = "messages";
    else if (!same_targets(image, listed, found))
        differing = "targets";
    return !differing || fail_input(err, "damaged: its %s are not those in the directory", differing);
}

static bool unpack_block(const spk_image *image, const image_block *block, loaded_core *loaded,
                         spk_error *err)
{
    const spk_core_info *listed = &block->info;
    spk_core *core = &loaded->core;
    *core = (spk_core){.chip = listed->chip,
                       .core = listed->core,
                       .delay_bits = listed->delay_bits,
                       .host = listed->host,
                       .compartments = listed->usage.available[SPK_COMPARTMENTS]};
    pool scratch = {0};
    byte_reader in;
    spk_core_info found;
    const uint8_t *packed = image_fetch(image, &block->data, &scratch, err);
    bool done = packed && stream_unpack(&block->data, packed, &scratch, &in, err) &&
                tables_unpack(&in, image->summary.chip, core, &loaded->memory, err) &&
                tables_check(image, core, err) && tables_describe(core, &found, &scratch, err) &&
                check_directory_entry(image, listed, &found, err);
    pool_free(&scratch);
    return done;
}

spk_core *spk_image_load_core(const spk_image *image, uint32_t index, spk_error *err)
{
    if (index >= image_block_count(image)) {
        error_set(err, SPK_BAD_INPUT, "index %u is past the image's %u cores and host blocks", index,
                  image_block_count(image));
        return NULL;
    }
    loaded_core *loaded = calloc(1, sizeof *loaded);
    if (loaded ? unpack_block(image, &image->blocks[index], loaded, err) : fail_memory(err))
        return &loaded->core;
    fail_loading(image, index, err);
    spk_core_free((spk_core *)loaded);
    return NULL;
}

void spk_core_free(spk_core *core)
{
    if (core)
        pool_free(&((loaded_core *)core)->memory);
    free(core);
}

static bool check_block(void *image, size_t index, int worker, spk_error *err)
{
    (void)worker;
    spk_core *core = spk_image_load_core(image, (uint32_t)index, err);
    bool loaded = core != NULL;
    spk_core_free(core);
    return loaded;
}

bool spk_image_check(const spk_image *image, const spk_job *job, spk_error *err)
{
    return job_for_each(job, "check", image_block_count(image), check_block, (void *)image, err);
}

static bool may_hold(const spk_core_info *info, uint32_t population, uint32_t neuron)
{
    for (const spk_span *span = info->spans; span < info->spans + info->span_count; span++)
        if (span->population == population)
            return span->lowest <= neuron && neuron <= span->highest;
    return false;
}

/* The neuron's place, or neuron_count. */
static uint32_t place_in(const spk_core *core, uint32_t population, uint32_t neuron)
{
    uint32_t i = 0;
    while (i < core->neuron_count &&
           (core->neurons[i].neuron != neuron || core->neurons[i].population != population))
        i++;
    return i;
}

bool spk_image_find_neuron(const spk_image *image, uint32_t population, uint32_t neuron, uint32_t *index,
                           uint32_t *place, spk_error *err)
{
    const spk_population_info *pop = spk_image_population(image, population);
    if (!pop)
        return fail_input(err, "there is no population %u; the image has %u", population,
                          image->summary.populations);
    if (neuron >= pop->size)
        return fail_input(err, "there is no neuron %u in \"%s\", which has 0 to %u", neuron, pop->name,
                          pop->size - 1);
    for (*index = 0; *index < image_block_count(image); ++*index) {
        const spk_core_info *info = &image->blocks[*index].info;
        if (!may_hold(info, population, neuron))
            continue;
        spk_core *core = spk_image_load_core(image, *index, err);
        if (!core)
            return false;
        *place = place_in(core, population, neuron);
        spk_core_free(core);
        if (*place < info->neuron_count)
            return true;
    }
    error_set(err, SPK_BAD_INPUT, "damaged: neuron %u of \"%s\" is on no core", neuron, pop->name);
    return fail_in_image(image, err);
}
