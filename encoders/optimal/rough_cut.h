/* Cutting a sample of a core's lists into spans before there are formats: greedily, and each list under a few
 * decompositions. Each span nominates the formats that would suit it. */
#ifndef ENCODERS_OPTIMAL_ROUGH_CUT_H
#define ENCODERS_OPTIMAL_ROUGH_CUT_H

#include "encoders/optimal/sample.h"
#include "encoders/optimal/span.h"

/* One list under one decomposition. A list's cuts follow each other. */
typedef struct rough_cut {
    decomposition how;
    uint32_t first_span, end_span;
    uint32_t stands_for; /* so many of the core's lists */
    bool last_of_list;
} rough_cut;

/* A format, and the bits of all the spans that nominated it. */
typedef struct nominee {
    spk_format format;
    uint64_t bits;
} nominee;

enum { NOMINEE_SLOTS = 512 };

typedef struct rough_sample {
    VEC(span) spans;
    VEC(rough_cut) cuts;
    nominee nominees[NOMINEE_SLOTS]; /* a hash table; the free slots have no bits */
    size_t nominee_count;
} rough_sample;

/* NULL if memory runs out. */
rough_sample *cut_sample_roughly(const core_survey *core, pool *scratch);

#endif
