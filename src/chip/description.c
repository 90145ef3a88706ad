#include "chip/description.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "base/printable.h"

const char *const capacity_keys[SPK_RESOURCE_COUNT + 1] = {
    "compartments", "words", "input_axons", "output_slots", "formats", "profiles", "thresholds", NULL};
const char *const event_keys[EVENT_COUNT + 1] = {"neuron", "spike", "message_out", "message_in", "synapse",
                                                 "hop_x",  "hop_y", "barrier",     NULL};

/* The costs are SANA-FE's for Loihi (Boyle et al. 2025), with that of a synapse from Davies et al. (2018). */
static const spk_chip default_chip = {
    .name = "loihi1",
    .mesh_width = 8,
    .mesh_height = 4,
    .cores_per_tile = SPK_CORES_PER_CHIP / (8 * 4),
    .capacity = {SPK_MAX_COMPARTMENTS, SPK_MAX_WORDS, SPK_MAX_INPUT_AXONS, SPK_MAX_OUTPUT_SLOTS,
                 SPK_MAX_FORMATS, SPK_MAX_PROFILES, SPK_MAX_THRESHOLDS},
    .compressions = 1 << SPK_SPARSE | 1 << SPK_RUNLENGTH | 1 << SPK_DENSE,
    .weight_bits = ALL_WEIGHT_BITS,
    .axon_types = 1 << SPK_DISCRETE | 1 << SPK_POP16 | 1 << SPK_POP32,
    .ns = {9.7, 30, 5.1, 16, 3.5, 4.1, 6.5, 1800},
    .pj = {72.8, 69.3, 111, 0, 23.6, 3.0, 4.2, 0},
};

/* A millisecond or a microjoule. A run sums its steps in 64 bits of picoseconds. */
static const double MOST_COST = 1e6;

const spk_chip *spk_chip_default(void)
{
    return &default_chip;
}

static bool costs_equal(event_table a, event_table b)
{
    for (int event = 0; event < EVENT_COUNT; event++)
        if (a.of[event] != b.of[event])
            return false;
    return true;
}

bool chip_is_default(const spk_chip *chip)
{
    const spk_chip *usual = &default_chip;
    const size_t first = offsetof(spk_chip, mesh_width), end = offsetof(spk_chip, dead_core_count);
    return !strcmp(chip->name, usual->name) && !chip->dead_core_count &&
           !memcmp((const char *)chip + first, (const char *)usual + first, end - first) &&
           costs_equal((event_table){chip->ns}, (event_table){usual->ns}) &&
           costs_equal((event_table){chip->pj}, (event_table){usual->pj});
}

static bool check_count(const char *key, double number, uint32_t least, uint32_t most, bool power_of_two,
                        spk_error *err)
{
    const char *kind = power_of_two ? "a power of two" : "a whole number";
    if (isnan(number))
        return fail_input(err, "%s: needs %s from %u to %u", key, kind, least, most);
    bool whole = number >= least && number <= most && number == floor(number);
    return (whole && (!power_of_two || __builtin_popcount((uint32_t)number) == 1)) ||
           fail_input(err, "%s: needs %s from %u to %u, but is %.15g", key, kind, least, most, number);
}

bool check_mesh_size(const char *key, double number, spk_error *err)
{
    return check_count(key, number, 1, MOST_CHIP_CORES, false, err);
}

bool check_capacity(spk_resource resource, double number, spk_error *err)
{
    static const uint32_t most[SPK_RESOURCE_COUNT] = {MOST_COMPARTMENTS, MOST_WORDS,      MOST_INPUT_AXONS,
                                                      MOST_OUTPUT_SLOTS, SPK_MAX_FORMATS, SPK_MAX_PROFILES,
                                                      SPK_MAX_THRESHOLDS};
    bool halved = resource == SPK_COMPARTMENTS;
    return check_count(capacity_keys[resource], number, halved ? FEWEST_COMPARTMENTS : 1, most[resource],
                       halved, err);
}

