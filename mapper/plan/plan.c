#include "mapper/plan/plan.h"

#include "base/error.h"
#include "base/job.h"
#include "chip/timing.h"
#include "mapper/graph/graph.h"

bool planner_start(planner *shared, const wiring *wires, const spk_job *job, spk_error *err)
{
    *shared = (planner){.wires = wires, .job = job, .chip = wires->chip, .space_count = job_threads(job)};
    for (int resource = 0; resource < SUMMED; resource++)
        shared->limit[resource] = wires->chip->capacity[resource];
    if (lone_axon_type(wires->chip) == SPK_POP16)
        shared->limit[SPK_INPUT_AXONS] = MIN(shared->limit[SPK_INPUT_AXONS], POP16_AXONS);
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        shared->has_kernels |= at->kernels_in != NULL;
        shared->bursts |= at->kernels_out && *at->activity && at->pop->rate_count == at->pop->size;
    }
    shared->spaces = POOL_NEW(&shared->memory, workspace, (size_t)shared->space_count);
    for (int i = 0; shared->spaces && i < shared->space_count; i++)
        workspace_start(&shared->spaces[i]);
    return shared->spaces || fail_memory(err);
}

void planner_free(planner *shared)
{
    for (int i = 0; shared->spaces && i < shared->space_count; i++)
        pool_free(&shared->spaces[i].memory);
    pool_free(&shared->memory);
}

bool plan_start(plan *made, const planner *shared, prices asked)
{
    uint32_t populations = shared->wires->node_count;
    *made = (plan){.shared = shared, .prices = asked};
    made->tilings = POOL_NEW(&made->memory, tiling, populations);
    made->pixel_atoms = POOL_NEW(&made->memory, uint32_t, populations);
    made->spread = POOL_NEW(&made->memory, uint32_t, populations);
    made->reach = POOL_NEW(&made->memory, struct row_reach, populations);
    return VEC_RESERVE(&made->memory, &made->cores, 1) && !made->memory.failed;
}

void plan_note_spread(plan *of, uint32_t population_index, uint32_t cores, uint32_t stamp)
{
    const node *at = plan_node(of, population_index);
    const feed *rows[] = {at->dense_in, at->sparse_in};
    of->spread[population_index] += cores;
    for (size_t type = 0; type < ROW_TYPES; type++) {
        for (const feed *from = rows[type]; from; from = from->next_in) {
            struct row_reach *known = &of->reach[from->synapses.from];
            *known = (struct row_reach){known->cores + (known->stamp == stamp ? 0 : cores), stamp};
        }
    }
}

double plan_step(const plan *of)
{
    double step = 0;
    for (size_t i = 0; i < of->cores.count; i++)
        step = MAX(step, core_time(&of->cores.items[i]));
    return step;
}

double plan_even_step(const plan *of)
{
    usage total = plan_total(of);
    return MAX(total.of[RECEIVING], total.of[SENDING]) / (double)MAX(of->cores.count, 1);
}

void plan_set_step(plan *of, double step)
{
    of->prices.step = step;
    for (size_t i = 0; i < of->cores.count; i++)
        of->cores.items[i].capacity[RECEIVING] = of->cores.items[i].capacity[SENDING] = step;
}

uint32_t plan_add_core(plan *to)
{
    core_plan empty = {.first_piece = NONE,
                       .first_loose = to->loose_count,
                       .design = NONE,
                       .site = board_live_site(to->shared->chip, (uint32_t)to->cores.count)};
    for (int resource = 0; resource < PACKED; resource++)
        empty.capacity[resource] = resource < SUMMED ? to->shared->limit[resource] : to->prices.step;
    return VEC_PUSH(&to->memory, &to->cores, empty) ? (uint32_t)to->cores.count - 1 : NONE;
}

void plan_seat_piece(plan *to, uint32_t index, uint32_t core)
{
    core_plan *home = &to->cores.items[core];
    piece *item = &to->pieces.items[index];
    item->core = core;
    item->next_on_core = home->first_piece;
    home->first_piece = index;
    home->design = NONE;
    home->region = home->region ? home->region : population_region(to->shared, item->box.population);
    home->strides |= piece_strides(to, item);
    usage_add(&home->use, &item->use, 1);
    box_kinds(to, &item->box, &home->kinds);
}

void plan_reseat_loose(plan *of, const uint32_t *core_of)
{
    pool scratch = {0};
    buckets sorted;
    of->memory.failed |=
        !buckets_create(&scratch, &sorted, core_of, (uint32_t)of->cores.count, NULL, of->loose_count);
    for (uint32_t i = 0; !scratch.failed && i < of->loose_count; i++)
        sorted.items[i] = of->loose[sorted.items[i]];
    for (uint32_t i = 0; !scratch.failed && i < of->loose_count; i++)
        of->loose[i] = sorted.items[i];
    for (size_t i = 0; !scratch.failed && i < of->cores.count; i++) {
        of->cores.items[i].first_loose = sorted.start[i];
        of->cores.items[i].loose_count = sorted.start[i + 1] - sorted.start[i];
    }
    pool_free(&scratch);
}

