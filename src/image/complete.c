/* Checking a directory, and working out its indices and its summary. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "image/directory.h"
#include "image/tables.h"
#include "network/network.h"

bool directory_index_cores(spk_image *image, spk_error *err)
{
    spk_summary *summary = &image->summary;
    for (uint32_t i = 0, next = 0; i < summary->cores; i++) {
        const spk_core_info *info = &image->blocks[i].info;
        if (info->chip >= MOST_CHIPS || info->core >= chip_cores(summary->chip))
            return fail_input(err, "core %u:%u is not on a board of %d chips with %u cores each", info->chip,
                              info->core, MOST_CHIPS, chip_cores(summary->chip));
        if (site_is_dead(summary->chip, (spk_site){info->chip, info->core}))
            return fail_input(err, "core %u:%u is dead", info->chip, info->core);
        if (core_address(info->chip, info->core) < next)
            return fail_input(err, "core %u:%u stands twice, or out of order", info->chip, info->core);
        next = core_address(info->chip, info->core) + 1;
        summary->chips = info->chip + 1;
    }
    size_t addresses = core_address(summary->chips, 0);
    image->core_at = POOL_NEW(&image->memory, uint32_t, addresses);
    if (!image->core_at)
        return fail_memory(err);
    for (size_t i = 0; i < addresses; i++)
        image->core_at[i] = NO_CORE;
    for (uint32_t i = 0; i < summary->cores; i++)
        image->core_at[core_address(image->blocks[i].info.chip, image->blocks[i].info.core)] = i;
    return true;
}

static bool index_populations(spk_image *image, spk_error *err)
{
    uint64_t neurons = 0;
    for (uint32_t i = 0; i < image->summary.populations; i++) {
        const char *name = image->populations[i].name;
        if (name_table_find(&image->population_names, name, strlen(name)) != NAME_ABSENT)
            return fail_input(err, "two populations are named \"%s\"", name);
        if (!name_table_add(&image->memory, &image->population_names, name))
            return fail_memory(err);
        neurons += image->populations[i].size;
    }
    return neurons <= MAX_NEURONS ||
           fail_input(err, "%" PRIu64 " neurons are over the limit of %d", neurons, MAX_NEURONS);
}

static bool check_span(const spk_image *image, const spk_span *span, bool host, spk_error *err)
{
    if (span->population >= image->summary.populations)
        return fail_input(err, "holds population %u, but the image has %u", span->population,
                          image->summary.populations);
    const spk_population_info *pop = &image->populations[span->population];
    if (pop->host != host)
        return fail_input(err, "holds \"%s\", which belongs on %s", pop->name, host ? "a core" : "the host");
    if (span->highest >= pop->size)
        return fail_input(err, "holds neuron %u of \"%s\", which has %u", span->highest, pop->name,
                          pop->size);
    if (span->count == 0 || span->count > span->highest - span->lowest + 1)
        return fail_input(err, "cannot hold %u different neurons of \"%s\" from %u to %u", span->count,
                          pop->name, span->lowest, span->highest);
    return true;
}

/* Adds the block's neurons to `held`, which has a count for each population. */
static bool complete_block(const spk_image *image, spk_core_info *info, uint64_t *held, spk_error *err)
{
    if (!info->host && (info->delay_bits < MIN_DELAY_BITS || info->delay_bits > MAX_DELAY_BITS))
        return fail_input(err, "%u delay bits are outside %d to %d", info->delay_bits, MIN_DELAY_BITS,
                          MAX_DELAY_BITS);
    uint64_t neurons = 0;
    for (uint32_t i = 0; i < info->span_count; i++) {
        const spk_span *span = &info->spans[i];
        if (i && span->population <= span[-1].population)
            return fail_input(err, "its populations are out of order");
        if (!check_span(image, span, info->host, err))
            return false;
        held[span->population] += span->count;
        neurons += span->count;
    }
    derive_core_info(image->summary.chip, info);
    for (spk_resource resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        if (info->usage.used[resource] > info->usage.available[resource])
            return fail_input(err, "%s: needs %u, over the limit of %u", spk_resource_name(resource),
                              info->usage.used[resource], info->usage.available[resource]);
    uint32_t room = info->host ? HOST_BLOCK_NEURONS : info->usage.used[SPK_COMPARTMENTS];
    return neurons <= room ||
           fail_input(err, "holds %" PRIu64 " neurons, but has room for %u", neurons, room);
}

static void add_to_summary(spk_summary *summary, const spk_core_info *info)
{
    summary->neurons += info->host ? 0 : info->neuron_count;
    summary->messages += info->messages;
    summary->off_chip_messages += info->off_chip_messages;
    for (spk_resource resource = 0; resource < SPK_RESOURCE_COUNT; resource++) {
        summary->used[resource] += info->usage.used[resource];
        summary->available[resource] += info->usage.available[resource];
    }
}

bool directory_complete(spk_image *image, spk_error *err)
{
    if (!index_populations(image, err))
        return false;
    uint64_t *held = POOL_NEW(&image->memory, uint64_t, image->summary.populations);
    if (!held)
        return fail_memory(err);
    for (uint32_t i = 0; i < image_block_count(image); i++) {
        if (!complete_block(image, &image->blocks[i].info, held, err))
            return fail_in_block(image, i, err);
        add_to_summary(&image->summary, &image->blocks[i].info);
    }
    for (uint32_t i = 0; i < image->summary.populations; i++)
        if (held[i] != image->populations[i].size)
            return fail_input(err, "population \"%s\" has %u neurons, but %" PRIu64 " are placed",
                              image->populations[i].name, image->populations[i].size, held[i]);
    pool_release(&image->memory, held);
    image->summary.binding = image->binding.resource;
    image->summary.binding_from =
        image->binding.from ? image->populations[image->binding.from - 1].name : NULL;
    image->summary.binding_to = image->binding.to ? image->populations[image->binding.to - 1].name : NULL;
    return true;
}
