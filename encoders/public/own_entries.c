#include "encoders/public/own_entries.h"

#include "base/error.h"

/* Turns what is stored into the index, given the one before. A SPARSE entry has no prefix of its own, so the
 * caller's goes into its indices. */
static bool next_index(const spk_entry *source, uint32_t place, unsigned *index, spk_error *err)
{
    const spk_format *format = &source->format;
    unsigned stored = source->synapses[place].index;
    if (format->compression == SPK_RUNLENGTH && stored > (place ? format_reach(format) : 0))
        return fail_input(err, "a skip of %u is over the limit of %u %s", stored,
                          place ? format_reach(format) : 0, place ? "for its format" : "for the first");
    if (format->compression == SPK_DENSE && stored != place)
        return fail_input(err, "a dense entry's indices count from 0, so this must be %u, not %u", place,
                          stored);
    *index = stored + (format->compression == SPK_RUNLENGTH && place ? *index : source->prefix);
    if ((!place || format->compression == SPK_SPARSE) && *index >> format->index_bits)
        return fail_input(err, "index %u does not fit %u index bits", *index, format->index_bits);
    return true;
}

static bool check_synapse(const spk_entry *source, uint32_t place, unsigned *index, synapse *out,
                          spk_error *err)
{
    if (!next_index(source, place, index, err))
        return false;
    const spk_synapse *s = &source->synapses[place];
    unsigned compartment = source->format.index_offset + *index * format_stride(&source->format);
    demand capacity = format_capacity(&source->format);
    unsigned longest = MIN(capacity.delays_ored, SPK_MAX_DELAY);
    if (compartment >= SPK_MAX_COMPARTMENTS)
        return fail_input(err, "compartment %u is over the chip's limit of %d", compartment,
                          SPK_MAX_COMPARTMENTS - 1);
    if (!demand_within(demand_of_weight(s->weight), capacity))
        return fail_input(err,
                          "weight %d does not fit its format, which holds the multiples of %u from %d to %d",
                          s->weight, -capacity.weights_ored, capacity.lowest, capacity.highest);
    if (s->delay > longest)
        return fail_input(err, "delay %u is over the limit of %u for its format", s->delay, longest);
    *out = (synapse){s->weight, (uint16_t)compartment, s->delay, 0};
    return true;
}

static bool check_entry(const spk_entry *source, uint32_t number, pool *owner, entry *out, spk_error *err)
{
    uint32_t count = source->synapse_count;
    if (!check_format(spk_chip_default(), &source->format, err))
        return fail_within(err, "entries[%u].format: ", number);
    if (!count || count > SPK_MAX_ENTRY_SYNAPSES)
        return fail_input(err, "entries[%u]: has %u synapses, but the chip takes 1 to %d", number, count,
                          SPK_MAX_ENTRY_SYNAPSES);
    synapse *synapses = POOL_NEW(owner, synapse, count);
    if (!synapses)
        return fail_memory(err);
    for (unsigned i = 0, index = 0; i < count; i++)
        if (!check_synapse(source, i, &index, &synapses[i], err))
            return fail_within(err, "entries[%u].synapses[%u]: ", number, i);
    *out = (entry){synapses, (uint8_t)count, (uint8_t)count, source->format, source->soft_reset};
    return true;
}

bool check_own_list(const spk_list *list, pool *owner, entry_table *table, spk_error *err)
{
    for (uint32_t i = 0; i < list->entry_count; i++) {
        entry next;
        if (!check_entry(&list->entries[i], i, owner, &next, err))
            return false;
        if (!VEC_PUSH(owner, &table->entries, next))
            return fail_memory(err);
    }
    return entry_table_end_list(table, owner) || fail_memory(err);
}
