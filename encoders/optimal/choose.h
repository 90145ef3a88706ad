/* Choosing a core's formats, and the decompositions that go with them. */
#ifndef ENCODERS_OPTIMAL_CHOOSE_H
#define ENCODERS_OPTIMAL_CHOOSE_H

#include "encoders/optimal/estimate.h"
#include "encoders/optimal/sample.h"

typedef struct core_repertoire {
    spk_format formats[SPK_MAX_FORMATS]; /* enough for the last resort, at least */
    decomposition decompositions[MAX_RANKED];
    size_t format_count, decomposition_count;
} core_repertoire;

/* max_formats is at least the last resort's count. False if memory runs out. */
bool choose_formats(const core_survey *core, unsigned max_formats, pool *scratch, core_repertoire *chosen);

#endif
