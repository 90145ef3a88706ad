#include "quantise/cells/times.h"

#include <synpack/model.h>

#include "base/error.h"
#include "base/numbers.h"

bool fail_too_many_steps(double ms, double dt_ms, int most, spk_error *err)
{
    return fail_input(err,
                      " ms is %.6g steps, over the chip's limit of %d; the nearest is %g ms, or take a dt of "
                      "%.3g ms or more",
                      nearest_steps(ms, dt_ms), most, most * dt_ms, 1.005 * ms / most);
}

static bool fail_delay(const scale_group *group, const group_input *input, const spk_array *given,
                       size_t index, double dt_ms, int most)
{
    double ms = array_real(given, index);
    if (!isfinite(ms) || ms < 0) {
        error_set(group->err, SPK_BAD_INPUT,
                  ms < 0 ? " ms is negative; the least delay is one step" : " is not a finite number");
    } else {
        for (size_t i = 0; i < array_count(given); i++) /* so that the advice suits them all */
            index =
                isfinite(array_real(given, i)) && array_real(given, i) > array_real(given, index) ? i : index;
        fail_too_many_steps(array_real(given, index), dt_ms, most, group->err);
        if (given->rank)
            error_append(group->err, "; \"high\" bounds a distribution");
    }
    array_blame(given, "delays", index, group->err);
    return fail_in_list("projections", (size_t)(input->spec - group->projections), group->err);
}

bool round_delays(const scale_group *group, const group_input *input, double dt_ms, change_text *told)
{
    /* On the chip a spike takes a step more than its delay, and a current moves the voltage in the step in
     * which it arrives. In the model a current does so only in the next, which makes up for that step. */
    const spk_cell *cell = group->spec->cell;
    const int unspoken = cell && cell->type == SPK_IF_CURR_EXP ? 0 : 1, most = SPK_MAX_DELAY + unspoken;
    spk_array *delays = &input->spec->delays;
    if (delays->type == SPK_ABSENT)
        *delays = (spk_array){.data = &dt_ms, .type = SPK_FLOAT64};
    const spk_array given = *delays;
    uint8_t *rounded = group_replace_elements(group, delays, SPK_UINT8);
    if (!rounded)
        return false;
    change all = {0};
    size_t raised = 0, count = array_count(&given);
    for (size_t i = 0; i < count; i++) {
        double ms = array_real(&given, i), steps = nearest_steps(ms, dt_ms);
        if (!(ms >= 0 && steps <= most))
            return fail_delay(group, input, &given, i, dt_ms, most);
        raised += steps < 1;
        rounded[i] = (uint8_t)(MAX(steps, 1) - unspoken);
        change_add(&all, ms, MAX(steps, 1) * dt_ms);
    }
    *told = count ? describe_change("delays", &all, " ms") : (change_text){"no delays"};
    size_t used = strlen(told->text);
    if (raised && count > 1)
        snprintf(told->text + used, sizeof told->text - used, ", with %zu raised to one step", raised);
    return true;
}
