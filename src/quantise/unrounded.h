/* A population's parameters once they are scaled, and before they are rounded. */
#ifndef QUANTISE_UNROUNDED_H
#define QUANTISE_UNROUNDED_H

#include "quantise/scale_group.h"

/* In the record's memory. NULL if there is none. */
unrounded *record_neurons(const scale_group *group, double scale);

#endif
