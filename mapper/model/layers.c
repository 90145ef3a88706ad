#include "mapper/model/layers.h"

#include <stdlib.h>

#include "base/numbers.h"

/* A stride through the neurons that meets each once. The common kinds then come first wherever they lie, and
 * fill the first layer, so that the later ones are absent from most boxes. */
static uint32_t scattering_step(uint32_t size)
{
    uint32_t step = (uint32_t)(size * 0.618) + 1;
    while (common_divisor(step, size) > 1)
        step++;
    return step;
}

bool split_into_layers(node *at, uint32_t most, pool *owner)
{
    uint32_t size = at->pop->size, count = 0, step = scattering_step(size);
    kinds *layers = POOL_NEW(owner, kinds, most);
    uint8_t *neuron_layer = POOL_NEW(owner, uint8_t, size);
    for (uint32_t i = 0, neuron = 0; !owner->failed && i < size; i++) {
        neuron = (neuron + step) % size;
        uint32_t layer = 0;
        while (layer < most &&
               !kinds_add(at->chip, &layers[layer], neuron_profile(at->pop, neuron), MIN_DELAY_BITS))
            layer++;
        if (layer == most)
            return false;
        neuron_layer[neuron] = (uint8_t)layer;
        count = MAX(count, layer + 1);
    }
    at->layer_count = count;
    at->layer_kinds = layers;
    at->neuron_layer = neuron_layer;
    return !owner->failed;
}

/* A grouped kernel ties each channel to its neighbours. */
static bool channels_are_free(const node *at)
{
    for (const feed *kernel = at->kernels_in; kernel; kernel = kernel->next_in)
        if (kernel->synapses.groups > 1 && !feed_is_reset(kernel))
            return false;
    for (const feed *kernel = at->kernels_out; kernel; kernel = kernel->next_out)
        if (kernel->synapses.groups > 1 && !feed_is_reset(kernel))
            return false;
    return true;
}

static int by_kind(const void *left, const void *right, void *context)
{
    const population *pop = context;
    uint32_t channels[] = {*(const uint32_t *)left, *(const uint32_t *)right};
    uint64_t keys[2];
    for (int i = 0; i < 2; i++) {
        spk_profile profile = neuron_profile(pop, neuron_at(pop, 0, channels[i]));
        keys[i] = (uint64_t)profile.threshold << 32 | profile_key(profile);
    }
    return keys[0] != keys[1] ? COMPARE(keys[0], keys[1]) : COMPARE(channels[0], channels[1]);
}

bool sort_channels(wiring *wires, node *at)
{
    if (!at->tiled || at->kinds_fit || at->neuron_layer || !channels_are_free(at))
        return true;
    uint32_t channels = at->pop->channels;
    at->network_channel = POOL_NEW(&wires->memory, uint32_t, channels);
    at->sorted_channel = POOL_NEW(&wires->memory, uint32_t, channels);
    if (wires->memory.failed)
        return false;
    for (uint32_t i = 0; i < channels; i++)
        at->network_channel[i] = i;
    qsort_r(at->network_channel, channels, sizeof(uint32_t), by_kind, (void *)at->pop);
    for (uint32_t i = 0; i < channels; i++)
        at->sorted_channel[at->network_channel[i]] = i;
    return true;
}
