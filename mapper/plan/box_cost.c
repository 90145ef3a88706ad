#include "mapper/plan/box_cost.h"

#include <math.h>

#include "chip/timing.h"
#include "mapper/model/activity.h"

enum {
    MAX_CLASSES = 32,     /* along one axis; more are folded into these */
    MOST_SPLIT_TAPS = 64, /* with an axon for each of more, no producer would have the slots */
    MAX_ORDERS = 7,
    MAX_LANES = 3, /* remainders of a stride: each needs formats of its own */
    WINDOW = SPK_MAX_BASE + 1,
    LONGEST_SKIP = 31,
    HEADER_BITS = 18,
    ROW_SYNAPSE_BITS = 16
};

/* What a patch for an outlier takes, and an entry of patches. */
static const double PATCH_BITS = 15, PATCH_HEADER_BITS = 10;
/* The deviation of a tightly packed weight's bits, as a share of their mean. */
static const double PACKED_DEVIATION = 0.4;
static const double LANE_BITS_PER_WEIGHT = 0.5;
/* A box that turns out too large is dear to cut, so estimates lean high. */
static const double WORDS_MARGIN = 1.02;

/* Along one axis, the sources that meet a box with the same run of taps. They share their lists. */
typedef struct tap_class {
    uint32_t tap, count;
    uint32_t positions, lowest, highest; /* its distinct offsets */
    uint32_t folded;                     /* other classes that it stands for */
} tap_class;

/* How the sources of a kernel meet a box along one axis. The two axes multiply. */
typedef struct axis_profile {
    tap_class classes[MAX_CLASSES];
    uint32_t class_count, widest;
    double messages, axons;
    double spikes, synapses; /* of the messages, each weighed by the activity of its source */
    bool adjacent;           /* the outputs of one source are neighbours */
} axis_profile;

static void note_reach(axis_profile *profile, reach taps, double activity)
{
    profile->messages++;
    profile->spikes += activity;
    profile->synapses += activity * taps.count;
    profile->widest = MAX(profile->widest, taps.count);
    for (tap_class *known = profile->classes + profile->class_count; known-- > profile->classes;) {
        if (known->tap != taps.tap || known->count != taps.count)
            continue;
        bool moved = taps.offset > known->highest || taps.offset < known->lowest;
        known->positions += moved;
        known->lowest = MIN(known->lowest, taps.offset);
        known->highest = MAX(known->highest, taps.offset);
        profile->axons += moved;
        return;
    }
    profile->axons++;
    if (profile->class_count < MAX_CLASSES)
        profile->classes[profile->class_count++] =
            (tap_class){taps.tap, taps.count, 1, taps.offset, taps.offset, 0};
    else
        profile->classes[MAX_CLASSES - 1 - taps.source % 2].folded++;
}

static void profile_axis(const wiring *wires, const feed *kernel, const box *area, int axis, bool in_place,
                         axis_profile *profile)
{
    axis_window window = box_window(area, kernel, wires->nodes[kernel->synapses.from].pop, axis);
    bool split = box_splits_axis(area, axis);
    profile->class_count = profile->widest = 0;
    profile->messages = profile->axons = profile->spikes = profile->synapses = 0;
    profile->adjacent = window.output_step == 1;
    for (uint32_t source = window.first_source; source < window.end_source; source++) {
        reach whole = axis_reach(&window, source);
        double activity = in_place ? node_activity(&wires->nodes[kernel->synapses.from], axis,
                                                   source * kernel->window[axis], 1)
                                   : 1;
        for (uint32_t i = 0; i < reach_axons(whole, split); i++)
            note_reach(profile, reach_of_axon(&window, whole, split, kernel->uniform, i), activity);
    }
}

/* One kernel, as it meets one box. */
typedef struct meeting {
    const spk_chip *chip;
    const feed *kernel;
    const box *area;
    axis_profile y, x;
    bool spares_synapses; /* in a paced plan: fewer patches, which take time, at the cost of words */
    uint32_t base_step;
    double run_bits;   /* that a synapse takes to say that it is next to the one before */
    uint32_t scale;    /* compartments per neuron */
    uint32_t sources;  /* channels */
    uint32_t outputs;  /* channels that one source channel reaches */
    double deviations; /* standard deviations by which a block's longest list exceeds the mean */
} meeting;

