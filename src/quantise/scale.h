/* Choosing the factor by which one population's numbers are multiplied before they are rounded. */
#ifndef QUANTISE_SCALE_H
#define QUANTISE_SCALE_H

#include "quantise/scale_group.h"

enum { FEWEST_WEIGHT_BITS = 2, USUAL_WEIGHT_BITS = 8, MOST_WEIGHT_BITS = 16 };

typedef struct scale_choice {
    double scale;
    double largest_weight, largest_threshold, largest_bias; /* magnitudes, before scaling */
} scale_choice;

/* bits is 0 to take what the weights need. Folds the thresholds, unless a core holds them all and the weights
 * are exact without. Refuses weights that are no numbers, and a projection that rounding would ruin. */
bool scale_choose(scale_group *group, uint32_t bits, scale_choice *choice);

#endif
