/* Choosing the factor by which one population's numbers are multiplied before they are rounded. */
#ifndef QUANTISE_SCALE_H
#define QUANTISE_SCALE_H

#include <math.h>

#include "base/pool.h"
#include "network/array.h"

/* A population and the projections into it: the numbers that must keep their ratios. */
typedef struct scale_group {
    spk_population_spec *population;
    VEC(spk_projection_spec *) inputs;
    double *biases; /* with their exponents applied */
    size_t bias_count;
    double largest_weight, largest_threshold, largest_bias; /* magnitudes */
    bool whole;                                             /* all of them are integers already */
} scale_group;

/* Finds the largest values, and refuses those that are no numbers. */
bool scale_measure(scale_group *group, spk_error *err);
double scale_choose(const scale_group *group, int32_t weight_limit, bool keep_integers);

static inline double weight_unit(const spk_projection_spec *input)
{
    return ldexp(1, input->weight_exp);
}

#endif
