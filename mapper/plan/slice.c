#include "mapper/plan/slice.h"

#include <math.h>

#include "chip/timing.h"
#include "mapper/model/activity.h"
#include "mapper/plan/box_cost.h"
#include "mapper/plan/box_slots.h"

/* A cut's merit is the neurons that it seats, less these for each message, word and axon that the two halves
 * take beyond the whole. An input axon is dearest, since it also takes slots of its senders. */
static const double NEURONS_PER_MESSAGE = 0.05, NEURONS_PER_WORD = 0.05, NEURONS_PER_AXON = 0.5;
/* Each stride needs formats of its own, which makes all lists of a core longer by about this share. */
static const double STRIDE_CROWDING = 0.08;

static void count_use(const plan *of, piece *item, kernel_output sent)
{
    item->kernels.of[SPK_OUTPUT_SLOTS] = sent.slots;
    const node *at = plan_node(of, item->box.population);
    double neurons = box_neurons(&item->box), spikes = neurons * at->rate;
    for (int axis = 0; axis < AXES; axis++)
        spikes *= node_activity(at, axis, item->box.origin[axis], item->box.size[axis]);
    item->kernels.of[SENDING] =
        sending_cost(&of->shared->chip->ns, neurons, spikes, spikes * sent.messages / neurons);
    item->use = box_row_use(of->shared->wires, &item->box);
    item->use.of[SPK_OUTPUT_SLOTS] = box_row_slots(of, &item->box);
    item->use.of[SENDING] = row_sending_time(of, item->box.population, neurons);
    usage_add(&item->use, &item->kernels, 1);
}

static bool use_fits(const plan *of, vacancy room, const piece *item, uint32_t compartments)
{
    const core_plan *core = room.core;
    double gap = 1 - (core->use.of[SPK_COMPARTMENTS] + item->use.of[SPK_COMPARTMENTS]) / compartments;
    int strides = __builtin_popcount(core->strides | piece_strides(of, item));
    for (int resource = 0; resource < PACKED; resource++) {
        double used = core->use.of[resource] + item->use.of[resource];
        if (resource == SPK_WORDS && strides > 1)
            used *= 1 + STRIDE_CROWDING * (strides - 1);
        double kept = room.keeps_headroom && resource < SUMMED ? of->prices.headroom[resource] * gap : 0;
        if (item->use.of[resource] > 0 && used > core->capacity[resource] * (1 - kept))
            return false;
    }
    return gap >= 0;
}

void piece_measure(const plan *of, uint32_t chip, piece *item)
{
    count_use(of, item, box_kernel_output(of, &item->box, chip));
}

bool piece_fits(const plan *of, vacancy room, piece *item)
{
    kinds together = room.core->kinds;
    if (!core_admits(of, room.core, item->box.population) || !box_kinds(of, &item->box, &together))
        return false;
    uint32_t compartments = core_compartments(of->shared->chip, kinds_delay_bits(&together));
    /* Slots take longest to count, so they come last. */
    count_use(of, item, (kernel_output){0});
    if (!use_fits(of, room, item, compartments))
        return false;
    piece_measure(of, room.chip, item);
    return use_fits(of, room, item, compartments);
}

static piece slice_of(const plan *of, const piece *whole, int axis, uint32_t from, uint32_t thickness)
{
    piece slice = *whole;
    slice.box.origin[axis] += from;
    slice.box.size[axis] = thickness;
    slice.kernels = box_kernel_use(of, &slice.box);
    return slice;
}

typedef struct box_cut {
    piece near, far;
    double merit;
} box_cut;

static void consider_cut(const plan *of, const piece *whole, int axis, uint32_t thickness, double gain,
                         box_cut *best)
{
    box_cut cut = {slice_of(of, whole, axis, 0, thickness),
                   slice_of(of, whole, axis, thickness, whole->box.size[axis] - thickness), 0};
    usage added = cut.near.kernels;
    usage_add(&added, &cut.far.kernels, 1);
    usage_add(&added, &whole->kernels, -1);
    cut.merit = gain - NEURONS_PER_MESSAGE * added.messages - NEURONS_PER_WORD * added.of[SPK_WORDS] -
                NEURONS_PER_AXON * added.of[SPK_INPUT_AXONS];
    if (cut.merit > best->merit)
        *best = cut;
}

