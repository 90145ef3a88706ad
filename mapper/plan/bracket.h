/* Finding how many cores the loose neurons need, by the secant method, with bisection as a safeguard. Each
 * try is a cut and a count. The root is where the counted load equals the number of cores. */
#ifndef MAPPER_PLAN_BRACKET_H
#define MAPPER_PLAN_BRACKET_H

#include "mapper/plan/loose.h"

/* A plan's standing is what its count says of it: how full it is, and how many cores it will end with. */
typedef struct standing {
    uint32_t loose_cores;
    uint32_t strained_cores, overfull_cores; /* with a loose_load above 1; of those, surely too full */
    double load, excess;                     /* the sum of loose_load, and of what is above 1 */
    bool fits;                               /* as a whole, though single cores may not */
    double expected_cores;                   /* once its excess has been moved to new cores */
    double messages;
} standing;

standing standing_of(const plan *of);

/* What the cuts so far have shown. */
typedef struct bracket {
    uint32_t too_few, plenty; /* the most cores that were too few, and the fewest that fitted */
    uint32_t rough_cores;     /* these two are from before clustering began */
    standing rough;
    standing last;
    double gain;   /* weights grow by this power of the mean load */
    double margin; /* the share that is added to each weight */
    int cuts, cuts_since_fit;
    bool has_fitted; /* if only unevenly */
    bool ungrouped;  /* groups have proved futile */
    bool only_rises;
} bracket;

/* With only_rises, the first cut that fits will do. */
bracket bracket_open(bool only_rises);

/* Sets the weights and the mode of the next cut. Returns true instead, and goes back to the best cut, if
 * another would be no better. */
bool bracket_narrow(bracket *known, loose_cut *loose, const plan *tried, const fanout *sent,
                    const standing *found);

#endif
