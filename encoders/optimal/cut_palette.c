/* The Viterbi algorithm, with a state for each format and a vector lane for each state. A lane holds the
 * cheapest path whose last entry has its format and is still open. Each synapse either extends that entry, or
 * starts a new one after the best path of all. Only when an entry outgrows the chip's limit does its lane
 * look back for its next best start. */
#include "encoders/optimal/cut.h"
#include "encoders/optimal/lanes.h"

enum {
    HALVES = 2, /* vectors for all the formats */
    /* Costs are kept relative to the best path's, and this one stands for infinity. Twice it still fits a
     * lane, and it is all ones, so that cost | NEVER is NEVER. */
    NEVER = 0x3fff,
    /* An entry's size is its rows times this, plus its synapses. */
    ROW = 256,
    LARGEST_SIZE = SPK_MAX_ENTRY_SYNAPSES * ROW + ROW - 1
};

typedef struct path_lanes {
    lanes cost[HALVES], size[HALVES];
} path_lanes;

typedef struct format_lanes {
    lanes lowest, highest, weights_lacking, longest_delay;
    lanes last_compartment, sparse;
    lanes stride, per_stride, offset; /* a lane without a format has stride 0, and names nothing */
    lanes start_cost;
} format_lanes;

struct palette {
    format_lanes limits[HALVES];
    spk_format formats[SPK_MAX_FORMATS];
    size_t count;
    path_lanes *extension; /* by the gap to the previous synapse */
    path_lanes *paths;     /* after each synapse */
    int64_t *best;         /* before each synapse */
};

#define LANE(halves, lane) ((halves)[(lane) / LANE_COUNT][(lane) % LANE_COUNT])

static void set_limits(format_lanes *limits, size_t lane, const spk_format *format)
{
    demand capacity = format_capacity(format);
    limits->lowest[lane] = (int16_t)capacity.lowest;
    limits->highest[lane] = (int16_t)capacity.highest;
    limits->weights_lacking[lane] = (int16_t)~capacity.weights_ored;
    limits->longest_delay[lane] = (int16_t)capacity.delays_ored;
    limits->last_compartment[lane] = (int16_t)MIN(format_last_compartment(format), INT16_MAX);
    limits->sparse[lane] = (int16_t)(format->compression == SPK_SPARSE ? -1 : 0);
    limits->stride[lane] = (int16_t)format_stride(format);
    limits->per_stride[lane] = RECIPROCAL(format_stride(format));
    limits->offset[lane] = format->index_offset;
    limits->start_cost[lane] = (int16_t)(entry_bits(format, 1) * COST_PER_BIT);
}

static void set_extensions(palette *p, size_t half, unsigned compartments, unsigned filler_surcharge)
{
    lanes per_stride = p->limits[half].per_stride, per_reach = {0}, bits = {0}, dense = {0};
    for (size_t lane = 0; lane < LANE_COUNT && half * LANE_COUNT + lane < p->count; lane++) {
        const spk_format *format = &p->formats[half * LANE_COUNT + lane];
        per_reach[lane] = (int16_t)(format->compression == SPK_SPARSE ? 0 : RECIPROCAL(format_reach(format)));
        bits[lane] = (int16_t)synapse_bits(format);
        dense[lane] = (int16_t)(format->compression == SPK_DENSE ? NEVER : 0);
    }
    p->extension[0].cost[half] = bits * COST_PER_BIT | dense;
    p->extension[0].size[half] = lanes_of(ROW + 1);
    for (unsigned gap = 1; gap < compartments; gap++) {
        lanes fillers = lanes_divide(lanes_divide(lanes_of((int)gap - 1), per_stride), per_reach);
        fillers = lanes_min(fillers, lanes_of(SPK_MAX_ENTRY_SYNAPSES));
        lanes cost = lanes_min((fillers + 1) * bits + fillers * lanes_of((int)filler_surcharge),
                               lanes_of(NEVER / COST_PER_BIT + 1)) *
                         COST_PER_BIT +
                     fillers;
        p->extension[gap].cost[half] = lanes_min(cost, lanes_of(NEVER));
        p->extension[gap].size[half] = fillers * ROW + ROW + 1;
    }
}

palette *palette_create(const spk_format *formats, size_t count, size_t longest, unsigned compartments,
                        unsigned filler_surcharge, pool *owner)
{
    palette *p = POOL_NEW(owner, palette, 1);
    if (!p)
        return NULL;
    p->extension = pool_resize(owner, NULL, compartments + 1, sizeof *p->extension);
    p->paths = pool_resize(owner, NULL, longest, sizeof *p->paths);
    p->best = pool_resize(owner, NULL, longest + 1, sizeof *p->best);
    if (!p->extension || !p->paths || !p->best)
        return NULL;
    p->count = count;
    for (size_t i = 0; i < count; i++) {
        p->formats[i] = formats[i];
        set_limits(&p->limits[i / LANE_COUNT], i % LANE_COUNT, &formats[i]);
    }
    for (size_t half = 0; half < HALVES; half++)
        set_extensions(p, half, compartments, filler_surcharge);
    return p;
}

