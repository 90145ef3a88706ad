/* A quick guess at what each plan makes of a list, so that only the promising ones are tried. */
#ifndef ENCODERS_OPTIMAL_ESTIMATE_H
#define ENCODERS_OPTIMAL_ESTIMATE_H

#include "encoders/optimal/decompose.h"

/* Where a list's synapses lie when it is dealt out by a stride. */
typedef struct spacing {
    uint32_t strands;
    uint32_t extent; /* the indices that they span, without the longest gaps */
    uint32_t index_bits;
    uint32_t shape;    /* the cheapest one for all the synapses */
    uint32_t overhead; /* the bits that are neither weights nor delays, in that shape */
} spacing;

spacing spacing_of(const spk_chip *chip, synapse_list list, unsigned stride, unsigned payload_bits);

/* Counts of a list's synapses. */
typedef struct census {
    const spk_chip *chip;
    const last_resort *resort;
    synapse_list list;
    demand needs;
    uint32_t negative, delayed;
    uint32_t large[18]; /* by bit: those whose magnitude reaches it */
    uint32_t fine[3];   /* by n: those with one of the n lowest bits that any weight has */
    spacing spacings[MAX_STRIDE + 1];
    uint32_t strides_known;
} census;

/* The list is not empty. */
void census_take(census *counts, const spk_chip *chip, const last_resort *resort, synapse_list list);

enum { HOPELESS = 1 << 30 };

/* In bits, with the best formats for it. HOPELESS if the plan makes no sense for the list. */
uint32_t estimate_plan(census *counts, plan how);

typedef struct guess {
    plan plan;
    uint32_t bits;
    uint32_t place; /* for the caller's own use */
} guess;

/* Keeps up to `most` guesses, the cheapest first. Returns their new number. */
size_t keep_guess(guess *guesses, size_t count, size_t most, guess next);

/* The most promising of all plans whose body has this stride. */
size_t guess_plans(census *counts, unsigned stride, guess *guesses, size_t most);

#endif
