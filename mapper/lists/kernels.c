/* Source pixels that meet the box with the same taps form a class. Their lists differ only by an offset in
 * compartments, so they share a block and differ in their axons' bases. Since a base ends at SPK_MAX_BASE, a
 * class takes one block for each window of offsets that wide. The kernel is never unrolled further. */
#include "mapper/lists/kernels.h"

#include <stdlib.h>

typedef VEC(reach) reach_list;

/* A neuron of the box that a pixel reaches. */
typedef struct tap_target {
    uint32_t weight; /* its index in the kernel, for the first input channel of the group */
    uint16_t compartment;
} tap_target;

typedef struct kernel_gatherer {
    block_set *set;
    pool scratch;
    const feed *kernel;
    const population *from, *to;
    const node *source, *target;
    uint32_t atoms; /* source channels in a group */
    const box *into;
    uint32_t first_compartment;
    uint32_t scale; /* compartments for each neuron */
    axis_window windows[2];
    VEC(tap_target) targets; /* of one source channel */
} kernel_gatherer;

/* Some reaches of one class along each axis; position i is y[i / x_count], x[i % x_count]. */
typedef struct pixel_class {
    const reach *y, *x;
    size_t y_count, x_count;
} pixel_class;

static int by_class(const void *left, const void *right)
{
    const reach *a = left, *b = right;
    if (a->tap != b->tap)
        return COMPARE(a->tap, b->tap);
    if (a->count != b->count)
        return COMPARE(a->count, b->count);
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->source, b->source);
}

static bool list_reaches(kernel_gatherer *work, int axis, reach_list *reaches)
{
    const axis_window *window = &work->windows[axis];
    bool split = box_splits_axis(work->into, axis);
    for (uint32_t source = window->first_source; source < window->end_source; source++) {
        reach whole = axis_reach(window, source);
        for (uint32_t i = 0; i < reach_axons(whole, split); i++)
            if (!VEC_PUSH(&work->scratch, reaches,
                          reach_of_axon(window, whole, split, work->kernel->uniform, i)))
                return false;
    }
    if (reaches->count)
        qsort(reaches->items, reaches->count, sizeof(reach), by_class);
    return true;
}

static size_t class_size(const reach_list *reaches, size_t first)
{
    const reach *items = reaches->items;
    size_t end = first + 1;
    while (end < reaches->count && items[end].tap == items[first].tap &&
           items[end].count == items[first].count)
        end++;
    return end - first;
}

/* Appends the targets of rows [row, row + rows) of the class's taps, in channels [first, end) of the box. */
static void append_targets(kernel_gatherer *work, const pixel_class *pixels, uint32_t row, uint32_t rows,
                           uint32_t first, uint32_t end)
{
    const projection *conv = &work->kernel->synapses;
    const box_order *order = &work->into->order;
    uint32_t per_tap = work->from->channels / conv->groups * work->to->channels;
    uint32_t place = box_channel_place(order, first), channel = work->into->origin[AXIS_CHANNEL] + first;
    for (uint32_t i = row; i < row + rows; i++) {
        for (uint32_t j = 0; j < pixels->x->count; j++) {
            reach y = reach_of_tap(&work->windows[AXIS_Y], *pixels->y, i);
            reach x = reach_of_tap(&work->windows[AXIS_X], *pixels->x, j);
            uint32_t weight = (y.tap * conv->x.taps + x.tap) * per_tap;
            uint32_t pixel = (y.offset - pixels->y->offset) * order->y_step +
                             (x.offset - pixels->x->offset) * order->x_step;
            for (uint32_t k = 0; k < end - first; k++)
                work->targets.items[work->targets.count++] =
                    (tap_target){weight + node_network_channel(work->target, channel + k),
                                 (uint16_t)((pixel + place + k) * work->scale)};
        }
    }
}

/* Lists what one group of the kernel's channels reaches, by ascending compartment from the class's corner. */
static bool list_targets(kernel_gatherer *work, const pixel_class *pixels, uint32_t group)
{
    const box *into = work->into;
    uint32_t outputs = work->to->channels / work->kernel->synapses.groups,
             origin = into->origin[AXIS_CHANNEL];
    uint32_t first = MAX(group * outputs, origin) - origin;
    uint32_t end = MIN((group + 1) * outputs - origin, into->size[AXIS_CHANNEL]);
    work->targets.count = 0;
    if (!VEC_RESERVE(&work->scratch, &work->targets,
                     (size_t)pixels->y->count * pixels->x->count * (end - first)))
        return false;
    /* Rows and blocks of channels nest as they do on the core. */
    uint32_t rows = into->order.y_step > into->order.block_step ? 1 : pixels->y->count;
    for (uint32_t row = 0; row < pixels->y->count; row += rows) {
        for (uint32_t channel = first, next; channel < end; channel = next) {
            next = MIN(end, (channel / into->order.block + 1) * into->order.block);
            append_targets(work, pixels, row, rows, channel, next);
        }
    }
    return true;
}

