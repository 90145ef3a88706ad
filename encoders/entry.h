/* The entry builder. Every encoder only says where to cut and in which format; the bits are written here. */
#ifndef ENCODERS_ENTRY_H
#define ENCODERS_ENTRY_H

#include "encoders/format.h"

/* Synapses by ascending compartment, all of which the format can name and hold. */
typedef struct entry {
    const synapse *synapses;
    uint8_t count;
    uint8_t rows; /* with the fillers: synapses of weight 0 that bridge gaps beyond the format's reach */
    spk_format format;
} entry;

typedef struct entry_row {
    uint16_t index; /* before the format's offset and multiplier */
    int16_t weight;
    uint8_t delay;
    bool filler;
} entry_row;

/* Sets entry->rows of them. */
void entry_rows(const entry *source, entry_row *rows);

void entries_reverse(entry *entries, size_t count);
uint64_t entries_bits(const entry *entries, size_t count);

/* Gathers packed lists. A format gets its id when it is first used. */
typedef struct list_packer {
    pool *owner;
    packed_lists *packed;
    VEC(uint64_t) words;
    size_t list_count;
} list_packer;

/* Both are false if memory runs out. */
bool packer_start(list_packer *packer, size_t list_count, pool *owner, packed_lists *packed);
/* The lists of one packer use at most SPK_MAX_FORMATS formats. */
bool packer_add_list(list_packer *packer, const entry *entries, size_t count);

#endif
