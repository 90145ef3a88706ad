#include "mapper/plan/fixed.h"

#include <stdlib.h>

#include "base/error.h"
#include "inspect/phrase.h"
#include "mapper/plan/fixed_boxes.h"

/* Of the boxes with the most channels, the largest: its sources' groups must suit it. */
static bool find_model(planner *shared, uint32_t index, box *model)
{
    const node *at = &shared->wires->nodes[index];
    pool scratch = {0};
    box_list boxes = {0};
    box whole = {.population = index, .size = {at->pop->height, at->pop->width, at->pop->channels}};
    for (;
         whole.layer < at->layer_count && fixed_cut_cell(&(plan){.shared = shared}, &whole, &scratch, &boxes);
         whole.layer++) {
        for (const box *part = boxes.items; part < boxes.items + boxes.count; part++) {
            int wider = COMPARE(part->size[AXIS_CHANNEL], model->size[AXIS_CHANNEL]);
            if (wider ? wider > 0 : box_pixels(part) > box_pixels(model))
                *model = *part;
        }
    }
    model->pin = 0;
    pool_free(&scratch);
    return whole.layer == at->layer_count;
}

typedef struct pinned_use {
    kinds kinds;
    uint64_t compartments;
} pinned_use;

static bool refuse_kind(const planner *shared, uint32_t pin, const node *at, uint32_t neuron, kinds held,
                        spk_error *err)
{
    held.profile_count = held.profile_use = 0;
    spk_resource resource = node_add_kind(at, neuron, &held) ? SPK_PROFILES : SPK_THRESHOLDS;
    spk_site site = *shared->wires->assigned.pins[pin].sites;
    return fail_as(
        err, SPK_NO_FIT,
        "core %u:%u has %u %s, but needs more for its assigned neurons, from neuron %u of \"%s\" on",
        site.chip, site.core, shared->chip->capacity[resource], spk_resource_name(resource), neuron,
        name_label(at->pop->name).text);
}

static bool check_pins(planner *shared, pinned_use *uses, spk_error *err)
{
    const wiring *wires = shared->wires;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        for (uint32_t neuron = 0, pin;
             wires->assigned.fixed_counts[at - wires->nodes] && neuron < at->pop->size; neuron++) {
            if ((pin = neuron_pin(shared, at->pop->first + neuron)) == NOT_FIXED)
                continue;
            if (!node_add_kind(at, neuron, &uses[pin].kinds))
                return refuse_kind(shared, pin, at, neuron, uses[pin].kinds, err);
            uses[pin].kinds.delay_bits = MAX(uses[pin].kinds.delay_bits, at->tiled ? at->delay_bits : 0);
            uses[pin].compartments += node_compartments(at);
            shared->fixed.has_boxes[pin] |= at->tiled;
        }
    }
    for (uint32_t pin = 0; pin < wires->assigned.pin_count; pin++) {
        unsigned bits = kinds_delay_bits(&uses[pin].kinds);
        spk_site site = *wires->assigned.pins[pin].sites;
        if (uses[pin].compartments > core_compartments(shared->chip, bits))
            return fail_as(err, SPK_NO_FIT,
                           "core %u:%u needs %llu compartments for its assigned neurons, but has %u%s",
                           site.chip, site.core, (unsigned long long)uses[pin].compartments,
                           core_compartments(shared->chip, bits),
                           bits > MIN_DELAY_BITS ? " with delays as long as theirs" : "");
    }
    return true;
}

typedef struct fixed_neuron {
    uint32_t pin;
    uint64_t order;
    neuron_ref ref;
} fixed_neuron;

static int by_pin_and_order(const void *left, const void *right)
{
    const fixed_neuron *a = left, *b = right;
    return a->pin != b->pin ? COMPARE(a->pin, b->pin) : COMPARE(a->order, b->order);
}

/* The order on a core decides how long its lists are, so the table's is kept. */
static bool list_loose(planner *shared, pool *scratch)
{
    const wiring *wires = shared->wires;
    VEC(fixed_neuron) all = {0};
    for (uint32_t i = 0; i < wires->node_count; i++) {
        const population *pop = wires->nodes[i].pop;
        for (uint32_t neuron = 0, pin; !wires->nodes[i].tiled && neuron < pop->size; neuron++)
            if ((pin = neuron_pin(shared, pop->first + neuron)) != NOT_FIXED &&
                !VEC_PUSH(scratch, &all,
                          (fixed_neuron){pin, wires->assigned.pin_order[pop->first + neuron], {i, neuron}}))
                return false;
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_pin_and_order);
    uint32_t *start = shared->fixed.loose_start;
    neuron_ref *neurons = shared->fixed.loose = POOL_NEW(&shared->memory, neuron_ref, all.count);
    for (size_t i = 0; neurons && i < all.count; i++) {
        neurons[i] = all.items[i].ref;
        start[all.items[i].pin + 1]++;
    }
    for (uint32_t pin = 0; pin < wires->assigned.pin_count; pin++)
        start[pin + 1] += start[pin];
    return neurons;
}

bool fixed_start(planner *shared, spk_error *err)
{
    const wiring *wires = shared->wires;
    const assignment *assigned = &wires->assigned;
    struct fixed_neurons *made = &shared->fixed;
    made->loose_start = POOL_NEW(&shared->memory, uint32_t, assigned->pin_count + 1);
    made->has_boxes = POOL_NEW(&shared->memory, bool, assigned->pin_count);
    made->models = POOL_NEW(&shared->memory, box, wires->node_count);
    if (shared->memory.failed)
        return fail_memory(err);
    if (!assigned->pin_order)
        return true;
    made->chips = assigned->pin_count ? assigned->pins[assigned->pin_count - 1].sites->chip + 1 : 1;
    pool scratch = {0};
    pinned_use *uses = POOL_NEW(&scratch, pinned_use, assigned->pin_count);
    bool ok = (uses || fail_memory(err)) && check_pins(shared, uses, err) &&
              (list_loose(shared, &scratch) || fail_memory(err));
    pool_free(&scratch);
    for (uint32_t i = 0; ok && i < wires->node_count; i++) {
        made->chips = MAX(made->chips, assigned->regions[i] ? assigned->regions[i]->sites->chip + 1 : 1);
        if (wires->nodes[i].tiled && assigned->fixed_counts[i] > wires->nodes[i].pop->size / 2)
            ok = find_model(shared, i, &made->models[i]) || fail_memory(err);
    }
    return ok;
}

bool fixed_find_sites(plan *of, spk_error *err)
{
    if (!of->shared->fixed.chips)
        return true;
    pool scratch = {0};
    uint32_t cores = (uint32_t)of->cores.count;
    const region **regions = POOL_NEW(&scratch, const region *, cores);
    spk_site *sites = POOL_NEW(&scratch, spk_site, cores);
    for (uint32_t i = 0; !scratch.failed && i < cores; i++)
        regions[i] = of->cores.items[i].region;
    bool found =
        scratch.failed ? fail_memory(err) : find_sites(of->shared->chip, regions, cores, NULL, sites, err);
    of->homeless = !found;
    for (uint32_t i = 0; found && i < cores; i++)
        of->cores.items[i].site = sites[i];
    pool_free(&scratch);
    return found || err->status == SPK_NO_FIT;
}
