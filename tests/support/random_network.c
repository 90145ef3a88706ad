#include "support/random_network.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <synpack/chip.h>

#include "base/numbers.h"
#include "base/pool.h"

/* Each population is an end of few enough projections to keep the promise of 1,000 targets and sources. */
enum { MOST_POPULATIONS = 6, MOST_PROJECTIONS_AT_AN_END = 4, MOST_FAN = 240 };

typedef struct random_layer {
    char name[16];
    uint32_t height, width, channels, size;
    bool grid, host;
    int32_t strength; /* the size of a weight that matters to its neurons */
    uint32_t incoming, outgoing;
} random_layer;

typedef struct random_maker {
    rng random;
    pool memory;
    spk_network *network;
    random_layer layers[MOST_POPULATIONS];
    uint32_t count;
    int32_t longest_delay;
    spk_error err;
} random_maker;

static void require(const random_maker *m, bool holds)
{
    if (!holds) {
        fprintf(stderr, "random_network: %s\n", m->err.message);
        abort();
    }
}

static int32_t between(random_maker *m, int32_t low, int32_t high)
{
    return low + (int32_t)rng_below(&m->random, (uint32_t)(high - low + 1));
}

static bool one_in(random_maker *m, uint32_t odds)
{
    return rng_below(&m->random, odds) == 0;
}

static int32_t *new_values(random_maker *m, spk_array *array, uint32_t rank, const uint64_t *shape,
                           size_t *count)
{
    *array = (spk_array){.type = SPK_INT32, .rank = rank};
    *count = 1;
    for (uint32_t axis = 0; axis < rank; axis++)
        *count *= array->shape[axis] = shape[axis];
    int32_t *values = POOL_NEW(&m->memory, int32_t, *count);
    require(m, values);
    array->data = values;
    return values;
}

static spk_array uniform_array(random_maker *m, uint32_t rank, const uint64_t *shape, int32_t low,
                               int32_t high)
{
    spk_array array;
    size_t count;
    int32_t *values = new_values(m, &array, rank, shape, &count);
    for (size_t i = 0; i < count; i++)
        values[i] = between(m, low, high);
    return array;
}

/* One value, one per channel or one per neuron, drawn from a few, as a core has room for only a few. */
static spk_array random_parameter(random_maker *m, const random_layer *l, int32_t low, int32_t high)
{
    int32_t choices[12], kinds = one_in(m, 12) ? (int32_t)COUNT_OF(choices) : 2;
    for (int32_t i = 0; i < kinds; i++)
        choices[i] = one_in(m, 8) ? (one_in(m, 2) ? low : high) : between(m, low, high);
    uint64_t length = one_in(m, 2) ? l->channels : l->size;
    spk_array array;
    size_t count;
    int32_t *values = new_values(m, &array, one_in(m, 4), &length, &count);
    for (size_t i = 0; i < count; i++)
        values[i] = choices[between(m, 0, kinds - 1)];
    return array;
}

static void set_neurons(random_maker *m, const random_layer *l, spk_population_spec *spec)
{
    spec->soft_reset = one_in(m, 4);
    spec->threshold = random_parameter(m, l, l->strength / 2,
                                       MIN(2 * l->strength, spec->soft_reset ? SPK_MAX_WEIGHT : 131071));
    if (one_in(m, 2))
        spec->current_decay = random_parameter(m, l, 0, 4095);
    if (one_in(m, 2))
        spec->voltage_decay = random_parameter(m, l, 0, one_in(m, 4) ? 4096 : 400);
    if (one_in(m, 3))
        spec->refractory = random_parameter(m, l, 1, one_in(m, 6) ? 63 : 4);
    bool drives = l == m->layers + m->layers[0].host; /* the first on the chip spikes by itself */
    if (drives || one_in(m, 2)) {
        int32_t exponent = MAX(0, MIN(7, (int32_t)bit_width((uint64_t)l->strength) - 6));
        int32_t most = MIN(4095, 32 * l->strength >> exponent);
        uint64_t length = one_in(m, 3) ? l->channels : l->size;
        spec->bias = uniform_array(m, !one_in(m, 4), &length, drives ? most / 4 : -most / 2, most);
        spec->bias_exp = random_parameter(m, l, exponent, MIN(7, exponent + 1));
    }
}

static const char *const *neuron_names(random_maker *m, const random_layer *l)
{
    const char **names = POOL_NEW(&m->memory, const char *, l->size);
    require(m, names);
    for (uint32_t i = 0; i < l->size; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s.n%u", l->name, i);
        names[i] = pool_string(&m->memory, name);
    }
    return names;
}