static double entries_for(double synapses)
{
    return ceil(synapses / SPK_MAX_ENTRY_SYNAPSES);
}

/* Headers and indices of a list without a stride: as DENSE runs, or with skips between them. */
static double run_bits(const meeting *at, const box_order *order, uint32_t rows, uint32_t columns)
{
    const uint32_t *size = at->area->size;
    double synapses = (double)rows * columns * at->outputs;
    uint32_t run = MIN(at->outputs, order->block), skip = order->block - run + 1;
    if (run == order->block && at->x.adjacent) {
        run *= columns;
        skip = (size[AXIS_X] - columns) * order->block + 1;
        if (columns == size[AXIS_X] && at->y.adjacent)
            run = rows == size[AXIS_Y] ? (uint32_t)synapses : run * rows;
    } else if (!at->x.adjacent) {
        skip = size[AXIS_X] * order->block;
    }
    double dense = synapses / run * entries_for(run) * HEADER_BITS + synapses * at->run_bits;
    if (skip > LONGEST_SKIP || !chip_has_compression(at->chip, SPK_RUNLENGTH))
        return dense;
    double blocks = ceil((double)at->outputs / order->block);
    return MIN(dense, synapses * MAX(2, bit_width(skip)) + MAX(blocks, entries_for(synapses)) * HEADER_BITS);
}

static double list_words(const meeting *at, const box_order *order, uint32_t rows, uint32_t columns,
                         bool lanes)
{
    double synapses = (double)rows * columns * at->outputs;
    double index_bits =
        order->stride > 1 ? rows * columns * entries_for(at->outputs) * HEADER_BITS + synapses * at->run_bits
                          : run_bits(at, order, rows, columns);
    double sparse_bits = chip_has_compression(at->chip, SPK_SPARSE)
                             ? synapses * (bit_width(at->chip->capacity[SPK_COMPARTMENTS]) - 2) +
                                   entries_for(synapses) * (COUNT_BITS + FORMAT_ID_BITS)
                             : INFINITY;
    /* A block is padded to its longest list, which is packed tightly or in plain fields, whichever is
     * shorter. */
    const feed *kernel = at->kernel;
    double luck = at->deviations * sqrt(synapses);
    double packed = (at->spares_synapses ? kernel->spared_bits : kernel->packed_bits) *
                        (synapses + luck * PACKED_DEVIATION) +
                    PATCH_HEADER_BITS;
    double patches = synapses * kernel->outliers + luck * sqrt(kernel->outliers);
    /* Where outliers are rare, their count is skewed: this is the Cornish-Fisher term for a quantile of a
     * Poisson distribution. The tightest encoding does not need it. */
    patches += at->spares_synapses && patches > 0 ? MAX(0, at->deviations * at->deviations - 1) / 6 : 0;
    double plain = synapses * kernel->field_bits + patches * PATCH_BITS + (patches > 0) * PATCH_HEADER_BITS;
    if (kernel->field_bits > chip_widest_weight(at->chip) + bit_width(kernel->synapses.max_delay))
        plain = INFINITY;
    double bits = MIN(packed, plain) + lanes * LANE_BITS_PER_WEIGHT * synapses + MIN(index_bits, sparse_bits);
    return ceil((bits + COUNT_BITS) / 64);
}

/* How often the lists of two classes are stored. One copy serves only the offsets that an axon's base can
 * reach. */
