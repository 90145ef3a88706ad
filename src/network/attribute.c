#include "network/attribute.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "network/array.h"

#define AT(field) offsetof(spk_population_spec, field)

const attribute_kind attribute_kinds[SPK_ATTRIBUTE_COUNT] = {
    [SPK_POISSON_HZ] = {"poisson_hz", AT(poisson_hz), true},
    [SPK_START_VOLTAGE] = {"start_voltage", AT(start_voltage), false},
    [SPK_ZERO_MV] = {"zero_mv", AT(zero_mv), false},
    [SPK_VOLTAGE_MV] = {"voltage_mv", AT(voltage_mv), false},
    [SPK_CURRENT_NA] = {"current_na", AT(current_na), false},
};

static bool check_poisson_rate(double hz, double step_ms, spk_error *err)
{
    if (!step_ms)
        return fail_input(err, " Hz needs the length of a step: give \"dt\", in ms");
    if (hz < 0)
        return fail_input(err, " Hz is negative");
    /* As it is kept, so that what was accepted once is accepted again. */
    return poisson_mean((float)hz, step_ms) <= MAX_POISSON_MEAN ||
           fail_input(err, " Hz is over the limit of %d spikes in a step of %g ms", MAX_POISSON_MEAN,
                      step_ms);
}

bool attribute_check(spk_attribute which, double value, double step_ms, spk_error *err)
{
    static const field voltage = {.low = 1 - (1 << 23), .high = (1 << 23) - 1};
    if (which == SPK_START_VOLTAGE)
        return field_check(value, &voltage, err);
    if (!(fabs(value) <= FLT_MAX))
        return fail_input(err, " is not a finite number of 32 bits");
    return which != SPK_POISSON_HZ || check_poisson_rate(value, step_ms, err);
}

bool check_step_ms(double step_ms, spk_error *err)
{
    return (step_ms >= MIN_STEP_MS && step_ms <= MAX_STEP_MS) ||
           fail_input(err, ": %g ms is outside %g to %g", step_ms, MIN_STEP_MS, MAX_STEP_MS);
}
