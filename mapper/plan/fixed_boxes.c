#include "mapper/plan/fixed_boxes.h"

#include "mapper/plan/box_cost.h"
#include "mapper/plan/slice.h"

/* Splitting costs the sources slots, so a core that seems less too full than this is built first. */
static const double SURELY_TOO_FULL = 1.04;

/* Beside pins and NOT_FIXED: it is in a box already, or in another layer. */
#define TAKEN (NOT_FIXED - 1)

typedef struct labelled_cell {
    const uint32_t *size;
    uint32_t *labels; /* in the order of box_neuron */
} labelled_cell;

static uint32_t *label_at(labelled_cell cell, const box *part, uint32_t i)
{
    uint32_t place = 0, below = box_neurons(part);
    for (int axis = 0; axis < AXES; axis++) {
        below /= part->size[axis];
        place = place * cell.size[axis] + part->origin[axis] + i / below % part->size[axis];
    }
    return &cell.labels[place];
}

static bool can_grow(labelled_cell cell, box part, int axis, uint32_t most_neurons)
{
    uint32_t label = *label_at(cell, &part, 0), neurons = box_neurons(&part);
    part.origin[axis] += part.size[axis];
    part.size[axis] = 1;
    if (part.origin[axis] == cell.size[axis] || neurons + box_neurons(&part) > most_neurons)
        return false;
    for (uint32_t i = 0; i < box_neurons(&part); i++)
        if (*label_at(cell, &part, i) != label)
            return false;
    return true;
}

/* Each box is the largest that grows from the first neuron left, so an earlier mapping's boxes come back. */
static bool cover(labelled_cell cell, const box *whole, uint32_t most_neurons, pool *owner, box_list *boxes)
{
    for (uint32_t first = 0; first < box_neurons(whole); first++) {
        if (cell.labels[first] == TAKEN)
            continue;
        box part = *whole;
        part.pin = cell.labels[first] + 1;
        for (uint32_t axis = AXES, rest = first; axis--; rest /= cell.size[axis]) {
            part.origin[axis] = rest % cell.size[axis];
            part.size[axis] = 1;
        }
        for (int axis = AXES; axis--;)
            while (can_grow(cell, part, axis, most_neurons))
                part.size[axis]++;
        for (uint32_t i = 0; i < box_neurons(&part); i++)
            *label_at(cell, &part, i) = TAKEN;
        for (int axis = 0; axis < AXES; axis++)
            part.origin[axis] += whole->origin[axis];
        if (!VEC_PUSH(owner, boxes, part))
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
        uint32_t neuron = box_place(at, cell, i), pin = neuron_pin(of->shared, at->pop->first + neuron);
        labels[i] = node_in_layer(at, neuron, cell->layer) ? pin : TAKEN;
        fixed += pin != NOT_FIXED;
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
    piece *part, split;
    double merit;
} splitting;

/* Words beyond those that are wanted are worth nothing. */
static splitting best_splitting(const plan *of, const core_plan *core, double wanted)
{
    splitting best = {0};
    FOR_EACH_PIECE (part, of, core) {
        piece split = *part;
        while (part->box.pin && ++split.box.split < TAP_SPLITS) {
            split.kernels = box_kernel_use(of, &split.box);
            double saved = MIN(wanted, part->kernels.of[SPK_WORDS] - split.kernels.of[SPK_WORDS]);
            double merit =
                saved / MAX(1, split.kernels.of[SPK_INPUT_AXONS] - part->kernels.of[SPK_INPUT_AXONS]);
            if (merit > best.merit && can_split(plan_node(of, part->box.population), split.box.split))
                best = (splitting){part, split, merit};
        }
    }
    return best;
}

bool fixed_boxes_can_split(const plan *of, const core_plan *core)
{
    return best_splitting(of, core, INFINITY).part;
}

void split_fixed_boxes(plan *of, const core_plan *core, double words)
{
    for (splitting best; (best = best_splitting(of, core, words)).part;) {
        words -= best.part->kernels.of[SPK_WORDS] - best.split.kernels.of[SPK_WORDS];
        best.split.kernels.of[SPK_OUTPUT_SLOTS] = best.part->kernels.of[SPK_OUTPUT_SLOTS];
        best.split.kernels.of[SENDING] = best.part->kernels.of[SENDING];
        *best.part = best.split;
    }
}

void seat_fixed_boxes(plan *into)
{
    uint32_t pins = into->shared->wires->assigned.pin_count;
    for (uint32_t i = 0; pins && i < into->pieces.count; i++) {
        piece *part = &into->pieces.items[i];
        if (!part->box.pin)
            continue;
        part->use = part->kernels;
        plan_seat_piece(into, i, part->box.pin - 1);
    }
    for (core_plan *core = into->cores.items; core < into->cores.items + pins; core++)
        split_fixed_boxes(into, core, core->use.of[SPK_WORDS] - SURELY_TOO_FULL * core->capacity[SPK_WORDS]);
    /* A box's slots depend on how its targets are split. */
    for (core_plan *core = into->cores.items; core < into->cores.items + pins; core++) {
        FOR_EACH_PIECE (part, into, core) {
            usage_add(&core->use, &part->use, -1);
            piece_measure(into, core->site.chip, part);
            usage_add(&core->use, &part->use, 1);
        }
    }
}
