#include "encoders/format.h"

demand demand_of(const synapse *synapses, size_t count)
{
    demand needs = {0};
    for (size_t i = 0; i < count; i++)
        demand_add(&needs, synapses[i].weight, synapses[i].delay);
    return needs;
}

bool format_meet(spk_format *format, demand needs, uint32_t widths)
{
    unsigned bits = demand_weight_bits(needs, widths);
    if (!demand_fits(needs, widths))
        return false;
    format->sign = demand_is_mixed(needs) ? SPK_MIXED : needs.lowest < 0 ? SPK_INHIBITORY : SPK_EXCITATORY;
    format->weight_bits = (uint8_t)bits;
    format->weight_exp = 0;
    /* The exponent passes the chip's limit only if the field is wider than needed, and its spare bits make up
     * for that. */
    int exponent = (int)demand_shift(needs) - format_shift(format);
    format->weight_exp = (int8_t)MIN(exponent, MAX_WEIGHT_EXP);
    format->delay_bits = (uint8_t)bit_width(needs.delays_ored);
    return true;
}

static int32_t field_weight(int32_t field, int shift)
{
    int32_t weight = scaled_weight(field, shift);
    return MAX(MIN(weight, INT16_MAX), -INT16_MAX);
}

demand format_capacity(const spk_format *format)
{
    int shift = format_shift(format);
    bool mixed = format->sign == SPK_MIXED;
    int32_t largest = (1 << (format->weight_bits - mixed)) - 1;
    return (demand){.lowest = format->sign == SPK_EXCITATORY ? 0 : field_weight(-largest - mixed, shift),
                    .highest = format->sign == SPK_INHIBITORY ? 0 : field_weight(largest, shift),
                    .weights_ored = ~0U << MAX(shift, 0),
                    .delays_ored = (1U << format->delay_bits) - 1};
}
