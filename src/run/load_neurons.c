#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "run/loader.h"

enum {
    PARAMETER_CACHE = 1024,
    MESSAGES_PER_GROUP = 16 /* a group's update takes as long as one message, and few neurons fire at once */
};

/* Soft-reset neurons leave the odd compartments without state. Dropping those halves the work. */
static bool uses_only_even_compartments(const spk_core *core)
{
    unsigned odd = core->host;
    for (uint32_t n = 0; n < core->neuron_count; n++)
        odd |= core->neurons[n].compartment;
    for (uint32_t a = 0; a < core->input_axon_count; a++)
        odd |= core->input_axons[a].base;
    return odd % 2 == 0;
}

static uint32_t lane_in_unit(const loader *load, uint32_t index, uint32_t n)
{
    const spk_core *core = load->cores[index];
    return core->host ? n : (uint32_t)core->neurons[n].compartment >> load->pair_bits[index];
}

static bool count_groups(loader *load, spk_error *err)
{
    machine *chip = load->chip;
    chip->units = POOL_NEW(&chip->memory, unit, chip->unit_count);
    load->pair_bits = POOL_NEW(&load->scratch, uint8_t, chip->unit_count);
    if (!chip->units || !load->pair_bits)
        return fail_memory(err);
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        const spk_core *core = load->cores[u];
        load->pair_bits[u] = uses_only_even_compartments(core);
        chip->units[u].groups =
            core->neuron_count ? lane_in_unit(load, u, core->neuron_count - 1) / LANES + 1 : 0;
    }
    return true;
}

/* Each unit goes to the shard that has least so far. Neighbours are mostly of one layer, so every shard gets
 * some of every layer, and stays busy wherever the activity is. */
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
    self->first_group = self->first_host_group = chip->group_count;
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        if (chip->units[u].shard != index)
            continue;
        self->units[self->unit_count++] = u;
        chip->units[u].first_group = chip->group_count;
        chip->group_count += chip->units[u].groups;
        self->neuron_count += load->cores[u]->neuron_count;
        self->first_host_group = u < chip->core_count ? chip->group_count : self->first_host_group;
    }
    self->end_group = chip->group_count;
    return true;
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

static bool add_senders(const loader *load, uint32_t index, spk_error *err)
{
    machine *chip = load->chip;
    const spk_core *core = load->cores[index];
    for (uint32_t n = 0; n < core->neuron_count; n++) {
        const spk_neuron *neuron = &core->neurons[n];
        uint32_t id = roster_id(&chip->roster, neuron->population, neuron->neuron);
        if (chip->slots[id] != UINT32_MAX)
            return fail_input(err, "neuron %u of population \"%s\" is placed twice", neuron->neuron,
                              chip->roster.populations[neuron->population].name);
        chip->slots[id] = chip->units[index].first_group * LANES + lane_in_unit(load, index, n);
        chip->senders[chip->slots[id]] = (slot_sender){.first_route = neuron->first_axon,
                                                       .route_count = neuron->axon_count,
                                                       .atom = neuron->atom,
                                                       .id = id};
    }
    return true;
}

static void set_lane(lane_parameters *group, uint32_t lane, const spk_neuron *neuron,
                     const spk_profile *profile)
{
    group->neurons |= 1U << lane;
    group->remembering |=
        (uint32_t)(profile->current_decay != (1 << DECAY_BITS) - 1 || profile->refractory > 1) << lane;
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

static bool add_parameters(const loader *load, uint32_t index, const lane_parameters **cache, spk_error *err)
{
    machine *chip = load->chip;
    const spk_core *core = load->cores[index];
    const unit *home = &chip->units[index];
    for (uint32_t g = 0, n = 0; g < home->groups; g++) {
        lane_parameters group = {0};
        for (; n < core->neuron_count && lane_in_unit(load, index, n) / LANES == g; n++)
            set_lane(&group, lane_in_unit(load, index, n) % LANES, &core->neurons[n],
                     &core->profiles[core->neurons[n].profile]);
        if (!(chip->parameters[home->first_group + g] = share_parameters(chip, &group, cache)))
            return fail_memory(err);
    }
    return true;
}

bool load_neurons(loader *load, spk_error *err)
{
    machine *chip = load->chip;
    if (!count_groups(load, err) || !make_shards(load, err))
        return false;
    chip->parameters = POOL_NEW(&chip->memory, const lane_parameters *, chip->group_count);
    chip->senders = POOL_NEW(&chip->memory, slot_sender, (size_t)chip->group_count * LANES);
    chip->slots = POOL_NEW(&chip->memory, uint32_t, chip->roster.neuron_count);
    if (chip->memory.failed)
        return fail_memory(err);
    memset(chip->slots, 0xff, chip->roster.neuron_count * sizeof *chip->slots);

    const lane_parameters *cache[PARAMETER_CACHE] = {0};
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        const spk_core *core = load->cores[u];
        if (!add_senders(load, u, err))
            return fail_in_unit(core, err);
        if (!core->host && !add_parameters(load, u, cache, err))
            return false;
    }
    return true;
}
