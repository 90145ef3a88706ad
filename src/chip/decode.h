/* Decoding packed lists. The bits may be anything; the core's formats must be legal, as a loaded core's are.
 * Only the core's formats, memory and delay_bits are used. Errors name the word, and leave the core to the
 * caller. */
#ifndef CHIP_DECODE_H
#define CHIP_DECODE_H

#include "chip/chip.h"

enum { WORD_BITS = 64 };

/* No list of SPK_MAX_LIST_WORDS holds more: a synapse takes a bit or more. */
enum { MAX_LIST_SYNAPSES = SPK_MAX_LIST_WORDS * 64 };

typedef struct decoded_synapse {
    uint16_t compartment; /* before the axon's base is added */
    int16_t weight;       /* may be 0 */
    uint8_t delay;
} decoded_synapse;

typedef struct decoded_entry {
    uint32_t count;     /* 0 for the count that closes the list, which has no format */
    uint32_t word, bit; /* where it starts in the core's memory */
    uint32_t bits;      /* with its header */
    uint32_t format_id;
    const spk_format *format;
    uint32_t prefix; /* 0 if SPARSE */
} decoded_entry;

typedef struct list_decoder {
    const spk_core *core;
    uint64_t position, end; /* bits of the core's memory */
} list_decoder;

/* The word at which the list of this atom starts. */
static inline uint32_t list_word(const spk_input_axon *axon, uint32_t atom)
{
    return axon->ptr + atom * axon->length;
}

/* The bits that say where each synapse of a format goes: its index, its skip, or none. */
static inline unsigned position_bits(const spk_format *format)
{
    if (format->compression == SPK_DENSE)
        return 0;
    return format->compression == SPK_SPARSE ? format->index_bits : format->skip_bits;
}

static inline unsigned synapse_bits(const spk_format *format)
{
    return position_bits(format) + format->weight_bits + format->delay_bits;
}

/* The bit of the core's memory at which one synapse of an entry starts. */
static inline uint32_t synapse_position(const decoded_entry *entry, uint32_t place)
{
    uint32_t end = entry->word * WORD_BITS + entry->bit + entry->bits;
    return end - (entry->count - place) * synapse_bits(entry->format);
}

/* Starts on the list in `length` words from `word` on. Fails if they are not all in the core's memory. */
bool decode_start(list_decoder *decoder, const spk_core *core, uint32_t word, uint32_t length,
                  spk_error *err);

/* The next entry and its synapses, of which there are at most SPK_MAX_ENTRY_SYNAPSES. */
bool decode_entry(list_decoder *decoder, decoded_entry *entry, decoded_synapse *synapses, spk_error *err);

enum { NO_LIST = UINT16_MAX };

/* For each word of the memory, the synapses of the list that starts there, or NO_LIST. It reads only the
 * entries' headers, from the first word on. */
void count_list_synapses(const spk_core *core, uint16_t *synapses_at);

typedef struct decoded_list {
    uint32_t count;
    uint32_t reach; /* one more than the highest compartment; 0 if there is none */
    decoded_synapse synapses[MAX_LIST_SYNAPSES];
} decoded_list;

/* A whole list of at most SPK_MAX_LIST_WORDS. Also refuses a delay that is too long for the core. */
bool decode_list(const spk_core *core, uint32_t word, uint32_t length, decoded_list *list, spk_error *err);

/* Refuses a list of this reach if, from this base, it names a compartment past the core's last. */
bool check_list_reach(const spk_core *core, uint32_t reach, uint32_t base, spk_error *err);

#endif
