/* The fixed neurons of a tiled population, as boxes. Those cannot be cut or moved, so where memory is short
 * they split their taps. */
#ifndef MAPPER_PLAN_FIXED_BOXES_H
#define MAPPER_PLAN_FIXED_BOXES_H

#include "mapper/plan/plan.h"

typedef VEC(box) box_list;

/* Replaces the list by boxes that cover one layer of the cell, each fixed to one core or free.
 * False if `owner` runs out. */
bool fixed_cut_cell(const plan *of, const box *cell, pool *owner, box_list *boxes);

void seat_fixed_boxes(plan *into);

bool fixed_boxes_can_split(const plan *of, const core_plan *core);
/* Saves so many words if it can. The caller sums the core again. */
void split_fixed_boxes(plan *of, const core_plan *core, double words);

#endif
