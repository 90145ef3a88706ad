/* Choosing the shape of each tiled population's boxes. */
#ifndef MAPPER_PLAN_TILE_H
#define MAPPER_PLAN_TILE_H

#include "mapper/plan/plan.h"

typedef struct tile_menu {
    pool memory;
    VEC(struct tile_option) options;
    size_t chosen;
} tile_menu;

/* Lists the shapes worth a thought, by population. The caller frees each menu's pool. */
bool tile_menus(const planner *shared, tile_menu *menus, spk_error *err);

/* Chooses the shapes with the fewest messages, where all that fills a core but its compartments counts as
 * `price` messages; at a price of 0, so do empty compartments. Sets the plan's addresses and outflows to
 * suit. Returns a hash of the choice. */
uint64_t tile_choose(plan *into, tile_menu *menus, double price);

/* Appends the boxes of the chosen shapes. */
void tile_cut(plan *of, const tile_menu *menus, piece_list *boxes);

#endif