static double class_copies(const meeting *at, const box_order *order, const tap_class *y, const tap_class *x)
{
    uint32_t across = (x->highest - x->lowest) * order->x_step * at->scale + 1;
    uint32_t down = (y->highest - y->lowest) * order->y_step * at->scale;
    uint64_t windows = MIN(divide_up(down + across, WINDOW), y->positions * divide_up(across, WINDOW));
    if (order->x_step * at->scale % at->base_step)
        windows = MAX(windows, (uint64_t)y->positions * x->positions * (x->positions > 1));
    if (order->y_step * at->scale % at->base_step)
        windows = MAX(windows, y->positions);
    return (double)MIN(windows, (uint64_t)y->positions * x->positions) * (1 + y->folded) * (1 + x->folded);
}

static double kernel_words(const meeting *at, const box_order *order)
{
    uint32_t lanes =
        order->stride == 1 ? 1 : at->x.widest * (order->y_step < order->stride ? at->y.widest : 1);
    if (lanes > MAX_LANES)
        return INFINITY;
    double words = 0;
    for (const tap_class *y = at->y.classes; y < at->y.classes + at->y.class_count; y++)
        for (const tap_class *x = at->x.classes; x < at->x.classes + at->x.class_count; x++)
            words += class_copies(at, order, y, x) * list_words(at, order, y->count, x->count, lanes > 1);
    return words * at->sources;
}

static size_t list_orders(const box *area, uint32_t scale, box_order *orders)
{
    uint32_t width = area->size[AXIS_X], pixels = box_pixels(area), channels = area->size[AXIS_CHANNEL];
    size_t count = 0;
    /* Blocks of all channels; of as many as span twice, and once, the range of an axon's base; and of one. */
    uint32_t widest[] = {channels, 2 * WINDOW / (pixels * scale), WINDOW / (pixels * scale), 1};
    for (size_t i = 0; i < COUNT_OF(widest); i++) {
        uint32_t side = MAX(1, MIN(widest[i], channels));
        while (channels % side)
            side--;
        if (!count || orders[count - 1].block != side)
            orders[count++] = (box_order){width * side, side, side, pixels * side, 1};
    }
    if (channels > 1 && pixels > 1 && pixels * scale <= MAX_STRIDE)
        orders[count++] = (box_order){width, 1, 1, pixels, pixels};
    if (channels > 1 && width > 1 && width < pixels && width * scale <= MAX_STRIDE)
        orders[count++] = (box_order){width * channels, 1, 1, width, width};
    return count;
}

static channel_range meet(const wiring *wires, const feed *kernel, const box *area, bool in_place,
                          meeting *at)
{
    const projection *conv = &kernel->synapses;
    const node *target = &wires->nodes[conv->to];
    channel_range sources = box_source_channels(area, conv, wires->nodes[conv->from].pop, target->pop);
    at->chip = wires->chip;
    at->run_bits = chip_has_compression(at->chip, SPK_DENSE)       ? 0
                   : chip_has_compression(at->chip, SPK_RUNLENGTH) ? MIN_SKIP_BITS
                                                                   : INFINITY;
    at->kernel = kernel;
    at->area = area;
    at->scale = node_compartments(target);
    at->sources = sources.count;
    at->deviations = sqrt(bit_width(sources.count) - 1);
    at->outputs = MIN(area->size[AXIS_CHANNEL], target->pop->channels / conv->groups);
    profile_axis(wires, kernel, area, AXIS_Y, in_place, &at->y);
    profile_axis(wires, kernel, area, AXIS_X, in_place, &at->x);
    return sources;
}

static double messages_of(const meeting *at)
{
    return at->y.messages * at->x.messages * at->sources * at->kernel->window[AXIS_Y] *
           at->kernel->window[AXIS_X];
}

static double receiving_time(const meeting *at, double rate)
{
    double each = rate * at->sources * at->kernel->window[AXIS_Y] * at->kernel->window[AXIS_X];
    double weights = each * at->y.synapses * at->x.synapses * at->outputs;
    return receiving_cost(&at->chip->ns, each * at->y.spikes * at->x.spikes,
                          weights * at->kernel->stored_share);
}

double box_kernel_messages(const wiring *wires, const feed *kernel, const box *area)
{
    meeting at;
    meet(wires, kernel, area, false, &at);
    return messages_of(&at);
}