static bool check_mesh(const spk_chip *chip, spk_error *err)
{
    if (!check_mesh_size("mesh[0]", chip->mesh_width, err) ||
        !check_mesh_size("mesh[1]", chip->mesh_height, err) ||
        !check_mesh_size("cores_per_tile", chip->cores_per_tile, err))
        return false;
    return chip_cores(chip) <= MOST_CHIP_CORES ||
           fail_input(err, "mesh: %u x %u tiles with cores_per_tile %u are %u cores, but a chip has 1 to %d",
                      chip->mesh_width, chip->mesh_height, chip->cores_per_tile, chip_cores(chip),
                      MOST_CHIP_CORES);
}

static bool check_capacities(const spk_chip *chip, spk_error *err)
{
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        if (!check_capacity(resource, chip->capacity[resource], err))
            return false;
    return true;
}

static bool check_set(const char *key, uint32_t set, uint32_t all, const char *members, spk_error *err)
{
    return (set && !(set & ~all)) || fail_input(err, "%s: needs a list of one or more of %s", key, members);
}

static bool check_dead_cores(const spk_chip *chip, spk_error *err)
{
    if (chip->dead_core_count && !chip->dead_cores)
        return fail_input(err, "dead_cores: is NULL, but dead_core_count is %u", chip->dead_core_count);
    for (uint32_t i = 0; i < chip->dead_core_count; i++) {
        spk_site site = chip->dead_cores[i];
        if (site.chip >= MOST_CHIPS || site.core >= chip_cores(chip))
            return fail_input(err, "dead_cores[%u]: is %u:%u, but chips are 0 to %d and their cores 0 to %u",
                              i, site.chip, site.core, MOST_CHIPS - 1, chip_cores(chip) - 1);
    }
    return true;
}

static bool check_costs(const char *key, event_table table, spk_error *err)
{
    for (int event = 0; event < EVENT_COUNT; event++)
        if (!(table.of[event] >= 0 && table.of[event] <= MOST_COST))
            return fail_input(err, "%s.%s: needs a number from 0 to %.0f", key, event_keys[event], MOST_COST);
    return true;
}

bool spk_chip_check(const spk_chip *chip, spk_error *err)
{
    if (!chip->name || strlen(chip->name) > MOST_NAME_BYTES || !is_utf8(chip->name))
        return fail_input(err, "name: needs 0 to %d bytes of UTF-8", MOST_NAME_BYTES);
    return check_mesh(chip, err) && check_capacities(chip, err) &&
           check_set("compressions", chip->compressions, default_chip.compressions,
                     "sparse, runlength and dense", err) &&
           check_set("weight_bits", chip->weight_bits, default_chip.weight_bits, "1 to 6, and 8", err) &&
           check_set("axon_types", chip->axon_types, default_chip.axon_types, "discrete, pop16 and pop32",
                     err) &&
           check_dead_cores(chip, err) && check_costs("ns", (event_table){chip->ns}, err) &&
           check_costs("pj", (event_table){chip->pj}, err);
}

/* An image has no room for a sign. */
static spk_event_costs without_negative_zeros(event_table table)
{
    for (int event = 0; event < EVENT_COUNT; event++)
        table.of[event] = fabs(table.of[event]);
    return table.costs;
}

spk_chip *chip_copy(const spk_chip *chip, pool *owner, spk_error *err)
{
    chip = chip ? chip : &default_chip;
    if (!spk_chip_check(chip, err))
        return NULL;
    spk_chip *copy = POOL_NEW(owner, spk_chip, 1);
    spk_site *dead = POOL_NEW(owner, spk_site, chip->dead_core_count);
    const char *name = pool_string(owner, chip->name);
    if (!copy || !dead || !name)
        return (void)fail_memory(err), NULL;
    for (uint32_t i = 0; i < chip->dead_core_count; i++)
        dead[i] = chip->dead_cores[i];
    qsort(dead, chip->dead_core_count, sizeof *dead, compare_sites);
    *copy = *chip;
    copy->name = name;
    copy->ns = without_negative_zeros((event_table){chip->ns});
    copy->pj = without_negative_zeros((event_table){chip->pj});
    copy->dead_cores = dead;
    copy->dead_core_count = 0;
    for (uint32_t i = 0; i < chip->dead_core_count; i++)
        if (!i || compare_sites(&dead[i], &dead[copy->dead_core_count - 1]))
            dead[copy->dead_core_count++] = dead[i];
    return copy;
}
