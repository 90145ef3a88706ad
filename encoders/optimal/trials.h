/* Encoding a list under one decomposition after another, and keeping the best result. */
#ifndef ENCODERS_OPTIMAL_TRIALS_H
#define ENCODERS_OPTIMAL_TRIALS_H

#include "encoders/optimal/cut.h"

/* A list's entries under one decomposition. */
typedef struct encoded_list {
    synapse *room; /* for the strands, into which the entries point */
    entry *entries;
    size_t count;
    uint64_t bits, rows;
    decomposition how;
} encoded_list;

typedef struct list_trials {
    palette *formats; /* NULL for any */
    const last_resort *resort;
    uint64_t padded_words; /* that the list takes anyway, since it is padded to one length with others */
    encoded_list best, next;
} list_trials;

/* For lists of up to `longest` synapses. False if memory runs out. */
bool trials_start(list_trials *trials, palette *formats, const last_resort *resort, size_t longest,
                  pool *owner);
/* Before each list. Of the last one's best result, only the decomposition stays. */
void trials_reset(list_trials *trials);

/* What is minimised: bits for a list alone, and whole words in a core. Ties go to fewer synapses. */
static inline uint64_t trials_size(const list_trials *trials, uint64_t bits)
{
    return trials->formats ? MAX(list_words(bits), trials->padded_words) : bits;
}

/* Keeps `next`, whose entries are written, if it is the best so far. Returns its bits. */
uint64_t trials_keep_best(list_trials *trials, size_t entry_count);
/* Encodes the list, and then does the same. UINT32_MAX if the formats cannot hold it. */
uint64_t trials_run(list_trials *trials, synapse_list list, decomposition how);

#endif
