/* Finding how many cores the loose neurons need: the secant method, within a bracket. */
#ifndef MAPPER_PLAN_BRACKET_H
#define MAPPER_PLAN_BRACKET_H

#include "mapper/plan/loose.h"

/* How a counted plan stands. */
typedef struct standing {
    uint32_t loose_cores;
    uint32_t strained_cores, overfull_cores; /* the latter are surely too full */
    double load, excess;                     /* of the loose neurons, in cores */
    bool fits;                               /* as a whole, though single cores may not */
    double expected_cores;                   /* once it has been relieved */
    double messages;
} standing;

standing standing_of(const plan *of);

typedef struct bracket {
    uint32_t too_few, plenty;
    uint32_t rough_cores; /* these two are from before clustering began */
    double rough_load;
    standing last;
    double gain, margin;
    int cuts, cuts_since_fit;
    bool only_rises;
} bracket;

/* With only_rises, the first cut that fits will do. */
bracket bracket_open(bool only_rises);

/* Sets the weights and the mode of the next cut. Returns true instead, and goes back to the best cut, if
 * another would be no better. */
bool bracket_narrow(bracket *known, loose_cut *loose, const plan *tried, const fanout *sent,
                    const standing *found);

#endif
