/* The rules that tie one field of a core to another. tables.c has checked each field alone. */
#include <math.h>

#include "base/error.h"
#include "chip/names.h"
#include "image/tables.h"

static bool check_axon_type(const spk_chip *chip, spk_axon_type type, spk_error *err)
{
    return chip_has_axon_type(chip, type) ||
           fail_input(err, "the chip has no %s axons", axon_type_name(type));
}

static bool check_input_axon(const spk_chip *chip, const spk_input_axon *axon, uint32_t number,
                             spk_error *err)
{
    if (!check_axon_type(chip, axon->type, err))
        return false;
    if (axon->ptr >= chip->capacity[SPK_WORDS])
        return fail_input(err, "ptr %u is past the chip's %u words", axon->ptr, chip->capacity[SPK_WORDS]);
    if (axon->type != SPK_POP16)
        return true;
    if (number >= POP16_AXONS)
        return fail_input(err, "a pop16 axon must be among the first %d", POP16_AXONS);
    return axon->base % 4 == 0 ||
           fail_input(err, "a pop16 axon's base of %u is no multiple of 4", axon->base);
}

static bool check_output_axon(const spk_image *image, const spk_output_axon *axon, spk_error *err)
{
    if (!check_axon_type(image->summary.chip, axon->type, err))
        return false;
    uint32_t target = image_core_at(image, axon->chip, axon->core);
    if (target == NO_CORE)
        return fail_input(err, "there is no core %u:%u", axon->chip, axon->core);
    uint32_t count = image->blocks[target].info.usage.used[SPK_INPUT_AXONS];
    return axon->axon < count || fail_input(err, "names input axon %u of core %u:%u, which has %u",
                                            axon->axon, axon->chip, axon->core, count);
}

static bool check_profile(const spk_profile *profile, spk_error *err)
{
    if (profile->soft_reset && profile->threshold > SPK_MAX_WEIGHT)
        return fail_input(err, "soft reset needs a threshold of at most %d", SPK_MAX_WEIGHT);
    return true;
}

static bool check_sender(const spk_core *core, const spk_neuron *neuron, spk_error *err)
{
    if (neuron->first_axon + neuron->axon_count > core->output_axon_count)
        return fail_input(err, "its %u axons from %u on are not among the %u output axons",
                          neuron->axon_count, neuron->first_axon, core->output_axon_count);
    return (isfinite(neuron->rate) && neuron->rate >= 0) ||
           fail_input(err, "its rate of %g is not a finite number from 0 on", neuron->rate);
}

/* `next_free` is the first compartment after those of the neurons before this one. */
static bool check_compartment(const spk_core *core, const spk_neuron *neuron, uint32_t *next_free,
                              spk_error *err)
{
    if (neuron->profile >= core->profile_count)
        return fail_input(err, "has profile %u, but the core has %u", neuron->profile, core->profile_count);
    bool soft = core->profiles[neuron->profile].soft_reset;
    if (neuron->compartment < *next_free)
        return fail_input(err, "compartment %u is taken, or out of order", neuron->compartment);
    if (soft && neuron->compartment % 2)
        return fail_input(err, "soft reset needs an even compartment, not %u", neuron->compartment);
    *next_free = neuron->compartment + 1U + soft;
    return *next_free <= core->compartments || fail_input(err, "has compartment %u, but the core has %u",
                                                          neuron->compartment, core->compartments);
}

bool tables_check(const spk_image *image, const spk_core *core, spk_error *err)
{
    if (!check_core_formats(image->summary.chip, core, err))
        return false;
    for (uint32_t i = 0; i < core->input_axon_count; i++)
        if (!check_input_axon(image->summary.chip, &core->input_axons[i], i, err))
            return fail_within(err, "input_axons[%u]: ", i);
    for (uint32_t i = 0; i < core->output_axon_count; i++)
        if (!check_output_axon(image, &core->output_axons[i], err))
            return fail_within(err, "output_axons[%u]: ", i);
    for (uint32_t i = 0; i < core->profile_count; i++)
        if (!check_profile(&core->profiles[i], err))
            return fail_within(err, "profiles[%u]: ", i);
    for (uint32_t i = 0, next_free = 0; i < core->neuron_count; i++)
        if (!check_sender(core, &core->neurons[i], err) ||
            (!core->host && !check_compartment(core, &core->neurons[i], &next_free, err)))
            return fail_within(err, "neurons[%u]: ", i);
    return true;
}
