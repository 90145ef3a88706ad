#include "mapper/model/measure.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "chip/decode.h"
#include "mapper/model/reach.h"

enum {
    SAMPLE_WEIGHTS = 2048,
    OUTLIER_SHARE = 32, /* one weight in so many may be too wide for its field, and need a second synapse */
    SAMPLE_LISTS = 4,
    SAMPLE_LENGTH = 4 * SPK_MAX_ENTRY_SYNAPSES,
    SAMPLE_OVERHEAD_BITS = 4 * 18 + 6 + 32 /* entry headers, the closing count and half a word of padding */
};

static void note_delay(uint8_t *delay_bits, const projection *proj, size_t index)
{
    if (proj->weights[index])
        *delay_bits = MAX(*delay_bits, core_delay_bits(projection_delay(proj, index)));
}

static bool note_kernel_delays(wiring *wires, const projection *conv)
{
    const population *from = wires->nodes[conv->from].pop, *to = wires->nodes[conv->to].pop;
    uint8_t *neuron_bits = wires->nodes[conv->to].neuron_delay_bits;
    uint8_t *channel_bits = POOL_NEW(&wires->memory, uint8_t, to->channels);
    uint32_t taps = conv->y.taps * conv->x.taps, per_tap = conv->weight_count / taps;
    for (uint32_t tap = 0; channel_bits && tap < taps; tap++) {
        memset(channel_bits, 0, to->channels);
        for (uint32_t i = 0; i < per_tap; i++)
            note_delay(&channel_bits[i % to->channels], conv, (size_t)tap * per_tap + i);
        for (uint32_t pixel = 0; pixel < population_pixels(to); pixel++) {
            if (!tap_meets_source(conv->y, from->height, pixel / to->width, tap / conv->x.taps) ||
                !tap_meets_source(conv->x, from->width, pixel % to->width, tap % conv->x.taps))
                continue;
            for (uint32_t channel = 0; channel < to->channels; channel++) {
                uint8_t *bits = &neuron_bits[neuron_at(to, pixel, channel)];
                *bits = MAX(*bits, channel_bits[channel]);
            }
        }
    }
    return channel_bits;
}

bool measure_delays(wiring *wires, const feed *from)
{
    const projection *proj = &from->synapses;
    node *target = &wires->nodes[proj->to];
    uint32_t size = target->pop->size;
    if (proj->max_delay <= longest_delay(MIN_DELAY_BITS))
        return true;
    if (!target->neuron_delay_bits) {
        target->neuron_delay_bits = POOL_NEW(&wires->memory, uint8_t, size);
        if (!target->neuron_delay_bits)
            return false;
        memset(target->neuron_delay_bits, MIN_DELAY_BITS, size);
    }
    if (proj->type != SPK_PROJECTION_CONV)
        for (uint32_t i = 0; i < proj->weight_count; i++)
            note_delay(&target->neuron_delay_bits[proj->post ? proj->post[i] : i % size], proj, i);
    else if (!note_kernel_delays(wires, proj))
        return false;
    for (uint32_t neuron = 0; neuron < size; neuron++)
        target->delay_bits = MAX(target->delay_bits, target->neuron_delay_bits[neuron]);
    return true;
}

static bool taps_are_alike(const projection *conv)
{
    size_t per_tap = conv->weight_count / (conv->y.taps * conv->x.taps), rest = conv->weight_count - per_tap;
    return !memcmp(conv->weights, conv->weights + per_tap, rest * sizeof *conv->weights) &&
           (!conv->delays || !memcmp(conv->delays, conv->delays + per_tap, rest));
}

/* The synapses that the lists store for each that they have, with fillers and patches. */
static double stored_per_synapse(const synapse_list *lists, const packed_lists *packed, pool *memory)
{
    spk_core core = {.formats = packed->formats,
                     .format_count = packed->format_count,
                     .memory = packed->words,
                     .word_count = packed->start[SAMPLE_LISTS]};
    uint16_t *synapses_at = POOL_NEW(memory, uint16_t, core.word_count);
    double stored = 0, given = 0;
    if (synapses_at)
        count_list_synapses(&core, synapses_at);
    for (size_t list = 0; synapses_at && list < SAMPLE_LISTS; list++) {
        bool counted = lists[list].count && synapses_at[packed->start[list]] != NO_LIST;
        stored += counted ? synapses_at[packed->start[list]] : 0;
        given += counted ? lists[list].count : 0;
    }
    return given > 0 ? stored / given : 1;
}

static double density_of(const projection *conv)
{
    size_t synapses = 0;
    for (size_t i = 0; i < conv->weight_count; i++)
        synapses += conv->weights[i] != 0;
    return (double)synapses / conv->weight_count;
}

