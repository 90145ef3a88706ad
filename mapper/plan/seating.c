#include "mapper/plan/seating.h"

#include <stdlib.h>

static int compare_axes(const uint32_t *a, const uint32_t *b)
{
    for (int axis = AXES; axis--;)
        if (a[axis] != b[axis])
            return COMPARE(a[axis], b[axis]);
    return 0;
}

static int by_words_and_shape(const void *left, const void *right)
{
    const seated_box *first = left, *second = right;
    const box *a = &first->box, *b = &second->box;
    if (first->words != second->words)
        return COMPARE(second->words, first->words);
    if (a->population != b->population)
        return a->population < b->population ? -1 : 1;
    int order = compare_axes(b->size, a->size);
    order = order ? order : compare_axes(a->origin, b->origin);
    return order ? order : COMPARE(a->layer, b->layer);
}

static uint32_t seat_loose(const plan *of, const core_plan *core, bool soft, uint32_t compartment,
                           seating *seats)
{
    for (uint32_t i = 0, index = 0; i < core->loose_count; i++) {
        uint32_t neuron = of->loose[core->first_loose + i];
        const population *pop =
            plan_node(of, index = wiring_population_near(of->shared->wires, neuron, index))->pop;
        if (pop->soft_reset != soft)
            continue;
        seats->residents[seats->resident_count++] = (resident){index, neuron - pop->first, compartment};
        compartment += 1 + soft;
    }
    return compartment;
}

static void list_box(const plan *of, const seated_box *seated, seating *seats)
{
    const box *area = &seated->box;
    const node *at = plan_node(of, area->population);
    uint32_t scale = node_compartments(at);
    resident *first = seats->residents + seats->resident_count;
    for (uint32_t channel = 0; channel < area->size[AXIS_CHANNEL]; channel++) {
        uint32_t channel_place = box_channel_place(&area->order, channel);
        for (uint32_t y = 0; y < area->size[AXIS_Y]; y++) {
            uint32_t row = (area->origin[AXIS_Y] + y) * at->pop->width + area->origin[AXIS_X];
            for (uint32_t x = 0; x < area->size[AXIS_X]; x++) {
                uint32_t place = channel_place + y * area->order.y_step + x * area->order.x_step;
                first[place] = (resident){area->population,
                                          node_neuron(at, row + x, area->origin[AXIS_CHANNEL] + channel),
                                          seated->first_compartment + place * scale};
            }
        }
    }
    for (uint32_t i = 0; i < box_neurons(area); i++)
        if (box_holds(of->shared->wires, area, first[i].neuron))
            seats->residents[seats->resident_count++] = first[i];
}

static void seat(const plan *of, const core_plan *core, bool list_boxes, seating *seats)
{
    seats->resident_count = seats->box_count = 0;
    FOR_EACH_PIECE (item, of, core)
        seats->boxes[seats->box_count++] = (seated_box){item->box, 0, (uint32_t)item->kernels.of[SPK_WORDS]};
    qsort(seats->boxes, seats->box_count, sizeof *seats->boxes, by_words_and_shape);

    uint32_t compartment = 0;
    for (int soft = 1; soft >= 0; soft--) {
        compartment = seat_loose(of, core, soft, compartment, seats);
        for (seated_box *seated = seats->boxes; seated < seats->boxes + seats->box_count; seated++) {
            if (plan_node(of, seated->box.population)->pop->soft_reset != soft)
                continue;
            seated->first_compartment = compartment;
            compartment += box_neurons(&seated->box) << soft;
            if (list_boxes)
                list_box(of, seated, seats);
        }
    }
}

void seat_core(const plan *of, const core_plan *core, seating *seats)
{
    seat(of, core, true, seats);
}

void seat_boxes(const plan *of, const core_plan *core, seating *seats)
{
    seat(of, core, false, seats);
}
