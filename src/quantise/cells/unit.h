/* Choosing the integers that a population of cells counts in.
 *
 * Weights become multiples of one grain. It is the coarsest that changes no projection noticeably, since
 * fewer bits take fewer cores. A grain is then a power of two of the chip's units, which costs no bits: more
 * units make the decays' truncation matter less, and fewer leave more room before a sum wraps. */
#ifndef QUANTISE_CELLS_UNIT_H
#define QUANTISE_CELLS_UNIT_H

#include "quantise/cells/dynamics.h"

typedef struct cell_unit {
    double grain; /* in spans */
    int32_t units_per_grain;
    int32_t threshold; /* units per span */
} cell_unit;

/* The group's gains must turn weights into spans. bits is 0 to take what the weights need. */
bool choose_unit(const cell_group *cells, uint32_t bits, cell_unit *unit);

#endif
