#include "quantise/record.h"

#include <string.h>

#include "base/error.h"
#include "network/array.h"

/* The builder spells out a weight that stands for all, and sorts edges by their source. */
static bool keep_weights(pool *memory, projection *proj, uint32_t sources, reals given, const spk_array *pre)
{
    if (given.count == proj->weight_count && !proj->row_start) {
        proj->unrounded = given.values;
        return true;
    }
    uint32_t *next = proj->row_start ? POOL_NEW(memory, uint32_t, sources) : NULL;
    proj->unrounded = POOL_NEW(memory, float, proj->weight_count);
    if (memory->failed)
        return false;
    if (next)
        memcpy(next, proj->row_start, sources * sizeof *next);
    for (uint32_t i = 0; i < proj->weight_count; i++)
        proj->unrounded[next ? next[(size_t)array_real(pre, i)]++ : i] =
            given.values[given.count > 1 ? i : 0];
    pool_release(memory, next);
    pool_release(memory, given.values);
    return true;
}

bool network_keep_record(spk_network *network, quantisation *record, const spk_projection_spec *projections,
                         spk_error *err)
{
    pool_adopt(&network->memory, &record->memory);
    for (size_t i = 0; i < network->populations.count; i++)
        network->populations.items[i].unrounded = record->populations[i].neurons;
    for (size_t i = 0; i < network->projections.count; i++) {
        projection *proj = &network->projections.items[i];
        if (record->weights[i].count &&
            !keep_weights(&network->memory, proj, network->populations.items[proj->from].size,
                          record->weights[i], &projections[i].pre))
            return fail_memory(err);
    }
    return true;
}

void network_set_scales(spk_network *network, const quantisation *record, size_t population_count)
{
    for (size_t i = 0; i < population_count; i++)
        network->populations.items[i].scale = record->populations[i].scale;
}
