#include "mapper/plan/fixed_boxes.h"

#include "mapper/plan/box_cost.h"
#include "mapper/plan/slice.h"

/* Splitting taps costs the sources slots, so a core with a lower load of words than this is built first, to
 * see if it fits. */
static const double SURELY_TOO_FULL = 1.04;

/* A place's label is its anchor, NOT_FIXED, or this: it is in a box already, or in another layer. */
#define TAKEN (NOT_FIXED - 1)

typedef struct labelled_cell {
    const uint32_t *size;
    uint32_t *labels; /* in the order of box_neuron */
} labelled_cell;

static uint32_t *label_at(labelled_cell cell, const box *area, uint32_t i)
{
    uint32_t place = 0, below = box_neurons(area);
    for (int axis = 0; axis < AXES; axis++) {
        below /= area->size[axis];
        place = place * cell.size[axis] + area->origin[axis] + i / below % area->size[axis];
    }
    return &cell.labels[place];
}

static bool can_grow(labelled_cell cell, box area, int axis, uint32_t most_neurons)
{
    uint32_t label = *label_at(cell, &area, 0), neurons = box_neurons(&area);
    area.origin[axis] += area.size[axis];
    area.size[axis] = 1;
    if (area.origin[axis] == cell.size[axis] || neurons + box_neurons(&area) > most_neurons)
        return false;
    for (uint32_t i = 0; i < box_neurons(&area); i++)
        if (*label_at(cell, &area, i) != label)
            return false;
    return true;
}

/* Each box is the largest that grows from the first neuron left, so an earlier mapping's boxes come back. */
static bool cover(labelled_cell cell, const box *whole, uint32_t most_neurons, pool *owner, box_list *boxes)
{
    for (uint32_t first = 0; first < box_neurons(whole); first++) {
        if (cell.labels[first] == TAKEN)
            continue;
        box area = *whole;
        area.anchor = cell.labels[first] + 1;
        for (uint32_t axis = AXES, rest = first; axis--; rest /= cell.size[axis]) {
            area.origin[axis] = rest % cell.size[axis];
            area.size[axis] = 1;
        }
        for (int axis = AXES; axis--;)
            while (can_grow(cell, area, axis, most_neurons))
                area.size[axis]++;
        for (uint32_t i = 0; i < box_neurons(&area); i++)
            *label_at(cell, &area, i) = TAKEN;
        for (int axis = 0; axis < AXES; axis++)
            area.origin[axis] += whole->origin[axis];
        if (!VEC_PUSH(owner, boxes, area))
            return false;
    }
    return true;
}

/* Where most are free, the whole cell stays one box with holes. */
bool fixed_cut_cell(const plan *of, const box *cell, pool *owner, box_list *boxes)
{
    const node *at = plan_node(of, cell->population);
    uint32_t places = of->shared->wires->assigned.fixed_counts[cell->population] ? box_neurons(cell) : 0,
             fixed = 0;
    uint32_t *labels = places ? POOL_NEW(owner, uint32_t, places) : NULL;
    for (uint32_t i = 0; labels && i < places; i++) {
        uint32_t neuron = box_place(at, cell, i), anchor = neuron_anchor(of->shared, at->pop->first + neuron);
        labels[i] = node_in_layer(at, neuron, cell->layer) ? anchor : TAKEN;
        fixed += anchor != NOT_FIXED;
    }
    bool mostly_free = 2 * fixed <= places;
    for (uint32_t i = 0; labels && mostly_free && i < places; i++)
        labels[i] = labels[i] == NOT_FIXED ? TAKEN : labels[i];
    boxes->count = 0;
    if (mostly_free && !box_is_empty(of, cell) && !VEC_PUSH(owner, boxes, *cell))
        return false;
    if (!labels)
        return !places;
    bool covered =
        cover((labelled_cell){cell->size, labels}, cell, core_neurons(of->shared, at), owner, boxes);
    pool_release(owner, labels);
    return covered;
}

typedef struct splitting {
    piece *item, split;
    double merit;
} splitting;

/* Words beyond those that are wanted are worth nothing. */
static splitting best_splitting(const plan *of, const core_plan *core, double wanted)
{
    splitting best = {0};
    FOR_EACH_PIECE (item, of, core) {
        piece split = *item;
        while (item->box.anchor && ++split.box.split < TAP_SPLITS) {
            split.kernels = box_kernel_use(of, &split.box);
            double saved = MIN(wanted, item->kernels.of[SPK_WORDS] - split.kernels.of[SPK_WORDS]);
            double merit =
                saved / MAX(1, split.kernels.of[SPK_INPUT_AXONS] - item->kernels.of[SPK_INPUT_AXONS]);
            if (merit > best.merit && can_split(plan_node(of, item->box.population), split.box.split))
                best = (splitting){item, split, merit};
        }
    }
    return best;
}

bool fixed_boxes_can_split(const plan *of, const core_plan *core)
{
    return best_splitting(of, core, INFINITY).item;
}

void split_fixed_boxes(plan *of, const core_plan *core, double words)
{
    for (splitting best; (best = best_splitting(of, core, words)).item;) {
        words -= best.item->kernels.of[SPK_WORDS] - best.split.kernels.of[SPK_WORDS];
        best.split.kernels.of[SPK_OUTPUT_SLOTS] = best.item->kernels.of[SPK_OUTPUT_SLOTS];
        best.split.kernels.of[SENDING] = best.item->kernels.of[SENDING];
        *best.item = best.split;
    }
}

void seat_fixed_boxes(plan *into)
{
    uint32_t anchors = into->shared->wires->assigned.anchor_count;
    for (uint32_t i = 0; anchors && i < into->pieces.count; i++) {
        piece *item = &into->pieces.items[i];
        if (!item->box.anchor)
            continue;
        item->use = item->kernels;
        plan_seat_piece(into, i, item->box.anchor - 1);
    }
    for (core_plan *core = into->cores.items; core < into->cores.items + anchors; core++)
        split_fixed_boxes(into, core, core->use.of[SPK_WORDS] - SURELY_TOO_FULL * core->capacity[SPK_WORDS]);
    /* A box's slots depend on how its targets are split. */
    for (core_plan *core = into->cores.items; core < into->cores.items + anchors; core++) {
        FOR_EACH_PIECE (item, into, core) {
            usage_add(&core->use, &item->use, -1);
            piece_measure(into, core->site.chip, item);
            usage_add(&core->use, &item->use, 1);
        }
    }
}
