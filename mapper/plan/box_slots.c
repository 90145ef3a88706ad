/* Neurons share a range of output axons if they lie in one window of pixels, and no group or consumer ends
 * between their channels. */
#include "mapper/plan/box_slots.h"

#include <math.h>
#include <string.h>

#include "chip/timing.h"

typedef struct slot_count {
    const plan *of;
    const box *area;
    const node *source;
    uint32_t chip;
    bool marking; /* in the first pass, which only marks where ranges start */
    /* By channel of the box: whether a range starts there, and then how many start before it. */
    uint16_t ranges[MOST_COMPARTMENTS + 1];
    kernel_output sent;
    const box *last_target; /* of the kernel in hand */
    uint32_t last_axons;
} slot_count;

typedef struct interval {
    uint32_t first, end;
} interval;

/* The population's windows that the box has pixels of. */
static interval own_windows(const slot_count *work, int axis)
{
    uint32_t window = work->source->window[axis], first = work->area->origin[axis];
    return (interval){first / window, (first + work->area->size[axis] - 1) / window + 1};
}

static uint32_t axons_along(const slot_count *work, const feed *kernel, const box *target, int axis)
{
    axis_window reached = box_window(target, kernel, work->source->pop, axis);
    interval own = own_windows(work, axis);
    uint32_t merged = kernel->window[axis] / work->source->window[axis], axons = 0;
    uint32_t end = MIN(own.end, reached.end_source * merged);
    /* Without gaps between the taps, every source in range takes one axon. */
    if (!box_splits_axis(target, axis) && reached.axis.dilation == 1 &&
        reached.axis.stride <= reached.axis.taps)
        return end - MIN(end, MAX(own.first, reached.first_source * merged));
    for (uint32_t i = MAX(own.first, reached.first_source * merged); i < end; i++)
        axons += reach_axons(axis_reach(&reached, i / merged), box_splits_axis(target, axis));
    return axons;
}

/* The pieces that follow each other mostly differ only in their channels. */
static uint32_t axons_to(slot_count *work, const feed *kernel, const box *target)
{
    const box *last = work->last_target;
    bool same = last && last->split == target->split;
    for (int axis = AXIS_Y; same && axis <= AXIS_X; axis++)
        same = last->origin[axis] == target->origin[axis] && last->size[axis] == target->size[axis];
    if (!same) {
        work->last_axons = axons_along(work, kernel, target, AXIS_Y);
        work->last_axons *= work->last_axons ? axons_along(work, kernel, target, AXIS_X) : 0;
    }
    work->last_target = target;
    return work->last_axons;
}

static void meet_piece(slot_count *work, const feed *kernel, const piece *target)
{
    const plan *of = work->of;
    const projection *conv = &kernel->synapses;
    channel_range read =
        box_source_channels(&target->box, conv, work->source->pop, plan_node(of, conv->to)->pop);
    uint32_t origin = work->area->origin[AXIS_CHANNEL], first = MAX(read.first, origin);
    uint32_t end = MIN(read.first + read.count, origin + work->area->size[AXIS_CHANNEL]);
    if (first >= end)
        return;
    uint32_t axons = axons_to(work, kernel, &target->box);
    if (work->marking) {
        work->ranges[first - origin] |= axons > 0;
        work->ranges[end - origin] |= axons > 0;
        return;
    }
    bool near = of->chips == 1 ||
                (of->prices.chips_fixed && target->core != NONE && plan_chip(of, target->core) == work->chip);
    work->sent.messages += (double)axons * (end - first);
    work->sent.slots += (double)axons * (work->ranges[end - origin] - work->ranges[first - origin]) *
                        axon_slots(pixel_axon_type(of->shared->chip, of->pixel_atoms[conv->from]), !near);
}

/* The cells of the kernel's target that the box may reach. */
static interval cells_along(const slot_count *work, const feed *kernel, int axis)
{
    const projection *conv = &kernel->synapses;
    const tiling *grid = &work->of->tilings[conv->to];
    int64_t first = work->area->origin[axis], last = first + work->area->size[axis] - 1;
    if (axis == AXIS_CHANNEL) {
        uint32_t inputs = work->source->pop->channels / conv->groups;
        uint32_t outputs = plan_node(work->of, conv->to)->pop->channels / conv->groups;
        first = first / inputs * outputs;
        last = (last / inputs + 1) * outputs - 1;
    } else {
        conv_axis along = axis == AXIS_Y ? conv->y : conv->x;
        first = first / kernel->window[axis] + along.pad_before - (int64_t)(along.taps - 1) * along.dilation;
        first = MAX(first, 0) / along.stride;
        last = (last / kernel->window[axis] + along.pad_before) / along.stride;
    }
    return (interval){(uint32_t)(first / grid->cell[axis]),
                      (uint32_t)MIN(last / grid->cell[axis] + 1, grid->cells[axis])};
}

