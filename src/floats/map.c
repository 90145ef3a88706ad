#include "floats/map.h"

#include <string.h>

#include "base/numbers.h"
#include "floats/vectors.h"

enum { ROWS_AT_ONCE = 8 };

static grid grid_of(const population *pop)
{
    return (grid){pop->channels, pop->height, pop->width, pop->channels_first};
}

float_map float_map_of(const spk_network *network, const projection *proj, pool *memory)
{
    float *whole = proj->unrounded ? NULL : POOL_NEW(memory, float, proj->weight_count);
    for (uint32_t i = 0; whole && i < proj->weight_count; i++)
        whole[i] = proj->weights[i];
    const population *to = &network->populations.items[proj->to];
    return (float_map){.type = proj->type,
                       .outputs = to->size,
                       .weights = proj->unrounded ? proj->unrounded : whole,
                       .delays = proj->delays,
                       .delay = proj->max_delay,
                       .row_start = proj->row_start,
                       .post = proj->post,
                       .in = grid_of(&network->populations.items[proj->from]),
                       .out = grid_of(to),
                       .y = proj->y,
                       .x = proj->x,
                       .groups = proj->groups};
}

active_set find_active(const float *dense, uint32_t count, uint32_t *sources, float *values)
{
    size_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        sources[found] = i;
        values[found] = dense[i];
        found += dense[i] != 0;
    }
    return (active_set){sources, values, found};
}

static inline float value_of(active_set active, size_t index)
{
    return active.values ? active.values[index] : 1;
}

/* Where one source's products go. */
typedef struct target {
    const float_map *map;
    const float_ring *ring;
    float *row; /* if all have one delay */
} target;

static inline void add_one(target to, size_t weight, size_t output, float value)
{
    float *row = to.row ? to.row : ring_row(to.ring, to.map->delays[weight]);
    row[output] += value * to.map->weights[weight];
}

static inline void add_scaled(float *restrict sums, const float *restrict weights, uint32_t count,
                              float value)
{
    for (uint32_t i = 0; i < count; i++)
        sums[i] += value * weights[i];
}

/* Several rows in a pass save most loads and stores of the sums. */
VECTORISED static void apply_dense(target to, active_set active)
{
    const uint32_t width = to.map->outputs;
    size_t next = 0;
    for (; to.row && next + ROWS_AT_ONCE <= active.count; next += ROWS_AT_ONCE) {
        const float *rows[ROWS_AT_ONCE];
        float values[ROWS_AT_ONCE], *restrict sums = to.row;
        for (int k = 0; k < ROWS_AT_ONCE; k++) {
            rows[k] = to.map->weights + (size_t)active.sources[next + k] * width;
            values[k] = value_of(active, next + k);
        }
#pragma omp simd
        for (uint32_t i = 0; i < width; i++) {
            float sum = sums[i];
#pragma GCC unroll 8
            for (int k = 0; k < ROWS_AT_ONCE; k++)
                sum += values[k] * rows[k][i];
            sums[i] = sum;
        }
    }
    for (; next < active.count; next++) {
        size_t first = (size_t)active.sources[next] * width;
        if (to.row)
            add_scaled(to.row, to.map->weights + first, width, value_of(active, next));
        for (uint32_t i = 0; !to.row && i < width; i++)
            add_one(to, first + i, i, value_of(active, next));
    }
}

/* The taps through which one position is read, and the targets that read it. */
typedef struct tap_range {
    int32_t tap, target;
    int32_t tap_step, target_step; /* from one to the next; the target falls */
    int32_t count;
} tap_range;

static inline tap_range find_taps(const conv_axis *axis, uint32_t source, uint32_t targets)
{
    int32_t common = axis->dilation == 1 ? 1 : (int32_t)common_divisor(axis->stride, axis->dilation);
    int32_t stride = (int32_t)axis->stride, dilation = (int32_t)axis->dilation;
    tap_range range = {.tap_step = stride / common, .target_step = dilation / common};
    int32_t offset = (int32_t)(source + axis->pad_before);
    for (; range.tap < (int32_t)axis->taps && offset >= 0; range.tap++, offset -= dilation) {
        range.target = offset / stride;
        if (offset % stride == 0 && range.target < (int32_t)targets) {
            range.count = 1 + MIN(((int32_t)axis->taps - 1 - range.tap) / range.tap_step,
                                  range.target / range.target_step);
            break;
        }
    }
    return range;
}

/* A row takes its sums with the channels last, whatever the map's output has. */
VECTORISED static void apply_kernel(target to, active_set active)
{
    const float_map *map = to.map;
    const uint32_t inputs = map->in.channels / map->groups, outputs = map->out.channels / map->groups;
    uint32_t known_pixel = UINT32_MAX;
    tap_range down = {0}, across = {0};
    for (size_t i = 0; i < active.count; i++) {
        uint32_t channel = grid_channel(&map->in, active.sources[i]),
                 pixel = grid_pixel(&map->in, active.sources[i]);
        if (pixel != known_pixel) {
            down = find_taps(&map->y, pixel / map->in.width, map->out.height);
            across = find_taps(&map->x, pixel % map->in.width, map->out.width);
            known_pixel = pixel;
        }
        const uint32_t first_output = channel / inputs * outputs, input = channel % inputs;
        const float value = value_of(active, i);
        for (int32_t a = 0; a < down.count; a++) {
            for (int32_t b = 0; b < across.count; b++) {
                uint32_t y = (uint32_t)(down.target - a * down.target_step),
                         x = (uint32_t)(across.target - b * across.target_step);
                size_t tap = (size_t)(down.tap + a * down.tap_step) * map->x.taps +
                             (size_t)(across.tap + b * across.tap_step);
                size_t first = (tap * inputs + input) * map->out.channels + first_output;
                if (to.row)
                    add_scaled(to.row + ((size_t)y * map->out.width + x) * map->out.channels + first_output,
                               map->weights + first, outputs, value);
                for (uint32_t k = 0; !to.row && k < outputs; k++)
                    add_one(to, first + k, grid_index(&map->out, first_output + k, y, x), value);
            }
        }
    }
}

static void apply_kernel_channels_first(target to, active_set active, float *scratch)
{
    const uint32_t channels = to.map->out.channels, pixels = to.map->outputs / channels;
    apply_kernel((target){to.map, to.ring, scratch}, active);
    for (uint32_t channel = 0; channel < channels; channel++)
        for (uint32_t pixel = 0; pixel < pixels; pixel++)
            to.row[(size_t)channel * pixels + pixel] += scratch[(size_t)pixel * channels + channel];
    memset(scratch, 0, to.map->outputs * sizeof *scratch);
}

void float_map_apply(const float_map *map, active_set active, const float_ring *ring, float *scratch)
{
    target to = {map, ring, map->delays ? NULL : ring_row(ring, map->delay)};
    if (!active.count)
        return;
    if (map->type == SPK_PROJECTION_DENSE) {
        apply_dense(to, active);
    } else if (map->type == SPK_PROJECTION_CONV && to.row && map->out.channels_first) {
        apply_kernel_channels_first(to, active, scratch);
    } else if (map->type == SPK_PROJECTION_CONV) {
        apply_kernel(to, active);
    } else {
        for (size_t i = 0; i < active.count; i++) {
            uint32_t source = active.sources[i];
            if (map->type == SPK_PROJECTION_ONE_TO_ONE)
                add_one(to, source, source, value_of(active, i));
            else
                for (uint32_t edge = map->row_start[source]; edge < map->row_start[source + 1]; edge++)
                    add_one(to, edge, map->post[edge], value_of(active, i));
        }
    }
}
