/* Choosing a core's formats, and the plans that go with them. */
#ifndef ENCODERS_OPTIMAL_CHOOSE_H
#define ENCODERS_OPTIMAL_CHOOSE_H

#include "encoders/optimal/sample.h"

enum { MAX_CHOSEN_PLANS = 12 };

typedef struct selection {
    spk_format formats[SPK_MAX_FORMATS]; /* they serve the last resort */
    plan plans[MAX_CHOSEN_PLANS];
    size_t format_count, plan_count;
} selection;

/* max_formats is at least the last resort's count. False if memory runs out. */
bool choose_formats(const survey *core, unsigned max_formats, pool *scratch, selection *chosen);

#endif
