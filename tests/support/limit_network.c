#include "support/limit_network.h"

#include "chip/chip.h"
#include "support/sketch.h"

static uint32_t around(sketch *draft, uint32_t value)
{
    return sketch_pick(draft, value - 1, value + 1);
}

static bool one_in(sketch *draft, uint32_t chances)
{
    return sketch_pick(draft, 1, chances) == 1;
}

static uint32_t add_input(sketch *draft, uint32_t size)
{
    draft->host = one_in(draft, 2);
    uint32_t input = sketch_flat(draft, size);
    draft->host = false;
    return input;
}

static void full_cores(sketch *draft)
{
    uint32_t per_core =
        core_compartments(spk_chip_default(), core_delay_bits(draft->most_delay)) >> draft->soft_reset;
    uint32_t total = around(draft, per_core * sketch_pick(draft, 1, 3)),
             part = sketch_pick(draft, 1, total - 1);
    uint32_t first = sketch_flat(draft, part);
    draft->soft_reset ^= one_in(draft, 3);
    uint32_t second = sketch_flat(draft, total - part);
    sketch_sparse(draft, first, second, 6, 50);
    sketch_sparse(draft, second, first, 3, part);
}

static void full_entries(sketch *draft)
{
    uint32_t input = add_input(draft, sketch_pick(draft, 1, 200));
    sketch_dense(draft, input,
                 sketch_flat(draft, around(draft, SPK_MAX_ENTRY_SYNAPSES * sketch_pick(draft, 1, 4))));
}

static void long_lists(sketch *draft)
{
    draft->weights = one_in(draft, 2) ? WEIGHTS_EXTREME : WEIGHTS_SCALES;
    draft->most_delay = MIN(draft->most_delay, 6);
    draft->least_delay = 0;
    uint32_t input = add_input(draft, sketch_pick(draft, 1, 12));
    uint32_t targets = sketch_flat(draft, sketch_pick(draft, 400, 1000));
    for (uint32_t copies = sketch_pick(draft, 1, 3); copies; copies--)
        sketch_dense(draft, input, targets);
}

static void high_bases(sketch *draft)
{
    uint32_t last = sketch_grid(draft, around(draft, 16), around(draft, 16 << one_in(draft, 2)),
                                sketch_pick(draft, 1, 4));
    for (uint32_t layers = sketch_pick(draft, 1, 3); layers; layers--) {
        draft->channels_first = one_in(draft, 3);
        last = sketch_conv(draft, last, sketch_pick(draft, 0, 5), sketch_pick(draft, 1, 4),
                           1 + one_in(draft, 4));
    }
}

static void many_formats(sketch *draft)
{
    uint32_t input =
        sketch_grid(draft, sketch_pick(draft, 1, 6), sketch_pick(draft, 2, 16), sketch_pick(draft, 1, 4));
    for (uint32_t branches = sketch_pick(draft, 4, 12); branches; branches--) {
        draft->weights = sketch_pick(draft, 0, WEIGHT_KINDS - 1);
        draft->soft_reset = one_in(draft, 3);
        uint32_t branch = sketch_conv(draft, input, sketch_pick(draft, 0, 12), sketch_pick(draft, 1, 3),
                                      sketch_pick(draft, 1, 2));
        if (one_in(draft, 2))
            sketch_sparse(draft, input, branch, 3, 40);
    }
}

static void full_synapse_map(sketch *draft)
{
    uint32_t size = around(draft, SPK_MAX_INPUT_AXONS), input = add_input(draft, size);
    if (one_in(draft, 2))
        sketch_dense(draft, input, sketch_flat(draft, sketch_pick(draft, 1, 12)));
    else
        sketch_sparse(draft, input, sketch_flat(draft, sketch_pick(draft, 1, 900)), sketch_pick(draft, 1, 4),
                      size);
}

static void long_delays(sketch *draft)
{
    uint32_t last = add_input(draft, sketch_pick(draft, 10, 300));
    for (unsigned bits = MIN_DELAY_BITS; bits <= MAX_DELAY_BITS; bits++) {
        draft->most_delay = (uint8_t)(longest_delay(bits) + sketch_pick(draft, 0, bits < MAX_DELAY_BITS));
        draft->least_delay = one_in(draft, 2) ? draft->most_delay : 0;
        uint32_t next = sketch_flat(draft, sketch_pick(draft, 1, 400));
        sketch_sparse(draft, last, next, sketch_pick(draft, 1, 8), 400);
        last = next;
    }
}

/* Thresholds spread few neurons over many cores. */
static void chip_border(sketch *draft)
{
    draft->thresholds = around(draft, SPK_MAX_THRESHOLDS * SPK_CORES_PER_CHIP);
    uint32_t cells = sketch_flat(draft, draft->thresholds * sketch_pick(draft, 1, 2));
    sketch_sparse(draft, cells, cells, sketch_pick(draft, 1, 20), draft->thresholds);
}

/* Each of many senders reaches each of many cores. */
static void full_slots(sketch *draft)
{
    uint32_t senders = sketch_flat(draft, sketch_pick(draft, 100, 1100));
    draft->thresholds = SPK_MAX_THRESHOLDS * sketch_pick(draft, 4, 20);
    uint32_t targets = sketch_flat(draft, draft->thresholds);
    sketch_sparse(draft, senders, targets, sketch_pick(draft, 4, 30), draft->thresholds);
}

static void many_kinds(sketch *draft)
{
    uint32_t input =
        sketch_grid(draft, sketch_pick(draft, 2, 9), sketch_pick(draft, 2, 9), sketch_pick(draft, 1, 40));
    uint32_t channels = sketch_pick(draft, 7, 35);
    draft->thresholds = one_in(draft, 2) ? channels : around(draft, SPK_MAX_THRESHOLDS);
    draft->decays = one_in(draft, 2) ? channels : around(draft, SPK_MAX_PROFILES >> draft->soft_reset);
    uint32_t layer = sketch_conv(draft, input, channels, sketch_pick(draft, 1, 3), 1);
    sketch_one_to_one(draft, layer, sketch_conv(draft, layer, 0, 3, 1));
}

spk_network *limit_network(uint64_t seed)
{
    static void (*const themes[LIMIT_THEMES])(sketch *) = {
        full_cores,       full_entries, long_lists,  high_bases, many_formats,
        full_synapse_map, long_delays,  chip_border, full_slots, many_kinds};
    sketch draft = sketch_start(seed);
    draft.weights = sketch_pick(&draft, 0, WEIGHT_KINDS - 1);
    draft.soft_reset = one_in(&draft, 4);
    draft.most_delay =
        one_in(&draft, 2) ? 0 : (uint8_t)longest_delay(sketch_pick(&draft, MIN_DELAY_BITS, MAX_DELAY_BITS));
    themes[seed % LIMIT_THEMES](&draft);
    if (one_in(&draft, 4)) {
        draft = (sketch){.network = draft.network, .random = draft.random, .threshold = 100};
        themes[sketch_pick(&draft, 0, LIMIT_THEMES - 1)](&draft);
    }
    return draft.network;
}
