#include "assignment/check.h"

#include "base/error.h"
#include "chip/description.h"

bool assignment_check_start(assignment_check *check, const spk_network *network, const spk_chip *chip,
                            pool *owner, spk_error *err)
{
    *check = (assignment_check){network, chip, POOL_NEW(owner, uint32_t, network->neuron_count)};
    return check->addresses || fail_memory(err);
}

static bool check_neuron(const spk_network *network, spk_home row, spk_error *err)
{
    if (row.population >= network->populations.count)
        return fail_input(err, "there is no population %u: there are %zu, from 0 on", row.population,
                          network->populations.count);
    const population *pop = &network->populations.items[row.population];
    if (pop->host)
        return fail_input(err, "population \"%s\" is on the host, so it takes no core", pop->name);
    return row.neuron == SPK_ANY || row.neuron < pop->size ||
           fail_input(err, "population \"%s\" has no neuron %u: its neurons are 0 to %u", pop->name,
                      row.neuron, pop->size - 1);
}

static bool check_site(const spk_chip *chip, spk_home row, spk_error *err)
{
    if (row.chip >= MOST_CHIPS)
        return fail_input(err, "there is no chip %u: a board has the chips 0 to %d at most", row.chip,
                          MOST_CHIPS - 1);
    if (row.core == SPK_ANY)
        return row.neuron == SPK_ANY ||
               fail_input(
                   err, "a single neuron needs a core; only a whole population may take any core of a chip");
    if (row.core >= chip_cores(chip))
        return fail_input(err, "there is no core %u:%u: a chip has the cores 0 to %u", row.chip, row.core,
                          chip_cores(chip) - 1);
    /* A population may be confined to a range with a dead core in it. */
    return row.neuron == SPK_ANY || !site_is_dead(chip, (spk_site){row.chip, row.core}) ||
           fail_input(err, "core %u:%u is dead", row.chip, row.core);
}

bool assignment_check_row(assignment_check *check, spk_home row, spk_error *err)
{
    if (!check_neuron(check->network, row, err) || !check_site(check->chip, row, err))
        return false;
    if (row.neuron == SPK_ANY)
        return true;
    const population *pop = &check->network->populations.items[row.population];
    uint32_t *known = &check->addresses[pop->first + row.neuron],
             address = row.chip * chip_cores(check->chip) + row.core;
    if (*known && *known != address + 1) {
        spk_site earlier = site_at_address(check->chip, *known - 1);
        return fail_input(err, "neuron %u of \"%s\" is assigned twice: to core %u:%u, and earlier to %u:%u",
                          row.neuron, pop->name, row.chip, row.core, earlier.chip, earlier.core);
    }
    *known = address + 1;
    return true;
}

bool spk_home_check(const spk_network *network, const spk_chip *chip, spk_home row, spk_error *err)
{
    pool memory = {0};
    chip = chip_copy(chip, &memory, err);
    bool sound =
        chip ? check_neuron(network, row, err) && check_site(chip, row, err) : fail_within(err, "chip: ");
    pool_free(&memory);
    return sound;
}
