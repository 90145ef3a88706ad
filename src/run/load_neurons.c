#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "run/load.h"

enum {
    PARAMETER_CACHE = 1024,
    MESSAGES_PER_GROUP = 16 /* a group's update takes as long as one message, and few neurons fire at once */
};

static uint32_t place_in_unit(const spk_core *core, uint32_t n)
{
    return core->host ? n : core->neurons[n].compartment;
}

static bool count_groups(loader *load, spk_error *err)
{
    machine *chip = load->chip;
    chip->units = POOL_NEW(&chip->memory, unit, chip->unit_count);
    if (!chip->units)
        return fail_memory(err);
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        const spk_core *core = load->cores[u];
        chip->units[u].groups =
            core->neuron_count ? place_in_unit(core, core->neuron_count - 1) / LANES + 1 : 0;
    }
    return true;
}

/* Each unit goes to the shard that has least so far. Neighbours are mostly of one layer, so every shard gets
 * a part of every layer, and stays busy wherever the activity is. */
static void deal_units(loader *load)
{
    machine *chip = load->chip;
    uint64_t costs[MAX_SHARDS] = {0};
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        uint32_t lightest = 0;
        for (uint32_t s = 1; s < chip->shard_count; s++)
            lightest = costs[s] < costs[lightest] ? s : lightest;
        costs[lightest] +=
            chip->units[u].groups * MESSAGES_PER_GROUP + spk_image_core_info(load->image, u)->messages;
        chip->units[u].shard = lightest;
    }
}

/* Slots are numbered shard by shard, which keeps each thread's state together. */
static bool fill_shard(loader *load, uint32_t index, spk_error *err)
{
    machine *chip = load->chip;
    shard *self = &chip->shards[index];
    self->units = POOL_NEW(&chip->memory, uint32_t, chip->unit_count);
    if (!self->units)
        return fail_memory(err);
    size_t neurons = 0;
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        if (chip->units[u].shard != index)
            continue;
        self->units[self->unit_count++] = u;
        chip->units[u].first_group = chip->group_count;
        chip->group_count += chip->units[u].groups;
        neurons += load->cores[u]->neuron_count;
    }
    self->fired = machine_alloc(chip, neurons, sizeof *self->fired);
    return self->fired || fail_memory(err);
}

static bool make_shards(loader *load, spk_error *err)
{
    machine *chip = load->chip;
    chip->shards = machine_alloc(chip, chip->shard_count, sizeof *chip->shards);
    if (!chip->shards)
        return fail_memory(err);
    deal_units(load);
    for (uint32_t s = 0; s < chip->shard_count; s++)
        if (!fill_shard(load, s, err))
            return false;
    return true;
}

static bool add_senders(machine *chip, const spk_core *core, const unit *home, spk_error *err)
{
    for (uint32_t n = 0; n < core->neuron_count; n++) {
        const spk_neuron *neuron = &core->neurons[n];
        uint32_t id = roster_id(&chip->roster, neuron->population, neuron->neuron);
        if (chip->slots[id] != UINT32_MAX)
            return fail_input(err, "neuron %u of population \"%s\" is placed twice", neuron->neuron,
                              chip->roster.populations[neuron->population].name);
        chip->slots[id] = home->first_group * LANES + place_in_unit(core, n);
        chip->senders[chip->slots[id]] = (sender){.first_route = neuron->first_axon,
                                                  .route_count = neuron->axon_count,
                                                  .atom = neuron->atom,
                                                  .id = id};
    }
    return true;
}

static void set_lane(lane_parameters *group, const spk_neuron *neuron, const spk_profile *profile)
{
    uint32_t lane = neuron->compartment % LANES;
    group->neurons |= 1U << lane;
    group->bias[lane] = neuron->bias * (1 << neuron->bias_exp);
    group->threshold[lane] = (int32_t)profile->threshold * WEIGHT_SCALE;
    group->reset[lane] = (profile->soft_reset ? -(1 << HOLD_BITS) : 0) | (profile->refractory - 1);
    group->current_kept[lane] = (int16_t)((1 << DECAY_BITS) - 1 - profile->current_decay);
    group->voltage_kept[lane] = (int16_t)((1 << DECAY_BITS) - profile->voltage_decay);
}

/* Most groups of a layer have the same parameters. Shared, they stay in the processor's cache. */
static const lane_parameters *share_parameters(machine *chip, const lane_parameters *group,
                                               const lane_parameters **cache)
{
    const size_t size = offsetof(lane_parameters, neurons) + sizeof group->neurons;
    const lane_parameters **known = &cache[crc32_z(0, (const Bytef *)group, size) % PARAMETER_CACHE];
    if (*known && memcmp(*known, group, size) == 0)
        return *known;
    lane_parameters *copy = machine_alloc(chip, 1, sizeof *copy);
    if (copy)
        *copy = *group;
    return *known = copy;
}

static bool add_parameters(machine *chip, const spk_core *core, unit *home, const lane_parameters **cache,
                           spk_error *err)
{
    home->parameters = POOL_NEW(&chip->memory, const lane_parameters *, home->groups);
    if (!home->parameters)
        return fail_memory(err);
    for (uint32_t g = 0, n = 0; g < home->groups; g++) {
        lane_parameters group = {0};
        for (; n < core->neuron_count && core->neurons[n].compartment / LANES == g; n++)
            set_lane(&group, &core->neurons[n], &core->profiles[core->neurons[n].profile]);
        home->parameters[g] = share_parameters(chip, &group, cache);
        if (!home->parameters[g])
            return fail_memory(err);
    }
    return true;
}

bool load_neurons(loader *load, spk_error *err)
{
    machine *chip = load->chip;
    if (!count_groups(load, err) || !make_shards(load, err))
        return false;
    chip->state = machine_alloc(chip, chip->group_count, sizeof *chip->state);
    chip->injected = POOL_NEW(&chip->memory, uint32_t, chip->group_count);
    chip->senders = POOL_NEW(&chip->memory, sender, (size_t)chip->group_count * LANES);
    chip->slots = POOL_NEW(&chip->memory, uint32_t, chip->roster.neuron_count);
    if (chip->memory.failed)
        return fail_memory(err);
    memset(chip->slots, 0xff, chip->roster.neuron_count * sizeof *chip->slots);

    const lane_parameters *cache[PARAMETER_CACHE] = {0};
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        const spk_core *core = load->cores[u];
        if (!add_senders(chip, core, &chip->units[u], err))
            return fail_in_unit(core, err);
        if (!core->host && !add_parameters(chip, core, &chip->units[u], cache, err))
            return false;
    }
    return true;
}
