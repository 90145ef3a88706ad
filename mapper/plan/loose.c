#include "mapper/plan/loose.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "mapper/plan/box_slots.h"

/* The share of its region's cores over which a confined population may spread. */
static const double CONFINED_AIM = 0.9;
/* The first count is made on this share of the cores that slots are thought to need. It must have too few to
 * show what groups can do. */
static const double GUESSED_SHARE = 0.75;
static const double LEVEL_PRECISION = 0.005;
enum { CORES_TO_KEEP_APART = 4 };
/* The weight of a whole core, as the integer that clustering takes. */
enum { WHOLE_WEIGHT = 1 << 20 };

static uint32_t neuron_number(const wiring *wires, neuron_ref ref)
{
    return wires->nodes[ref.population].pop->first + ref.neuron;
}

static double least_words(const node *at, uint32_t neuron)
{
    double bits = 0;
    for (const feed *matrix = at->dense_in; matrix; matrix = matrix->next_in)
        bits += (double)matrix->synapse_count * MIN(matrix->variety_bits, matrix->field_bits - 1);
    for (const feed *graph = at->sparse_in; graph; graph = graph->next_in)
        bits += (double)graph->synapse_count * (graph->field_bits + MIN_INDEX_BITS);
    double synapses = (double)(at->dense_synapses + at->sparse_synapses);
    return synapses > 0 ? bits / synapses * (double)node_fan_in(at, neuron) / 64 : 0;
}

/* The fewest parts that hold a segment. Sets the loads of its neurons, if there is an array for them. */
static part_limits weigh_segment(const loose_cut *made, const segment *stretch, uint32_t *loads)
{
    uint64_t weight = 0, compartments = 0;
    for (uint32_t i = 0; i < stretch->count; i++) {
        neuron_ref ref = made->all.neurons[stretch->first + i];
        uint32_t load = (uint32_t)(WHOLE_WEIGHT * made->weights[neuron_number(made->shared->wires, ref)]);
        weight += loads ? (loads[i] = load) : load;
        compartments += node_compartments(&made->shared->wires->nodes[ref.population]);
    }
    uint32_t room = core_compartments(made->shared->chip, stretch->delay_bits);
    uint64_t parts = MAX(divide_up(weight, WHOLE_WEIGHT), divide_up(compartments, room));
    /* Clustering fills some parts to their limit. Half of the slack is kept for the error of their weights.
     */
    return (part_limits){(uint32_t)parts, room, (WHOLE_WEIGHT + weight / MAX(parts, 1)) / 2, NULL};
}

/* Where slots need far more cores than the first weights give, a count of those would be wasted. */
static void weigh_slots(loose_cut *made, const segment *stretch, const segment_nets *nets)
{
    double parts = GUESSED_SHARE * nets_parts_for_slots(made->shared, nets);
    if (parts < 2 * weigh_segment(made, stretch, NULL).parts)
        return;
    for (uint32_t i = stretch->first; i < stretch->first + stretch->count; i++) {
        float *weight = &made->weights[neuron_number(made->shared->wires, made->all.neurons[i])];
        *weight = MAX(*weight, (float)MIN(1, parts / stretch->count));
    }
}

bool loose_start(loose_cut *made, const planner *shared, spk_error *err)
{
    const wiring *wires = shared->wires;
    *made = (loose_cut){.shared = shared, .fan_out = 1};
    if (!sequence_build(shared, &made->memory, &made->all))
        return fail_memory(err);
    made->seat_count = made->all.count + shared->fixed.loose_start[wires->assigned.anchor_count];
    made->nets = POOL_NEW(&made->memory, segment_nets, made->all.segments.count);
    made->weights = POOL_NEW(&made->memory, float, wires->network->neuron_count);
    made->seats = POOL_NEW(&made->memory, struct seat, made->seat_count);
    made->saved = POOL_NEW(&made->memory, struct seat, made->seat_count);
    if (made->memory.failed)
        return fail_memory(err);
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        for (uint32_t i = 0; !at->tiled && !at->pop->host && i < at->pop->size; i++)
            made->weights[at->pop->first + i] = (float)MIN(1, least_words(at, i) / shared->limit[SPK_WORDS]);
    for (size_t i = 0; i < made->all.segments.count; i++) {
        const segment *stretch = &made->all.segments.items[i];
        if (stretch->irregular && !nets_build(shared, &made->all, stretch,
                                              weigh_segment(made, stretch, NULL).parts, &made->nets[i], err))
            return false;
        if (made->nets[i].shapeless)
            weigh_slots(made, stretch, &made->nets[i]);
        const hypergraph *graph = &made->nets[i].graph;
        if (graph->net_count)
            made->fan_out = MAX(made->fan_out, (double)graph->net_start[graph->net_count] / graph->net_count);
        made->local |= made->nets[i].local;
        made->mode = made->nets[i].clusters ? CUT_ROUGHLY : made->mode;
    }
    return true;
}

