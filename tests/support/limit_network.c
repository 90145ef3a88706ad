#include "support/limit_network.h"

#include "chip/chip.h"
#include "support/network_maker.h"

static uint32_t around(network_maker *maker, uint32_t value)
{
    return maker_pick(maker, value - 1, value + 1);
}

static bool one_in(network_maker *maker, uint32_t chances)
{
    return maker_pick(maker, 1, chances) == 1;
}

static uint32_t add_input(network_maker *maker, uint32_t size)
{
    maker->host = one_in(maker, 2);
    uint32_t input = maker_flat(maker, size);
    maker->host = false;
    return input;
}

static void full_cores(network_maker *maker)
{
    uint32_t per_core =
        core_compartments(spk_chip_default(), core_delay_bits(maker->most_delay)) >> maker->soft_reset;
    uint32_t total = around(maker, per_core * maker_pick(maker, 1, 3)),
             first_size = maker_pick(maker, 1, total - 1);
    uint32_t first = maker_flat(maker, first_size);
    maker->soft_reset ^= one_in(maker, 3);
    uint32_t second = maker_flat(maker, total - first_size);
    maker_sparse(maker, first, second, 6, 50);
    maker_sparse(maker, second, first, 3, first_size);
}

static void full_entries(network_maker *maker)
{
    uint32_t input = add_input(maker, maker_pick(maker, 1, 200));
    maker_dense(maker, input,
                maker_flat(maker, around(maker, SPK_MAX_ENTRY_SYNAPSES * maker_pick(maker, 1, 4))));
}

static void long_lists(network_maker *maker)
{
    maker->weights = one_in(maker, 2) ? WEIGHTS_EXTREME : WEIGHTS_SCALES;
    maker->most_delay = MIN(maker->most_delay, 6);
    maker->least_delay = 0;
    uint32_t input = add_input(maker, maker_pick(maker, 1, 12));
    uint32_t targets = maker_flat(maker, maker_pick(maker, 400, 1000));
    for (uint32_t copies = maker_pick(maker, 1, 3); copies; copies--)
        maker_dense(maker, input, targets);
}

static void high_bases(network_maker *maker)
{
    uint32_t last =
        maker_grid(maker, around(maker, 16), around(maker, 16 << one_in(maker, 2)), maker_pick(maker, 1, 4));
    for (uint32_t layers = maker_pick(maker, 1, 3); layers; layers--) {
        maker->channels_first = one_in(maker, 3);
        last =
            maker_conv(maker, last, maker_pick(maker, 0, 5), maker_pick(maker, 1, 4), 1 + one_in(maker, 4));
    }
}

static void many_formats(network_maker *maker)
{
    uint32_t input =
        maker_grid(maker, maker_pick(maker, 1, 6), maker_pick(maker, 2, 16), maker_pick(maker, 1, 4));
    for (uint32_t branches = maker_pick(maker, 4, 12); branches; branches--) {
        maker->weights = maker_pick(maker, 0, WEIGHT_KINDS - 1);
        maker->soft_reset = one_in(maker, 3);
        uint32_t branch = maker_conv(maker, input, maker_pick(maker, 0, 12), maker_pick(maker, 1, 3),
                                     maker_pick(maker, 1, 2));
        if (one_in(maker, 2))
            maker_sparse(maker, input, branch, 3, 40);
    }
}

static void full_synapse_map(network_maker *maker)
{
    uint32_t size = around(maker, SPK_MAX_INPUT_AXONS), input = add_input(maker, size);
    if (one_in(maker, 2))
        maker_dense(maker, input, maker_flat(maker, maker_pick(maker, 1, 12)));
    else
        maker_sparse(maker, input, maker_flat(maker, maker_pick(maker, 1, 900)), maker_pick(maker, 1, 4),
                     size);
}

static void long_delays(network_maker *maker)
{
    uint32_t last = add_input(maker, maker_pick(maker, 10, 300));
    for (unsigned bits = MIN_DELAY_BITS; bits <= MAX_DELAY_BITS; bits++) {
        maker->most_delay = (uint8_t)(longest_delay(bits) + maker_pick(maker, 0, bits < MAX_DELAY_BITS));
        maker->least_delay = one_in(maker, 2) ? maker->most_delay : 0;
        uint32_t next = maker_flat(maker, maker_pick(maker, 1, 400));
        maker_sparse(maker, last, next, maker_pick(maker, 1, 8), 400);
        last = next;
    }
}

/* Thresholds spread few neurons over many cores. */
static void chip_border(network_maker *maker)
{
    maker->thresholds = around(maker, SPK_MAX_THRESHOLDS * SPK_CORES_PER_CHIP);
    uint32_t cells = maker_flat(maker, maker->thresholds * maker_pick(maker, 1, 2));
    maker_sparse(maker, cells, cells, maker_pick(maker, 1, 20), maker->thresholds);
}

/* Each of many senders reaches each of many cores. */
static void full_slots(network_maker *maker)
{
    uint32_t senders = maker_flat(maker, maker_pick(maker, 100, 1100));
    maker->thresholds = SPK_MAX_THRESHOLDS * maker_pick(maker, 4, 20);
    uint32_t targets = maker_flat(maker, maker->thresholds);
    maker_sparse(maker, senders, targets, maker_pick(maker, 4, 30), maker->thresholds);
}

static void many_kinds(network_maker *maker)
{
    uint32_t input =
        maker_grid(maker, maker_pick(maker, 2, 9), maker_pick(maker, 2, 9), maker_pick(maker, 1, 40));
    uint32_t channels = maker_pick(maker, 7, 35);
    maker->thresholds = one_in(maker, 2) ? channels : around(maker, SPK_MAX_THRESHOLDS);
    maker->decays = one_in(maker, 2) ? channels : around(maker, SPK_MAX_PROFILES >> maker->soft_reset);
    uint32_t layer = maker_conv(maker, input, channels, maker_pick(maker, 1, 3), 1);
    maker_one_to_one(maker, layer, maker_conv(maker, layer, 0, 3, 1));
}

spk_network *limit_network(uint64_t seed)
{
    static void (*const themes[LIMIT_THEMES])(network_maker *) = {
        full_cores,       full_entries, long_lists,  high_bases, many_formats,
        full_synapse_map, long_delays,  chip_border, full_slots, many_kinds};
    network_maker maker = maker_start(seed);
    maker.weights = maker_pick(&maker, 0, WEIGHT_KINDS - 1);
    maker.soft_reset = one_in(&maker, 4);
    maker.most_delay =
        one_in(&maker, 2) ? 0 : (uint8_t)longest_delay(maker_pick(&maker, MIN_DELAY_BITS, MAX_DELAY_BITS));
    themes[seed % LIMIT_THEMES](&maker);
    if (one_in(&maker, 4)) {
        maker = (network_maker){.network = maker.network, .random = maker.random, .threshold = 100};
        themes[maker_pick(&maker, 0, LIMIT_THEMES - 1)](&maker);
    }
    return maker.network;
}
