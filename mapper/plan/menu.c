#include "mapper/plan/menu.h"

#include "base/error.h"
#include "base/job.h"
#include "mapper/plan/box_cost.h"

typedef struct writing {
    const planner *shared;
    const prices *asked;
    shape_menu *menus;
} writing;

static shape price_shape(const writing *work, box model)
{
    const wiring *wires = work->shared->wires;
    const population *pop = wires->nodes[model.population].pop;
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        /* Of two whole boxes and a ragged one, the second lies in the middle. */
        uint32_t whole = (axis == AXIS_Y ? pop->height : pop->width) / model.size[axis];
        model.origin[axis] = (whole == 2 ? 1 : (whole - 1) / 2) * model.size[axis];
    }
    usage use = box_kernel_use(&(plan){.shared = work->shared, .prices = *work->asked}, &model),
          rows = box_row_use(wires, &model);
    usage_add(&use, &rows, 1);
    return (shape){.model = model, .use = use};
}

/* The largest share of a core's words, axons or time that the shape takes, with headroom set aside. Above 1,
 * it is too large. */
static double heaviness(const writing *work, const shape *of)
{
    const planner *shared = work->shared;
    double gap = 1 - (double)box_neurons(&of->model) /
                         core_neurons(shared, &shared->wires->nodes[of->model.population]);
    double most = of->use.of[RECEIVING] / box_limit(shared, work->asked, RECEIVING);
    for (int resource = SPK_WORDS; resource <= SPK_INPUT_AXONS; resource++)
        most = MAX(most, of->use.of[resource] /
                             (shared->limit[resource] * (1 - work->asked->headroom[resource] * gap)));
    return most;
}

static void offer(const writing *work, shape_menu *menu, shape offered)
{
    if (heaviness(work, &offered) <= 1 && VEC_RESERVE(&menu->memory, &menu->shapes, 1))
        menu->shapes.items[menu->shapes.count++] = offered;
}

/* Offers the most channels that fit, and equal shares of the channels. */
static void offer_channels(const writing *work, shape_menu *menu, shape priced)
{
    const wiring *wires = work->shared->wires;
    box model = priced.model;
    uint32_t *channels = &model.size[AXIS_CHANNEL], all = wires->nodes[model.population].pop->channels;
    uint32_t too_many = *channels, fits = heaviness(work, &priced) <= 1 ? too_many : 0;
    /* Lists take whole words, so the load rises in steps, and proportion gives only the first guess. */
    for (uint32_t guess = (uint32_t)(too_many / MAX(1, heaviness(work, &priced))); fits + 1 < too_many;
         guess = (fits + MIN(too_many, 2 * fits + 2)) / 2) {
        *channels = MIN(MAX(guess, fits + 1), too_many - 1);
        shape tried = price_shape(work, model);
        *(heaviness(work, &tried) <= 1 ? &fits : &too_many) = *channels;
        priced = fits == *channels ? tried : priced;
    }
    offer(work, menu, priced);
    *channels = (uint32_t)divide_up(all, divide_up(all, MAX(fits, 1)));
    if (*channels < fits)
        offer(work, menu, price_shape(work, model));
}

/* Returns whether the shape is heavy for its neurons, so that splitting its taps may pay. */
static bool offer_footprint(const writing *work, shape_menu *menu, box model, uint32_t most_channels)
{
    uint32_t room = core_neurons(work->shared, &work->shared->wires->nodes[model.population]);
    model.size[AXIS_CHANNEL] = MIN(most_channels, room / box_pixels(&model));
    shape priced = price_shape(work, model);
    double load = heaviness(work, &priced);
    offer_channels(work, menu, priced);
    return 2 * load > (double)box_neurons(&model) / room;
}

/* The most channels of which a core holds the kinds, wherever they start. */
static uint32_t channels_of_one_core(const node *at)
{
    uint32_t channels = at->pop->channels, most = MIN(channels, at->chip->capacity[SPK_COMPARTMENTS]);
    for (uint32_t first = 0; !at->kinds_fit && !at->neuron_layer && first < channels; first++) {
        kinds together = {0};
        for (uint32_t i = 0; i < most && first + i < channels; i++)
            if (!kinds_add(at->chip, &together, neuron_profile(at->pop, node_neuron(at, 0, first + i)), 0))
                most = i;
    }
    return most;
}

/* The next larger size that cuts the length into fewer boxes, in whole windows if there is such a size. */
static uint32_t next_size(uint32_t length, uint32_t size, uint32_t window)
{
    uint64_t boxes = divide_up(length, size);
    uint32_t next = boxes == 1 ? length + 1 : (uint32_t)divide_up(length, boxes - 1);
    return size % window ? MIN(next, size - size % window + window) : next;
}

static bool write_menu(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const writing *work = context;
    shape_menu *menu = &work->menus[index];
    const node *at = &work->shared->wires->nodes[index];
    const population *pop = at->pop;
    menu->shapes.count = 0;
    if (!at->tiled)
        return true;
    if (box_neurons(&work->shared->fixed.models[index]))
        return VEC_PUSH(&menu->memory, &menu->shapes, price_shape(work, work->shared->fixed.models[index])) ||
               fail_memory(err);
    uint32_t room = core_neurons(work->shared, at), channels = channels_of_one_core(at);
    for (uint32_t rows = 1; rows <= MIN(pop->height, room);
         rows = next_size(pop->height, rows, at->window[AXIS_Y])) {
        for (uint32_t columns = 1; columns <= MIN(pop->width, room / rows);
             columns = next_size(pop->width, columns, at->window[AXIS_X])) {
            box model = {.population = (uint32_t)index, .size = {rows, columns, 1}};
            bool heavy = offer_footprint(work, menu, model, channels);
            for (model.split = SPLIT_ROWS; heavy && model.split < TAP_SPLITS; model.split++)
                if (can_split(at, model.split))
                    offer_footprint(work, menu, model, channels);
        }
    }
    /* If not even one neuron seems to fit, building will tell. */
    box single = {.population = (uint32_t)index, .size = {1, 1, 1}};
    if (!menu->shapes.count && !VEC_PUSH(&menu->memory, &menu->shapes, price_shape(work, single)))
        return fail_memory(err);
    return !menu->memory.failed || fail_memory(err);
}

bool write_menus(const planner *shared, const prices *asked, shape_menu *menus, spk_error *err)
{
    writing work = {shared, asked, menus};
    return job_for_each(shared->job, "tile", shared->wires->node_count, write_menu, &work, err);
}