bool loose_begin_clustering(loose_cut *made)
{
    /* Clustering cannot balance cores of fewer neurons. */
    enum { FEWEST_NEURONS = 4 };
    made->mode = CUT_IN_ORDER;
    for (size_t i = 0; i < made->all.segments.count; i++) {
        const segment *stretch = &made->all.segments.items[i];
        uint32_t parts = made->nets[i].clusters ? weigh_segment(made, stretch, NULL).parts : 0;
        if (parts && stretch->count >= FEWEST_NEURONS * parts && !nets_are_scattered(&made->nets[i], parts))
            made->mode = CUT_BY_CLUSTERING;
    }
    return made->mode == CUT_BY_CLUSTERING;
}

void loose_free_nets(loose_cut *made)
{
    for (size_t i = 0; made->nets && i < made->all.segments.count; i++)
        nets_free(&made->nets[i]);
}

void loose_free(loose_cut *made)
{
    loose_free_nets(made);
    pool_free(&made->memory);
}

/* The core that is being filled. */
typedef struct filling {
    loose_cut *made;
    bool dry; /* it only counts the cores */
    uint32_t cores, placed;
    const region *region, *wanted; /* its own, and that of the segment */
    kinds kinds;
    double compartments, weight, most_weight;
} filling;

static bool add_neurons(filling *core, const neuron_ref *neurons, const uint32_t *which, uint32_t count)
{
    const planner *shared = core->made->shared;
    bool fits = true;
    for (uint32_t i = 0; i < count; i++) {
        neuron_ref ref = neurons[which ? which[i] : i];
        const node *at = &shared->wires->nodes[ref.population];
        fits &= node_add_kind(at, ref.neuron, &core->kinds);
        core->compartments += node_compartments(at);
        core->weight += core->made->weights[at->pop->first + ref.neuron];
        if (!core->dry)
            core->made->seats[core->placed + i] =
                (struct seat){at->pop->first + ref.neuron, core->cores - 1, 0};
    }
    return fits && core->weight <= core->most_weight &&
           core->compartments <= core_compartments(shared->chip, kinds_delay_bits(&core->kinds));
}

/* An anchored core opens with its fixed neurons. If it has boxes too, it counts as full, since the room that
 * they leave is not known yet. */
static void open_core(filling *core)
{
    const planner *shared = core->made->shared;
    uint32_t anchor = core->cores;
    *core = (filling){.made = core->made,
                      .dry = core->dry,
                      .cores = anchor + 1,
                      .placed = core->placed,
                      .region = core->wanted,
                      .wanted = core->wanted,
                      .most_weight = core->most_weight};
    if (anchor >= shared->wires->assigned.anchor_count)
        return;
    const uint32_t *start = shared->fixed.loose_start + anchor;
    core->region = &shared->wires->assigned.anchors[anchor];
    add_neurons(core, shared->fixed.loose + start[0], NULL, start[1] - start[0]);
    core->placed += start[1] - start[0];
    core->weight = shared->fixed.has_boxes[anchor] ? INFINITY : core->weight;
}

static void open_anchored_cores(filling *core)
{
    while (core->cores < core->made->shared->wires->assigned.anchor_count)
        open_core(core);
}

/* These neurons stay together, on the first core from the open one that takes them. A new one always does. */
static void fill(filling *core, const neuron_ref *neurons, const uint32_t *which, uint32_t count)
{
    for (bool fresh = false; count; open_core(core)) {
        bool admits = core->cores && (fresh || !core->wanted || region_within(core->region, core->wanted));
        if (admits && (add_neurons(core, neurons, which, count) || fresh))
            break;
        fresh = core->cores >= core->made->shared->wires->assigned.anchor_count;
    }
    core->placed += count;
}

