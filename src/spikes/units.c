/* Steps and states in a model's own units. */
#include <math.h>

#include "base/error.h"
#include "network/attribute.h"
#include "spikes/roster.h"

static double in_unit(spk_values unit, uint32_t neuron, int32_t value)
{
    return unit.count ? (double)value_of_neuron(unit, neuron) * value : NAN;
}

bool spk_samples_read(const spk_image *image, const spk_sample *samples, size_t count, spk_reading *readings,
                      spk_error *err)
{
    double step_ms = spk_image_summary(image)->step_ms;
    for (size_t i = 0; i < count; i++) {
        const spk_sample own = samples[i];
        const spk_population_info *pop = spk_image_population(image, own.population);
        if (!pop || own.neuron >= pop->size)
            return fail_input(err, "samples[%zu]: there is no neuron %u in population %u", i, own.neuron,
                              own.population);
        readings[i] =
            (spk_reading){.time_ms = step_ms ? (own.step + 1.0) * step_ms : NAN,
                          .current_na = in_unit(pop->attributes[SPK_CURRENT_NA], own.neuron, own.current),
                          .voltage_mv = in_unit(pop->attributes[SPK_VOLTAGE_MV], own.neuron, own.voltage) +
                                        value_of_neuron(pop->attributes[SPK_ZERO_MV], own.neuron)};
    }
    return true;
}

bool spk_image_steps_in(const spk_image *image, double duration_ms, uint32_t *steps, spk_error *err)
{
    double step_ms = spk_image_summary(image)->step_ms;
    if (!step_ms)
        return fail_input(err,
                          "this image's steps have no length, so count them; or give its network a \"dt\"");
    double count = floor(duration_ms / step_ms + 0.5);
    if (!(duration_ms >= 0 && count <= MAX_STEP + 1.0))
        return fail_input(err, "%g ms is outside a run's 0 to %u steps of %g ms", duration_ms, MAX_STEP + 1,
                          step_ms);
    *steps = (uint32_t)count;
    return true;
}
