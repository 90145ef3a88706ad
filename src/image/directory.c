/* The directory as bytes. Each put_ function has its get_ twin. */
#include "image/directory.h"

#include <inttypes.h>

#include "base/error.h"
#include "chip/description.h"
#include "image/attributes.h"
#include "image/chip_record.h"
#include "image/estimate_record.h"
#include "network/network.h"

enum { CHANNELS_FIRST = 1, HOST = 2, NAMED = 4, VERSION_1_FLAGS = 7, ATTRIBUTED = 8 };
enum { BUDGETED = 1, ESTIMATED = 2, TIMED = 4, SEEDED = 8, OWN_CHIP = 16 };
/* The fewest bytes of each record: no count may promise more records than the directory can hold. */
enum { POPULATION_BYTES = 3, SPAN_BYTES = 4, BLOCK_BYTES = 7, SMALLEST_STREAM = 8 };
/* More than full tables take, even with every number at its longest. */
enum { MAX_CORE_BYTES = 1 << 21 };

static void put_population(byte_writer *out, const spk_population_info *pop)
{
    put_text(out, pop->name);
    put_number(out, (pop->channels_first ? CHANNELS_FIRST : 0) | (pop->host ? HOST : 0) |
                        (pop->names ? NAMED : 0) | (has_attributes(pop) ? ATTRIBUTED : 0));
    put_number(out, pop->rank);
    for (uint32_t axis = 0; axis < pop->rank; axis++)
        put_number(out, pop->shape[axis]);
    if (has_attributes(pop))
        put_attributes(out, pop);
    for (uint32_t i = 0; pop->names && i < pop->size; i++)
        put_text(out, pop->names[i]);
}

static void get_population(byte_reader *in, const spk_image *image, spk_population_info *pop, pool *owner)
{
    pop->name = get_text(in);
    uint32_t flags = get_up_to(in, VERSION_1_FLAGS | (image->version > 1 ? ATTRIBUTED : 0));
    pop->channels_first = flags & CHANNELS_FIRST;
    pop->host = flags & HOST;
    pop->rank = get_up_to(in, SPK_MAX_RANK);
    in->broken |= pop->rank == 0;
    pop->size = 1;
    for (uint32_t axis = 0; axis < pop->rank && !in->broken; axis++) {
        pop->shape[axis] = get_up_to(in, MAX_NEURONS / pop->size);
        pop->size *= pop->shape[axis];
        in->broken |= pop->size == 0;
    }
    if (flags & ATTRIBUTED)
        get_attributes(in, image->summary.step_ms, pop, owner);
    if (!(flags & NAMED))
        return;
    in->broken |= pop->size > bytes_left(in);
    const char **names = in->broken ? NULL : POOL_NEW(owner, const char *, pop->size);
    for (uint32_t i = 0; names && i < pop->size; i++)
        names[i] = get_text(in);
    pop->names = names;
}

static void put_spans(byte_writer *out, const spk_core_info *info)
{
    put_number(out, info->span_count);
    for (uint32_t i = 0; i < info->span_count; i++) {
        const spk_span *span = &info->spans[i];
        put_number(out, span->population);
        put_number(out, span->lowest);
        put_number(out, span->highest - span->lowest);
        put_number(out, span->count);
    }
}

static void get_spans(byte_reader *in, spk_core_info *info, pool *owner)
{
    info->span_count = get_count(in, SPAN_BYTES);
    spk_span *spans = POOL_NEW(owner, spk_span, info->span_count);
    for (uint32_t i = 0; spans && i < info->span_count; i++) {
        spans[i].population = get_up_to(in, UINT32_MAX);
        spans[i].lowest = get_up_to(in, MAX_NEURONS);
        spans[i].highest = spans[i].lowest + get_up_to(in, MAX_NEURONS);
        spans[i].count = get_up_to(in, HOST_BLOCK_NEURONS);
    }
    info->spans = spans;
}

static void put_targets(byte_writer *out, const spk_core_info *info)
{
    put_number(out, info->target_count);
    for (uint32_t i = 0, next = 0; i < info->target_count; next = info->targets[i++] + 1)
        put_number(out, info->targets[i] - next);
}

static void get_targets(byte_reader *in, spk_core_info *info, uint32_t cores, pool *owner)
{
    info->target_count = get_count(in, 1);
    uint32_t *targets = POOL_NEW(owner, uint32_t, info->target_count);
    for (uint32_t i = 0, next = 0; targets && i < info->target_count && !in->broken;
         next = targets[i++] + 1) {
        targets[i] = next + get_up_to(in, cores);
        in->broken |= targets[i] >= cores;
    }
    info->targets = targets;
}

