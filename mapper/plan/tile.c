#include "mapper/plan/tile.h"

#include <math.h>

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/box_cost.h"

/* A shape, priced on a box in the middle of its population. */
struct tile_option {
    box model;
    cost cost;
};

/* The parts of a core's memory for which a heavy shape is offered with fewer channels. */
static const double MEMORY_LEVELS[] = {1, 0.86, 0.68, 0.48};
/* In messages: what each core's worth of slots costs that a box has no room for. */
static const double OVERFLOW_PRICE = 30000;
/* A gap beside a box is filled by cutting others, which adds about this share of its size in messages. */
static const double GAP_PRICE = 0.3;
/* Axons and slots seldom bind, so they cost less than memory. */
static const double AXON_PRICE = 0.15, SLOT_PRICE = 0.4;
/* The channels that a producer's box is taken to have, before it is chosen. */
enum { TYPICAL_CHANNELS = 32 };
/* With an axon for each of more taps, no producer would have the slots. */
enum { MOST_SPLIT_TAPS = 64 };

static uint32_t core_neurons(const node *at)
{
    return compartment_limit(at->delay_bits) / node_compartments(at);
}

static struct tile_option price_shape(const planner *shared, box shape)
{
    const population *pop = shared->wires->nodes[shape.population].pop;
    shape.origin[AXIS_Y] = (pop->height / shape.size[AXIS_Y] - 1) / 2 * shape.size[AXIS_Y];
    shape.origin[AXIS_X] = (pop->width / shape.size[AXIS_X] - 1) / 2 * shape.size[AXIS_X];
    /* Of two whole boxes and a ragged one, the second lies in the middle. */
    shape.origin[AXIS_Y] += pop->height / shape.size[AXIS_Y] == 2 ? shape.size[AXIS_Y] : 0;
    shape.origin[AXIS_X] += pop->width / shape.size[AXIS_X] == 2 ? shape.size[AXIS_X] : 0;
    cost inflow = box_inflow_cost(shared->wires, NULL, &shape);
    for (int resource = 0; resource < COSTED; resource++)
        inflow.use[resource] *= shared->box_scales[shape.population].of[resource];
    return (struct tile_option){shape, inflow};
}

static double heaviness(const cost *of)
{
    return MAX(of->use[SPK_WORDS] / SPK_MAX_WORDS, of->use[SPK_INPUT_AXONS] / SPK_MAX_INPUT_AXONS);
}

static void offer(tile_menu *menu, struct tile_option option)
{
    if (heaviness(&option.cost) <= 1 && VEC_RESERVE(&menu->memory, &menu->options, 1))
        menu->options.items[menu->options.count++] = option;
}

static void offer_with_even_channels(const planner *shared, tile_menu *menu, struct tile_option option)
{
    uint32_t channels = shared->wires->nodes[option.model.population].pop->channels;
    box even = option.model;
    even.size[AXIS_CHANNEL] = (uint32_t)divide_up(channels, divide_up(channels, even.size[AXIS_CHANNEL]));
    offer(menu, option);
    if (even.size[AXIS_CHANNEL] != option.model.size[AXIS_CHANNEL])
        offer(menu, price_shape(shared, even));
}

/* Offers this footprint with as many channels as fit. Returns whether its memory outweighs its neurons. */
static bool offer_footprint(const planner *shared, tile_menu *menu, box shape)
{
    const node *at = &shared->wires->nodes[shape.population];
    shape.size[AXIS_CHANNEL] = MIN(at->pop->channels, core_neurons(at) / box_pixels(&shape));
    if (!at->kinds_fit)
        shape.size[AXIS_CHANNEL] = MIN(shape.size[AXIS_CHANNEL], SPK_MAX_THRESHOLDS);
    struct tile_option option = price_shape(shared, shape);
    double fill = (double)box_neurons(&shape) / core_neurons(at);
    bool heavy = option.cost.use[SPK_WORDS] > fill * SPK_MAX_WORDS / 2;
    offer_with_even_channels(shared, menu, option);
    for (size_t level = 0; level < COUNT_OF(MEMORY_LEVELS); level++) {
        uint32_t before = shape.size[AXIS_CHANNEL];
        while (heaviness(&option.cost) > MEMORY_LEVELS[level] && shape.size[AXIS_CHANNEL] > 1) {
            double fewer = shape.size[AXIS_CHANNEL] * MEMORY_LEVELS[level] / heaviness(&option.cost);
            shape.size[AXIS_CHANNEL] = MAX(1, (uint32_t)fewer);
            option = price_shape(shared, shape);
        }
        if (shape.size[AXIS_CHANNEL] != before)
            offer_with_even_channels(shared, menu, option);
    }
    return heavy;
}

