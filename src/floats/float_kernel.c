#include "floats/float_kernel.h"

#include <string.h>

/* The taps through which one position is read, and the targets that read it. */
typedef struct tap_range {
    uint32_t count, tap, target;
    uint32_t rank;                  /* of the first tap */
    uint32_t tap_step, target_step; /* from one to the next; the target falls */
} tap_range;

/* An order of the taps in which those that read one position are neighbours. */
static uint32_t rank_of_tap(const conv_axis *axis, uint32_t tap)
{
    const uint32_t step = axis->stride / common_divisor(axis->stride, axis->dilation), phase = tap % step;
    return phase * (axis->taps / step) + MIN(phase, axis->taps % step) + tap / step;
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
        range->rank = rank_of_tap(axis, range->tap);
    }
    return ranges;
}

/* A pool before a convolution repeats each of its taps. Gives the longest such repeat along an axis, where
 * the weights are [runs][taps][size]. */
static uint32_t find_window(const conv_axis *axis, const float *weights, size_t runs, size_t size)
{
    const uint32_t common = common_divisor(common_divisor(axis->stride, axis->taps), axis->pad_before);
    for (uint32_t window = axis->dilation == 1 ? common : 1; window > 1; window--) {
        bool repeats = common % window == 0;
        for (size_t tap = 0; repeats && tap < runs * axis->taps; tap++)
            repeats = memcmp(weights + tap * size, weights + (tap - tap % window) * size,
                             size * sizeof(float)) == 0;
        if (repeats)
            return window;
    }
    return 1;
}

static void shrink_axis(conv_axis *axis, uint32_t *sources, uint32_t window)
{
    axis->taps /= window;
    axis->stride /= window;
    axis->pad_before /= window;
    *sources = (uint32_t)divide_up(*sources, window);
}

/* Pooling first leaves fewer sources, and a kernel that is likelier to fit the cache. */
static void split_pool_from_kernel(float_map *map, pool *memory)
{
    const size_t size = (size_t)map->in.grid.channels / map->groups * map->out.grid.channels;
    const size_t line = size * map->x.taps;
    map->window_height = find_window(&map->y, map->weights, 1, line);
    map->window_width = find_window(&map->x, map->weights, map->y.taps, size);
    if (!float_map_pools(map))
        return;
    shrink_axis(&map->y, &map->in.grid.height, map->window_height);
    shrink_axis(&map->x, &map->in.grid.width, map->window_width);
    float *weights = POOL_NEW(memory, float, size * map->y.taps * map->x.taps);
    for (size_t y = 0; weights && y < map->y.taps; y++)
        for (size_t x = 0; x < map->x.taps; x++)
            memcpy(weights + (y * map->x.taps + x) * size,
                   map->weights + y * map->window_height * line + x * map->window_width * size,
                   size * sizeof *weights);
    map->weights = weights;
}

/* The panels are [tap across][input][tap down, by rank][channels in whole panels]. */
static size_t line_size(const float_map *map)
{
    return (size_t)map->y.taps * whole_panels(map->out.grid.channels);
}

static size_t lines_per_tap(const float_map *map)
{
    return map->in.pixel_width ? map->in.pixel_width : map->in.grid.channels;
}

/* The scratch begins with so many indices, for add_pixel_rows: where each pixel's sources start in the active
 * list. Any sums by pixel follow. */
static size_t count_starts(const float_map *map)
{
    return map->in.pixel_width ? (size_t)map->in.grid.height * map->in.grid.width + 1 : 0;
}

void float_kernel_prepare(float_map *map, pool *memory)
{
    const grid *in = &map->in.grid, *out = &map->out.grid;
    if (map->in.pixel_width && map->weights && !map->delays)
        split_pool_from_kernel(map, memory);
    map->down = find_taps(&map->y, in->height, out->height, memory);
    map->across = find_taps(&map->x, in->width, out->width, memory);
    if (!map->weights || map->delays || map->groups > 1)
        return;
    const size_t width = whole_panels(out->channels);
    float *panels = new_panels(memory, map->x.taps * lines_per_tap(map) * line_size(map));
    const float *weights = map->weights;
    for (uint32_t y = 0; panels && y < map->y.taps; y++)
        for (size_t x = 0, down = rank_of_tap(&map->y, y) * width; x < map->x.taps; x++)
            for (size_t input = 0; input < in->channels; input++, weights += out->channels)
                memcpy(panels + (x * lines_per_tap(map) + input) * line_size(map) + down, weights,
                       out->channels * sizeof *weights);
    map->panels = panels;
    map->scratch_size =
        count_starts(map) + (map->out.pixel_width ? 0 : (size_t)out->height * out->width * width + PANEL);
}

