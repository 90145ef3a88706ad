/* A block's entry in the directory, worked out from its tables: when it is stored, and again when it is
 * loaded, so that the directory cannot misreport a core. */
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "image/tables.h"

static bool same_dynamics(const spk_profile *a, const spk_profile *b)
{
    return a->current_decay == b->current_decay && a->voltage_decay == b->voltage_decay &&
           a->refractory == b->refractory && a->soft_reset == b->soft_reset;
}

static void count_profiles(const spk_core *core, uint32_t *used)
{
    for (const spk_profile *own = core->profiles; own < core->profiles + core->profile_count; own++) {
        bool new_dynamics = true, new_threshold = true;
        for (const spk_profile *earlier = core->profiles; earlier < own; earlier++) {
            new_dynamics &= !same_dynamics(earlier, own);
            new_threshold &= earlier->threshold != own->threshold;
        }
        used[SPK_PROFILES] += new_dynamics ? 1U + own->soft_reset : 0;
        used[SPK_THRESHOLDS] += new_threshold;
    }
}

static void count_usage(const spk_core *core, uint32_t *used)
{
    uint32_t compartments = 0, slots = 0;
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        uint32_t profile = core->neurons[i].profile;
        compartments += 1U + (profile < core->profile_count && core->profiles[profile].soft_reset);
    }
    for (uint32_t i = 0; i < core->output_axon_count; i++)
        slots += axon_slots(core->output_axons[i].type, core->output_axons[i].chip != core->chip);
    used[SPK_COMPARTMENTS] = compartments;
    used[SPK_OUTPUT_SLOTS] = slots;
    used[SPK_WORDS] = core->word_count;
    used[SPK_INPUT_AXONS] = core->input_axon_count;
    used[SPK_FORMATS] = core->format_count;
    if (core->profile_count)
        count_profiles(core, used);
}

static void count_messages(const spk_core *core, spk_core_info *info, pool *scratch)
{
    uint32_t axons = core->host ? 0 : core->output_axon_count; /* the host is on no chip */
    uint32_t *off_chip_before = POOL_NEW(scratch, uint32_t, axons + 1);
    if (!off_chip_before)
        return;
    for (uint32_t i = 0; i < axons; i++)
        off_chip_before[i + 1] = off_chip_before[i] + (core->output_axons[i].chip != core->chip);
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        uint64_t first = core->neurons[i].first_axon, end = first + core->neurons[i].axon_count;
        info->messages += end - first;
        if (end <= axons)
            info->off_chip_messages += off_chip_before[end] - off_chip_before[first];
    }
}

/* Orders anything that starts with a uint32_t. */
static int compare_keys(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

/* Appends a span, or widens the last one if it is of the same population. Gives the new count. */
static uint32_t append_span(spk_span *spans, uint32_t count, spk_span next)
{
    if (count == 0 || spans[count - 1].population != next.population) {
        spans[count] = next;
        return count + 1;
    }
    spk_span *last = &spans[count - 1];
    last->lowest = MIN(last->lowest, next.lowest);
    last->highest = MAX(last->highest, next.highest);
    last->count += next.count;
    return count;
}

static void *copy_items(pool *owner, const void *items, size_t count, size_t size)
{
    void *copy = pool_alloc(owner, count, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static void find_spans(const spk_core *core, spk_core_info *info, pool *owner, pool *scratch)
{
    spk_span *spans = pool_resize(scratch, NULL, core->neuron_count, sizeof *spans);
    if (!spans)
        return;
    uint32_t runs = 0;
    for (uint32_t i = 0; i < core->neuron_count; i++) {
        const spk_neuron *own = &core->neurons[i];
        runs = append_span(spans, runs, (spk_span){own->population, own->neuron, own->neuron, 1});
    }
    qsort(spans, runs, sizeof *spans, compare_keys);
    for (uint32_t i = 0; i < runs; i++)
        info->span_count = append_span(spans, info->span_count, spans[i]);
    info->spans = copy_items(owner, spans, info->span_count, sizeof *spans);
}

static void find_targets(const spk_core *core, spk_core_info *info, pool *owner, pool *scratch)
{
    uint32_t *targets = pool_resize(scratch, NULL, core->output_axon_count, sizeof *targets);
    if (!targets)
        return;
    /* Most axons repeat a recent target, and never reach the sort. */
    uint32_t recent[1024] = {NO_CORE}, count = 0;
    for (uint32_t i = 0; i < core->output_axon_count; i++) {
        uint32_t address = core_address(core->output_axons[i].chip, core->output_axons[i].core);
        if (recent[address % COUNT_OF(recent)] != address)
            targets[count++] = recent[address % COUNT_OF(recent)] = address;
    }
    qsort(targets, count, sizeof *targets, compare_keys);
    for (uint32_t i = 0; i < count; i++)
        if (i == 0 || targets[i] != targets[i - 1])
            targets[info->target_count++] = targets[i];
    info->targets = copy_items(owner, targets, info->target_count, sizeof *targets);
}

void derive_core_info(const spk_chip *chip, spk_core_info *info)
{
    for (spk_resource resource = 0; !info->host && resource < SPK_RESOURCE_COUNT; resource++)
        info->usage.available[resource] = core_capacity(chip, resource, info->delay_bits);
    info->neuron_count = 0;
    for (uint32_t i = 0; i < info->span_count; i++)
        info->neuron_count += info->spans[i].count;
}

bool tables_describe(const spk_core *core, spk_core_info *info, pool *owner, spk_error *err)
{
    *info = (spk_core_info){.host = true};
    if (!core->host) {
        *info = (spk_core_info){.chip = core->chip, .core = core->core, .delay_bits = core->delay_bits};
        count_usage(core, info->usage.used);
    }
    pool scratch = {0};
    count_messages(core, info, &scratch);
    find_spans(core, info, owner, &scratch);
    find_targets(core, info, owner, &scratch);
    bool failed = scratch.failed || owner->failed;
    pool_free(&scratch);
    return !failed || fail_memory(err);
}