/* The next larger size that cuts the length into fewer boxes. */
static uint32_t next_size(uint32_t length, uint32_t size)
{
    uint64_t boxes = divide_up(length, size);
    return boxes == 1 ? length + 1 : (uint32_t)divide_up(length, boxes - 1);
}

static bool can_split(const node *at, tap_split split)
{
    for (const feed *kernel = at->kernels_in; kernel; kernel = kernel->next_in) {
        const conv_axis *axis = split == SPLIT_ROWS ? &kernel->synapses.y : &kernel->synapses.x;
        if (axis->taps > 1 && axis->taps <= MOST_SPLIT_TAPS &&
            (axis->taps > axis->stride || axis->dilation > 1))
            return true;
    }
    return false;
}

typedef struct menu_work {
    const planner *shared;
    tile_menu *menus;
} menu_work;

static bool write_menu(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const planner *shared = ((menu_work *)context)->shared;
    tile_menu *menu = &((menu_work *)context)->menus[index];
    const node *at = &shared->wires->nodes[index];
    if (!at->tiled)
        return true;
    const population *pop = at->pop;
    for (uint32_t rows = 1; rows <= MIN(pop->height, core_neurons(at)); rows = next_size(pop->height, rows)) {
        uint32_t widest = MIN(pop->width, core_neurons(at) / rows);
        for (uint32_t columns = 1; columns <= widest; columns = next_size(pop->width, columns)) {
            box shape = {.population = (uint32_t)index, .size = {rows, columns, 1}};
            bool heavy = offer_footprint(shared, menu, shape);
            for (shape.split = SPLIT_ROWS; heavy && shape.split < TAP_SPLITS; shape.split++)
                if (can_split(at, shape.split))
                    offer_footprint(shared, menu, shape);
        }
    }
    /* If not even one neuron seems to fit, building will tell. */
    box single = {.population = (uint32_t)index, .size = {1, 1, 1}};
    if (!menu->options.count && !VEC_PUSH(&menu->memory, &menu->options, price_shape(shared, single)))
        return fail_memory(err);
    return !menu->memory.failed || fail_memory(err);
}

bool tile_menus(const planner *shared, tile_menu *menus, spk_error *err)
{
    menu_work work = {shared, menus};
    return job_for_each(shared->job, "tile", shared->wires->node_count, write_menu, &work, err);
}

/* How many boxes there are. A ragged one across the channels gets the messages of a whole one. */
static double box_count(const population *pop, const box *shape)
{
    return (double)population_pixels(pop) / box_pixels(shape) *
           (double)divide_up(pop->channels, shape->size[AXIS_CHANNEL]);
}

static double overflow(double slots)
{
    return MAX(0, slots / SPK_MAX_OUTPUT_SLOTS - 1);
}

/* What the messages to this shape cost its producers in slots. */
static double upstream_price(const plan *of, const struct tile_option *option, double messages, double price)
{
    const node *at = plan_node(of, option->model.population);
    double sources = 0, total = 0;
    for (const feed *kernel = at->kernels_in; kernel; kernel = kernel->next_in)
        sources += plan_node(of, kernel->synapses.from)->pop->size;
    for (const feed *kernel = at->kernels_in; kernel; kernel = kernel->next_in) {
        const node *from = plan_node(of, kernel->synapses.from);
        if (from->pop->host)
            continue;
        double neurons = MIN(core_neurons(from), from->pop->size), cores = from->pop->size / neurons;
        double slots = neurons * messages / sources * plan_axon_slots(of, kernel->synapses.from);
        uint32_t together = box_source_channels(&option->model, &kernel->synapses, from->pop, at->pop).count;
        total +=
            cores * (OVERFLOW_PRICE * overflow(slots / together) +
                     price * SLOT_PRICE * slots / MIN(together, TYPICAL_CHANNELS) / SPK_MAX_OUTPUT_SLOTS);
    }
    return total;
}

static double option_price(const plan *of, const struct tile_option *option, double price)
{
    const box *shape = &option->model;
    const node *at = plan_node(of, shape->population);
    double boxes = box_count(at->pop, shape);
    double slots = box_slots(of, shape) * of->shared->box_scales[shape->population].of[SPK_OUTPUT_SLOTS];
    double fill = (double)box_neurons(shape) / core_neurons(at), gap = fmod(1 + 1e-9, fill);
    double messages = boxes * option->cost.messages;
    double load = option->cost.use[SPK_WORDS] / SPK_MAX_WORDS + SLOT_PRICE * slots / SPK_MAX_OUTPUT_SLOTS +
                  AXON_PRICE * option->cost.use[SPK_INPUT_AXONS] / SPK_MAX_INPUT_AXONS;
    bool over_share = heaviness(&option->cost) > of->share + (1 - of->share) * fill;
    /* Among equals, large and square boxes have the fewest neighbours. */
    double outline = 1 + (shape->size[AXIS_Y] + shape->size[AXIS_X]) / 16.0;
    return messages + (price > 0) * GAP_PRICE * gap * at->pop->size +
           upstream_price(of, option, messages, price) +
           boxes * (price * load + OVERFLOW_PRICE * (overflow(slots) + over_share) + outline);
}

