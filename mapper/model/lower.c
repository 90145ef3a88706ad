#include "mapper/model/lower.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/chip.h"
#include "mapper/graph/transpose.h"
#include "mapper/model/reach.h"

static uint32_t count_nonzero(const int16_t *weights, size_t count)
{
    uint32_t nonzero = 0;
    for (size_t i = 0; i < count; i++)
        nonzero += weights[i] != 0;
    return nonzero;
}

static uint64_t outputs_with_tap(conv_axis axis, uint32_t sources, uint32_t outputs, uint32_t tap)
{
    uint32_t count = 0;
    for (uint32_t output = 0; output < outputs; output++)
        count += tap_meets_source(axis, sources, output, tap);
    return count;
}

uint64_t count_synapses(const spk_network *network, const projection *proj)
{
    if (proj->type != SPK_PROJECTION_CONV)
        return count_nonzero(proj->weights, proj->weight_count);
    const population *from = &network->populations.items[proj->from];
    const population *to = &network->populations.items[proj->to];
    size_t per_tap = proj->weight_count / (proj->y.taps * proj->x.taps);
    uint64_t total = 0;
    for (uint32_t y = 0; y < proj->y.taps; y++) {
        uint64_t rows = outputs_with_tap(proj->y, from->height, to->height, y);
        for (uint32_t x = 0; x < proj->x.taps; x++)
            total += rows * outputs_with_tap(proj->x, from->width, to->width, x) *
                     count_nonzero(proj->weights + (y * proj->x.taps + x) * per_tap, per_tap);
    }
    return total;
}

bool reset_projection(const spk_network *network, uint32_t index, uint8_t delay, pool *owner,
                      projection *reset)
{
    const population *pop = &network->populations.items[index];
    *reset = (projection){.type = SPK_PROJECTION_ONE_TO_ONE,
                          .from = index,
                          .to = index,
                          .max_delay = delay,
                          .weight_count = pop->size,
                          .weights = POOL_NEW(owner, int16_t, pop->size)};
    for (uint32_t neuron = 0; reset->weights && neuron < pop->size; neuron++)
        reset->weights[neuron] = (int16_t)reset_weight(neuron_profile(pop, neuron), delay);
    return reset->weights;
}

bool is_pointwise_kernel(const spk_network *network, const projection *proj)
{
    const population *from = &network->populations.items[proj->from];
    const population *to = &network->populations.items[proj->to];
    if (proj->type != SPK_PROJECTION_ONE_TO_ONE || from->height != to->height || from->width != to->width ||
        from->channels_first != to->channels_first)
        return false;
    for (uint32_t neuron = 0; neuron < to->size; neuron++) {
        uint32_t model = neuron_at(to, 0, neuron_channel(to, neuron));
        if (proj->weights[neuron] != proj->weights[model] ||
            projection_delay(proj, neuron) != projection_delay(proj, model))
            return false;
    }
    return true;
}

static projection with_new_arrays(const projection *old, spk_projection_type type, uint32_t count,
                                  pool *owner)
{
    return (projection){.type = type,
                        .from = old->from,
                        .to = old->to,
                        .weights = POOL_NEW(owner, int16_t, count),
                        .delays = old->delays ? POOL_NEW(owner, uint8_t, count) : NULL,
                        .max_delay = old->max_delay};
}

static void append_weight(projection *made, const projection *old, size_t index)
{
    if (made->delays)
        made->delays[made->weight_count] = projection_delay(old, index);
    made->weights[made->weight_count++] = old->weights[index];
}

void lower_to_kernel(const spk_network *network, projection *proj, pool *owner)
{
    const population *to = &network->populations.items[proj->to];
    projection kernel = with_new_arrays(proj, SPK_PROJECTION_CONV, to->channels, owner);
    if (owner->failed)
        return;
    kernel.y = kernel.x = (conv_axis){.taps = 1, .stride = 1, .dilation = 1};
    kernel.groups = to->channels;
    for (uint32_t channel = 0; channel < to->channels; channel++)
        append_weight(&kernel, proj, neuron_at(to, 0, channel));
    *proj = kernel;
}

/* Whether the taps along one axis, which lie `step` weights apart, are alike in runs of `window`. */
static bool taps_repeat(const projection *conv, uint32_t taps, size_t step, uint32_t window)
{
    for (size_t at = 0; at < conv->weight_count; at += step)
        if (at / step % taps % window &&
            (memcmp(conv->weights + at, conv->weights + at - step, step * sizeof *conv->weights) != 0 ||
             (conv->delays && memcmp(conv->delays + at, conv->delays + at - step, step) != 0)))
            return false;
    return true;
}

/* The widest pooling window that the taps along this axis repeat over. Divides the axis by it. */
static uint32_t widest_window(const projection *conv, conv_axis *axis, uint32_t outputs, size_t step)
{
    uint32_t stride = outputs > 1 ? axis->stride : axis->taps; /* with one output, any stride will do */
    uint32_t most =
        axis->dilation > 1 ? 1 : common_divisor(common_divisor(axis->taps, stride), axis->pad_before);
    uint32_t window = most;
    while (window > 1 && (most % window || !taps_repeat(conv, axis->taps, step, window)))
        window--;
    if (window > 1)
        *axis = (conv_axis){axis->taps / window, stride / window, 1, axis->pad_before / window, 0};
    return window;
}

