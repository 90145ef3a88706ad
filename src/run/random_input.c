#include "run/random_input.h"

#include "base/numbers.h"

static uint64_t both(uint64_t chance, uint64_t other)
{
    return (uint64_t)((__uint128_t)chance * other >> 64);
}

poisson poisson_start(const roster *list, uint32_t population, double rate, uint64_t seed)
{
    poisson source = {.population = population, .seed = hash_mix(hash_mix(0, seed), population)};
    uint64_t silent = rate < 1 ? ~(uint64_t)(rate * 0x1p64) : 0;
    /* Longer gaps never happen, or end past the population like the longest that these bits give. */
    for (; silent && source.gap_bits < bit_width(list->populations[population].size);
         silent = both(silent, silent))
        source.silent[source.gap_bits++] = silent;
    return source;
}

/* The longest gap whose chance is above the draw, found bit by bit. */
static uint32_t draw_gap(const poisson *source, rng *generator)
{
    uint64_t draw = rng_next(generator), chance = UINT64_MAX;
    uint32_t gap = 0;
    for (uint32_t bit = source->gap_bits; bit--;) {
        uint64_t longer = both(chance, source->silent[bit]);
        gap = gap << 1 | (longer > draw);
        chance = longer > draw ? longer : chance;
    }
    return gap;
}

void poisson_inject(const poisson *source, machine *chip)
{
    const roster_entry *target = &chip->roster.populations[source->population];
    rng generator = {hash_mix(source->seed, chip->step)};
    for (uint32_t n = draw_gap(source, &generator); n < target->size; n += 1 + draw_gap(source, &generator))
        machine_inject(chip, target->first + n);
}
