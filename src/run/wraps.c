/* The error for a sum that wrapped. */
#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "inspect/phrase.h"
#include "run/machine.h"

uint64_t machine_wrap_count(const machine *chip)
{
    uint64_t count = 0;
    for (uint32_t s = 0; s < chip->shard_count; s++)
        count += chip->shards[s].wrap_count;
    return count;
}

bool fail_overflow(const spk_image *image, spk_spike at, const char *cause, spk_error *err)
{
    return fail_as(
        err, SPK_OVERFLOW,
        "step %u, neuron %s: %s; scale this population's weights and threshold down (if they are "
        "quantised, with fewer bits: --population-bits %s=N), or keep the chip's wrapping with --wrap",
        at.step, neuron_label(image, at.population, at.neuron).text, cause,
        population_label(image, at.population).text);
}

bool machine_check_wraps(const machine *chip, const spk_image *image, spk_error *err)
{
    uint32_t first = NO_WRAP;
    for (uint32_t s = 0; s < chip->shard_count; s++)
        first = MIN(first, chip->shards[s].first_wrap);
    if (first == NO_WRAP)
        return true;
    spk_spike at = roster_spike(&chip->roster, chip->step - 1, first / WRAP_KINDS, 0);
    phrase cause = first % WRAP_KINDS == INPUT_WRAP
                       ? phrase_of("its input wraps, as the weights that arrive add up to over %d in size",
                                   MAX_INPUT_SUM)
                       : phrase_of("its current wraps, as it outgrows 24 bits");
    return fail_overflow(image, at, cause.text, err);
}
