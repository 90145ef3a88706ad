/* A box's slots depend on the shapes of its consumers, so populations choose from the outputs back. In a
 * loop, a consumer that has not chosen yet keeps its last shape. */
#include "mapper/plan/shapes.h"

#include <math.h>
#include <string.h>

#include "mapper/plan/box_cost.h"
#include "mapper/plan/box_slots.h"
#include "mapper/plan/fixed_boxes.h"

/* A box with more slots than a core has will be cut, and its lists stored again. In messages for each box. */
static const double OVERFLOW_PRICE = 30000;

/* A light box, one that can fill gaps, is taken to use LIGHT_LOAD of a core's other resources for a core's
 * worth of compartments. A gap that such boxes can fill is cheaper by FILLED_SHARE. */
static const double LIGHT_LOAD = 0.25, FILLED_SHARE = 0.5;

/* What a population sends through its kernels, given its consumers' shapes. */
typedef struct outflow {
    double axons;               /* of one neuron */
    uint32_t narrowest, widest; /* of the channels that one consumer reads */
} outflow;

static const outflow NO_OUTFLOW = {0, POP32_ATOMS, POP32_ATOMS};

/* A box with the leftover channels receives as many messages as a whole one, so it counts as one. */
static double box_count(const population *pop, const box *model)
{
    return (double)population_pixels(pop) / box_pixels(model) *
           (double)divide_up(pop->channels, model->size[AXIS_CHANNEL]);
}

static outflow outflow_of(const plan *of, uint32_t index)
{
    const node *at = plan_node(of, index);
    outflow sent = {0, most_atoms(of->shared->chip),
                    node_feeds_rows(at) || !(at->tiled || at->pop->host) ? at->pop->channels : 1};
    for (const feed *kernel = at->kernels_out; kernel; kernel = kernel->next_out) {
        const population *to = plan_node(of, kernel->synapses.to)->pop;
        const box *model = &of->tilings[kernel->synapses.to].shape;
        uint32_t width = box_source_channels(model, &kernel->synapses, at->pop, to).count;
        double boxes =
            kernel->synapses.groups == 1 ? box_count(to, model) : (double)to->size / box_neurons(model);
        sent.axons += plan_node(of, kernel->synapses.to)->layer_count * boxes *
                      box_kernel_messages(of->shared->wires, kernel, model) / at->pop->size;
        sent.widest = MAX(sent.widest, width);
        if (!feed_is_reset(kernel) && width < at->pop->channels)
            sent.narrowest = MIN(sent.narrowest, width);
    }
    sent.widest = MIN(sent.widest, most_atoms(of->shared->chip));
    return sent;
}

/* How many stretches of `period` one of `size` meets on average, if both start at 0 and repeat. */
static double stretches_met(uint32_t size, uint32_t period, uint32_t whole)
{
    if (period == 1 || size >= whole || period >= whole)
        return (double)divide_up(size, period);
    return 1 + (double)(size - common_divisor(size, period)) / period;
}

static double shape_slots(const plan *of, const node *at, const box *model, const outflow *sent)
{
    double ranges = stretches_met(model->size[AXIS_Y], at->window[AXIS_Y], at->pop->height) *
                    stretches_met(model->size[AXIS_X], at->window[AXIS_X], at->pop->width) *
                    stretches_met(model->size[AXIS_CHANNEL], sent->narrowest, at->pop->channels);
    return ranges * sent->axons *
           axon_slots(pixel_axon_type(of->shared->chip, MIN(sent->widest, at->pop->channels)), of->chips > 1);
}

/* A box's footing is the room that it leaves unused on its core, in cores. */
typedef struct footing {
    double gap;      /* the compartments that it leaves empty, where a core holds as many like it as fit */
    double fillable; /* those of them that light boxes could still use */
} footing;

static footing footing_of(const plan *of, const node *at, const box *model, const usage *use)
{
    double fill = (double)box_neurons(model) / core_neurons(of->shared, at), heaviest = 0;
    for (int resource = SPK_WORDS; resource < PACKED; resource++)
        heaviest = MAX(heaviest, use->of[resource] / box_limit(of->shared, &of->prices, resource));
    double cores = 1 / MAX(1, floor(1 / MAX(fill, heaviest) + 1e-9));
    return (footing){cores - fill, MAX(0, MIN(cores - fill, (cores - heaviest) / LIGHT_LOAD))};
}

/* Boxes over the same pixels, in this layer and the ones before and after it, all exchange messages. If they
 * take more cores than a chip has, this share of their messages leaves it, and counts twice. */
static double leaving_share(const plan *of, const node *at, const box *model)
{
    enum { LAYERS_TOGETHER = 3 };
    double cores =
        LAYERS_TOGETHER * (double)box_pixels(model) * at->pop->channels / core_neurons(of->shared, at);
    return of->chips > 1 ? MAX(0, 1 - chip_cores(of->shared->chip) / cores) : 0;
}

/* In messages, for the whole population. */
static double shape_cost(const plan *of, const shape *option, const outflow *sent)
{
    const box *model = &option->model;
    const node *at = plan_node(of, model->population);
    const double *limit = of->shared->limit, *price = of->prices.of;
    usage use = option->use;
    use.of[SPK_OUTPUT_SLOTS] = shape_slots(of, at, model, sent);
    footing stand = footing_of(of, at, model, &use);
    double core_price = price[SPK_COMPARTMENTS] * limit[SPK_COMPARTMENTS];
    double cost = use.messages + core_price * (stand.gap - FILLED_SHARE * stand.fillable);
    cost += leaving_share(of, at, model) * (use.messages + box_neurons(model));
    for (int resource = SPK_WORDS; resource < SUMMED; resource++)
        cost += price[resource] * use.of[resource];
    double slots = use.of[SPK_OUTPUT_SLOTS] / limit[SPK_OUTPUT_SLOTS];
    if (slots > 1)
        cost += slots * (OVERFLOW_PRICE + core_price + cost);
    /* Among equals, large and square boxes have the fewest neighbours. */
    double outline = 1 + (model->size[AXIS_Y] + model->size[AXIS_X]) / 16.0;
    return at->layer_count * box_count(at->pop, model) * (cost + outline);
}

