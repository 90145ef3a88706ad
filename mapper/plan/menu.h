/* A tiled population's menu: the shapes that its boxes could have. */
#ifndef MAPPER_PLAN_MENU_H
#define MAPPER_PLAN_MENU_H

#include "mapper/plan/plan.h"

/* Priced on a box in the middle of its population, without its slots. */
typedef struct shape {
    box model;
    usage use;
} shape;

/* One of zeros is empty. */
typedef struct shape_menu {
    pool memory;
    VEC(shape) shapes;
} shape_menu;

/* For each footprint, a box's rows and columns, lists the most channels that fit a core and leave it the
 * headroom asked. `menus` are by population; the caller frees their pools. */
bool write_menus(const planner *shared, const prices *asked, shape_menu *menus, spk_error *err);

#endif
