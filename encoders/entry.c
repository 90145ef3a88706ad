#include "encoders/entry.h"

#include <assert.h>

void entry_rows(const entry *source, entry_row *rows)
{
    const spk_format *format = &source->format;
    unsigned stride = format_stride(format), offset = format->index_offset;
    unsigned reach = format->compression == SPK_SPARSE ? MOST_COMPARTMENTS : format_reach(format);
    unsigned previous = stride_quotient(source->synapses[0].compartment - offset, stride);
    entry_row *row = rows;
    for (const synapse *s = source->synapses, *end = s + source->count; s < end; s++) {
        unsigned index = stride_quotient(s->compartment - offset, stride);
        for (previous += reach; previous < index; previous += reach)
            *row++ = (entry_row){.index = (uint16_t)previous, .filler = true};
        *row++ = (entry_row){.index = (uint16_t)index, .weight = s->weight, .delay = s->delay};
        previous = index;
    }
    assert(row - rows == source->rows);
}

uint64_t entries_bits(const entry *entries, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += entry_bits(&entries[i].format, entries[i].rows);
    return bits;
}

bool entry_table_end_list(entry_table *table, pool *owner)
{
    return VEC_RESERVE(owner, &table->entries, 0) && VEC_PUSH(owner, &table->ends, table->entries.count);
}

bool entry_table_pour(const entry_table *table, entry_sink sink)
{
    for (size_t i = 0, first = 0; i < table->ends.count; first = table->ends.items[i++])
        if (!sink.take(sink.context, table->entries.items + first, table->ends.items[i] - first))
            return false;
    return true;
}

static bool count_words(void *words, const entry *entries, size_t count)
{
    *(uint64_t *)words += list_words(entries_bits(entries, count));
    return true;
}

uint64_t entry_table_words(const entry_table *table)
{
    uint64_t words = 0;
    entry_table_pour(table, (entry_sink){count_words, &words});
    return words;
}
