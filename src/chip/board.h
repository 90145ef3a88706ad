/* The cores of a board: so many on the mesh of each chip, less the dead ones. The chip is a checked copy. */
#ifndef CHIP_BOARD_H
#define CHIP_BOARD_H

#include "chip/chip.h"

enum { MOST_CHIPS = 1 << 14 };

static inline uint32_t chip_tiles(const spk_chip *chip)
{
    return chip->mesh_width * chip->mesh_height;
}

/* With the dead ones. */
static inline uint32_t chip_cores(const spk_chip *chip)
{
    return chip_tiles(chip) * chip->cores_per_tile;
}

static inline uint32_t tile_of(const spk_chip *chip, uint32_t core)
{
    return core / chip->cores_per_tile;
}

static inline int tile_x(const spk_chip *chip, uint32_t tile)
{
    return (int)(tile / chip->mesh_height);
}

static inline int tile_y(const spk_chip *chip, uint32_t tile)
{
    return (int)(tile % chip->mesh_height);
}

static inline unsigned mesh_hops(const spk_chip *chip, uint32_t from_core, uint32_t to_core)
{
    uint32_t from = tile_of(chip, from_core), to = tile_of(chip, to_core);
    return (unsigned)(abs(tile_x(chip, from) - tile_x(chip, to)) +
                      abs(tile_y(chip, from) - tile_y(chip, to)));
}

int compare_sites(const void *left, const void *right);
bool site_is_dead(const spk_chip *chip, spk_site site);

/* On the first so many chips. */
uint32_t board_live_cores(const spk_chip *chip, uint32_t chips);

static inline uint32_t chip_live_cores(const spk_chip *chip, uint32_t index)
{
    return board_live_cores(chip, index + 1) - board_live_cores(chip, index);
}

/* The live core of this number, counted from 0 across the chips. */
spk_site board_live_site(const spk_chip *chip, uint32_t number);

/* The live cores of as many whole chips as have at most so many. */
static inline uint32_t board_whole_chip_cores(const spk_chip *chip, uint32_t cores)
{
    return board_live_cores(chip, board_live_site(chip, cores).chip);
}

/* The fewest chips that have so many live cores. */
static inline uint32_t board_chips_for(const spk_chip *chip, uint32_t cores)
{
    return cores ? board_live_site(chip, cores - 1).chip + 1 : 0;
}

#endif
