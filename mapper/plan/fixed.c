#include "mapper/plan/fixed.h"

#include <stdlib.h>

#include "base/error.h"
#include "inspect/phrase.h"
#include "mapper/plan/fixed_boxes.h"

/* Finds the box that stands for a mostly fixed population when its sources are grouped: the largest of those
 * with the most channels. */
static bool find_model(planner *shared, uint32_t index, box *model)
{
    const node *at = &shared->wires->nodes[index];
    pool scratch = {0};
    box_list boxes = {0};
    box whole = {.population = index, .size = {at->pop->height, at->pop->width, at->pop->channels}};
    for (;
         whole.layer < at->layer_count && fixed_cut_cell(&(plan){.shared = shared}, &whole, &scratch, &boxes);
         whole.layer++) {
        for (const box *area = boxes.items; area < boxes.items + boxes.count; area++) {
            int wider = COMPARE(area->size[AXIS_CHANNEL], model->size[AXIS_CHANNEL]);
            if (wider ? wider > 0 : box_pixels(area) > box_pixels(model))
                *model = *area;
        }
    }
    model->anchor = 0;
    pool_free(&scratch);
    return whole.layer == at->layer_count;
}

typedef struct anchored_use {
    kinds kinds;
    uint64_t compartments;
} anchored_use;

static bool refuse_kind(const planner *shared, uint32_t anchor, const node *at, uint32_t neuron, kinds held,
                        spk_error *err)
{
    held.profile_count = held.profile_use = 0;
    spk_resource resource = node_add_kind(at, neuron, &held) ? SPK_PROFILES : SPK_THRESHOLDS;
    spk_site site = *shared->wires->assigned.anchors[anchor].sites;
    return fail_as(
        err, SPK_NO_FIT,
        "core %u:%u has %u %s, but needs more for its assigned neurons, from neuron %u of \"%s\" on",
        site.chip, site.core, shared->chip->capacity[resource], spk_resource_name(resource), neuron,
        name_label(at->pop->name).text);
}

static bool check_anchors(planner *shared, anchored_use *uses, spk_error *err)
{
    const wiring *wires = shared->wires;
    for (const node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        for (uint32_t neuron = 0, anchor;
             wires->assigned.fixed_counts[at - wires->nodes] && neuron < at->pop->size; neuron++) {
            if ((anchor = neuron_anchor(shared, at->pop->first + neuron)) == NOT_FIXED)
                continue;
            if (!node_add_kind(at, neuron, &uses[anchor].kinds))
                return refuse_kind(shared, anchor, at, neuron, uses[anchor].kinds, err);
            uses[anchor].kinds.delay_bits =
                MAX(uses[anchor].kinds.delay_bits, at->tiled ? at->delay_bits : 0);
            uses[anchor].compartments += node_compartments(at);
            shared->fixed.has_boxes[anchor] |= at->tiled;
        }
    }
    for (uint32_t anchor = 0; anchor < wires->assigned.anchor_count; anchor++) {
        unsigned bits = kinds_delay_bits(&uses[anchor].kinds);
        spk_site site = *wires->assigned.anchors[anchor].sites;
        if (uses[anchor].compartments > core_compartments(shared->chip, bits))
            return fail_as(err, SPK_NO_FIT,
                           "core %u:%u needs %llu compartments for its assigned neurons, but has %u%s",
                           site.chip, site.core, (unsigned long long)uses[anchor].compartments,
                           core_compartments(shared->chip, bits),
                           bits > MIN_DELAY_BITS ? " with delays as long as theirs" : "");
    }
    return true;
}

typedef struct fixed_neuron {
    uint32_t anchor;
    uint64_t order;
    neuron_ref ref;
} fixed_neuron;

static int by_anchor_and_order(const void *left, const void *right)
{
    const fixed_neuron *a = left, *b = right;
    return a->anchor != b->anchor ? COMPARE(a->anchor, b->anchor) : COMPARE(a->order, b->order);
}

/* The order on a core decides how long its lists are, so the table's is kept. */
static bool list_loose(planner *shared, pool *scratch)
{
    const wiring *wires = shared->wires;
    VEC(fixed_neuron) all = {0};
    for (uint32_t i = 0; i < wires->node_count; i++) {
        const population *pop = wires->nodes[i].pop;
        for (uint32_t neuron = 0, anchor; !wires->nodes[i].tiled && neuron < pop->size; neuron++)
            if ((anchor = neuron_anchor(shared, pop->first + neuron)) != NOT_FIXED &&
                !VEC_PUSH(
                    scratch, &all,
                    (fixed_neuron){anchor, wires->assigned.anchor_order[pop->first + neuron], {i, neuron}}))
                return false;
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_anchor_and_order);
    uint32_t *start = shared->fixed.loose_start;
    neuron_ref *neurons = shared->fixed.loose = POOL_NEW(&shared->memory, neuron_ref, all.count);
    for (size_t i = 0; neurons && i < all.count; i++) {
        neurons[i] = all.items[i].ref;
        start[all.items[i].anchor + 1]++;
    }
    for (uint32_t anchor = 0; anchor < wires->assigned.anchor_count; anchor++)
        start[anchor + 1] += start[anchor];
    return neurons;
}

bool fixed_start(planner *shared, spk_error *err)
{
    const wiring *wires = shared->wires;
    const assignment *assigned = &wires->assigned;
    struct fixed_neurons *made = &shared->fixed;
    made->loose_start = POOL_NEW(&shared->memory, uint32_t, assigned->anchor_count + 1);
    made->has_boxes = POOL_NEW(&shared->memory, bool, assigned->anchor_count);
    made->models = POOL_NEW(&shared->memory, box, wires->node_count);
    if (shared->memory.failed)
        return fail_memory(err);
    if (!assigned->anchor_order)
        return true;
    made->chips = assigned->anchor_count ? assigned->anchors[assigned->anchor_count - 1].sites->chip + 1 : 1;
    pool scratch = {0};
    anchored_use *uses = POOL_NEW(&scratch, anchored_use, assigned->anchor_count);
    bool ok = (uses || fail_memory(err)) && check_anchors(shared, uses, err) &&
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
