/* Where a population's neurons are: at their positions, or else on the grid of its shape. */
#ifndef DRAW_PLACES_H
#define DRAW_PLACES_H

#include <synpack/model.h>

#include "network/network.h"

typedef struct place {
    double at[SPK_MAX_DIMENSIONS]; /* axes that it lacks are 0 */
} place;

typedef struct places {
    const population *pop;
    const spk_array *positions; /* NULL on a grid */
    uint32_t dimensions;
    uint32_t rows, columns; /* of a grid */
    double spacing;         /* 0 if it was left open */
} places;

/* Checks the spec's positions, which have been drawn, or its spacing. */
bool places_of(places *result, const spk_population_spec *spec, const population *pop, spk_error *err);
/* Checks that a distance between the two has one meaning. */
bool places_check_alike(const places *a, const places *b, spk_error *err);
place place_of_neuron(const places *all, uint32_t neuron);

#endif
