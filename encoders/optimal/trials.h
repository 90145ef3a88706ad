/* Trying plans on a list, and keeping the best. */
#ifndef ENCODERS_OPTIMAL_TRIALS_H
#define ENCODERS_OPTIMAL_TRIALS_H

#include "encoders/optimal/cut.h"

/* A list under one plan. */
typedef struct attempt {
    synapse *room;
    entry *entries;
    size_t count;
    uint64_t bits, rows;
    plan plan;
} attempt;

typedef struct search {
    palette *formats; /* NULL for any */
    const last_resort *resort;
    uint64_t allowance; /* words that the list takes anyway */
    attempt best, next;
} search;

/* For lists of up to `longest` synapses, with these formats or, if NULL, with any. False if memory runs out.
 */
bool search_start(search *s, palette *formats, const last_resort *resort, size_t longest, pool *owner);
void search_forget(search *s);

/* In a core only whole words count, so spare bits go to fewer synapses. */
static inline uint64_t search_size(const search *s, uint64_t bits)
{
    return s->formats ? MAX(list_words(bits), s->allowance) : bits;
}

/* Keeps the next attempt, whose entries are written, if it is the best so far. Returns its bits. */
uint64_t search_judge(search *s, size_t entry_count);
/* The same for a plan: UINT32_MAX if the formats cannot hold it. */
uint64_t search_try(search *s, synapse_list list, plan how);

#endif
