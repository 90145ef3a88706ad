/* A rough encoding of a sample of a core's lists: each under a few plans, cut by rule of thumb. */
#ifndef ENCODERS_OPTIMAL_ROUGH_CUT_H
#define ENCODERS_OPTIMAL_ROUGH_CUT_H

#include "encoders/optimal/sample.h"
#include "encoders/optimal/span.h"

/* One list under one plan. */
typedef struct draft {
    plan plan;
    uint32_t first_span, end_span;
    uint32_t weight; /* the lists that it stands for */
    bool last_of_list;
} draft;

/* A format that would suit some spans, and their bits in it. */
typedef struct wish {
    spk_format format;
    uint64_t merit;
} wish;

enum { WISH_SLOTS = 512 };

typedef struct sketch {
    VEC(span) spans;
    VEC(draft) drafts;
    wish wishes[WISH_SLOTS]; /* a hash table; the free slots have no merit */
    size_t wish_count;
} sketch;

/* NULL if memory runs out. */
sketch *sketch_core(const survey *core, pool *scratch);

#endif