static random_layer *add_layer(random_maker *m, uint32_t height, uint32_t width, uint32_t channels, bool grid,
                               bool host)
{
    static const int32_t strengths[] = {6, 100, 100, 250, 2000, SPK_MAX_WEIGHT};
    random_layer *l = &m->layers[m->count];
    *l = (random_layer){.height = height,
                        .width = width,
                        .channels = channels,
                        .size = height * width * channels,
                        .grid = grid,
                        .host = host};
    l->strength = strengths[between(m, 0, COUNT_OF(strengths) - 1)];
    snprintf(l->name, sizeof l->name, "p%u", m->count++);
    spk_population_spec spec = {.name = l->name, .rank = grid ? 3 : 1, .shape = {l->size}, .host = host};
    if (grid) {
        spec.channels_first = one_in(m, 3);
        uint32_t axes[] = {channels, height, width, channels};
        for (uint32_t axis = 0; axis < 3; axis++)
            spec.shape[axis] = axes[axis + !spec.channels_first];
    }
    if (!host)
        set_neurons(m, l, &spec);
    if (one_in(m, 4))
        spec.rate = random_parameter(m, l, 0, 5);
    if (one_in(m, 6))
        spec.names = neuron_names(m, l);
    require(m, spk_network_add_population(m->network, &spec, &m->err));
    return l;
}

static random_layer *add_free_layer(random_maker *m, uint32_t size, bool host)
{
    if (one_in(m, 3))
        return add_layer(m, 1, 1, size, false, host);
    uint32_t channels = (uint32_t)between(m, 1, (int32_t)MIN(16, 1 + size / 6));
    uint32_t side = (uint32_t)sqrt((double)size / channels);
    uint32_t height = (uint32_t)between(m, (int32_t)(side + 1) / 2, (int32_t)side + 1);
    return add_layer(m, height, MAX(1, size / channels / height), channels, true, host);
}

static void set_synapses(random_maker *m, spk_projection_spec *spec, const random_layer *to, uint32_t rank,
                         const uint64_t *shape)
{
    enum { MIXED, EXCITATORY, INHIBITORY, EVEN, PRUNED, EXTREME, CONSTANT, STYLES };
    int style = one_in(m, 3) ? MIXED : between(m, 0, STYLES - 1);
    spec->weight_exp = style != EXTREME && one_in(m, 5) ? between(m, -7, 7) : 0;
    int32_t most = MAX(1, (int32_t)ldexp(to->strength, -spec->weight_exp));
    size_t count;
    int32_t *weights = new_values(m, &spec->weights, style == CONSTANT ? 0 : rank, shape, &count);
    for (size_t i = 0; i < count; i++) {
        int32_t weight = between(m, style == EXCITATORY || style == CONSTANT ? 0 : -most * 3 / 4,
                                 style == INHIBITORY ? 0 : most);
        if (style == EVEN)
            weight = weight / 2 * 2;
        if (style == PRUNED && !one_in(m, 5))
            weight = 0;
        if (style == EXTREME && one_in(m, 4))
            weight = (one_in(m, 2) ? 1 : -1) * (SPK_MAX_WEIGHT - between(m, 0, 1));
        weights[i] = weight;
    }
    if (m->longest_delay && !one_in(m, 3))
        spec->delays = uniform_array(m, one_in(m, 3) ? 0 : rank, shape, 0, m->longest_delay);
}

static void connect(random_maker *m, random_layer *from, random_layer *to, spk_projection_spec *spec,
                    uint32_t rank, const uint64_t *shape)
{
    spec->from = from->name;
    spec->to = to->name;
    set_synapses(m, spec, to, rank, shape);
    require(m, spk_network_add_projection(m->network, spec, &m->err));
    from->outgoing++;
    to->incoming++;
}

static void connect_sparsely(random_maker *m, random_layer *from, random_layer *to)
{
    int32_t fan = one_in(m, 6) ? MOST_FAN / 4 : 8;
    uint64_t edges = (uint64_t)between(m, 0, fan * (int32_t)MIN(from->size, to->size));
    spk_projection_spec spec = {.type = SPK_PROJECTION_SPARSE};
    size_t count;
    int32_t *pre = new_values(m, &spec.pre, 1, &edges, &count),
            *post = new_values(m, &spec.post, 1, &edges, &count);
    bool sorted = one_in(m, 2), local = one_in(m, 2), repeats = one_in(m, 3);
    for (size_t i = 0; i < count; i++) {
        uint64_t place = sorted ? i : rng_below(&m->random, (uint32_t)count);
        pre[i] = (int32_t)(place * from->size / count);
        post[i] =
            (int32_t)((place * to->size / count + rng_below(&m->random, local ? 24 : to->size)) % to->size);
        if (i && repeats && one_in(m, 5)) {
            pre[i] = pre[i - 1];
            post[i] = post[i - 1];
        }
    }
    connect(m, from, to, &spec, 1, &edges);
}

static void connect_freely(random_maker *m, random_layer *from, random_layer *to)
{
    uint64_t shape[] = {from->size, to->size};
    if (from->size == to->size && one_in(m, 2))
        connect(m, from, to, &(spk_projection_spec){.type = SPK_PROJECTION_ONE_TO_ONE}, 1, shape);
    else if (MAX(from->size, to->size) <= MOST_FAN && !one_in(m, 3))
        connect(m, from, to, &(spk_projection_spec){.type = SPK_PROJECTION_DENSE}, 2, shape);
    else
        connect_sparsely(m, from, to);
}