static void fill_singly(filling *core, const neuron_ref *neurons, const uint32_t *order, uint32_t count)
{
    enum { NEAR = 8, FAR = 2 * NEAR }; /* the order jumps about in memory */
    for (uint32_t i = 0; i < count; i++) {
        if (i + FAR < count) {
            __builtin_prefetch(&neurons[order[i + FAR]]);
            __builtin_prefetch(
                &core->made->weights[neuron_number(core->made->shared->wires, neurons[order[i + NEAR]])]);
        }
        fill(core, neurons, order + i, 1);
    }
}

static bool fill_clusters(filling *core, const segment *stretch, segment_nets *nets, spk_error *err)
{
    const loose_cut *made = core->made;
    const neuron_ref *neurons = made->all.neurons + stretch->first;
    if (made->mode != CUT_BY_CLUSTERING) {
        fill_singly(core, neurons, nets->rough_order, stretch->count);
        return true;
    }
    part_limits limits = weigh_segment(made, stretch, nets->loads);
    open_anchored_cores(core);
    if (core->dry) {
        core->cores += limits.parts;
        core->weight = 1;
        return true;
    }
    if (!nets_cut(made->shared, nets, limits, made->slots_bind ? core->cores : NONE, err))
        return false;
    for (uint32_t part = 0; part < limits.parts; part++)
        fill(core, neurons, nets->order + nets->part_start[part],
             nets->part_start[part + 1] - nets->part_start[part]);
    return true;
}

/* In a paced cut, a large population shares no core with its neighbours in the sequence, since that core
 * would receive the messages of both. */
static void fill_in_order(filling *core, const neuron_ref *neurons, uint32_t count)
{
    const loose_cut *made = core->made;
    double before = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        double weight = 0;
        for (end = first; end < count && neurons[end].population == neurons[first].population; end++)
            weight += made->paced ? made->weights[neuron_number(made->shared->wires, neurons[end])] : 0;
        if (first && MAX(before, weight) >= CORES_TO_KEEP_APART)
            core->weight = INFINITY;
        before = weight;
        for (uint32_t i = first; i < end; i++)
            fill(core, neurons + i, NULL, 1);
    }
}

static bool fill_all(filling *core, spk_error *err)
{
    loose_cut *made = core->made;
    for (size_t i = 0; i < made->all.segments.count; i++) {
        const segment *stretch = &made->all.segments.items[i];
        core->wanted = stretch->region;
        if (made->nets[i].clusters && !fill_clusters(core, stretch, &made->nets[i], err))
            return false;
        if (!made->nets[i].clusters)
            fill_in_order(core, made->all.neurons + stretch->first, stretch->count);
    }
    open_anchored_cores(core);
    made->cores = core->dry ? made->cores : core->cores;
    return true;
}

static uint32_t cores_at(loose_cut *made, double most_weight)
{
    filling core = {.made = made, .dry = true, .most_weight = most_weight};
    fill_all(&core, NULL);
    return core.cores;
}

uint32_t loose_cores_wanted(loose_cut *made)
{
    return cores_at(made, 1);
}

/* Lowers the weights of confined neurons, which a paced cut would otherwise spread beyond their region. */
static void confine_weights(loose_cut *made)
{
    const segment *end = made->all.segments.items + made->all.segments.count;
    for (const segment *first = made->all.segments.items, *next = first; first < end && first->region;
         first = next) {
        double weight = 0;
        for (; next < end && next->region == first->region; next++)
            for (uint32_t i = next->first; i < next->first + next->count; i++)
                weight += made->weights[neuron_number(made->shared->wires, made->all.neurons[i])];
        for (uint32_t i = first->first; i < next[-1].first + next[-1].count; i++)
            made->weights[neuron_number(made->shared->wires, made->all.neurons[i])] *=
                (float)MIN(1, CONFINED_AIM * first->region->count / weight);
    }
}

/* Bisection finds the lowest weight for a core that takes no more cores, so that all share the slack of the
 * last. */
bool loose_cut_anew(loose_cut *made, spk_error *err)
{
    if (made->paced)
        confine_weights(made);
    uint32_t cores = cores_at(made, 1);
    double low = 1 - 1.0 / MAX(cores, 1), high = 1;
    while (cores > 1 && high - low > LEVEL_PRECISION)
        *(cores_at(made, (low + high) / 2) == cores ? &high : &low) = (low + high) / 2;
    return fill_all(&(filling){.made = made, .most_weight = high}, err);
}