static const box *chosen_shape(const tile_menu *menu)
{
    return &menu->options.items[menu->chosen].model;
}

static double fan_into_boxes(const plan *of, const tile_menu *menus, const feed *first)
{
    double fan = 0;
    for (const feed *rows = first; rows; rows = rows->next_out) {
        const node *target = plan_node(of, rows->synapses.to);
        double per_source = (double)rows->synapse_count / plan_node(of, rows->synapses.from)->pop->size;
        if (target->tiled)
            fan += MIN(per_source, box_count(target->pop, chosen_shape(&menus[rows->synapses.to])));
    }
    return fan;
}

/* Groups are as wide as the widest consumer reads, so that a narrow one does not start at a late atom. */
static void follow_consumers(plan *into, const tile_menu *menus, uint32_t index)
{
    const node *at = plan_node(into, index);
    outflow *sent = &into->outflows[index];
    uint32_t widest = node_feeds_rows(at) || !(at->tiled || at->pop->host) ? at->pop->channels : 1;
    sent->to_boxes = fan_into_boxes(into, menus, at->dense_out) + fan_into_boxes(into, menus, at->sparse_out);
    sent->finest_cut = POP32_ATOMS;
    for (const feed *kernel = at->kernels_out; kernel; kernel = kernel->next_out) {
        const population *to = plan_node(into, kernel->synapses.to)->pop;
        const box *shape = chosen_shape(&menus[kernel->synapses.to]);
        uint32_t width = box_source_channels(shape, &kernel->synapses, at->pop, to).count;
        double boxes =
            (double)population_pixels(to) / box_pixels(shape) * to->channels / shape->size[AXIS_CHANNEL];
        sent->to_boxes += (kernel->synapses.groups == 1 ? box_count(to, shape) : boxes) *
                          box_kernel_messages(into->shared->wires, kernel, shape) / at->pop->size;
        widest = MAX(widest, width);
        if (to != at->pop || !kernel->identity)
            sent->finest_cut = MIN(sent->finest_cut, width);
    }
    if (at->kernels_out)
        into->addresses[index].atoms = MIN(widest, POP32_ATOMS);
}

uint64_t tile_choose(plan *into, tile_menu *menus, double price)
{
    uint32_t populations = into->shared->wires->node_count;
    /* A shape's slots depend on its consumers' shapes. These usually come later in the network; the second
     * sweep is for those that do not. */
    for (int sweep = 0; sweep < 2; sweep++) {
        for (uint32_t index = populations; index--;) {
            tile_menu *menu = &menus[index];
            follow_consumers(into, menus, index);
            double least = INFINITY;
            for (size_t i = 0; i < menu->options.count; i++) {
                double asked = option_price(into, &menu->options.items[i], price);
                if (asked < least) {
                    least = asked;
                    menu->chosen = i;
                }
            }
        }
    }
    uint64_t choice = 1;
    for (uint32_t index = 0; index < populations; index++) {
        follow_consumers(into, menus, index);
        choice = hash_mix(choice, menus[index].chosen);
    }
    return choice;
}

static void cut_population(plan *of, const box *shape, piece_list *boxes)
{
    const population *pop = plan_node(of, shape->population)->pop;
    const uint32_t whole[AXES] = {pop->height, pop->width, pop->channels};
    piece part = new_box(of->shared, (box){.population = shape->population, .split = shape->split});
    for (int axis = AXIS_CHANNEL; axis >= 0;) {
        for (int i = 0; i < AXES; i++)
            part.box.size[i] = MIN(shape->size[i], whole[i] - part.box.origin[i]);
        price_box(of, &part);
        if (!VEC_PUSH(&of->memory, boxes, part))
            return;
        for (axis = AXIS_CHANNEL; axis >= 0 && (part.box.origin[axis] += shape->size[axis]) >= whole[axis];
             axis--)
            part.box.origin[axis] = 0;
    }
}

void tile_cut(plan *of, const tile_menu *menus, piece_list *boxes)
{
    for (uint32_t index = 0; index < of->shared->wires->node_count; index++)
        if (menus[index].options.count)
            cut_population(of, chosen_shape(&menus[index]), boxes);
}
