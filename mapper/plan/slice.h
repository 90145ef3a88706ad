/* Fitting a piece, or the best portion of it, into what a core has left. */
#ifndef MAPPER_PLAN_SLICE_H
#define MAPPER_PLAN_SLICE_H

#include "mapper/plan/plan.h"

typedef struct portion {
    piece taken, rest[AXES];
    uint32_t rest_count;
} portion;

/* A core that a piece is tried on. It may be a stand-in with other capacities than the plan's own. */
typedef struct vacancy {
    const core_plan *core;
    uint32_t chip;
    bool keeps_headroom, may_split; /* see `prices`; the piece may split its taps to fit */
} vacancy;

/* Sets the piece's slots and `use`. */
void piece_measure(const plan *of, uint32_t chip, piece *item);

/* If it does, the piece is measured for that core. */
bool piece_fits(const plan *of, vacancy room, piece *item);

/* False if not one neuron fits, though an empty core always takes one. */
bool find_portion(const plan *of, vacancy room, const piece *whole, portion *found);

/* Replaces a piece by what was taken of it. The rest becomes the plan's last pieces, without cores. */
bool split_piece(plan *of, uint32_t index, const portion *cut);

#endif
