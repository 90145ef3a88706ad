#include "chip/links.h"

#include "base/numbers.h"

spk_link link_from(const spk_chip *chip, uint32_t chip_index, uint32_t tile, direction heading)
{
    int x = tile_x(chip, tile), y = tile_y(chip, tile);
    return (spk_link){.chip = chip_index,
                      .from_x = x,
                      .from_y = y,
                      .to_x = x + (heading == EAST) - (heading == WEST),
                      .to_y = y + (heading == SOUTH) - (heading == NORTH)};
}

/* Returns all that goes to this column. */
static double add_column(tile_links *column, int height, int from_y, const double *to_row)
{
    double south = 0, north = 0;
    for (int y = height - 1; y > from_y; y--)
        column[y - 1].messages[SOUTH] += south += to_row[y];
    for (int y = 0; y < from_y; y++)
        column[y + 1].messages[NORTH] += north += to_row[y];
    return south + north + to_row[from_y];
}

/* A link carries all that goes beyond it, so the sums run from the edges inwards. */
void links_add(const spk_chip *chip, tile_links *links, uint32_t from_tile, const double *to_tile)
{
    const int height = (int)chip->mesh_height, from_y = tile_y(chip, from_tile),
              own = (int)from_tile - from_y;
    double east = 0, west = 0;
    for (int top = (int)chip_tiles(chip) - height; top > own; top -= height)
        links[top - height + from_y].messages[EAST] += east +=
            add_column(links + top, height, from_y, to_tile + top);
    for (int top = 0; top < own; top += height)
        links[top + height + from_y].messages[WEST] += west +=
            add_column(links + top, height, from_y, to_tile + top);
    add_column(links + own, height, from_y, to_tile + own);
}

double links_longest_ns(const spk_chip *chip, const tile_links *links)
{
    double longest = 0;
    for (uint32_t tile = 0; tile < chip_tiles(chip); tile++)
        for (direction way = 0; way < DIRECTIONS; way++)
            longest = MAX(longest, links[tile].messages[way] * hop_cost(&chip->ns, way));
    return longest;
}
