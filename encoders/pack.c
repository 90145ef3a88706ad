#include "encoders/pack.h"

#include <assert.h>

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

    enum { FRACTION = MAX_WEIGHT_EXP }; /* bits, so that no shift is negative */
    int scale = format.sign == SPK_INHIBITORY ? -(1 << FRACTION) : 1 << FRACTION;
    int shift = format_shift(&format) + FRACTION, largest = (1 << format.weight_bits) - 1;
    unsigned weight_at = position_bits(&format), delay_at = weight_at + format.weight_bits;
    unsigned position_mask = (1U << weight_at) - 1, relative = sparse ? 0 : ~0U, previous = prefix;
    unsigned bits = synapse_bits(&format);
    for (const entry_row *row = rows, *end = rows + source->rows; row < end; row++) {
        unsigned position = (row->index - (previous & relative)) & position_mask;
        /* With a negative shift the chip rounds down, so an inhibitory weight can be one past the largest
         * field. */
        unsigned field = (unsigned)(MIN(row->weight * scale >> shift, largest) & largest);
        put_bits(&out, position | field << weight_at | (unsigned)row->delay << delay_at, bits);
        previous = row->index;
    }
    return out;
}

static unsigned format_id(list_packer *packer, const entry *source)
{
    packed_lists *packed = packer->packed;
    for (unsigned i = 0; i < packed->format_count; i++)
        if (formats_equal(&packed->formats[i], &source->format) &&
            packer->soft_reset[i] == source->soft_reset)
            return i + 1;
    assert(packed->format_count < SPK_MAX_FORMATS);
    packed->formats[packed->format_count] = source->format;
    packer->soft_reset[packed->format_count] = source->soft_reset;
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

static bool pack_list(void *context, const entry *entries, size_t count)
{
    list_packer *packer = context;
    uint64_t bits = entries_bits(entries, count), words = list_words(bits);
    if (packer->words.count + words > UINT32_MAX || !VEC_RESERVE(packer->owner, &packer->words, words))
        return false;
    uint64_t *first = packer->words.items + packer->words.count;
    first[words - 1] = 0; /* the closing count may reach into it */
    bit_writer out = {.word = first};
    for (size_t i = 0; i < count; i++)
        out = put_entry(out, &entries[i], format_id(packer, &entries[i]));
    *out.word = out.pending;
    assert((uint64_t)(out.word - first) * 64 + out.used == bits);

    packer->words.count += words;
    packer->packed->words = packer->words.items;
    packer->packed->start[++packer->list_count] = (uint32_t)packer->words.count;
    return true;
}

entry_sink packer_sink(list_packer *packer)
{
    return (entry_sink){pack_list, packer};
}
