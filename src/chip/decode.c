#include "chip/decode.h"

#include "base/error.h"
#include "base/numbers.h"

/* At least the next 32 bits, as far as the memory has them. */
static inline uint64_t peek(const spk_core *core, uint64_t position)
{
    uint64_t word = position / WORD_BITS, next = MIN(word + 1, core->word_count - 1U);
    unsigned bit = position % WORD_BITS;
    return core->memory[word] >> bit | core->memory[next] << 1 << (WORD_BITS - 1 - bit);
}

static inline uint32_t low_bits(uint64_t bits, unsigned count)
{
    return (uint32_t)bits & ((1U << count) - 1);
}

bool decode_start(list_decoder *decoder, const spk_core *core, uint32_t word, uint32_t length, spk_error *err)
{
    uint64_t end = (uint64_t)word + length;
    if (end > core->word_count)
        return fail_input(err, "word %u: a list of %u words is past the %u words in use", word, length,
                          core->word_count);
    *decoder = (list_decoder){.core = core, .position = (uint64_t)word * WORD_BITS, .end = end * WORD_BITS};
    return true;
}

static bool fail_entry(const decoded_entry *entry, spk_error *err)
{
    return fail_within(err, "word %u, bit %u: ", entry->word, entry->bit);
}

static bool has_room(const list_decoder *decoder, uint32_t bits, spk_error *err)
{
    return decoder->position + bits <= decoder->end ||
           fail_input(err, "the list does not end before word %u", (unsigned)(decoder->end / WORD_BITS));
}

/* Succeeds only if the whole entry is inside the list's words. */
static bool read_header(const list_decoder *decoder, decoded_entry *entry, spk_error *err)
{
    if (!has_room(decoder, COUNT_BITS, err))
        return false;
    const spk_core *core = decoder->core;
    uint64_t header = peek(core, decoder->position);
    entry->count = low_bits(header, COUNT_BITS);
    if (entry->count == 0)
        return true;
    if (entry->count > SPK_MAX_ENTRY_SYNAPSES)
        return fail_input(err, "an entry of %u synapses is over the limit of %d", entry->count,
                          SPK_MAX_ENTRY_SYNAPSES);
    if (!has_room(decoder, COUNT_BITS + FORMAT_ID_BITS, err))
        return false;
    entry->format_id = low_bits(header >> COUNT_BITS, FORMAT_ID_BITS);
    if (entry->format_id == 0 || entry->format_id > core->format_count)
        return fail_input(err, "an entry has format %u, but the core has %u formats, from 1 on",
                          entry->format_id, core->format_count);
    const spk_format *format = entry->format = &core->formats[entry->format_id - 1];
    unsigned prefix_bits = format->compression == SPK_SPARSE ? 0 : format->index_bits;
    entry->prefix = low_bits(header >> (COUNT_BITS + FORMAT_ID_BITS), prefix_bits);
    entry->bits += FORMAT_ID_BITS + prefix_bits + entry->count * synapse_bits(format);
    return has_room(decoder, entry->bits, err);
}