VECTORISED static void sum_windows(const float_map *map, const float *dense, float *pooled)
{
    const grid *given = &map->given.grid;
    const size_t width = map->in.pixel_width, row = given->width * width;
    const size_t height = map->window_height, across = map->window_width;
    for (size_t top = 0; top < given->height; top += height) {
        for (size_t left = 0; left < given->width; left += across) {
            const size_t bottom = MIN(top + height, given->height), right = MIN(left + across, given->width);
            for (size_t first = 0; first < width; first += PANEL, pooled += PANEL) {
                typedef float panel
                    __attribute__((vector_size(PANEL * sizeof(float)), aligned(sizeof(float))));
                panel sum = {0};
                for (size_t y = top; y < bottom; y++)
                    for (size_t x = left; x < right; x++)
                        sum += *(const panel *)(dense + y * row + x * width + first);
                *(panel *)pooled = sum;
            }
        }
    }
}

void float_kernel_pool(const float_map *map, const float *dense, float *pooled)
{
    sum_windows(map, dense, pooled);
}

/* The taps through which one source is read. */
typedef struct source_taps {
    uint32_t channel;
    tap_range down, across;
} source_taps;

static inline source_taps taps_of_source(const float_map *map, uint32_t source)
{
    const grid *in = &map->in.grid;
    const uint32_t width = map->in.pixel_width, pixel = width ? source / width : grid_pixel(in, source);
    return (source_taps){width ? source % width : grid_channel(in, source), map->down[pixel / in->width],
                         map->across[pixel % in->width]};
}

static inline __attribute__((always_inline)) void add_sources(const float_map *map, active_set active,
                                                              float *sums, size_t width)
{
    const size_t line = line_size(map), tap_size = line * lines_per_tap(map);
    const size_t row = width * map->out.grid.width;
    const size_t next_tap = map->across->tap_step * tap_size, next_target = map->across->target_step * width;
    const size_t next_row = map->down->target_step * row;
    const float *panels = map->panels;
    for (size_t i = 0; i < active.count; i++) {
        const source_taps r = taps_of_source(map, active.sources[i]);
        const float value = active.values[i];
        size_t from = r.across.tap * tap_size + r.channel * line + r.down.rank * width;
        size_t to = r.down.target * row + r.across.target * width;
        for (size_t a = 0; a < r.down.count; a++, from += width, to -= next_row)
            for (size_t b = 0; b < r.across.count; b++)
                add_scaled_panels(sums + to - b * next_target, value, panels + from + b * next_tap, width);
    }
}

/* Adds what one row of sources sends to some panels of each column of targets. The sources under one row of
 * the kernel are a span of the list. */
static void add_spans(const float_map *map, active_set active, const uint32_t *starts, uint32_t y,
                      weight_lines lines, float **sums)
{
    const int64_t width = map->in.grid.width, row = y * width;
    for (size_t x = 0; x < map->out.grid.width; x++) {
        const int64_t left = (int64_t)(x * map->x.stride) - map->x.pad_before;
        const uint32_t first = starts[row + MIN(MAX(left, 0), width)];
        const uint32_t end = starts[row + MIN(MAX(left + map->x.taps, 0), width)];
        lines.first_source = (uint32_t)((row + left) * map->in.pixel_width);
        if (first < end)
            map->sum_lines(&lines, &(active_set){active.sources + first, active.values + first, end - first},
                           sums);
        for (size_t i = 0; i < lines.panels; i++)
            sums[i] += whole_panels(map->out.grid.channels);
    }
}

/* For sources that come pixel by pixel. Their sums stay in registers, where add_sources goes through memory.
 */