void loose_scale(loose_cut *made, double factor)
{
    const wiring *wires = made->shared->wires;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++)
        for (uint32_t i = 0; !at->tiled && !at->pop->host && i < at->pop->size; i++)
            made->weights[at->pop->first + i] = (float)MIN(1, made->weights[at->pop->first + i] * factor);
}

void loose_spread(loose_cut *made, double cores)
{
    const wiring *wires = made->shared->wires;
    double total = 0;
    for (const neuron_ref *ref = made->all.neurons; ref < made->all.neurons + made->all.count; ref++)
        total += 1 + (double)node_fan_in(&wires->nodes[ref->population], ref->neuron);
    for (const neuron_ref *ref = made->all.neurons; ref < made->all.neurons + made->all.count; ref++) {
        float *weight = &made->weights[neuron_number(wires, *ref)];
        *weight = (float)MIN(
            1, MAX(*weight,
                   cores * (1 + (double)node_fan_in(&wires->nodes[ref->population], ref->neuron)) / total));
    }
}

/* Cores hold whole neurons, so their number does not follow the weights exactly. */
void loose_scale_to(loose_cut *made, double cores)
{
    for (int i = 0; i < 2 && made->all.count; i++)
        loose_scale(made, cores / loose_cores_wanted(made));
}

/* By bisection, since one neuron more or less on each core can change their number by a tenth. */
void loose_scale_below(loose_cut *made, uint32_t most)
{
    enum { TRIES = 16 };
    double factor = 1, low = 0, high = 1;
    for (uint32_t i = 0, wanted; i < TRIES && low < high * (1 - LEVEL_PRECISION); i++) {
        wanted = loose_cores_wanted(made);
        *(wanted > most ? &high : &low) = factor;
        if (wanted == most)
            break;
        double next = low > 0 ? sqrt(low * high) : factor * pow((double)most / wanted, 1 << MIN(i, 3));
        loose_scale(made, next / factor);
        factor = next;
    }
    if (low > 0 && low < factor)
        loose_scale(made, low / factor * (1 - FLT_EPSILON * TRIES));
}

void loose_save(loose_cut *made)
{
    made->saved_cores = made->cores;
    for (uint32_t i = 0; i < made->seat_count; i++) {
        made->saved[i] = made->seats[i];
        made->saved[i].weight = made->weights[made->seats[i].neuron];
    }
}

void loose_restore(loose_cut *made)
{
    made->cores = made->saved_cores;
    for (uint32_t i = 0; i < made->seat_count; i++) {
        made->seats[i] = made->saved[i];
        made->weights[made->seats[i].neuron] = made->saved[i].weight;
    }
}

void loose_seat(const loose_cut *made, plan *into)
{
    const wiring *wires = into->shared->wires;
    into->loose = POOL_NEW(&into->memory, uint32_t, made->seat_count);
    uint32_t *last_core = POOL_NEW(&into->memory, uint32_t, wires->node_count), index = 0; /* plus 1 */
    for (uint32_t i = 0; i < made->cores && !into->memory.failed && plan_add_core(into) != NONE; i++) {
        core_plan *core = &into->cores.items[i];
        core->region = i < wires->assigned.anchor_count ? &wires->assigned.anchors[i] : NULL;
        core->site = core->region ? *core->region->sites : core->site;
        double weight = 0;
        for (; into->loose_count < made->seat_count && made->seats[into->loose_count].core == i;
             core->loose_count++) {
            uint32_t neuron = into->loose[into->loose_count] = made->seats[into->loose_count].neuron;
            into->loose_count++;
            weight += made->weights[neuron];
            index = wiring_population_near(wires, neuron, index);
            core->fixed_count += neuron_anchor(into->shared, neuron) != NOT_FIXED;
            core->region = core->region ? core->region : population_region(into->shared, index);
            if (last_core[index] != i + 1)
                plan_note_spread(into, index, 1, i + 1);
            last_core[index] = i + 1;
        }
        plan_sum_core(into, core);
        /* Until its rows are counted, their weight stands for their words. */
        double headroom = into->prices.headroom[SPK_WORDS] * (1 - core_load(into, core, SPK_COMPARTMENTS));
        core->use.of[SPK_WORDS] = MAX(0, MIN(weight, 1) - headroom) * core->capacity[SPK_WORDS];
        if (plan_is_paced(into)) {
            core->use.of[RECEIVING] = MAX(core->use.of[RECEIVING], weight * into->prices.step);
            core->use.of[SENDING] += row_sending_time(into, index, core->loose_count);
        }
    }
}
