/* A population of cells, and the projections into it, as the chip's integers. */
#ifndef QUANTISE_CELLS_CELLS_H
#define QUANTISE_CELLS_CELLS_H

#include "quantise/scale_group.h"

/* Rewrites the group's specs, and notes what became of each value. bits is 0 to take what the weights need. A
 * failure names the population or projection. */
bool quantise_cells(scale_group *group, size_t index, uint32_t bits, recorded_population *kept);

/* For a population without cells in a model whose delays are in ms. */
bool quantise_delays(const scale_group *group);

#endif
