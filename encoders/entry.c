#include "encoders/entry.h"

#include <assert.h>

void entry_rows(const entry *source, entry_row *rows)
{
    const spk_format *format = &source->format;
    unsigned stride = format_stride(format), offset = format->index_offset;
    unsigned reach = format->compression == SPK_SPARSE ? SPK_MAX_COMPARTMENTS : format_reach(format);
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

void entries_reverse(entry *entries, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        entry swapped = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = swapped;
    }
}

uint64_t entries_bits(const entry *entries, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits += entry_bits(&entries[i].format, entries[i].rows);
    return bits;
}

typedef struct bit_writer {
    uint64_t *word;
    uint64_t pending;
    unsigned used;
} bit_writer;

/* Up to 32 bits. Without a branch, since a word fills up at no regular time. */
static inline void put_bits(bit_writer *out, uint64_t value, unsigned bits)
{
    out->pending |= value << out->used;
    *out->word = out->pending;
    uint64_t spilled = value >> 1 >> (63 - out->used);
    out->used += bits;
    out->pending = out->used >= 64 ? spilled : out->pending;
    out->word += out->used / 64;
    out->used %= 64;
}

static bit_writer put_entry(bit_writer out, const entry *source, unsigned format_id)
{
    const spk_format format = source->format;
    entry_row rows[SPK_MAX_ENTRY_SYNAPSES];
    entry_rows(source, rows);
    bool sparse = format.compression == SPK_SPARSE;
    unsigned prefix = sparse ? 0 : rows[0].index;
    put_bits(&out, source->rows | format_id << COUNT_BITS | prefix << (COUNT_BITS + FORMAT_ID_BITS),
             header_bits(&format));

    enum { FRACTION = MAX_WEIGHT_EXP }; /* no shift is below minus this */
    int scale = format.sign == SPK_INHIBITORY ? -(1 << FRACTION) : 1 << FRACTION;
    int shift = format_shift(&format) + FRACTION, largest = (1 << format.weight_bits) - 1;
    unsigned weight_at = position_bits(&format), delay_at = weight_at + format.weight_bits;
    unsigned position_mask = (1U << weight_at) - 1, relative = sparse ? 0 : ~0U, previous = prefix;
    unsigned bits = synapse_bits(&format);
    for (const entry_row *row = rows, *end = rows + source->rows; row < end; row++) {
        unsigned position = (row->index - (previous & relative)) & position_mask;
        /* The chip rounds down, so the largest inhibitory field of a fractional format stands for one more.
         */
        unsigned field = (unsigned)(MIN(row->weight * scale >> shift, largest) & largest);
        put_bits(&out, position | field << weight_at | (unsigned)row->delay << delay_at, bits);
        previous = row->index;
    }
    return out;
}

static unsigned format_id(packed_lists *packed, const spk_format *format)
{
    for (unsigned i = 0; i < packed->format_count; i++)
        if (formats_equal(&packed->formats[i], format))
            return i + 1;
    assert(packed->format_count < SPK_MAX_FORMATS);
    packed->formats[packed->format_count] = *format;
    return ++packed->format_count;
}

bool packer_start(list_packer *packer, size_t list_count, pool *owner, packed_lists *packed)
{
    *packer = (list_packer){.owner = owner, .packed = packed};
    *packed = (packed_lists){.start = POOL_NEW(owner, uint32_t, list_count + 1)};
    if (!packed->start || !VEC_RESERVE(owner, &packer->words, list_count))
        return false;
    packed->words = packer->words.items;
    return true;
}

bool packer_add_list(list_packer *packer, const entry *entries, size_t count)
{
    uint64_t bits = entries_bits(entries, count), words = list_words(bits);
    if (packer->words.count + words > UINT32_MAX || !VEC_RESERVE(packer->owner, &packer->words, words))
        return false;
    uint64_t *first = packer->words.items + packer->words.count;
    first[words - 1] = 0; /* the closing count may reach into it */
    bit_writer out = {.word = first};
    for (size_t i = 0; i < count; i++)
        out = put_entry(out, &entries[i], format_id(packer->packed, &entries[i].format));
    *out.word = out.pending;
    assert((uint64_t)(out.word - first) * 64 + out.used == bits);

    packer->words.count += words;
    packer->packed->words = packer->words.items;
    packer->packed->start[++packer->list_count] = (uint32_t)packer->words.count;
    return true;
}
