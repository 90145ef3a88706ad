#include "support/random_chip.h"

#include "base/numbers.h"
#include "chip/description.h"

static bool one_in(rng *random, uint32_t odds)
{
    return !rng_below(random, odds);
}

/* Not empty, and often all. */
static uint32_t subset_of(uint32_t all, rng *random)
{
    uint32_t subset = one_in(random, 2) ? all : 0;
    while (!subset)
        subset =
            all & (uint32_t)rng_next(random) & (one_in(random, 2) ? UINT32_MAX : (uint32_t)rng_next(random));
    return subset;
}

static void draw_mesh(spk_chip *chip, rng *random)
{
    const uint32_t cores = 1 + rng_below(random, one_in(random, 2) ? 24 : MOST_CHIP_CORES);
    chip->cores_per_tile = 1 + rng_below(random, one_in(random, 8) ? cores : MIN(cores, 5));
    const uint32_t tiles = cores / chip->cores_per_tile;
    chip->mesh_height = 1 + rng_below(random, one_in(random, 8) ? tiles : MIN(tiles, 8));
    chip->mesh_width = tiles / chip->mesh_height;
}

static void draw_capacities(spk_chip *chip, rng *random)
{
    enum { SIZES = 7, SMALLEST = 16 };
    const uint32_t size = rng_below(random, SIZES);
    for (int resource = 0; resource < SPK_FORMATS; resource++) {
        uint32_t *own = &chip->capacity[resource];
        *own = *own / SMALLEST << (one_in(random, 3) ? rng_below(random, SIZES) : size);
        if (resource != SPK_COMPARTMENTS && one_in(random, 3))
            *own -= rng_below(random, *own / 4);
    }
    for (int resource = SPK_FORMATS; resource < SPK_RESOURCE_COUNT; resource++)
        if (one_in(random, 3))
            chip->capacity[resource] = 1 + rng_below(random, chip->capacity[resource]);
}

static void draw_dead_cores(spk_chip *chip, rng *random, pool *owner)
{
    enum { CHIPS = 3 };
    const uint32_t count = rng_below(random, chip_cores(chip) * (one_in(random, 4) ? 2 * CHIPS : 1));
    spk_site *dead = POOL_NEW(owner, spk_site, count);
    for (uint32_t i = 0; dead && i < count; i++) {
        dead[i].chip = rng_below(random, CHIPS);
        dead[i].core = rng_below(random, chip_cores(chip));
    }
    chip->dead_cores = dead;
    chip->dead_core_count = count;
}

static spk_event_costs draw_costs(event_table table, rng *random)
{
    for (int event = 0; event < EVENT_COUNT; event++)
        table.of[event] = one_in(random, 5) ? 0 : (table.of[event] + 1) * (1 + rng_below(random, 40)) / 8;
    return table.costs;
}

spk_chip random_chip(uint64_t seed, pool *owner)
{
    rng random = {hash_mix(seed, 'c')};
    spk_chip chip = *spk_chip_default();
    chip.name = "random";
    draw_mesh(&chip, &random);
    draw_capacities(&chip, &random);
    chip.compressions = subset_of(chip.compressions, &random);
    chip.weight_bits = subset_of(chip.weight_bits, &random);
    chip.axon_types = subset_of(chip.axon_types, &random);
    if (one_in(&random, 2))
        draw_dead_cores(&chip, &random, owner);
    if (one_in(&random, 2)) {
        chip.ns = draw_costs((event_table){chip.ns}, &random);
        chip.pj = draw_costs((event_table){chip.pj}, &random);
    }
    return chip;
}