/* Packs a few lists of the kernel's weights with the real encoder. */
static bool measure_kernel(const wiring *wires, feed *kernel, bool spares, spk_error *err)
{
    const projection *conv = &kernel->synapses;
    synapse samples[SAMPLE_LISTS][SAMPLE_LENGTH];
    synapse_list lists[SAMPLE_LISTS];
    for (size_t list = 0; list < SAMPLE_LISTS; list++) {
        lists[list] = (synapse_list){samples[list], 0, 1, false};
        for (uint32_t i = 0; i < SAMPLE_LENGTH; i++) {
            size_t index = (list * conv->weight_count / SAMPLE_LISTS + i) % conv->weight_count;
            if (conv->weights[index])
                samples[list][lists[list].count++] = (synapse){
                    conv->weights[index], (uint16_t)i, projection_delay(conv, index), kernel->classic_exp};
        }
    }
    pool memory = {0};
    packed_lists packed;
    encoder_choice roomy = {.chip = wires->chip,
                            .encoder = wires->encoder.encoder,
                            .max_formats = SPK_MAX_FORMATS,
                            .spares_synapses = spares};
    bool encoded = encode_lists(lists, SAMPLE_LISTS, roomy, &memory, &packed, err);
    if (encoded) {
        double bits = 64.0 * packed.start[SAMPLE_LISTS] / SAMPLE_LISTS - SAMPLE_OVERHEAD_BITS;
        *(spares ? &kernel->spared_bits : &kernel->packed_bits) = MAX(bits / SAMPLE_LENGTH, 0.1);
    }
    kernel->stored_share =
        encoded && spares ? density_of(conv) * stored_per_synapse(lists, &packed, &memory) : 1;
    encoded = encoded && (!memory.failed || fail_memory(err));
    pool_free(&memory);
    return encoded;
}

/* From a sample: the narrowest field that the chip has for nearly all weights, without their common zero
 * bits. */
static void measure_fields(const spk_chip *chip, feed *from)
{
    const projection *proj = &from->synapses;
    int32_t lowest = INT16_MAX, highest = INT16_MIN, ones = 0, steps = 0, last = 0;
    uint32_t by_width[18] = {0}, samples = MIN(proj->weight_count, SAMPLE_WEIGHTS), outside = 0, width = 16;
    bool delays_differ = false;
    rng random = {0};
    for (size_t i = 0; i < samples; i++) {
        size_t index = samples == proj->weight_count ? i : rng_below(&random, proj->weight_count);
        int32_t weight = proj->weights[index];
        steps |= i ? weight - last : 0;
        ones |= last = weight;
        lowest = MIN(lowest, weight);
        highest = MAX(highest, weight);
        by_width[bit_width((uint32_t)abs(weight))]++;
        delays_differ |= projection_delay(proj, index) != proj->max_delay;
    }
    unsigned delay_bits = bit_width(proj->max_delay), zeros = ones ? (unsigned)__builtin_ctz(ones) : 0;
    unsigned sign_bit = lowest < 0 && highest > 0;
    while (width > zeros + 1 && (outside + by_width[width]) * OUTLIER_SHARE <= samples)
        outside += by_width[width--];
    while (width - zeros + sign_bit < chip_weight_bits(chip, width - zeros + sign_bit) &&
           width + 1 < COUNT_OF(by_width))
        outside -= by_width[++width];
    from->field_bits = width - zeros + sign_bit + delay_bits;
    from->outliers = (double)outside / samples;
    from->variety_bits = (steps ? bit_width((uint32_t)(highest - lowest) >> __builtin_ctz(steps)) : 0) +
                         delays_differ * delay_bits;
}

bool measure_weights(const wiring *wires, feed *from, spk_error *err)
{
    measure_fields(wires->chip, from);
    if (from->synapses.type != SPK_PROJECTION_CONV)
        return true;
    from->uniform = taps_are_alike(&from->synapses);
    return measure_kernel(wires, from, false, err) &&
           (!wires->budgeted || measure_kernel(wires, from, true, err));
}

void measure_outgoing(node *source)
{
    double synapses = 0, bits = 0;
    const feed *rows[] = {source->dense_out, source->sparse_out};
    for (size_t type = 0; type < ROW_TYPES; type++) {
        for (const feed *from = rows[type]; from; from = from->next_out) {
            synapses += (double)from->synapse_count;
            bits += (double)from->synapse_count * from->field_bits;
        }
    }
    source->row_bits = synapses > 0 ? bits / synapses : 0;
    for (int axis = AXIS_Y; axis <= AXIS_X; axis++) {
        source->window[axis] = node_feeds_rows(source) || !source->kernels_out;
        for (const feed *kernel = source->kernels_out; kernel; kernel = kernel->next_out)
            source->window[axis] = common_divisor(source->window[axis], kernel->window[axis]);
    }
}
