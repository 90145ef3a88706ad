#include "chip/board.h"

#include "base/numbers.h"

int compare_sites(const void *left, const void *right)
{
    const spk_site *a = left, *b = right;
    return a->chip != b->chip ? COMPARE(a->chip, b->chip) : COMPARE(a->core, b->core);
}

static uint32_t dead_cores_before(const spk_chip *chip, spk_site site)
{
    uint32_t low = 0, high = chip->dead_core_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (compare_sites(&chip->dead_cores[middle], &site) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool site_is_dead(const spk_chip *chip, spk_site site)
{
    uint32_t next = dead_cores_before(chip, site);
    return next < chip->dead_core_count && !compare_sites(&chip->dead_cores[next], &site);
}

uint32_t board_live_cores(const spk_chip *chip, uint32_t chips)
{
    chips = MIN(chips, MOST_CHIPS);
    return chips * chip_cores(chip) - dead_cores_before(chip, (spk_site){chips, 0});
}

spk_site board_live_site(const spk_chip *chip, uint32_t number)
{
    uint32_t cores = chip_cores(chip), low = 0, high = chip->dead_core_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        spk_site dead = chip->dead_cores[middle];
        uint32_t live_before = dead.chip * cores + dead.core - middle;
        if (live_before <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return (spk_site){(number + low) / cores, (number + low) % cores};
}
