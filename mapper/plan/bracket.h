/* Finding how many cores the loose neurons need: the secant method, within a bracket. */
#ifndef MAPPER_PLAN_BRACKET_H
#define MAPPER_PLAN_BRACKET_H

#include "mapper/plan/loose.h"

/* How a counted plan stands. */
typedef struct standing {
    uint32_t loose_cores, overfull_cores;
    double load, excess;   /* of the loose neurons, in cores */
    bool fits;             /* as a whole, though single cores may not */
    double expected_cores; /* once it has been relieved */
    double messages;
} standing;

standing standing_of(const plan *of);

typedef struct bracket {
    uint32_t too_few, plenty;
    uint32_t rough_cores; /* that fit before clustering began */
    standing last;
    double gain, margin;
    int cuts, cuts_since_fit;
} bracket;

bracket bracket_open(void);

/* Sets the weights and the mode of the next cut. Returns whether that would be no better than this one. */
bool bracket_narrow(bracket *known, loose_cut *loose, const plan *tried, const fanout *sent,
                    const standing *found);

#endif