bool can_split(const node *at, tap_split split)
{
    for (const feed *kernel = at->kernels_in; kernel; kernel = kernel->next_in) {
        const conv_axis *axis = split == SPLIT_ROWS ? &kernel->synapses.y : &kernel->synapses.x;
        if (axis->taps > 1 && axis->taps <= MOST_SPLIT_TAPS &&
            (axis->taps > axis->stride || axis->dilation > 1))
            return true;
    }
    return false;
}

usage box_row_use(const wiring *wires, const box *area)
{
    const node *at = &wires->nodes[area->population];
    double share = (double)box_neurons(area) / at->pop->size, sources = 0;
    for (const feed *matrix = at->dense_in; matrix; matrix = matrix->next_in)
        sources += wires->nodes[matrix->synapses.from].pop->size;
    for (const feed *graph = at->sparse_in; graph; graph = graph->next_in)
        sources += MIN(wires->nodes[graph->synapses.from].pop->size, share * (double)graph->synapse_count);
    sources = MIN(sources, at->row_sources);
    double words =
        sources + share * (double)(at->dense_synapses + at->sparse_synapses) * ROW_SYNAPSE_BITS / 64;
    return (usage){{[SPK_WORDS] = words,
                    [SPK_INPUT_AXONS] = sources,
                    [RECEIVING] = receiving_cost(&at->chip->ns, at->row_rate * sources, 0)},
                   .messages = sources};
}

usage box_kernel_use(const plan *of, box *area)
{
    const wiring *wires = of->shared->wires;
    const uint32_t *pixel_atoms = of->pixel_atoms;
    const node *target = &wires->nodes[area->population];
    box_order orders[MAX_ORDERS];
    double words[MAX_ORDERS] = {0};
    size_t order_count = list_orders(area, node_compartments(target), orders), best = 0;
    usage total = {.of[SPK_COMPARTMENTS] = box_neurons(area) * node_compartments(target)};
    total.of[RECEIVING] =
        receiving_cost(&wires->chip->ns, 0,
                       target->row_rate * (double)(target->dense_synapses + target->sparse_synapses) *
                           box_neurons(area) / target->pop->size);
    double front = 0; /* a block that starts at a later atom must lie so far into the memory */

    for (const feed *kernel = target->kernels_in; kernel; kernel = kernel->next_in) {
        meeting at;
        channel_range sources = meet(wires, kernel, area, pixel_atoms, &at);
        uint32_t atoms =
            pixel_atoms ? pixel_atoms[kernel->synapses.from] : MIN(sources.count, most_atoms(wires->chip));
        spk_axon_type type = pixel_axon_type(wires->chip, atoms);
        at.base_step = base_step(type);
        at.spares_synapses = plan_is_paced(of);
        uint32_t first_atom = pixel_atoms ? sources.first % atoms : 0;
        /* Only the first axons of a core can be pop16. */
        double scarcity = type == SPK_POP16 && lone_axon_type(wires->chip) != type
                              ? MAX(1, (double)wires->chip->capacity[SPK_INPUT_AXONS] / POP16_AXONS)
                              : 1;
        total.of[SPK_INPUT_AXONS] +=
            scarcity * at.y.axons * at.x.axons * (double)divide_up(first_atom + sources.count, atoms);
        total.messages += messages_of(&at);
        const node *source = &wires->nodes[kernel->synapses.from];
        double activity = pixel_atoms ? node_activity(source, AXIS_CHANNEL, sources.first, sources.count) : 1;
        total.of[RECEIVING] += receiving_time(&at, source->rate * activity);
        for (size_t i = 0; i < order_count; i++)
            words[i] += kernel_words(&at, &orders[i]);
        if (first_atom && at.y.widest && at.x.widest)
            front = MAX(front, first_atom * list_words(&at, orders, at.y.widest, at.x.widest, false));
    }
    for (size_t i = 1; i < order_count; i++)
        if (words[i] < words[best])
            best = i;
    area->order = orders[best];
    total.of[SPK_WORDS] = WORDS_MARGIN * MAX(words[best], front + words[best] / 4);
    return total;
}
