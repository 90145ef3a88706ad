/* How much the neurons of a wiring fire, and where. */
#ifndef MAPPER_MODEL_ACTIVITY_H
#define MAPPER_MODEL_ACTIVITY_H

#include "mapper/model/wiring.h"

/* Sets the rate, row_rate, operations and activity of every node. False if there is no memory. */
bool measure_activity(wiring *wires);

/* The mean rate of some rows, columns or channels, divided by that of the population. */
static inline double node_activity(const node *at, int axis, uint32_t first, uint32_t count)
{
    const double *before = at->activity[axis];
    return before ? (before[first + count] - before[first]) / count : 1;
}

#endif
