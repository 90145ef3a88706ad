/* A population's decays as integers, and as few pairs of them as were asked for. */
#ifndef QUANTISE_DECAYS_H
#define QUANTISE_DECAYS_H

#include "quantise/scale_group.h"

/* Values stay doubles, so that the builder can name one that is out of range. */
bool round_decays(scale_group *group);

#endif