static inline lanes remainders(unsigned value, const format_lanes *limits)
{
    return lanes_of((int)value) - lanes_divide(lanes_of((int)value), limits->per_stride) * limits->stride;
}

/* What it costs to start an entry on this strand: NEVER in formats that cannot name all its compartments. */
static inline lanes start_costs(const format_lanes *limits, strand source)
{
    lanes named = (remainders(source.stride, limits) == 0) &
                  (remainders(source.synapses->compartment, limits) == limits->offset);
    return limits->start_cost | (~named & NEVER);
}

/* Finds the lane's cheapest entry that ends with synapse `last` and is not too long. */
static void shorten_entry(const palette *p, const synapse *synapses, size_t last, unsigned lane,
                          path_lanes *path)
{
    const format_lanes *limits = &p->limits[lane / LANE_COUNT];
    int last_start = limits->last_compartment[lane % LANE_COUNT];
    int64_t entry_cost = limits->start_cost[lane % LANE_COUNT] - p->best[last], least = NEVER;
    int least_size = ROW + 1;
    for (int size = ROW + 1; size <= LARGEST_SIZE; last--) {
        int64_t cost = p->best[last] + entry_cost;
        if (cost < least && synapses[last].compartment <= last_start) {
            least = cost;
            least_size = size;
        }
        const path_lanes *step = &p->extension[synapses[last].compartment - synapses[last - 1].compartment];
        entry_cost += LANE(step->cost, lane);
        size += LANE(step->size, lane);
    }
    LANE(path->cost, lane) = (int16_t)least;
    LANE(path->size, lane) = (int16_t)least_size;
}

static inline void take_synapse(const format_lanes *limits, lanes start_cost, const synapse *s,
                                lanes step_cost, lanes step_size, lanes *cost, lanes *size)
{
    lanes weight = lanes_of(s->weight);
    lanes late = lanes_of(s->compartment) > limits->last_compartment;
    lanes misfit = (limits->lowest > weight) | (weight > limits->highest) |
                   ((weight & limits->weights_lacking) > 0) | (lanes_of(s->delay) > limits->longest_delay);
    lanes started = start_cost | ((misfit | late) & NEVER);
    lanes extended = *cost + (step_cost | ((misfit | (late & limits->sparse)) & NEVER));
    *cost = lanes_min(started, extended);
    *size = ((*size + step_size - (ROW + 1)) & (started > extended)) + (ROW + 1);
}

static bool find_paths(palette *p, strand source)
{
    lanes start[HALVES] = {start_costs(&p->limits[0], source), start_costs(&p->limits[1], source)};
    lanes cost[HALVES] = {lanes_of(NEVER), lanes_of(NEVER)}, size[HALVES] = {0};
    int64_t best = 0;
    unsigned previous = source.synapses->compartment;
    for (size_t i = 0; i < source.count; i++) {
        const synapse s = source.synapses[i];
        const path_lanes *step = &p->extension[s.compartment - previous];
        previous = s.compartment;
        p->best[i] = best;
        for (size_t h = 0; h < HALVES; h++)
            take_synapse(&p->limits[h], start[h], &s, step->cost[h], step->size[h], &cost[h], &size[h]);

        path_lanes *path = &p->paths[i];
        unsigned too_long = lanes_mask(size[0] > LARGEST_SIZE, size[1] > LARGEST_SIZE);
        if (__builtin_expect(too_long, 0)) {
            *path = (path_lanes){{cost[0], cost[1]}, {size[0], size[1]}};
            for (; too_long; too_long &= too_long - 1)
                shorten_entry(p, source.synapses, i, (unsigned)__builtin_ctz(too_long), path);
            for (size_t h = 0; h < HALVES; h++) {
                cost[h] = path->cost[h];
                size[h] = path->size[h];
            }
        }
        lanes least = lanes_least(lanes_min(cost[0], cost[1]));
        if (least[0] == NEVER)
            return false;
        best += least[0];
        for (size_t h = 0; h < HALVES; h++) {
            path->cost[h] = cost[h] = (cost[h] - least) | ((cost[h] == NEVER) & NEVER);
            path->size[h] = size[h];
        }
    }
    return true;
}

static void entries_reverse(entry *entries, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        entry swapped = entries[i];
        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = swapped;
    }
}

size_t cut_with_palette(palette *formats, strand source, entry *entries)
{
    if (!find_paths(formats, source))
        return 0;
    size_t count = 0;
    for (size_t end = source.count; end; count++) {
        const path_lanes *path = &formats->paths[end - 1];
        unsigned lane = (unsigned)__builtin_ctz(lanes_mask(path->cost[0] == 0, path->cost[1] == 0));
        unsigned size = (unsigned)LANE(path->size, lane);
        end -= size % ROW;
        entries[count] =
            (entry){source.synapses + end, size % ROW, (uint8_t)(size / ROW), formats->formats[lane], false};
    }
    entries_reverse(entries, count);
    return count;
}