static void meet_kernel(slot_count *work, const feed *kernel)
{
    const plan *of = work->of;
    const tiling *grid = &of->tilings[kernel->synapses.to];
    interval rows = cells_along(work, kernel, AXIS_Y), columns = cells_along(work, kernel, AXIS_X);
    interval channels = cells_along(work, kernel, AXIS_CHANNEL);
    work->last_target = NULL;
    for (uint32_t y = rows.first; y < rows.end; y++) {
        for (uint32_t x = columns.first; x < columns.end; x++) {
            const uint32_t *cells =
                grid->first_piece + (y * grid->cells[AXIS_X] + x) * grid->cells[AXIS_CHANNEL];
            for (uint32_t i = channels.first; i < channels.end; i++)
                for (const piece *target = plan_piece(of, cells[i]); target;
                     target = plan_piece(of, target->next_in_cell))
                    meet_piece(work, kernel, target);
        }
    }
}

kernel_output box_kernel_output(const plan *of, const box *area, uint32_t chip)
{
    slot_count work;
    work.of = of;
    work.area = area;
    work.source = plan_node(of, area->population);
    work.chip = chip;
    work.sent = (kernel_output){0};
    uint32_t channels = area->size[AXIS_CHANNEL], atoms = of->pixel_atoms[area->population];
    if (!atoms)
        return work.sent;
    memset(work.ranges, 0, (channels + 1) * sizeof *work.ranges);
    work.ranges[0] = 1;
    for (uint32_t i = atoms - area->origin[AXIS_CHANNEL] % atoms; i < channels; i += atoms)
        work.ranges[i] = 1;
    work.marking = true;
    for (const feed *kernel = work.source->kernels_out; kernel; kernel = kernel->next_out)
        if (kernel->synapses.groups > 1 && channels > 1 && !feed_is_reset(kernel))
            meet_kernel(&work, kernel);
    for (uint32_t i = 0, before = 0; i <= channels; i++) {
        uint32_t starts = work.ranges[i];
        work.ranges[i] = (uint16_t)before;
        before += starts;
    }
    work.marking = false;
    interval rows = own_windows(&work, AXIS_Y), columns = own_windows(&work, AXIS_X);
    for (const feed *kernel = work.source->kernels_out; kernel; kernel = kernel->next_out) {
        if (feed_is_reset(kernel)) {
            work.sent.slots += box_pixels(area) * work.ranges[channels] *
                               axon_slots(pixel_axon_type(of->shared->chip, atoms), false);
            work.sent.messages += box_neurons(area);
        } else {
            meet_kernel(&work, kernel);
        }
    }
    /* So far, each window has counted as one pixel. */
    work.sent.messages *=
        (double)box_pixels(area) / ((rows.end - rows.first) * (columns.end - columns.first));
    return work.sent;
}

double row_slots(const plan *of, uint32_t population_index, double neurons, double groups, spk_axon_type type)
{
    const node *at = plan_node(of, population_index);
    const feed *rows[] = {at->dense_out, at->sparse_out};
    double axons = 0;
    for (size_t i = 0; i < ROW_TYPES; i++)
        for (const feed *from = rows[i]; from; from = from->next_out)
            axons += MIN(groups * of->spread[from->synapses.to],
                         neurons * (double)from->synapse_count / at->pop->size);
    axons = MIN(axons, groups * of->reach[population_index].cores);
    return axons * (axon_slots(type, false) + 1 - 1.0 / of->chips);
}

double row_sending_time(const plan *of, uint32_t population_index, double neurons)
{
    double messages = row_slots(of, population_index, 1, 1, SPK_DISCRETE) / (2 - 1.0 / of->chips);
    return sending_cost(&of->shared->chip->ns, 0, 0,
                        neurons * plan_node(of, population_index)->rate * messages);
}

double box_row_slots(const plan *of, const box *area)
{
    uint32_t atoms = of->pixel_atoms[area->population], neurons = box_neurons(area);
    double groups = atoms ? (double)(box_pixels(area) * divide_up(area->size[AXIS_CHANNEL], atoms))
                          : (double)divide_up(neurons, MIN(POP16_ATOMS, most_atoms(of->shared->chip)));
    double least = row_slots(of, area->population, neurons, groups,
                             atoms ? pixel_axon_type(of->shared->chip, atoms) : SPK_POP16);
    return MAX(least, neurons * of->tilings[area->population].row_slots);
}
