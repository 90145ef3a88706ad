#include "quantise/unrounded.h"

#include "base/error.h"

/* factor * value + offset. */
static reals record_array(const scale_group *group, spk_array array, double absent, double factor,
                          double offset)
{
    if (array.type == SPK_ABSENT)
        array = (spk_array){.data = &absent, .type = SPK_FLOAT64};
    uint32_t count = (uint32_t)array_count(&array);
    float *values = POOL_NEW(&group->record->memory, float, count);
    for (uint32_t i = 0; values && i < count; i++)
        values[i] = (float)(array_real(&array, i) * factor + offset);
    return (reals){values, count};
}

static spk_array list_of(const double *values, uint32_t count)
{
    return (spk_array){values, values ? SPK_FLOAT64 : SPK_ABSENT, 1, {count}};
}

unrounded *record_neurons(const scale_group *group, double scale)
{
    const spk_population_spec *spec = group->spec;
    const double share = 1.0 / MAX_VOLTAGE_DECAY;
    unrounded neurons = {
        .unit = record_array(group, list_of(group->gains, group->gain_count), 1, scale, 0),
        .threshold = record_array(group, spec->threshold, 0, scale, 0),
        .current_kept = record_array(group, spec->current_decay, MAX_CURRENT_DECAY, -share, 1 - share),
        .voltage_kept = record_array(group, spec->voltage_decay, 0, -share, 1),
        .voltage_bias = record_array(group, list_of(group->biases, group->bias_count), 0, scale / 64, 0)};
    neurons.subtracted = neurons.threshold;
    unrounded *kept = POOL_NEW(&group->record->memory, unrounded, 1);
    if (group->record->memory.failed)
        return (void)fail_memory(group->err), NULL;
    *kept = neurons;
    return kept;
}
