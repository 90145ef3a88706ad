#include "mapper/model/layers.h"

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

bool part_into_layers(node *at, uint32_t most, pool *owner)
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
