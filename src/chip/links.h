/* The messages on each link of one chip's mesh. Routing is in dimension order: along x, then along y. */
#ifndef CHIP_LINKS_H
#define CHIP_LINKS_H

#include <synpack/timing.h>

#include "chip/board.h"
#include "chip/timing.h"

typedef enum direction { EAST, WEST, SOUTH, NORTH, DIRECTIONS } direction;

/* Those that leave one tile. A chip's links are one for each of its tiles. */
typedef struct tile_links {
    double messages[DIRECTIONS];
} tile_links;

static inline double hop_cost(const spk_event_costs *costs, direction heading)
{
    return heading == EAST || heading == WEST ? costs->hop_x : costs->hop_y;
}

spk_link link_from(const spk_chip *chip, uint32_t chip_index, uint32_t tile, direction heading);

/* Adds what one tile sends to each. */
void links_add(const spk_chip *chip, tile_links *links, uint32_t from_tile, const double *to_tile);

double links_longest_ns(const spk_chip *chip, const tile_links *links);

#endif
