/* Choosing the shape of each tiled population's boxes. */
#ifndef MAPPER_PLAN_SHAPES_H
#define MAPPER_PLAN_SHAPES_H

#include "mapper/plan/menu.h"

typedef struct shape_choice {
    uint64_t hash;
    double cores; /* a forecast: the boxes' compartments, and the gaps that no light box could fill */
    double time;  /* that all boxes take to receive */
    /* What the boxes that are packed last take of each resource, for a core's worth of compartments. */
    double filler[SUMMED];
} shape_choice;

/* Sets the plan's shapes and pixel_atoms to those that cost least at its prices. */
shape_choice choose_shapes(plan *into, const shape_menu *menus);

/* Takes the shapes of `model`, and gives the plan a piece without a core for each cell. */
void cut_cells(plan *into, const plan *model);

#endif
