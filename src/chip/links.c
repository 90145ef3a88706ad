#include "chip/links.h"

#include "base/numbers.h"

spk_link link_from(uint32_t chip, int x, int y, direction heading)
{
    return (spk_link){.chip = chip,
                      .from_x = x,
                      .from_y = y,
                      .to_x = x + (heading == EAST) - (heading == WEST),
                      .to_y = y + (heading == SOUTH) - (heading == NORTH)};
}

/* Returns all that goes to this column. */
static double add_column(chip_links *links, int x, int from_y, const double *to_tile)
{
    const double *to_row = to_tile + (size_t)x * MESH_HEIGHT;
    double south = 0, north = 0;
    for (int y = MESH_HEIGHT - 1; y > from_y; y--)
        links->messages[x][y - 1][SOUTH] += south += to_row[y];
    for (int y = 0; y < from_y; y++)
        links->messages[x][y + 1][NORTH] += north += to_row[y];
    return south + north + to_row[from_y];
}

/* A link carries all that goes beyond it, so the sums run from the edges inwards. */
void links_add(chip_links *links, unsigned from_core, const double to_tile[MESH_TILES])
{
    const int from_x = tile_x(from_core), from_y = tile_y(from_core);
    double east = 0, west = 0;
    for (int x = MESH_WIDTH - 1; x > from_x; x--)
        links->messages[x - 1][from_y][EAST] += east += add_column(links, x, from_y, to_tile);
    for (int x = 0; x < from_x; x++)
        links->messages[x + 1][from_y][WEST] += west += add_column(links, x, from_y, to_tile);
    add_column(links, from_x, from_y, to_tile);
}

double links_longest_ns(const chip_links *links)
{
    double longest = 0;
    for (int x = 0; x < MESH_WIDTH; x++)
        for (int y = 0; y < MESH_HEIGHT; y++)
            for (direction way = 0; way < DIRECTIONS; way++)
                longest = MAX(longest, links->messages[x][y][way] * hop_cost(&EVENT_NS, way));
    return longest;
}
