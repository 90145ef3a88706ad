#include "floats/map.h"

#include <string.h>

#include "base/numbers.h"
#include "floats/vectors.h"

enum {
    PANEL = 16,       /* outputs: one cache line of floats, and the widest vector */
    STRIP = 2 * PANEL /* outputs of a matrix that are summed together */
};

/* The taps through which one position is read, and the targets that read it. */
typedef struct tap_range {
    uint32_t count, tap, target;
    uint32_t tap_step, target_step; /* from one to the next; the target falls */
} tap_range;

static float *aligned(float *floats)
{
    return floats + -(uintptr_t)floats % (PANEL * sizeof(float)) / sizeof(float);
}

static uint32_t padded(uint32_t outputs)
{
    return (uint32_t)divide_up(outputs, PANEL) * PANEL;
}

static const tap_range *find_taps(const conv_axis *axis, uint32_t sources, uint32_t targets, pool *memory)
{
    tap_range *ranges = POOL_NEW(memory, tap_range, sources);
    const uint32_t common = common_divisor(axis->stride, axis->dilation);
    for (uint32_t source = 0; ranges && source < sources; source++) {
        tap_range *range = &ranges[source];
        *range = (tap_range){.tap_step = axis->stride / common, .target_step = axis->dilation / common};
        for (uint32_t tap = axis->taps; tap--;) {
            int64_t offset = (int64_t)source + axis->pad_before - (int64_t)tap * axis->dilation;
            if (offset < 0 || offset % axis->stride || offset / axis->stride >= targets)
                continue;
            range->count++;
            range->tap = tap;
            range->target = (uint32_t)(offset / axis->stride);
        }
    }
    return ranges;
}

/* A matrix becomes [strip][input][its outputs], and a kernel [tap and input][channels in whole panels]. */
void float_map_prepare(float_map *map, pool *memory)
{
    const bool kernel = map->type == SPK_PROJECTION_CONV;
    if (kernel) {
        map->down = find_taps(&map->y, map->in.height, map->out.height, memory);
        map->across = find_taps(&map->x, map->in.width, map->out.width, memory);
    }
    if (!map->weights || map->delays || (kernel ? map->groups > 1 : map->type != SPK_PROJECTION_DENSE))
        return;
    const size_t rows = kernel ? (size_t)map->y.taps * map->x.taps * map->in.channels : map->inputs;
    const uint32_t width = kernel ? map->out.channels : map->outputs;
    const size_t strip = kernel ? padded(width) : STRIP;
    float *panels = POOL_NEW(memory, float, rows *divide_up(width, strip) * strip + PANEL);
    if (!panels)
        return;
    map->panels = panels = aligned(panels);
    for (size_t first = 0; first < width; first += strip)
        for (size_t row = 0; row < rows; row++)
            memcpy(panels + first * rows + row * strip, map->weights + row * width + first,
                   MIN(strip, width - first) * sizeof(float));
    if (kernel)
        map->scratch_size = (size_t)map->out.height * map->out.width * padded(width) + PANEL;
}

static grid grid_of(const population *pop)
{
    return (grid){pop->channels, pop->height, pop->width, pop->channels_first};
}

float_map float_map_of(const spk_network *network, const projection *proj, const float *weights, pool *memory)
{
    weights = weights ? weights : proj->unrounded;
    float *whole = weights ? NULL : POOL_NEW(memory, float, proj->weight_count);
    for (uint32_t i = 0; whole && i < proj->weight_count; i++)
        whole[i] = proj->weights[i];
    const population *from = &network->populations.items[proj->from],
                     *to = &network->populations.items[proj->to];
    float_map map = {.type = proj->type,
                     .inputs = from->size,
                     .outputs = to->size,
                     .weights = weights ? weights : whole,
                     .delays = proj->delays,
                     .delay = proj->max_delay,
                     .row_start = proj->row_start,
                     .post = proj->post,
                     .in = grid_of(from),
                     .out = grid_of(to),
                     .y = proj->y,
                     .x = proj->x,
                     .groups = proj->groups};
    float_map_prepare(&map, memory);
    return map;
}

/* Most values are 0, so it looks at a mask of them at a time. */
VECTORISED static active_set list_active(const float *dense, uint32_t count, uint32_t *sources,
                                         float *amounts)
{
    enum { WORD = 32 };
    size_t found = 0;
    for (uint32_t first = 0; first < count; first += 2 * WORD) {
        uint32_t low = 0, high = 0;
        uint64_t mask = 0;
        if (count - first >= 2 * WORD) {
#pragma omp simd reduction(| : low, high)
            for (uint32_t i = 0; i < WORD; i++) {
                low |= (uint32_t)(dense[(size_t)first + i] != 0) << i;
                high |= (uint32_t)(dense[(size_t)first + WORD + i] != 0) << i;
            }
            mask = (uint64_t)high << WORD | low;
        } else {
            for (uint32_t i = 0; i < count - first; i++)
                mask |= (uint64_t)(dense[first + i] != 0) << i;
        }
        for (; mask; mask &= mask - 1, found++) {
            sources[found] = first + (uint32_t)__builtin_ctzll(mask);
            amounts[found] = dense[sources[found]];
        }
    }
    return (active_set){sources, amounts, found};
}

active_set find_active(const float *dense, uint32_t count, uint32_t *sources, float *amounts)
{
    return list_active(dense, count, sources, amounts);
}

/* A strip fits the cache where the matrix does not, so it does all steps before the next one comes. Its sums
 * stay in registers. */
