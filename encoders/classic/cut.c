#include "encoders/classic/classic.h"

static bool starts_entry(const classic_rule *rule, size_t count, unsigned gap, unsigned past_first)
{
    switch (rule->encoder) {
    case SPK_ENCODER_RUNLENGTH:
        return count == rule->limit || gap >= 1U << MAX_SKIP_BITS;
    case SPK_ENCODER_DENSE1:
        return count == rule->limit || gap > 1;
    case SPK_ENCODER_DENSE2:
        return past_first >= rule->limit;
    default:
        return count == rule->limit;
    }
}

static entry cut_entry(const classic_rule *rule, const synapse *synapses, size_t available)
{
    entry next = {.synapses = synapses, .count = 1, .format = rule->format, .soft_reset = rule->soft_reset};
    unsigned stride = format_stride(&rule->format), offset = rule->format.index_offset;
    unsigned first = stride_quotient(synapses->compartment - offset, stride), last = first, widest_gap = 0;
    for (; next.count < available; next.count++) {
        unsigned id = stride_quotient(synapses[next.count].compartment - offset, stride);
        if (starts_entry(rule, next.count, id - last, id - first))
            break;
        widest_gap = MAX(widest_gap, id - last);
        last = id;
    }
    bool sparse = rule->encoder == SPK_ENCODER_SPARSE, runlength = rule->encoder == SPK_ENCODER_RUNLENGTH;
    next.format.compression = classic_compression(rule->encoder);
    next.format.index_bits = (uint8_t)index_bits_for(sparse ? last : first);
    next.format.skip_bits = (uint8_t)(runlength ? MAX(bit_width(widest_gap), MIN_SKIP_BITS) : 0);
    next.rows = (uint8_t)(sparse || runlength ? next.count : last - first + 1);
    return next;
}

size_t classic_cut(const classic_rule *rule, const synapse *synapses, size_t count, entry *entries)
{
    size_t made = 0;
    for (size_t first = 0; first < count; first += entries[made++].count)
        entries[made] = cut_entry(rule, synapses + first, count - first);
    return made;
}
