/* The messages on each link of one chip's mesh. They go along x, then along y. */
#ifndef CHIP_LINKS_H
#define CHIP_LINKS_H

#include <synpack/timing.h>

#include "chip/chip.h"
#include "chip/timing.h"

enum { MESH_TILES = MESH_WIDTH * MESH_HEIGHT };

typedef enum direction { EAST, WEST, SOUTH, NORTH, DIRECTIONS } direction;

typedef struct chip_links {
    double messages[MESH_WIDTH][MESH_HEIGHT][DIRECTIONS]; /* by the tile that they leave */
} chip_links;

static inline double hop_cost(const event_costs *costs, direction heading)
{
    return heading == EAST || heading == WEST ? costs->hop_x : costs->hop_y;
}

spk_link link_from(uint32_t chip, int x, int y, direction heading);

/* Adds what one core sends to each tile. */
void links_add(chip_links *links, unsigned from_core, const double to_tile[MESH_TILES]);

double links_longest_ns(const chip_links *links);

#endif
