#include "quantise/fold.h"

#include <math.h>

#include "base/error.h"
#include "base/note.h"
#include "base/numbers.h"

enum { MAX_UNROLLED_SYNAPSES = 1 << 28 };

size_t list_thresholds(const scale_group *group, double levels[SPK_MAX_THRESHOLDS + 1])
{
    const spk_array *thresholds = &group->spec->threshold;
    size_t distinct = 0;
    for (size_t i = 0, count = array_count(thresholds); i < count && distinct <= SPK_MAX_THRESHOLDS; i++) {
        size_t k = 0;
        levels[distinct] = array_real(thresholds, i);
        while (k < distinct && levels[k] != levels[distinct])
            k++;
        distinct += k == distinct;
    }
    return distinct;
}

static bool differ_within_channels(const scale_group *group)
{
    const population *pop = group->outline;
    const spk_array *thresholds = &group->spec->threshold;
    for (uint32_t neuron = 0; neuron < pop->size; neuron++)
        if (neuron_value(pop, thresholds, neuron) !=
            neuron_value(pop, thresholds, neuron_at(pop, 0, neuron_channel(pop, neuron))))
            return true;
    return false;
}

/* The source's row or column, which may lie in the padding. */
static int64_t tap_position(const conv_axis *axis, uint32_t target, uint32_t tap)
{
    return (int64_t)target * axis->stride + (int64_t)tap * axis->dilation - axis->pad_before;
}

static uint64_t most_synapses(const scale_group *group, const group_input *kernel)
{
    return shape_count(4, kernel->shape) * population_pixels(group->outline);
}

static bool unroll_kernel(scale_group *group, group_input *input)
{
    spk_projection_spec *spec = input->spec;
    const population *from = input->from, *to = group->outline;
    uint64_t shape[4], most = most_synapses(group, input), count = 0;
    projection conv = {0};
    uint32_t *pre = POOL_NEW(group->memory, uint32_t, most), *post = POOL_NEW(group->memory, uint32_t, most);
    double *weights = POOL_NEW(group->scratch, double, most);
    double *delays = spec->delays.rank ? POOL_NEW(group->memory, double, most) : NULL;
    if (group->memory->failed || !weights)
        return fail_memory(group->err);
    if (!conv_prepare(&conv, spec, from, to, shape, group->err))
        return false;
    uint32_t inputs = (uint32_t)shape[2], outputs = to->channels / conv.groups;
    for (uint32_t i = 0, taps = (uint32_t)shape_count(4, shape); i < taps; i++) {
        uint32_t channel = i % to->channels, tap = i / to->channels / inputs;
        uint32_t source_channel = channel / outputs * inputs + i / to->channels % inputs;
        for (uint32_t pixel = 0; pixel < population_pixels(to); pixel++) {
            int64_t y = tap_position(&conv.y, pixel / to->width, tap / conv.x.taps);
            int64_t x = tap_position(&conv.x, pixel % to->width, tap % conv.x.taps);
            if (y < 0 || y >= from->height || x < 0 || x >= from->width)
                continue;
            pre[count] = neuron_at(from, (uint32_t)(y * from->width + x), source_channel);
            post[count] = neuron_at(to, pixel, channel);
            if (delays)
                delays[count] = array_real(&spec->delays, i);
            weights[count++] = array_real(&spec->weights, i);
        }
    }
    *spec =
        (spk_projection_spec){.from = spec->from,
                              .to = spec->to,
                              .type = SPK_PROJECTION_SPARSE,
                              .weights = {weights, SPK_FLOAT64, 1, {count}},
                              .delays = delays ? (spk_array){delays, SPK_FLOAT64, 1, {count}} : spec->delays,
                              .weight_exp = spec->weight_exp,
                              .pre = {pre, SPK_UINT32, 1, {count}},
                              .post = {post, SPK_UINT32, 1, {count}}};
    *input = group_input_of(spec, input->from_spec, from, to);
    note(group->options,
         "\"%s\" to \"%s\": %s differ within a channel, so the kernel's %zu synapses are listed one by one",
         from->name, to->name, group->spec->cell ? "cells" : "thresholds", input->count);
    return true;
}

static bool scale_biases(scale_group *group)
{
    const population *pop = group->outline;
    uint32_t count = MAX(group->bias_count, group->gain_count);
    double *biases = POOL_NEW(group->scratch, double, count);
    if (!biases)
        return fail_memory(group->err);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t neuron = neuron_of_value(pop, count, i);
        biases[i] = group->biases[value_index(pop, group->bias_count, neuron)] * neuron_gain(group, neuron);
    }
    group->biases = biases;
    group->bias_count = count;
    return true;
}

/* A threshold of 0 or of infinity is the same in any unit. */
static bool share_threshold(scale_group *group)
{
    spk_array own = group->spec->threshold;
    uint32_t count = (uint32_t)array_count(&own);
    double shared = 0, *levels = group_replace_elements(group, &group->spec->threshold, SPK_FLOAT64);
    group->gains = POOL_NEW(group->scratch, double, count);
    if (!levels || !group->gains)
        return fail_memory(group->err);
    group->gain_count = count;
    for (uint32_t i = 0; i < count; i++) {
        levels[i] = array_real(&own, i);
        shared = isfinite(levels[i]) ? MAX(shared, levels[i]) : shared;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool folds = levels[i] > 0 && isfinite(levels[i]);
        group->gains[i] = folds ? shared / levels[i] : 1;
        levels[i] = folds ? shared : levels[i];
    }
    note(group->options, "\"%s\": thresholds that differ went into the weights and biases, leaving one",
         group->spec->name);
    return !group->biases || scale_biases(group);
}

static uint64_t kernel_synapses(const scale_group *group)
{
    uint64_t count = 0;
    for (size_t k = 0; k < group->inputs.count; k++)
        if (group->inputs.items[k].spec->type == SPK_PROJECTION_CONV)
            count += most_synapses(group, &group->inputs.items[k]);
    return count;
}

bool can_unroll_kernels(const scale_group *group)
{
    return kernel_synapses(group) <= MAX_UNROLLED_SYNAPSES;
}

bool spell_out_weights(scale_group *group, bool unroll_kernels)
{
    for (size_t k = 0; k < group->inputs.count; k++) {
        group_input *input = &group->inputs.items[k];
        if (unroll_kernels && input->spec->type == SPK_PROJECTION_CONV && !unroll_kernel(group, input))
            return false;
        input->count = shape_count(input->rank, input->shape);
    }
    return group_find_targets(group);
}

bool fold_thresholds(scale_group *group)
{
    double levels[SPK_MAX_THRESHOLDS + 1];
    size_t distinct = list_thresholds(group, levels);
    if (distinct == 1)
        return true;
    bool unrolls = kernel_synapses(group) && differ_within_channels(group);
    if (unrolls && (distinct <= SPK_MAX_THRESHOLDS || !can_unroll_kernels(group)))
        return true;
    return spell_out_weights(group, unrolls) && share_threshold(group);
}
