#include "mapper/plan/plan.h"

#include <math.h>
#include <string.h>

/* Placement keeps a neuron's few targets on its chip. It cannot do so with many, nor for a box, all of whose
 * targets may be on the next chip. */
static const double LEAST_OFF_CHIP_SHARE = 0.2, FAN_THAT_SPREADS = 32;

bool plan_start(plan *made, planner *shared, double cores_guessed)
{
    const wiring *wires = shared->wires;
    *made = (plan){.shared = shared, .share = 1, .chips = MAX(1, ceil(cores_guessed / SPK_CORES_PER_CHIP))};
    made->addresses = POOL_NEW(&made->memory, address, wires->node_count);
    made->outflows = POOL_NEW(&made->memory, outflow, wires->node_count);
    if (made->memory.failed)
        return false;
    for (uint32_t i = 0; i < wires->node_count; i++) {
        const node *at = &wires->nodes[i];
        made->addresses[i] = (address){.atoms = at->kernels_out ? MIN(at->pop->channels, POP32_ATOMS) : 1,
                                       .by_pixel = at->kernels_out};
        made->outflows[i].finest_cut = made->addresses[i].atoms;
    }
    return true;
}

bool plan_copy(plan *made, const plan *model)
{
    if (!plan_start(made, model->shared, model->chips * SPK_CORES_PER_CHIP) ||
        !VEC_RESERVE(&made->memory, &made->pieces, model->pieces.count) ||
        !VEC_RESERVE(&made->memory, &made->cores, model->cores.count))
        return false;
    uint32_t populations = model->shared->wires->node_count;
    made->sequence = model->sequence;
    made->share = model->share;
    memcpy(made->addresses, model->addresses, populations * sizeof *made->addresses);
    memcpy(made->outflows, model->outflows, populations * sizeof *made->outflows);
    for (; made->pieces.count < model->pieces.count; made->pieces.count++)
        made->pieces.items[made->pieces.count] = model->pieces.items[made->pieces.count];
    for (; made->cores.count < model->cores.count; made->cores.count++)
        made->cores.items[made->cores.count] = model->cores.items[made->cores.count];
    return true;
}

static const core_plan EMPTY_CORE = {.first_piece = NONE, .design = NONE};

uint32_t plan_add_core(plan *to)
{
    return VEC_PUSH(&to->memory, &to->cores, EMPTY_CORE) ? (uint32_t)to->cores.count - 1 : NONE;
}

static void add_cost(cost *sum, const cost *more)
{
    for (int resource = 0; resource < COSTED; resource++)
        sum->use[resource] += more->use[resource];
    sum->messages += more->messages;
}

void plan_add_piece(plan *to, uint32_t core, piece added)
{
    core_plan *home = &to->cores.items[core];
    added.next = home->first_piece;
    if (!VEC_PUSH(&to->memory, &to->pieces, added))
        return;
    home->first_piece = (uint32_t)to->pieces.count - 1;
    home->design = NONE;
    home->strides |= piece_strides(to, &added);
    add_cost(&home->cost, &added.cost);
    piece_kinds(to, &added, &home->kinds);
}

void plan_empty_core(plan *of, uint32_t core, piece_list *list)
{
    size_t count = 0;
    FOR_EACH_PIECE (part, of, &of->cores.items[core])
        count++;
    if (!VEC_RESERVE(&of->memory, list, count))
        return;
    list->count += count;
    piece *place = list->items + list->count;
    FOR_EACH_PIECE (part, of, &of->cores.items[core])
        *--place = *part;
    of->cores.items[core] = EMPTY_CORE;
}

void plan_drop_empty_cores(plan *of)
{
    size_t kept = 0;
    for (size_t i = 0; i < of->cores.count; i++)
        if (of->cores.items[i].first_piece != NONE)
            of->cores.items[kept++] = of->cores.items[i];
    of->cores.count = kept;
}

void plan_sum_costs(const plan *of, core_plan *core)
{
    core->cost = (cost){0};
    FOR_EACH_PIECE (part, of, core)
        add_cost(&core->cost, &part->cost);
}

cost plan_total(const plan *of)
{
    cost total = {0};
    for (size_t i = 0; i < of->cores.count; i++)
        add_cost(&total, &of->cores.items[i].cost);
    return total;
}

const core_plan *plan_overloaded_core(const plan *of)
{
    for (size_t i = of->cores.count; i--;)
        if (core_peak_load(&of->cores.items[i]) > 1)
            return &of->cores.items[i];
    return NULL;
}

bool piece_kinds(const plan *of, const piece *part, kinds *set)
{
    if (part->is_run) {
        for (const neuron_ref *ref = of->sequence + part->first;
             ref < of->sequence + part->first + part->count; ref++)
            if (!node_add_kind(plan_node(of, ref->population), ref->neuron, set))
                return false;
        return true;
    }
    const node *at = plan_node(of, part->box.population);
    if (at->kinds_fit)
        return kinds_merge(set, &at->kinds);
    for (uint32_t i = 0; i < part->box.size[AXIS_CHANNEL]; i++) {
        uint32_t neuron = neuron_at(at->pop, 0, part->box.origin[AXIS_CHANNEL] + i);
        if (!kinds_add(set, neuron_profile(at->pop, neuron), at->delay_bits))
            return false;
    }
    return true;
}

uint32_t piece_population(const plan *of, const piece *part)
{
    return part->is_run ? of->sequence[part->first].population : part->box.population;
}

uint32_t piece_strides(const plan *of, const piece *part)
{
    uint32_t stride = node_compartments(plan_node(of, piece_population(of, part)));
    return part->cost.use[SPK_WORDS] > 0 ? 1U << stride * (part->is_run ? 1 : part->box.order.stride) : 0;
}

double core_load(const core_plan *core, spk_resource resource)
{
    double used = resource == SPK_THRESHOLDS ? core->kinds.threshold_count
                  : resource == SPK_PROFILES ? core->kinds.profile_use
                  : resource == SPK_FORMATS  ? 0
                                             : core->cost.use[resource];
    return used / resource_limit(resource, kinds_delay_bits(&core->kinds));
}

spk_resource core_tightest(const core_plan *core)
{
    spk_resource tightest = SPK_COMPARTMENTS;
    for (int resource = 1; resource < COSTED; resource++)
        if (core_load(core, resource) > core_load(core, tightest))
            tightest = resource;
    return tightest;
}

spk_resource core_pressure(const core_plan *core)
{
    spk_resource tightest = core_tightest(core);
    if (core_load(core, tightest) <= 1 && core->stopped_by != SPK_COMPARTMENTS)
        return core->stopped_by;
    return core_load(core, tightest) > PRESSING_LOAD ? tightest : SPK_COMPARTMENTS;
}

double plan_axon_slots(const plan *of, uint32_t population_index)
{
    const outflow *sent = &of->outflows[population_index];
    double spread = MIN(1, MAX(LEAST_OFF_CHIP_SHARE, (sent->to_boxes + sent->to_runs) / FAN_THAT_SPREADS));
    if (plan_node(of, population_index)->tiled)
        spread = 1;
    return axon_slots(address_axon_type(&of->addresses[population_index]), false) +
           spread * (1 - 1 / of->chips);
}