/* Returns the target's extent. */
static uint32_t choose_axis(random_maker *m, spk_projection_spec *spec, size_t axis, uint32_t source,
                            bool keep_extent)
{
    uint32_t taps = spec->kernel[axis] = (uint32_t)between(m, 1, one_in(m, 6) ? 5 : 3);
    spec->stride[axis] = keep_extent || !one_in(m, 3) ? 1 : (uint32_t)between(m, 2, 3);
    spec->dilation[axis] = one_in(m, 5) ? 2 : 1;
    uint32_t span = (taps - 1) * spec->dilation[axis] + 1, *padding = &spec->padding[2 * axis];
    padding[0] = one_in(m, 2) ? (uint32_t)between(m, 0, (int32_t)span - keep_extent) : 0;
    padding[1] = keep_extent ? span - 1 - padding[0] : (uint32_t)between(m, 0, (int32_t)span / 2);
    if (source + padding[0] + padding[1] < span)
        padding[1] = span - source - padding[0];
    return (source + padding[0] + padding[1] - span) / spec->stride[axis] + 1;
}

/* Into a new layer of about `size` neurons if `to` is NULL; else the two have the same height and width. */
static void convolve(random_maker *m, random_layer *from, random_layer *to, uint32_t size)
{
    spk_projection_spec spec = {.type = SPK_PROJECTION_CONV};
    uint32_t height = choose_axis(m, &spec, 0, from->height, to),
             width = choose_axis(m, &spec, 1, from->width, to);
    uint32_t most_channels = MOST_FAN / (spec.kernel[0] * spec.kernel[1]);
    spec.groups = one_in(m, 3) ? (uint32_t)between(m, 1, 2 * (int32_t)from->channels) : 1;
    for (spec.groups = MIN(spec.groups, from->channels);
         from->channels % spec.groups || (to && to->channels % spec.groups);)
        spec.groups--;
    if (!to) {
        uint32_t per_group = MAX(1, MIN(MIN(most_channels, 32), size / (height * width * spec.groups)));
        to = add_layer(m, height, width, per_group * spec.groups, true, false);
    }
    uint64_t shape[] = {spec.kernel[0], spec.kernel[1], from->channels / spec.groups, to->channels};
    if (MAX(from->channels, to->channels) / spec.groups > most_channels)
        connect_sparsely(m, from, to);
    else
        connect(m, from, to, &spec, 4, shape);
}

static random_layer *any_layer(random_maker *m)
{
    return &m->layers[rng_below(&m->random, m->count)];
}

static void grow(random_maker *m, uint32_t size)
{
    random_layer *from = any_layer(m);
    if (one_in(m, 2) || from->outgoing == MOST_PROJECTIONS_AT_AN_END)
        from = &m->layers[m->count - 1];
    if (m->count > 1 && one_in(m, 10))
        add_free_layer(m, size, true);
    else if (from->grid && !one_in(m, 3))
        convolve(m, from, NULL, size);
    else if (one_in(m, 4))
        connect_freely(m, from, add_layer(m, from->height, from->width, from->channels, from->grid, false));
    else
        connect_freely(m, from, add_free_layer(m, size, false));
}

/* A skip, a loop, or a second projection between a pair. */
static void add_shortcut(random_maker *m)
{
    random_layer *from = any_layer(m), *to = any_layer(m);
    if (to->host || MAX(from->outgoing, to->incoming) >= MOST_PROJECTIONS_AT_AN_END)
        return;
    if (from->grid && to->grid && from->height == to->height && from->width == to->width && !one_in(m, 3))
        convolve(m, from, to, 0);
    else
        connect_freely(m, from, to);
}

spk_network *random_network(uint64_t seed, uint32_t scale)
{
    static const int32_t longest_delays[] = {0, 0, 0, 1, 6, 6, 14, 30, SPK_MAX_DELAY};
    random_maker m = {.random = {seed}, .err.message = "out of memory"};
    m.network = spk_network_create("random", &m.err);
    require(&m, m.network);
    m.longest_delay = longest_delays[between(&m, 0, COUNT_OF(longest_delays) - 1)];
    int32_t layers = between(&m, 1, MOST_POPULATIONS), mean = MAX(1, (int32_t)scale / layers);
    bool host_input = layers > 1 && one_in(&m, 2);
    add_free_layer(&m, (uint32_t)between(&m, (mean + 1) / 2, mean * 3 / 2), host_input);
    while (m.count < (uint32_t)layers)
        grow(&m, (uint32_t)between(&m, (mean + 1) / 2, mean * 3 / 2));
    for (int32_t extra = between(&m, layers == 1, layers + 1); extra > 0; extra--)
        add_shortcut(&m);
    pool_free(&m.memory);
    return m.network;
}