bool factor_out_pooling(const spk_network *network, feed *kernel, pool *owner)
{
    const projection whole = kernel->synapses;
    const population *to = &network->populations.items[whole.to];
    size_t per_tap = whole.weight_count / (whole.y.taps * whole.x.taps);
    conv_axis y = whole.y, x = whole.x;
    uint32_t rows = kernel->window[AXIS_Y] = widest_window(&whole, &y, to->height, per_tap * whole.x.taps);
    uint32_t columns = kernel->window[AXIS_X] = widest_window(&whole, &x, to->width, per_tap);
    if (rows * columns <= 1)
        return true;
    projection *rest = &kernel->synapses;
    *rest = with_new_arrays(&whole, SPK_PROJECTION_CONV, whole.weight_count / (rows * columns), owner);
    rest->y = y;
    rest->x = x;
    rest->groups = whole.groups;
    for (uint32_t tap = 0; !owner->failed && tap < y.taps * x.taps; tap++)
        for (size_t i = 0; i < per_tap; i++)
            append_weight(rest, &whole,
                          (tap / x.taps * rows * whole.x.taps + tap % x.taps * columns) * per_tap + i);
    return !owner->failed;
}

static void append_edge(projection *sparse, uint32_t target, const projection *old, size_t index)
{
    if (!old->weights[index])
        return;
    sparse->post[sparse->weight_count] = target;
    append_weight(sparse, old, index);
}

static void append_conv_row(projection *sparse, const projection *conv, const population *from,
                            const population *to, uint32_t source)
{
    axis_window rows = axis_window_of(conv->y, from->height, 0, to->height);
    axis_window columns = axis_window_of(conv->x, from->width, 0, to->width);
    uint32_t pixel = neuron_pixel(from, source), channel = neuron_channel(from, source);
    uint32_t inputs = from->channels / conv->groups, outputs = to->channels / conv->groups;
    reach down = axis_reach(&rows, pixel / from->width), across = axis_reach(&columns, pixel % from->width);
    for (uint32_t i = 0; i < down.count * across.count; i++) {
        reach y = reach_of_tap(&rows, down, i / across.count),
              x = reach_of_tap(&columns, across, i % across.count);
        size_t row = (((size_t)y.tap * conv->x.taps + x.tap) * inputs + channel % inputs) * to->channels;
        uint32_t first = channel / inputs * outputs;
        for (uint32_t output = first; output < first + outputs; output++)
            append_edge(sparse, neuron_at(to, y.offset * to->width + x.offset, output), conv, row + output);
    }
}

bool lower_to_sparse(const spk_network *network, projection *proj, uint64_t synapses, pool *owner,
                     spk_error *err)
{
    const population *from = &network->populations.items[proj->from];
    const population *to = &network->populations.items[proj->to];
    if (synapses > MAX_PROJECTION_WEIGHTS)
        return fail_as(
            err, SPK_NO_FIT,
            "population \"%s\" cannot share its kernel, as its neurons differ too much, and its %llu "
            "synapses are over the limit of %d for one projection",
            to->name, (unsigned long long)synapses, MAX_PROJECTION_WEIGHTS);
    projection sparse = with_new_arrays(proj, SPK_PROJECTION_SPARSE, (uint32_t)synapses, owner);
    sparse.row_start = POOL_NEW(owner, uint32_t, (size_t)from->size + 1);
    sparse.post = POOL_NEW(owner, uint32_t, synapses);
    if (owner->failed)
        return fail_memory(err);
    for (uint32_t source = 0; source < from->size; source++) {
        if (proj->type == SPK_PROJECTION_CONV)
            append_conv_row(&sparse, proj, from, to, source);
        else if (proj->type == SPK_PROJECTION_ONE_TO_ONE)
            append_edge(&sparse, source, proj, source);
        else
            for (uint32_t target = 0; target < to->size; target++)
                append_edge(&sparse, target, proj, (size_t)source * to->size + target);
        sparse.row_start[source + 1] = sparse.weight_count;
    }
    *proj = sparse;
    return true;
}

typedef struct sparse_inputs {
    const wiring *wires;
    const feed *first;
} sparse_inputs;

static void scatter_synapses(const void *context, matrix_slice slice)
{
    const sparse_inputs *inputs = context;
    incoming_synapse *incoming = slice.entries;
    for (const feed *from = inputs->first; from; from = from->next_in) {
        const projection *proj = &from->synapses;
        const population *source = inputs->wires->nodes[proj->from].pop;
        const uint32_t end = slice_edge(slice, source->size, 1);
        for (uint32_t row = slice_edge(slice, source->size, 0); row < end; row++) {
            for (uint32_t i = proj->row_start[row], last = proj->row_start[row + 1]; i < last; i++) {
                if (!proj->weights[i])
                    continue;
                uint32_t place = slice.next[proj->post[i]]++;
                if (incoming)
                    incoming[place] = (incoming_synapse){source->first + row, proj->weights[i],
                                                         projection_delay(proj, i), from->classic_exp};
            }
        }
    }
}

bool transpose_inputs(wiring *wires, node *target, const spk_job *job, spk_error *err)
{
    if (target->sparse_synapses > UINT32_MAX)
        return fail_as(err, SPK_NO_FIT,
                       "population \"%s\": %" PRIu64 " sparse synapses are over the limit of %u",
                       target->pop->name, target->sparse_synapses, UINT32_MAX);
    sparse_inputs inputs = {wires, target->sparse_in};
    sparse_matrix synapses = {target->pop->size, (uint32_t)target->sparse_synapses, sizeof *target->incoming,
                              scatter_synapses, &inputs};
    target->incoming = transpose(&wires->memory, synapses, &target->incoming_start, job, "wire", err);
    return target->incoming;
}