VECTORISED static void apply_strips(const float_map *map, const active_set *steps, uint32_t step_count,
                                    const float_ring *ring)
{
    for (size_t first = 0; first < map->outputs; first += STRIP) {
        const float *weights = map->panels + first * map->inputs;
        for (uint32_t step = 0; step < step_count; step++) {
            const active_set active = steps[step];
            float sums[STRIP] = {0}, whole[STRIP];
            for (size_t i = 0; i < active.count; i++) {
                const float *line = weights + (size_t)active.sources[i] * STRIP;
#pragma GCC unroll 2
                for (size_t panel = 0; panel < STRIP; panel += PANEL)
#pragma omp simd
                    for (size_t k = 0; k < PANEL; k++)
                        sums[panel + k] += active.values[i] * line[panel + k];
            }
            memcpy(whole, sums, sizeof whole);
            add_floats(ring_row(ring, map->delay + step) + first, whole, MIN(STRIP, map->outputs - first));
        }
    }
}

/* One source of a kernel. */
typedef struct reach {
    uint32_t channel;
    tap_range down, across;
} reach;

static inline reach reach_of(const float_map *map, uint32_t source)
{
    uint32_t pixel = grid_pixel(&map->in, source);
    return (reach){grid_channel(&map->in, source), map->down[pixel / map->in.width],
                   map->across[pixel % map->in.width]};
}

/* Sums by pixel in whole vectors: one that overlapped the last store would have to wait for it. */
VECTORISED static void apply_kernel_panels(const float_map *map, active_set active, float *row,
                                           float *scratch)
{
    const size_t width = padded(map->out.channels), tap_size = width * map->in.channels;
    float *sums = aligned(scratch);
    for (size_t i = 0; i < active.count; i++) {
        const reach r = reach_of(map, active.sources[i]);
        const float value = active.values[i];
        for (size_t a = 0; a < r.down.count; a++) {
            size_t y = r.down.target - a * r.down.target_step, y_tap = r.down.tap + a * r.down.tap_step;
            size_t from = (y_tap * map->x.taps + r.across.tap) * tap_size + r.channel * width;
            size_t to = (y * map->out.width + r.across.target) * width;
            for (size_t first = 0; first < width; first += PANEL) {
                for (size_t b = 0; b < r.across.count; b++) {
                    const float *line = map->panels + from + first + b * r.across.tap_step * tap_size;
                    float *target = sums + to + first - b * r.across.target_step * width;
#pragma omp simd
                    for (size_t k = 0; k < PANEL; k++)
                        target[k] += value * line[k];
                }
            }
        }
    }
    const size_t channels = map->out.channels, pixels = map->outputs / channels;
    for (size_t pixel = 0; !map->out.channels_first && pixel < pixels; pixel++)
        for (size_t channel = 0; channel < channels; channel++)
            row[pixel * channels + channel] += sums[pixel * width + channel];
    for (size_t channel = 0; map->out.channels_first && channel < channels; channel++)
        for (size_t pixel = 0; pixel < pixels; pixel++)
            row[channel * pixels + pixel] += sums[pixel * width + channel];
    memset(sums, 0, pixels * width * sizeof *sums);
}

/* Where products go, one at a time. */
typedef struct destination {
    const float_map *map;
    const float_ring *ring;
    uint32_t step;
    float *row; /* of the longest delay, which all have unless the map lists theirs */
} destination;

static inline void add_one(const destination *to, size_t weight, size_t output, float value)
{
    float *row = to->map->delays ? ring_row(to->ring, to->step + to->map->delays[weight]) : to->row;
    row[output] += value * to->map->weights[weight];
}

static void add_taps(const destination *to, uint32_t source, float value)
{
    const float_map *map = to->map;
    const reach r = reach_of(map, source);
    const uint32_t inputs = map->in.channels / map->groups, outputs = map->out.channels / map->groups;
    const uint32_t first = r.channel / inputs * outputs, input = r.channel % inputs;
    for (uint32_t a = 0; a < r.down.count; a++) {
        for (uint32_t b = 0; b < r.across.count; b++) {
            uint32_t y = r.down.target - a * r.down.target_step,
                     x = r.across.target - b * r.across.target_step;
            size_t tap = (size_t)(r.down.tap + a * r.down.tap_step) * map->x.taps + r.across.tap +
                         (size_t)b * r.across.tap_step;
            for (uint32_t channel = first; channel < first + outputs; channel++)
                add_one(to, (tap * inputs + input) * map->out.channels + channel,
                        grid_index(&map->out, channel, y, x), value);
        }
    }
}

static void add_source(const destination *to, uint32_t source, float value)
{
    const float_map *map = to->map;
    switch (map->type) {
    case SPK_PROJECTION_DENSE:
        for (uint32_t output = 0; output < map->outputs; output++)
            add_one(to, (size_t)source * map->outputs + output, output, value);
        break;
    case SPK_PROJECTION_SPARSE:
        for (uint32_t edge = map->row_start[source]; edge < map->row_start[source + 1]; edge++)
            add_one(to, edge, map->post[edge], value);
        break;
    case SPK_PROJECTION_ONE_TO_ONE:
        add_one(to, source, source, value);
        break;
    case SPK_PROJECTION_CONV:
        add_taps(to, source, value);
        break;
    }
}

void float_map_apply(const float_map *map, const active_set *steps, uint32_t step_count,
                     const float_ring *ring, float *scratch)
{
    if (map->panels && map->type == SPK_PROJECTION_DENSE) {
        apply_strips(map, steps, step_count, ring);
        return;
    }
    for (uint32_t step = 0; step < step_count; step++) {
        const destination to = {map, ring, step, ring_row(ring, step + map->delay)};
        if (map->panels && steps[step].count)
            apply_kernel_panels(map, steps[step], to.row, scratch);
        for (size_t i = 0; !map->panels && i < steps[step].count; i++)
            add_source(&to, steps[step].sources[i], steps[step].values[i]);
    }
}
