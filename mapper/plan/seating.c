#include "mapper/plan/seating.h"

#include <stdlib.h>

static int compare_axes(const uint32_t *a, const uint32_t *b)
{
    for (int axis = AXES; axis--;)
        if (a[axis] != b[axis])
            return a[axis] < b[axis] ? -1 : 1;
    return 0;
}

static int by_population_and_shape(const void *left, const void *right)
{
    const seated_box *first = left, *second = right;
    const box *a = &first->box, *b = &second->box;
    if (first->has_kernels != second->has_kernels)
        return first->has_kernels ? -1 : 1;
    if (a->population != b->population)
        return a->population < b->population ? -1 : 1;
    int order = compare_axes(b->size, a->size);
    return order ? order : compare_axes(a->origin, b->origin);
}

static uint32_t seat_run(const plan *of, const piece *run, bool soft, uint32_t compartment, seating *seats)
{
    for (const neuron_ref *ref = of->sequence + run->first; ref < of->sequence + run->first + run->count;
         ref++) {
        if (plan_node(of, ref->population)->pop->soft_reset != soft)
            continue;
        seats->residents[seats->resident_count++] = (resident){ref->population, ref->neuron, compartment};
        compartment += 1 + soft;
    }
    return compartment;
}

static void list_box(const plan *of, const seated_box *seated, seating *seats)
{
    const box *part = &seated->box;
    const node *at = plan_node(of, part->population);
    uint32_t scale = node_compartments(at);
    resident *first = seats->residents + seats->resident_count;
    for (uint32_t channel = 0; channel < part->size[AXIS_CHANNEL]; channel++) {
        uint32_t channel_place = box_channel_place(&part->order, channel);
        for (uint32_t y = 0; y < part->size[AXIS_Y]; y++) {
            uint32_t row = (part->origin[AXIS_Y] + y) * at->pop->width + part->origin[AXIS_X];
            for (uint32_t x = 0; x < part->size[AXIS_X]; x++) {
                uint32_t place = channel_place + y * part->order.y_step + x * part->order.x_step;
                first[place] = (resident){part->population,
                                          neuron_at(at->pop, row + x, part->origin[AXIS_CHANNEL] + channel),
                                          seated->first_compartment + place * scale};
            }
        }
    }
    seats->resident_count += box_neurons(part);
}

typedef enum seating_scope { RUNS_ONLY, BOXES_UNLISTED, EVERY_NEURON } seating_scope;

static void seat(const plan *of, const core_plan *core, const piece *extra, seating_scope scope,
                 seating *seats)
{
    const piece *runs[SPK_MAX_COMPARTMENTS]; /* the latest first */
    size_t run_count = 0;
    seats->resident_count = seats->box_count = 0;
    if (extra)
        runs[run_count++] = extra;
    FOR_EACH_PIECE (part, of, core) {
        if (part->is_run)
            runs[run_count++] = part;
        else if (scope != RUNS_ONLY)
            seats->boxes[seats->box_count++] =
                (seated_box){part->box, 0, plan_node(of, part->box.population)->kernels_in};
    }
    qsort(seats->boxes, seats->box_count, sizeof *seats->boxes, by_population_and_shape);

    uint32_t compartment = 0;
    for (int soft = 1; soft >= 0; soft--) {
        for (size_t i = run_count; i--;)
            compartment = seat_run(of, runs[i], soft, compartment, seats);
        for (seated_box *seated = seats->boxes; seated < seats->boxes + seats->box_count; seated++) {
            if (plan_node(of, seated->box.population)->pop->soft_reset != soft)
                continue;
            seated->first_compartment = compartment;
            compartment += box_neurons(&seated->box) << soft;
            if (scope == EVERY_NEURON)
                list_box(of, seated, seats);
        }
    }
}

void seat_core(const plan *of, const core_plan *core, seating *seats)
{
    seat(of, core, NULL, EVERY_NEURON, seats);
}

void seat_runs(const plan *of, const core_plan *core, const piece *extra, seating *seats)
{
    seat(of, core, extra, RUNS_ONLY, seats);
}

void seat_boxes(const plan *of, const core_plan *core, seating *seats)
{
    seat(of, core, NULL, BOXES_UNLISTED, seats);
}
