/* A run of trials with one chance each, at the cost of its successes: the gaps between them are geometric.
 * Batagelj and Brandes (2005) draw random graphs this way. */
#ifndef DRAW_TRIALS_H
#define DRAW_TRIALS_H

#include <math.h>

#include "base/numbers.h"

typedef struct trials {
    double gap_scale;
    uint32_t next, end;
} trials;

/* The chance is above 0. */
static inline trials trials_of(uint32_t first, uint32_t end, double chance)
{
    return (trials){chance < 1 ? 1 / log1p(-chance) : 0, first, end};
}

/* False once there is no further success. */
static inline bool trials_next(trials *run, rng *generator, uint32_t *success)
{
    double gap = log(rng_unit(generator)) * run->gap_scale;
    if (!(gap < run->end - run->next))
        return false;
    *success = run->next + (uint32_t)gap;
    run->next = *success + 1;
    return true;
}

#endif