static const shape *best_shape(const plan *of, const shape_menu *menu, const outflow *sent)
{
    const shape *best = menu->shapes.items;
    double least = INFINITY;
    for (const shape *at = best; at < menu->shapes.items + menu->shapes.count; at++) {
        double cost = shape_cost(of, at, sent);
        best = cost < least ? at : best;
        least = MIN(least, cost);
    }
    return best;
}

static void cut_cell(plan *into, box cell, uint32_t *first_piece, box_list *boxes)
{
    for (; cell.layer < plan_node(into, cell.population)->layer_count &&
           fixed_cut_cell(into, &cell, &into->memory, boxes);
         cell.layer++) {
        for (size_t i = 0; i < boxes->count; i++) {
            piece item = {.box = boxes->items[i], .core = NONE, .next_in_cell = *first_piece};
            item.kernels = box_kernel_use(into, &item.box);
            if (VEC_PUSH(&into->memory, &into->pieces, item))
                *first_piece = (uint32_t)into->pieces.count - 1;
        }
        if (!cell.layer)
            plan_note_spread(into, cell.population, MAX((uint32_t)boxes->count, 1),
                             NONE - (uint32_t)into->pieces.count);
    }
}

/* A population that is mostly fixed is one cell, so that no border cuts its boxes. */
static void cut_population(plan *into, uint32_t index)
{
    const population *pop = plan_node(into, index)->pop;
    const uint32_t whole[AXES] = {pop->height, pop->width, pop->channels};
    tiling *grid = &into->tilings[index];
    for (int axis = 0; axis < AXES; axis++) {
        grid->cell[axis] =
            box_neurons(&into->shared->fixed.models[index]) ? whole[axis] : grid->shape.size[axis];
        grid->cells[axis] = (uint32_t)divide_up(whole[axis], grid->cell[axis]);
    }
    grid->first_piece = POOL_NEW(&into->memory, uint32_t, tiling_cells(grid));
    box_list boxes = {0};
    for (uint32_t i = 0; !into->memory.failed && i < tiling_cells(grid); i++) {
        box cell = {.population = index, .split = grid->shape.split};
        for (uint32_t axis = AXES, rest = i; axis--; rest /= grid->cells[axis]) {
            cell.origin[axis] = rest % grid->cells[axis] * grid->cell[axis];
            cell.size[axis] = MIN(grid->cell[axis], whole[axis] - cell.origin[axis]);
        }
        grid->first_piece[i] = NONE;
        cut_cell(into, cell, &grid->first_piece[i], &boxes);
    }
    pool_release(&into->memory, boxes.items);
}

static void add_filler(shape_choice *choice, const plan *of, const usage *last)
{
    const double *limit = of->shared->limit;
    for (int resource = SPK_WORDS; resource < SUMMED; resource++)
        choice->filler[resource] =
            last->of[resource] / limit[resource] / last->of[SPK_COMPARTMENTS] * limit[SPK_COMPARTMENTS];
}

shape_choice choose_shapes(plan *into, const shape_menu *menus)
{
    const wiring *wires = into->shared->wires;
    for (uint32_t index = 0; index < wires->node_count; index++)
        if (wires->nodes[index].tiled && !box_neurons(&into->tilings[index].shape))
            into->tilings[index].shape = best_shape(into, &menus[index], &NO_OUTFLOW)->model;
    shape_choice choice = {0};
    for (const uint32_t *index = wires->upstream; index < wires->upstream + wires->node_count; index++) {
        const node *at = &wires->nodes[*index];
        if (!at->tiled)
            continue;
        outflow sent = outflow_of(into, *index);
        shape one = *best_shape(into, &menus[*index], &sent);
        into->tilings[*index].shape = one.model;
        one.use.of[SPK_OUTPUT_SLOTS] = shape_slots(into, at, &one.model, &sent);
        footing stand = footing_of(into, at, &one.model, &one.use);
        double boxes = (double)at->pop->size / box_neurons(&one.model);
        choice.cores +=
            (double)at->pop->size * node_compartments(at) / into->shared->limit[SPK_COMPARTMENTS] +
            boxes * (stand.gap - stand.fillable);
        choice.time += boxes * one.use.of[RECEIVING];
        choice.hash = hash_bytes(choice.hash, &one.model, sizeof one.model);
        if (at->kernels_in)
            add_filler(&choice, into, &one.use);
    }
    /* Groups are as wide as the widest consumer reads, so that a narrow one does not start at a late atom. */
    for (uint32_t index = 0; index < wires->node_count; index++) {
        outflow sent = outflow_of(into, index);
        into->pixel_atoms[index] = wires->nodes[index].kernels_out ? sent.widest : 0;
        into->tilings[index].messages = sent.axons;
    }
    return choice;
}

void cut_cells(plan *into, const plan *model)
{
    const wiring *wires = into->shared->wires;
    memcpy(into->pixel_atoms, model->pixel_atoms, wires->node_count * sizeof *into->pixel_atoms);
    for (uint32_t index = 0; index < wires->node_count; index++) {
        into->tilings[index].shape = model->tilings[index].shape;
        into->tilings[index].messages = model->tilings[index].messages;
        if (wires->nodes[index].tiled)
            cut_population(into, index);
    }
}
