#include "support/network_maker.h"

#include <stdio.h>
#include <stdlib.h>

static void require(bool done, const spk_error *err)
{
    if (done)
        return;
    fprintf(stderr, "network_maker: %s\n", err ? err->message : "out of memory");
    abort();
}

network_maker maker_start(uint64_t seed)
{
    spk_error err;
    network_maker maker = {.network = spk_network_create("made", &err), .random = {seed}, .threshold = 512};
    require(maker.network, &err);
    return maker;
}

uint32_t maker_pick(network_maker *maker, uint32_t low, uint32_t high)
{
    return low + rng_below(&maker->random, high - low + 1);
}

static int32_t *new_values(pool *scratch, size_t count, spk_array *array)
{
    int32_t *values = POOL_NEW(scratch, int32_t, count);
    require(values, NULL);
    *array = (spk_array){values, SPK_INT32, 1, {count}};
    return values;
}

static spk_array taking_turns(pool *scratch, size_t size, uint32_t first, uint32_t distinct)
{
    spk_array array;
    int32_t *values = new_values(scratch, distinct > 1 ? size : 1, &array);
    for (size_t i = 0; i < array.shape[0]; i++)
        values[i] = (int32_t)(first + i % MAX(distinct, 1));
    return array;
}

static uint32_t add_population(network_maker *maker, spk_population_spec spec, size_t size)
{
    pool scratch = {0};
    char name[16];
    uint32_t index = (uint32_t)maker->network->populations.count;
    snprintf(name, sizeof name, "p%u", index);
    spec.name = name;
    spec.host = maker->host;
    if (!maker->host) {
        spec.soft_reset = maker->soft_reset;
        spec.threshold = taking_turns(&scratch, size, maker->threshold, maker->thresholds);
        spec.voltage_decay = taking_turns(&scratch, size, 0, maker->decays);
    }
    spk_error err;
    require(spk_network_add_population(maker->network, &spec, &err), &err);
    pool_free(&scratch);
    return index;
}

uint32_t maker_grid(network_maker *maker, uint32_t height, uint32_t width, uint32_t channels)
{
    spk_population_spec last = {.rank = 3, .shape = {height, width, channels}};
    spk_population_spec first = {.rank = 3, .shape = {channels, height, width}, .channels_first = true};
    return add_population(maker, maker->channels_first ? first : last, (size_t)height * width * channels);
}

uint32_t maker_flat(network_maker *maker, uint32_t size)
{
    return add_population(maker, (spk_population_spec){.rank = 1, .shape = {size}}, size);
}

static int32_t draw_magnitude(network_maker *maker)
{
    uint64_t bits = rng_next(&maker->random);
    int32_t bell = MIN(255, 17 * __builtin_ctzll(bits | 1ULL << 40) + (int32_t)(bits >> 48) % 17);
    switch (maker->weights) {
    case WEIGHTS_EVEN:
        return bell & ~1;
    case WEIGHTS_SCALES:
        return (int32_t)(bits & 7) << (bits >> 8) % 13;
    case WEIGHTS_EXTREME:
        return bits % 8 ? (int32_t)((bits >> 8) % SPK_MAX_WEIGHT) : SPK_MAX_WEIGHT;
    default:
        return bell;
    }
}

/* The spec has its type, its geometry and the shape of its weights. */
static void add_projection(network_maker *maker, uint32_t from, uint32_t to, spk_projection_spec spec)
{
    pool scratch = {0};
    spk_array shaped = spec.weights;
    size_t count = 1;
    for (uint32_t axis = 0; axis < shaped.rank; axis++)
        count *= shaped.shape[axis];
    int32_t *weights = new_values(&scratch, count, &spec.weights);
    int32_t *delays = new_values(&scratch, count, &spec.delays);
    for (size_t i = 0; i < count; i++) {
        weights[i] = maker->weights == WEIGHTS_SAME ? 24 : draw_magnitude(maker);
        weights[i] *= maker->weights != WEIGHTS_SAME && rng_below(&maker->random, 2) ? -1 : 1;
        delays[i] = (int32_t)maker_pick(maker, maker->least_delay, maker->most_delay);
    }
    shaped.type = SPK_INT32;
    spec.weights = spec.delays = shaped;
    spec.weights.data = weights;
    spec.delays.data = delays;
    spec.from = maker->network->populations.items[from].name;
    spec.to = maker->network->populations.items[to].name;
    spk_error err;
    require(spk_network_add_projection(maker->network, &spec, &err), &err);
    pool_free(&scratch);
}

