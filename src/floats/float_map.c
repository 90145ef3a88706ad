#include "floats/float_map.h"

#include <string.h>

#include "floats/float_kernel.h"

enum { STRIP = 4 * PANEL }; /* outputs of a matrix that are summed together */

static size_t strip_width(const float_map *map, size_t first)
{
    return MIN(whole_panels(map->outputs) - first, STRIP);
}

/* A matrix becomes [strip][input][its outputs]. */
void float_map_prepare(float_map *map, pool *memory)
{
    map->sum_lines = line_summer_available(0);
    map->given = map->in;
    map->window_height = map->window_width = 1;
    if (map->type == SPK_PROJECTION_CONV)
        float_kernel_prepare(map, memory);
    if (map->type != SPK_PROJECTION_DENSE || !map->weights || map->delays)
        return;
    float *panels = new_panels(memory, (size_t)map->inputs * whole_panels(map->outputs));
    for (size_t first = 0, width; panels && first < map->outputs; first += width) {
        width = strip_width(map, first);
        for (size_t row = 0; row < map->inputs; row++)
            memcpy(panels + first * map->inputs + row * width, map->weights + row * map->outputs + first,
                   MIN(width, map->outputs - first) * sizeof(float));
    }
    map->panels = panels;
}

float_layout float_layout_of(const population *pop)
{
    return (float_layout){{pop->channels, pop->height, pop->width, pop->channels_first}, 0};
}

float_map float_map_of(const spk_network *network, const projection *proj, const float *weights,
                       const float_layout *layouts, pool *memory)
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
                     .in = layouts ? layouts[proj->from] : float_layout_of(from),
                     .out = layouts ? layouts[proj->to] : float_layout_of(to),
                     .y = proj->y,
                     .x = proj->x,
                     .groups = proj->groups};
    float_map_prepare(&map, memory);
    return map;
}

active_set float_map_find_sources(const float_map *map, const float *dense, uint32_t *sources, float *amounts,
                                  float *pooled)
{
    if (float_map_pools(map))
        float_kernel_pool(map, dense, pooled);
    active_set active =
        find_active(float_map_pools(map) ? pooled : dense,
                    map->in.pixel_width ? layout_size(&map->in) : map->inputs, sources, amounts);
    for (size_t i = 0; map->type != SPK_PROJECTION_CONV && map->in.pixel_width && i < active.count; i++)
        sources[i] = layout_neuron(&map->in, sources[i]);
    return active;
}

/* A strip fits the cache where the matrix does not, so it does all steps before the next one comes. */
VECTORISED static void apply_strips(const float_map *map, const active_set *steps, uint32_t step_count,
                                    const float_ring *ring)
{
    for (size_t first = 0, width; first < map->outputs; first += width) {
        width = strip_width(map, first);
        const size_t count = MIN(width, map->outputs - first);
        const weight_lines strip = {map->panels + first * map->inputs, width, width / PANEL, 0};
        for (uint32_t step = 0; step < step_count; step++) {
            /* A row need not have whole panels, so the last goes through a spare one. */
            float *row = ring_row(ring, map->delay + step) + first, *sums[STRIP / PANEL], spare[PANEL] = {0};
            for (size_t i = 0; i < strip.panels; i++)
                sums[i] = i < count / PANEL ? row + i * PANEL : spare;
            map->sum_lines(&strip, &steps[step], sums);
            add_floats(row + count - count % PANEL, spare, count % PANEL);
        }
    }
}

static void add_source(const float_destination *to, uint32_t source, float value)
{
    const float_map *map = to->map;
    switch (map->type) {
    case SPK_PROJECTION_DENSE:
        for (uint32_t output = 0; output < map->outputs; output++)
            float_add_one(to, (size_t)source * map->outputs + output, output, value);
        break;
    case SPK_PROJECTION_SPARSE:
        for (uint32_t edge = map->row_start[source]; edge < map->row_start[source + 1]; edge++)
            float_add_one(to, edge, map->post[edge], value);
        break;
    default:
        float_add_one(to, source, source, value);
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
        const float_destination to = {map, ring, step, ring_row(ring, step + map->delay)};
        if (map->type == SPK_PROJECTION_CONV)
            float_kernel_apply(&to, steps[step], scratch);
        else
            for (size_t i = 0; i < steps[step].count; i++)
                add_source(&to, steps[step].sources[i], steps[step].values[i]);
    }
}