static bool write_lists(kernel_gatherer *work, const pixel_class *pixels, channel_range atoms,
                        uint32_t corner)
{
    const projection *conv = &work->kernel->synapses;
    uint32_t inputs = work->from->channels / conv->groups;
    for (uint32_t channel = atoms.first; channel < atoms.first + atoms.count; channel++) {
        if ((channel == atoms.first || channel % inputs == 0) &&
            !list_targets(work, pixels, channel / inputs))
            return false;
        synapse *list = blocks_begin_list(work->set, work->targets.count);
        if (!list)
            return false;
        size_t row = (size_t)(node_network_channel(work->source, channel) % inputs) * work->to->channels,
               count = 0;
        for (const tap_target *to = work->targets.items; to < work->targets.items + work->targets.count;
             to++) {
            list[count] = (synapse){conv->weights[row + to->weight], (uint16_t)(corner + to->compartment),
                                    projection_delay(conv, row + to->weight), work->kernel->classic_exp};
            count += list[count].weight != 0;
        }
        blocks_end_list(work->set, count);
    }
    return true;
}

static uint32_t position_offset(const kernel_gatherer *work, const pixel_class *pixels, size_t position)
{
    const box_order *order = &work->into->order;
    return work->scale * (pixels->y[position / pixels->x_count].offset * order->y_step +
                          pixels->x[position % pixels->x_count].offset * order->x_step);
}

/* Positions [first, end) lie within `span` compartments from the offset `lowest`. */
typedef struct base_window {
    size_t first, end;
    uint32_t lowest, span;
} base_window;

static base_window next_window(const kernel_gatherer *work, const pixel_class *pixels, size_t first)
{
    base_window window = {first, first, position_offset(work, pixels, first), 0};
    uint32_t step = base_step(pixel_axon_type(work->source->chip, work->atoms));
    for (; window.end < pixels->y_count * pixels->x_count; window.end++) {
        uint32_t offset = position_offset(work, pixels, window.end);
        if (offset < window.lowest || offset - window.lowest > SPK_MAX_BASE ||
            (offset - window.lowest) % step)
            break;
        window.span = MAX(window.span, offset - window.lowest);
    }
    return window;
}

/* Where a pool was folded into the kernel, a position is several pixels, which send to the same axon. */
static bool link_pixels(kernel_gatherer *work, const pixel_class *pixels, size_t position, block_link link)
{
    const population *from = work->from;
    uint32_t rows = work->kernel->window[AXIS_Y], columns = work->kernel->window[AXIS_X], first = link.group;
    uint32_t top = pixels->y[position / pixels->x_count].source * rows;
    uint32_t left = pixels->x[position % pixels->x_count].source * columns;
    for (uint32_t y = top; y < MIN(top + rows, from->height); y++) {
        for (uint32_t x = left; x < MIN(left + columns, from->width); x++) {
            link.group = first + (y * from->width + x) * groups_per_pixel(from, work->atoms);
            if (!VEC_PUSH(work->set->memory, &work->set->links, link))
                return false;
        }
    }
    return true;
}

static bool gather_window(kernel_gatherer *work, const pixel_class *pixels, base_window window,
                          channel_range atoms)
{
    if (!write_lists(work, pixels, atoms, work->first_compartment + window.lowest))
        return false;
    uint32_t first_atom = atoms.first % work->atoms;
    block_link shared = {.group = work->from->first + atoms.first / work->atoms,
                         .first_atom = (uint16_t)first_atom,
                         .type = pixel_axon_type(work->source->chip, work->atoms)};
    if (!blocks_close(work->set, work->into->order.stride * work->scale, SPK_MAX_BASE - window.span, &shared))
        return true;
    for (size_t position = window.first; position < window.end; position++) {
        block_link link = shared;
        link.base += position_offset(work, pixels, position) - window.lowest;
        if (!link_pixels(work, pixels, position, link))
            return false;
    }
    return true;
}

static bool gather_class(kernel_gatherer *work, const pixel_class *pixels)
{
    channel_range all = box_source_channels(work->into, &work->kernel->synapses, work->from, work->to);
    uint32_t period = work->atoms, end = all.first + all.count;
    for (size_t position = 0; position < pixels->y_count * pixels->x_count;) {
        base_window window = next_window(work, pixels, position);
        for (uint32_t channel = all.first, next; channel < end; channel = next) {
            next = MIN(end, (channel / period + 1) * period);
            if (!gather_window(work, pixels, window, (channel_range){channel, next - channel}))
                return false;
        }
        position = window.end;
    }
    return true;
}

bool gather_kernel(block_set *set, const wiring *wires, const address_book *book, const feed *kernel,
                   const box *into, uint32_t first_compartment)
{
    const projection *conv = &kernel->synapses;
    const population *from = wires->nodes[conv->from].pop;
    kernel_gatherer work = {
        .set = set,
        .kernel = kernel,
        .from = from,
        .to = wires->nodes[conv->to].pop,
        .source = &wires->nodes[conv->from],
        .target = &wires->nodes[conv->to],
        .atoms = book->pixel_atoms[conv->from],
        .into = into,
        .first_compartment = first_compartment,
        .scale = node_compartments(&wires->nodes[conv->to]),
        .windows = {box_window(into, kernel, from, AXIS_Y), box_window(into, kernel, from, AXIS_X)}};
    reach_list rows = {0}, columns = {0};
    bool done = list_reaches(&work, AXIS_Y, &rows) && list_reaches(&work, AXIS_X, &columns);
    for (size_t y = 0; done && y < rows.count; y += class_size(&rows, y))
        for (size_t x = 0; done && x < columns.count; x += class_size(&columns, x))
            done = gather_class(&work, &(pixel_class){rows.items + y, columns.items + x, class_size(&rows, y),
                                                      class_size(&columns, x)});
    pool_free(&work.scratch);
    return done && !set->memory->failed;
}