/* The thickest slice that fits, short of the whole; 0 if there is none. */
static uint32_t thickest_slice(const plan *of, vacancy room, const piece *whole, int axis)
{
    const node *at = plan_node(of, whole->box.population);
    uint32_t limit =
        core_compartments(of->shared->chip, MAX(kinds_delay_bits(&room.core->kinds), at->delay_bits));
    uint32_t used = (uint32_t)room.core->use.of[SPK_COMPARTMENTS], size = whole->box.size[axis];
    uint32_t per_slice = box_neurons(&whole->box) / size * node_compartments(at);
    uint32_t fits = 0, most = MIN(size - 1, (limit - MIN(limit, used)) / per_slice);
    for (uint32_t thickness = most; fits < most; thickness = (fits + most + 1) / 2) {
        piece slice = slice_of(of, whole, axis, 0, thickness);
        if (piece_fits(of, room, &slice))
            fits = thickness;
        else
            most = thickness - 1;
    }
    return fits;
}

static bool find_slice(const plan *of, vacancy room, const piece *whole, portion *found)
{
    found->taken = *whole;
    found->rest_count = 0;
    if (piece_fits(of, room, &found->taken))
        return true;
    piece corner = *whole;
    corner.box.size[AXIS_Y] = corner.box.size[AXIS_X] = 1;
    corner = slice_of(of, &corner, AXIS_CHANNEL, 0, 1);
    if (room.core->use.of[SPK_COMPARTMENTS] > 0 && !piece_fits(of, room, &corner))
        return false;

    for (bool fits = false; !fits && box_neurons(&found->taken.box) > 1;) {
        const piece *item = &found->taken;
        box_cut best = {.merit = -INFINITY};
        for (int axis = 0; axis < AXES; axis++) {
            uint32_t thickness = thickest_slice(of, room, item, axis);
            if (thickness)
                consider_cut(of, item, axis, thickness,
                             (double)box_neurons(&item->box) * thickness / item->box.size[axis], &best);
        }
        fits = best.merit > -INFINITY;
        for (int axis = 0; !fits && axis < AXES; axis++)
            if (item->box.size[axis] > 1)
                consider_cut(of, item, axis, 1, 0, &best);
        bool hollow = box_is_empty(of, &best.near.box);
        found->taken = hollow ? best.far : best.near;
        fits &= !hollow;
        if (!hollow)
            found->rest[found->rest_count++] = best.far;
    }
    piece_measure(of, room.chip, &found->taken);
    return true;
}

bool find_portion(const plan *of, vacancy room, const piece *whole, portion *found)
{
    bool any = find_slice(of, room, whole, found);
    const node *at = plan_node(of, whole->box.population);
    piece lighter = *whole;
    /* Where memory keeps a core from being filled, what goes there may split its taps. */
    while (room.may_split &&
           (!any ||
            (found->rest_count && 2 * found->taken.use.of[SPK_COMPARTMENTS] < core_gap(of, room.core))) &&
           ++lighter.box.split < TAP_SPLITS) {
        portion other;
        if (!can_split(at, lighter.box.split))
            continue;
        lighter.kernels = box_kernel_use(of, &lighter.box);
        if (!find_slice(of, room, &lighter, &other) ||
            (any && other.taken.use.of[SPK_COMPARTMENTS] <= found->taken.use.of[SPK_COMPARTMENTS]))
            continue;
        for (uint32_t i = 0; i < other.rest_count; i++) {
            other.rest[i].box.split = whole->box.split;
            other.rest[i].kernels = box_kernel_use(of, &other.rest[i].box);
        }
        *found = other;
        any = true;
    }
    return any;
}

bool split_piece(plan *of, uint32_t index, const portion *cut)
{
    of->pieces.items[index] = cut->taken;
    for (uint32_t i = 0; i < cut->rest_count; i++) {
        piece rest = cut->rest[i];
        if (box_is_empty(of, &rest.box))
            continue;
        rest.core = NONE;
        rest.next_in_cell = of->pieces.items[index].next_in_cell;
        of->pieces.items[index].next_in_cell = (uint32_t)of->pieces.count;
        if (!VEC_PUSH(&of->memory, &of->pieces, rest))
            return false;
    }
    return true;
}