/* One loop without branches serves every format: what differs between them is in the masks and factors. */
static bool read_synapses(const spk_core *core, const decoded_entry *entry, uint64_t end,
                          decoded_synapse *restrict synapses, spk_error *err)
{
    const spk_format format = *entry->format;
    const uint32_t count = entry->count;
    const unsigned width = synapse_bits(&format), weight_at = position_bits(&format);
    const unsigned delay_at = weight_at + format.weight_bits;
    const bool mixed = format.sign == SPK_MIXED;
    const int32_t sign_bit = mixed << (format.weight_bits - 1);
    const int32_t scale = (format.sign == SPK_INHIBITORY ? -1 : 1) *
                          (1 << (8 - format.weight_bits + mixed + format.weight_exp + MAX_WEIGHT_EXP));
    const uint32_t carried = format.compression == SPK_SPARSE ? 0 : UINT32_MAX;
    const uint32_t step = format.compression == SPK_DENSE;

    uint64_t position = end - (uint64_t)count * width;
    if (format.compression == SPK_RUNLENGTH && low_bits(peek(core, position), weight_at) != 0)
        return fail_input(err, "the first skip of an entry is not 0");
    uint32_t index = entry->prefix - step;
    int32_t lowest = 0;
    for (uint32_t i = 0; i < count; i++, position += width) {
        uint64_t bits = peek(core, position);
        index = (index & carried) + low_bits(bits, weight_at) + step;
        int32_t field = ((int32_t)low_bits(bits >> weight_at, format.weight_bits) ^ sign_bit) - sign_bit;
        int32_t weight = field * scale >> MAX_WEIGHT_EXP;
        lowest = MIN(lowest, weight);
        synapses[i].compartment =
            (uint16_t)MIN(format.index_offset + index * (format.index_mult + 1U), UINT16_MAX);
        synapses[i].weight = (int16_t)weight;
        synapses[i].delay = (uint8_t)low_bits(bits >> delay_at, format.delay_bits);
    }
    return lowest >= -INT16_MAX || fail_input(err, "weight %d is under the limit of %d", lowest, -INT16_MAX);
}

bool decode_entry(list_decoder *decoder, decoded_entry *entry, decoded_synapse *synapses, spk_error *err)
{
    *entry = (decoded_entry){.word = (uint32_t)(decoder->position / WORD_BITS),
                             .bit = decoder->position % WORD_BITS,
                             .bits = COUNT_BITS};
    if (!read_header(decoder, entry, err))
        return fail_entry(entry, err);
    decoder->position += entry->bits;
    return entry->count == 0 || read_synapses(decoder->core, entry, decoder->position, synapses, err) ||
           fail_entry(entry, err);
}

void count_list_synapses(const spk_core *core, uint16_t *synapses_at)
{
    for (uint32_t word = 0; word < core->word_count; word++)
        synapses_at[word] = low_bits(core->memory[word], COUNT_BITS) ? NO_LIST : 0;
    for (uint32_t word = 0; word < core->word_count;) {
        uint32_t end = MIN(word + SPK_MAX_LIST_WORDS, core->word_count), synapses = 0;
        list_decoder decoder = {core, (uint64_t)word * WORD_BITS, (uint64_t)end * WORD_BITS};
        decoded_entry entry = {.bits = COUNT_BITS};
        bool sound;
        while ((sound = read_header(&decoder, &entry, NULL)) && entry.count) {
            synapses += entry.count;
            decoder.position += entry.bits;
            entry.bits = COUNT_BITS;
        }
        if (sound)
            synapses_at[word] = (uint16_t)synapses;
        word = (uint32_t)divide_up(decoder.position + COUNT_BITS, WORD_BITS);
    }
}

bool decode_list(const spk_core *core, uint32_t word, uint32_t length, decoded_list *list, spk_error *err)
{
    if (length > SPK_MAX_LIST_WORDS)
        return fail_input(err, "word %u: a list of %u words is over the limit of %d", word, length,
                          SPK_MAX_LIST_WORDS);
    list_decoder decoder;
    if (!decode_start(&decoder, core, word, length, err))
        return false;
    decoded_entry entry;
    list->count = 0;
    do {
        if (!decode_entry(&decoder, &entry, list->synapses + list->count, err))
            return false;
        list->count += entry.count;
    } while (entry.count);

    uint32_t reach = 0, delay = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        reach = MAX(reach, list->synapses[i].compartment + 1U);
        delay = MAX(delay, list->synapses[i].delay);
    }
    list->reach = reach;
    return delay <= longest_delay(core->delay_bits) ||
           fail_input(err, "word %u: the list has a delay of %u, over the core's limit of %u", word, delay,
                      longest_delay(core->delay_bits));
}

bool check_list_reach(const spk_core *core, uint32_t reach, uint32_t base, spk_error *err)
{
    uint32_t limit = compartments_of(core);
    return reach == 0 || base + reach <= limit ||
           fail_input(err, "the list names compartment %u, but the core has %u", base + reach - 1, limit);
}
