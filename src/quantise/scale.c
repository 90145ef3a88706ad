#include "quantise/scale.h"

#include <float.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"

/* Half of the voltage's range, so that a voltage can overshoot, or fall as far below 0, unclamped. */
enum { HIGHEST_SCALED_THRESHOLD = MAX_THRESHOLD / 2 };
/* How near an integer a scaled weight must be to count as one: above the noise of 32-bit floats. */
static const double WHOLE_TOLERANCE = 1e-4;

static void take_in(scale_group *group, double *largest, double value)
{
    *largest = MAX(*largest, fabs(value));
    group->whole &= value == rint(value);
}

static bool fail_number(const spk_array *array, const char *name, size_t index, spk_error *err)
{
    error_set(err, SPK_BAD_INPUT, " is not a finite number");
    return array_blame(array, name, index, err);
}

bool scale_measure(scale_group *group, spk_error *err)
{
    group->whole = true;
    for (size_t k = 0; k < group->inputs.count; k++) {
        const spk_projection_spec *input = group->inputs.items[k];
        double unit = weight_unit(input);
        for (size_t i = 0, count = array_count(&input->weights); i < count; i++) {
            double weight = array_real(&input->weights, i) * unit;
            if (!isfinite(weight))
                return fail_number(&input->weights, "weights", i, err) ||
                       fail_within(err, "from \"%s\": ", input->from ? input->from : "");
            take_in(group, &group->largest_weight, weight);
        }
    }
    const spk_array *thresholds = &group->population->threshold;
    for (size_t i = 0, count = array_count(thresholds); i < count; i++) {
        double threshold = array_real(thresholds, i);
        if (!(threshold >= 0)) {
            error_set(err, SPK_BAD_INPUT, ", but a threshold must be 0 or more");
            return array_blame(thresholds, "threshold", i, err);
        }
        if (isfinite(threshold))
            take_in(group, &group->largest_threshold, threshold);
    }
    for (size_t i = 0; i < group->bias_count; i++) {
        if (!isfinite(group->biases[i]))
            return fail_input(err, "bias: %g is not a finite number", group->biases[i]);
        take_in(group, &group->largest_bias, group->biases[i]);
    }
    return true;
}

static bool is_whole(double value)
{
    return fabs(value - rint(value)) <= WHOLE_TOLERANCE;
}

/* suspect is the weight that spoilt the last scale. Trying it first rejects most scales at once. */
static bool keeps_weights_whole(const scale_group *group, double scale, double *suspect)
{
    if (!is_whole(*suspect * scale))
        return false;
    for (size_t k = 0; k < group->inputs.count; k++) {
        const spk_projection_spec *input = group->inputs.items[k];
        double unit = weight_unit(input);
        for (size_t i = 0, count = array_count(&input->weights); i < count; i++) {
            *suspect = array_real(&input->weights, i) * unit;
            if (!is_whole(*suspect * scale))
                return false;
        }
    }
    return true;
}

static double highest_scale(const scale_group *group, int32_t weight_limit)
{
    double threshold_limit = group->population->soft_reset ? SPK_MAX_WEIGHT : HIGHEST_SCALED_THRESHOLD;
    double scale = INFINITY;
    if (group->largest_weight > 0)
        scale = weight_limit / group->largest_weight;
    if (group->largest_threshold > 0)
        scale = fmin(scale, threshold_limit / group->largest_threshold);
    if (group->largest_bias > 0)
        scale = fmin(scale, (MAX_BIAS << MAX_BIAS_EXP) / group->largest_bias);
    return scale;
}

double scale_choose(const scale_group *group, int32_t weight_limit, bool keep_integers)
{
    double highest = highest_scale(group, weight_limit);
    if (!isfinite(highest) || (keep_integers && group->whole && highest >= 1))
        return 1;
    /* An error in the threshold is an error in every weight, so the scale makes it an integer. */
    int32_t top = (int32_t)(highest * group->largest_threshold * (1 + 4 * DBL_EPSILON));
    if (top == 0)
        return highest;
    /* Weights that were trained on a grid can be kept exactly. If any scale does so, a multiple of it lies
     * in the upper half. */
    double suspect = group->largest_weight;
    for (int32_t threshold = top; threshold > top / 2; threshold--) {
        double scale = threshold / group->largest_threshold;
        if (keeps_weights_whole(group, scale, &suspect))
            return scale;
    }
    return top / group->largest_threshold;
}