uint32_t maker_conv(network_maker *maker, uint32_t from, uint32_t channels, uint32_t taps, uint32_t stride)
{
    population source = maker->network->populations.items[from];
    uint32_t outputs = channels ? channels : source.channels, before = (taps - 1) / 2;
    uint32_t to =
        maker_grid(maker, divide_up(source.height, stride), divide_up(source.width, stride), outputs);
    add_projection(maker, from, to,
                   (spk_projection_spec){
                       .type = SPK_PROJECTION_CONV,
                       .weights = {.rank = 4, .shape = {taps, taps, channels ? source.channels : 1, outputs}},
                       .stride = {stride, stride},
                       .padding = {before, taps - 1 - before, before, taps - 1 - before},
                       .groups = channels ? 1 : outputs});
    return to;
}

uint32_t maker_pooled_conv(network_maker *maker, uint32_t from, uint32_t channels)
{
    enum { TAPS = 6 };
    uint32_t to = maker_conv(maker, from, channels, TAPS, 2);
    const projection *conv = &maker->network->projections.items[maker->network->projections.count - 1];
    size_t per_tap = conv->weight_count / (TAPS * TAPS);
    for (size_t i = 0; i < conv->weight_count; i++) {
        size_t y = i / per_tap / TAPS, x = i / per_tap % TAPS;
        conv->weights[i] = conv->weights[i - (y % 2 * TAPS + x % 2) * per_tap];
    }
    return to;
}

static uint32_t size_of(const network_maker *maker, uint32_t index)
{
    return maker->network->populations.items[index].size;
}

void maker_dense(network_maker *maker, uint32_t from, uint32_t to)
{
    spk_array shape = {.rank = 2, .shape = {size_of(maker, from), size_of(maker, to)}};
    add_projection(maker, from, to, (spk_projection_spec){.type = SPK_PROJECTION_DENSE, .weights = shape});
}

void maker_one_to_one(network_maker *maker, uint32_t from, uint32_t to)
{
    spk_array shape = {.rank = 1, .shape = {size_of(maker, from)}};
    add_projection(maker, from, to,
                   (spk_projection_spec){.type = SPK_PROJECTION_ONE_TO_ONE, .weights = shape});
}

void maker_sparse(network_maker *maker, uint32_t from, uint32_t to, uint32_t fan_out, uint32_t reach)
{
    pool scratch = {0};
    uint64_t sources = size_of(maker, from), targets = size_of(maker, to), count = sources * fan_out;
    spk_projection_spec spec = {.type = SPK_PROJECTION_SPARSE, .weights = {.rank = 1, .shape = {count}}};
    int32_t *pre = new_values(&scratch, count, &spec.pre), *post = new_values(&scratch, count, &spec.post);
    for (size_t i = 0; i < count; i++) {
        pre[i] = (int32_t)(i / fan_out);
        post[i] = (int32_t)((i / fan_out * targets / sources + rng_below(&maker->random, reach)) % targets);
    }
    add_projection(maker, from, to, spec);
    pool_free(&scratch);
}

spk_network *make_random_graph(uint32_t size, uint32_t fan_out)
{
    network_maker maker = maker_start(1);
    uint32_t cells = maker_flat(&maker, size);
    maker_sparse(&maker, cells, cells, fan_out, size);
    return maker.network;
}