static void add_pixel_rows(const float_map *map, active_set active, float *sums, uint32_t *starts)
{
    const uint32_t pixels = map->in.grid.height * map->in.grid.width, pixel_width = map->in.pixel_width;
    const uint64_t inverse =
        UINT64_MAX / pixel_width + 1; /* a product is several times quicker than a quotient */
    for (uint32_t i = 0; i < active.count; i++)
        starts[(size_t)((__uint128_t)inverse * active.sources[i] >> 64) + 1] = i + 1;
    for (uint32_t pixel = 1, before = 0; pixel <= pixels; pixel++)
        starts[pixel] = before = MAX(starts[pixel], before);
    const size_t width = whole_panels(map->out.grid.channels), row = width * map->out.grid.width;
    for (uint32_t y = 0; y < map->in.grid.height; y++) {
        const tap_range *down = &map->down[y];
        for (size_t done = 0, all = down->count * width; done < all;) {
            const weight_lines lines = {map->panels + down->rank * width + done, line_size(map),
                                        MIN((all - done) / PANEL, MOST_PANELS), 0};
            float *targets[MOST_PANELS];
            for (size_t i = 0; i < lines.panels; i++, done += PANEL)
                targets[i] = sums + (down->target - done / width * down->target_step) * row + done % width;
            add_spans(map, active, starts, y, lines, targets);
        }
    }
    memset(starts, 0, (pixels + 1) * sizeof *starts);
}

/* Each pixel's sums take whole vectors, since a load that overlapped the last store would stall. */
VECTORISED static void add_by_pixel(const float_map *map, active_set active, float *sums, uint32_t *starts)
{
    enum { SHORTEST_SPAN = 4 }; /* on average; shorter ones do not repay their start */
    const size_t width = whole_panels(map->out.grid.channels);
    if (map->in.pixel_width && map->x.dilation == 1 &&
        active.count * map->x.taps >= (size_t)SHORTEST_SPAN * map->in.grid.height * map->in.grid.width)
        add_pixel_rows(map, active, sums, starts);
    else if (width == PANEL) /* so short a loop would cost more than its work */
        add_sources(map, active, sums, PANEL);
    else
        add_sources(map, active, sums, width);
}

VECTORISED static void move_from_pixels(const grid *out, float *sums, float *row)
{
    const size_t channels = out->channels, pixels = (size_t)out->height * out->width;
    const size_t width = whole_panels(out->channels);
    for (size_t pixel = 0; !out->channels_first && pixel < pixels; pixel++)
        for (size_t channel = 0; channel < channels; channel++)
            row[pixel * channels + channel] += sums[pixel * width + channel];
    for (size_t channel = 0; out->channels_first && channel < channels; channel++)
        for (size_t pixel = 0; pixel < pixels; pixel++)
            row[channel * pixels + pixel] += sums[pixel * width + channel];
    memset(sums, 0, pixels * width * sizeof *sums);
}

static void add_taps(const float_destination *to, uint32_t source, float value)
{
    const float_map *map = to->map;
    const source_taps r = taps_of_source(map, source);
    const grid *out = &map->out.grid;
    const grid places =
        map->out.pixel_width ? (grid){map->out.pixel_width, out->height, out->width, false} : *out;
    const uint32_t inputs = map->in.grid.channels / map->groups, outputs = out->channels / map->groups;
    const uint32_t first = r.channel / inputs * outputs, input = r.channel % inputs;
    for (uint32_t a = 0; a < r.down.count; a++) {
        for (uint32_t b = 0; b < r.across.count; b++) {
            uint32_t y = r.down.target - a * r.down.target_step,
                     x = r.across.target - b * r.across.target_step;
            size_t tap = (size_t)(r.down.tap + a * r.down.tap_step) * map->x.taps + r.across.tap +
                         (size_t)b * r.across.tap_step;
            for (uint32_t channel = first; channel < first + outputs; channel++)
                float_add_one(to, (tap * inputs + input) * out->channels + channel,
                              grid_index(&places, channel, y, x), value);
        }
    }
}

void float_kernel_apply(const float_destination *to, active_set active, float *scratch)
{
    const float_map *map = to->map;
    uint32_t *starts = (uint32_t *)scratch;
    if (!map->panels) {
        for (size_t i = 0; i < active.count; i++)
            add_taps(to, active.sources[i], active.values[i]);
    } else if (map->out.pixel_width) {
        add_by_pixel(map, active, to->row, starts);
    } else if (active.count) {
        add_by_pixel(map, active, aligned_to_panel(scratch + count_starts(map)), starts);
        move_from_pixels(&map->out.grid, aligned_to_panel(scratch + count_starts(map)), to->row);
    }
}
