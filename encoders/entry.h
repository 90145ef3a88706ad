/* Entries, which are what every encoder makes: it says only where to cut a list, and in which formats. */
#ifndef ENCODERS_ENTRY_H
#define ENCODERS_ENTRY_H

#include "encoders/format.h"

/* Synapses by ascending compartment, all of which the format can name and hold. */
typedef struct entry {
    const synapse *synapses;
    uint8_t count;
    uint8_t rows; /* with the fillers: synapses of weight 0 that bridge gaps beyond the format's reach */
    spk_format format;
    bool soft_reset;
} entry;

typedef struct entry_row {
    uint16_t index; /* before the format's offset and multiplier */
    int16_t weight;
    uint8_t delay;
    bool filler;
} entry_row;

/* The synapses as they are stored, with the fillers: source->rows of them. */
void entry_rows(const entry *source, entry_row *rows);

uint64_t entries_bits(const entry *entries, size_t count);

/* Takes the entries of each list in turn; they last only for the call. False if memory runs out. */
typedef struct entry_sink {
    bool (*take)(void *context, const entry *entries, size_t count);
    void *context;
} entry_sink;

/* The entries of several lists. One of zeros has none. */
typedef struct entry_table {
    VEC(entry) entries;
    VEC(size_t) ends; /* by list */
} entry_table;

/* Closes a list with the entries that were added since the last. False if memory runs out. */
bool entry_table_end_list(entry_table *table, pool *owner);
uint64_t entry_table_words(const entry_table *table);
/* Gives the sink each list in turn. */
bool entry_table_pour(const entry_table *table, entry_sink sink);

#endif
