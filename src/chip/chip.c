#include "chip/chip.h"

#include "base/error.h"
#include "base/numbers.h"
#include "chip/names.h"

static const struct {
    const char *name;
    const char *remedy;
} resources[SPK_RESOURCE_COUNT] = {
    [SPK_COMPARTMENTS] =
        {"compartments",
         "fewer neurons, an input on the host, hard resets or no delay over 6 steps would help"},
    [SPK_WORDS] = {"synapse memory", "fewer weight bits, pruning or shorter delays would help"},
    [SPK_INPUT_AXONS] = {"input axons", "fewer sources to a neuron, or more local wiring, would help"},
    [SPK_OUTPUT_SLOTS] = {"output slots", "fewer targets to a neuron, or more local wiring, would help"},
    [SPK_FORMATS] = {"synapse formats", "fewer kinds of weights and delays would help"},
    [SPK_PROFILES] =
        {"neuron profiles",
         "a core holds only a few, so rounding the decays with --quantise and --decays would help"},
    [SPK_THRESHOLDS] =
        {"thresholds",
         "a core holds only a few, so folding them into the weights with --quantise would help"},
};

const char *spk_resource_name(spk_resource resource)
{
    return (unsigned)resource < SPK_RESOURCE_COUNT ? resources[resource].name : "unknown";
}

const char *resource_remedy(spk_resource resource)
{
    return resources[resource].remedy;
}

static bool check_range(const char *name, int value, int low, int high, spk_error *err)
{
    return (value >= low && value <= high) ||
           fail_input(err, "%s is %d, but the chip takes %d to %d", name, value, low, high);
}

bool check_format(const spk_chip *chip, const spk_format *format, spk_error *err)
{
    if (format->compression > SPK_RUNLENGTH && format->compression != SPK_DENSE)
        return fail_input(err, "there is no compression %u", format->compression);
    if (!chip_has_compression(chip, format->compression))
        return fail_input(err, "the chip has no %s compression", compression_name(format->compression));
    if (format->weight_bits && format->weight_bits <= MAX_WEIGHT_BITS &&
        chip_weight_bits(chip, format->weight_bits) != format->weight_bits)
        return fail_input(err, "there is no format with %u weight bits", format->weight_bits);
    if (format->compression == SPK_RUNLENGTH
            ? format->skip_bits < MIN_SKIP_BITS || format->skip_bits > MAX_SKIP_BITS
            : format->skip_bits != 0)
        return fail_input(err, "%u skip bits, but run lengths take 2 to 5, and others 0", format->skip_bits);
    return check_range("sign", format->sign, SPK_MIXED, SPK_INHIBITORY, err) &&
           check_range("weight_bits", format->weight_bits, 1, MAX_WEIGHT_BITS, err) &&
           check_range("weight_exp", format->weight_exp, -MAX_WEIGHT_EXP, MAX_WEIGHT_EXP, err) &&
           check_range("delay_bits", format->delay_bits, 0, MAX_DELAY_BITS, err) &&
           check_range("index_bits", format->index_bits, MIN_INDEX_BITS, (int)chip_index_bits(chip), err) &&
           check_range("index_offset", format->index_offset, 0, MAX_INDEX_OFFSET, err) &&
           check_range("index_mult", format->index_mult, 0, MAX_STRIDE - 1, err);
}

spk_chip chip_of_core(const spk_core *core)
{
    spk_chip chip = *spk_chip_default();
    if (core->compartments && core->delay_bits >= MIN_DELAY_BITS && core->delay_bits <= MAX_DELAY_BITS)
        chip.capacity[SPK_COMPARTMENTS] = MIN(core->compartments, MOST_COMPARTMENTS)
                                          << (core->delay_bits - MIN_DELAY_BITS);
    chip.capacity[SPK_COMPARTMENTS] = MIN(chip.capacity[SPK_COMPARTMENTS], MOST_COMPARTMENTS);
    return chip;
}

bool check_core_formats(const spk_chip *chip, const spk_core *core, spk_error *err)
{
    for (uint32_t i = 0; i < core->format_count; i++)
        if (!check_format(chip, &core->formats[i], err))
            return fail_within(err, "formats[%u]: ", i);
    return true;
}

bool check_flat_formats(uint32_t count, spk_error *err)
{
    return count <= SPK_MAX_FLAT_FORMATS ||
           fail_as(err, SPK_NO_FIT,
                   "%u formats are over the flat view's limit of %d; map with --max-formats %d", count,
                   SPK_MAX_FLAT_FORMATS, SPK_MAX_FLAT_FORMATS);
}