static void put_block(byte_writer *out, const image_block *block)
{
    const spk_core_info *info = &block->info;
    put_number(out, block->data.packed_size);
    put_number(out, block->data.size);
    put_number(out, block->data.crc);
    if (!info->host) {
        put_number(out, info->chip);
        put_number(out, info->core);
        put_number(out, info->delay_bits);
        for (spk_resource resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
            put_number(out, info->usage.used[resource]);
    }
    put_number(out, info->messages);
    put_number(out, info->off_chip_messages);
    put_spans(out, info);
    put_targets(out, info);
}

static void get_block(byte_reader *in, spk_image *image, uint32_t index)
{
    image_block *block = &image->blocks[index];
    spk_core_info *info = &block->info;
    block->data.packed_size = get_up_to(in, UINT32_MAX);
    block->data.size = get_up_to(in, UINT32_MAX);
    block->data.crc = get_up_to(in, UINT32_MAX);
    in->broken |= !stream_is_within_limits(&block->data);
    info->host = index >= image->summary.cores;
    if (!info->host) {
        in->broken |= block->data.size > MAX_CORE_BYTES;
        info->chip = get_up_to(in, UINT32_MAX);
        info->core = (uint8_t)get_up_to(in, UINT8_MAX);
        info->delay_bits = (uint8_t)get_up_to(in, UINT8_MAX);
        for (spk_resource resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
            info->usage.used[resource] = get_up_to(in, UINT32_MAX);
    }
    info->messages = get_number(in);
    info->off_chip_messages = get_number(in);
    get_spans(in, info, &image->memory);
    get_targets(in, info, image->summary.cores, &image->memory);
}

static void put_summary(byte_writer *out, const spk_image *image)
{
    const spk_summary *summary = &image->summary;
    const bool own_chip = !chip_is_default(summary->chip);
    put_text(out, summary->name);
    put_number(out, summary->synapses);
    put_number(out, summary->lower_bound);
    put_number(out, summary->bound_resource);
    put_number(out, image->binding.resource);
    put_number(out, summary->populations);
    put_number(out, summary->cores);
    put_number(out, summary->host_blocks);
    put_number(out, image->binding.from);
    put_number(out, image->binding.to);
    put_number(out, (summary->budgeted ? BUDGETED : 0) | (summary->per_step ? ESTIMATED : 0) |
                        (summary->step_ms ? TIMED : 0) | (summary->seed ? SEEDED : 0) |
                        (own_chip ? OWN_CHIP : 0));
    if (summary->step_ms)
        put_real(out, summary->step_ms);
    if (summary->seed)
        put_number(out, summary->seed);
    if (own_chip)
        put_chip(out, summary->chip);
    if (summary->per_step)
        put_estimate(out, summary->per_step);
}

static void get_summary(byte_reader *in, spk_image *image)
{
    spk_summary *summary = &image->summary;
    summary->name = get_text(in);
    summary->synapses = get_number(in);
    summary->lower_bound = get_up_to(in, MAX_CORES);
    summary->bound_resource = get_up_to(in, SPK_RESOURCE_COUNT - 1);
    image->binding.resource = get_up_to(in, SPK_RESOURCE_COUNT - 1);
    summary->populations = get_count(in, POPULATION_BYTES);
    summary->cores = get_count(in, BLOCK_BYTES);
    summary->host_blocks = get_count(in, BLOCK_BYTES);
    if (image->version > 1) {
        image->binding.from = get_up_to(in, summary->populations);
        image->binding.to = get_up_to(in, summary->populations);
        uint32_t flags = get_up_to(in, BUDGETED | ESTIMATED | TIMED | SEEDED | OWN_CHIP);
        summary->budgeted = flags & BUDGETED;
        summary->step_ms = flags & TIMED ? get_step(in) : 0;
        summary->seed = flags & SEEDED ? get_number(in) : 0;
        if (flags & OWN_CHIP)
            summary->chip = get_chip(in, &image->memory);
        if (flags & ESTIMATED) {
            get_estimate(in, summary->chip, summary->cores, &image->per_step);
            summary->per_step = &image->per_step;
        }
    }
    in->broken |= summary->populations > MAX_POPULATIONS || summary->cores > MAX_CORES ||
                  summary->host_blocks > MAX_CORES;
}

bool directory_pack(const spk_image *image, stream *result, pool *owner, spk_error *err)
{
    byte_writer out = {.owner = owner};
    put_summary(&out, image);
    for (uint32_t i = 0; i < image->summary.populations; i++)
        put_population(&out, &image->populations[i]);
    for (uint32_t i = 0; i < image_block_count(image); i++)
        put_block(&out, &image->blocks[i]);
    if (owner->failed)
        return fail_memory(err);
    return stream_pack(result, out.bytes.items, out.bytes.count, out.bytes.count, owner, err);
}

bool directory_unpack(byte_reader *in, uint64_t room, spk_image *image, spk_error *err)
{
    const uint8_t *start = in->at;
    spk_summary *summary = &image->summary;
    pool *owner = &image->memory;
    get_summary(in, image);
    if (!in->broken && summary->cores + summary->host_blocks > room / SMALLEST_STREAM)
        return fail_input(err, "the file is cut short or damaged: %" PRIu64 " bytes cannot hold %u blocks",
                          room, summary->cores + summary->host_blocks);
    if (!in->broken) {
        image->populations = POOL_NEW(owner, spk_population_info, summary->populations);
        image->blocks = POOL_NEW(owner, image_block, summary->cores + summary->host_blocks);
    }
    for (uint32_t i = 0; i < summary->populations && !in->broken && !owner->failed; i++)
        get_population(in, image, &image->populations[i], owner);
    for (uint32_t i = 0; i < image_block_count(image) && !in->broken && !owner->failed; i++)
        get_block(in, image, i);
    if (owner->failed)
        return fail_memory(err);
    return (!in->broken && bytes_left(in) == 0) ||
           fail_input(err, "damaged: it makes no sense near byte %td", in->at - start);
}