void plan_sum_core(const plan *of, core_plan *core)
{
    core->use = core->rows;
    core->kinds = (kinds){0};
    core->strides = 0;
    uint32_t index = 0;
    for (uint32_t i = 0; i < core->loose_count; i++) {
        uint32_t neuron = of->loose[core->first_loose + i];
        const node *at = plan_node(of, index = wiring_population_near(of->shared->wires, neuron, index));
        node_add_kind(at, neuron - at->pop->first, &core->kinds);
        core->use.of[SPK_COMPARTMENTS] += node_compartments(at);
        core->use.of[SENDING] +=
            sending_cost(&at->chip->ns, 1, at->rate, at->rate * of->tilings[index].messages);
        core->use.of[RECEIVING] +=
            receiving_cost(&at->chip->ns, 0, at->row_rate * (double)node_fan_in(at, neuron - at->pop->first));
        core->strides |= 1U << node_compartments(at);
    }
    FOR_EACH_PIECE (item, of, core) {
        usage_add(&core->use, &item->kernels, 1);
        box_kinds(of, &item->box, &core->kinds);
        core->strides |= piece_strides(of, item);
    }
}

usage plan_total(const plan *of)
{
    usage total = {0};
    for (size_t i = 0; i < of->cores.count; i++)
        usage_add(&total, &of->cores.items[i].use, 1);
    return total;
}

bool core_has_rows(const plan *of, const core_plan *core)
{
    FOR_EACH_PIECE (item, of, core)
        if (node_has_rows(plan_node(of, item->box.population)))
            return true;
    return core->loose_count;
}

bool region_within(const region *inner, const region *outer)
{
    for (uint32_t i = 0; inner && outer && inner != outer && i < inner->count; i++)
        if (!region_has(outer, inner->sites[i]))
            return false;
    return inner || !outer;
}

bool core_admits(const plan *of, const core_plan *core, uint32_t population_index)
{
    return core->reliefs < MOST_RELIEFS &&
           (region_within(core->region, population_region(of->shared, population_index)) ||
            core->use.of[SPK_COMPARTMENTS] == 0);
}

bool box_kinds(const plan *of, const box *area, kinds *set)
{
    const node *at = plan_node(of, area->population);
    if (area->anchor) {
        for (uint32_t i = 0; i < box_neurons(area); i++)
            kinds_add(at->chip, set, neuron_profile(at->pop, box_neuron(of, area, i) - at->pop->first),
                      at->delay_bits);
        return true;
    }
    if (at->kinds_fit)
        return kinds_merge(at->chip, set, &at->kinds);
    if (at->neuron_layer) {
        kinds layer = at->layer_kinds[area->layer];
        layer.delay_bits = at->delay_bits;
        return kinds_merge(at->chip, set, &layer);
    }
    for (uint32_t i = 0; i < area->size[AXIS_CHANNEL]; i++) {
        uint32_t neuron = node_neuron(at, 0, area->origin[AXIS_CHANNEL] + i);
        if (!kinds_add(at->chip, set, neuron_profile(at->pop, neuron), at->delay_bits))
            return false;
    }
    return true;
}

uint32_t piece_strides(const plan *of, const piece *item)
{
    uint32_t stride = node_compartments(plan_node(of, item->box.population)) * item->box.order.stride;
    return item->use.of[SPK_WORDS] > 0 ? 1U << stride : 0;
}

uint32_t box_neuron(const plan *of, const box *area, uint32_t i)
{
    const node *at = plan_node(of, area->population);
    uint32_t neuron = box_place(at, area, i);
    return box_holds(of->shared->wires, area, neuron) ? at->pop->first + neuron : NONE;
}

bool box_is_empty(const plan *of, const box *area)
{
    for (uint32_t i = 0; i < box_neurons(area); i++)
        if (box_neuron(of, area, i) != NONE)
            return false;
    return true;
}

double core_load(const plan *of, const core_plan *core, spk_resource resource)
{
    if (resource == SPK_COMPARTMENTS)
        return core->use.of[resource] / core_compartments(of->shared->chip, kinds_delay_bits(&core->kinds));
    if (resource == SPK_THRESHOLDS || resource == SPK_PROFILES)
        return (double)(resource == SPK_THRESHOLDS ? core->kinds.threshold_count : core->kinds.profile_use) /
               of->shared->chip->capacity[resource];
    return resource == SPK_FORMATS ? 0 : core->use.of[resource] / core->capacity[resource];
}

spk_resource core_tightest(const plan *of, const core_plan *core)
{
    spk_resource tightest = SPK_COMPARTMENTS;
    for (int resource = SPK_WORDS; resource < SUMMED; resource++)
        if (core_load(of, core, resource) > core_load(of, core, tightest))
            tightest = resource;
    return tightest;
}
