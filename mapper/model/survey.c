#include "mapper/model/survey.h"

#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "mapper/model/reach.h"

enum {
    SAMPLE_LISTS = 4,
    SAMPLE_LENGTH = 4 * SPK_MAX_ENTRY_SYNAPSES,
    SAMPLE_OVERHEAD_BITS = 4 * 18 + 6 + 32, /* entry headers, the closing count and half a word of padding */
    SLICE_SYNAPSES = 1 << 16,               /* less is not worth a thread */
    MAX_SLICES = 8                          /* each has a counter per neuron */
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

bool survey_delays(wiring *wires, const feed *from)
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

bool survey_kernel(const wiring *wires, feed *kernel, spk_error *err)
{
    const projection *conv = &kernel->synapses;
    kernel->uniform = taps_are_alike(conv);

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
    encoder_choice roomy = {wires->encoder.encoder, SPK_MAX_FORMATS};
    bool encoded = encode_lists(lists, SAMPLE_LISTS, roomy, &memory, &packed, err);
    if (encoded) {
        double bits = 64.0 * packed.start[SAMPLE_LISTS] / SAMPLE_LISTS - SAMPLE_OVERHEAD_BITS;
        kernel->weight_bits = MAX(bits / SAMPLE_LENGTH, 0.1);
    }
    pool_free(&memory);
    return encoded;
}

/* A counting sort by target, in which each slice of the sources has counters of its own. */
typedef struct transposition {
    const wiring *wires;
    node *target;
    size_t slices;
    size_t *next; /* [slice][neuron]: first a count, then where its next synapse goes */
} transposition;

static bool transpose_slice(void *context, size_t slice, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const transposition *sort = context;
    size_t *next = sort->next + slice * sort->target->pop->size;
    incoming_synapse *incoming = sort->target->incoming;
    for (const feed *from = sort->target->sparse_in; from; from = from->next_in) {
        const projection *proj = &from->synapses;
        const population *source = sort->wires->nodes[proj->from].pop;
        size_t end = source->size * (slice + 1) / sort->slices;
        for (size_t row = source->size * slice / sort->slices; row < end; row++) {
            for (uint32_t i = proj->row_start[row], last = proj->row_start[row + 1]; i < last; i++) {
                if (!proj->weights[i])
                    continue;
                size_t place = next[proj->post[i]]++;
                if (incoming)
                    incoming[place] = (incoming_synapse){source->first + (uint32_t)row, proj->weights[i],
                                                         projection_delay(proj, i), from->classic_exp};
            }
        }
    }
    return true;
}

bool survey_incoming(wiring *wires, node *target, const spk_job *job, spk_error *err)
{
    size_t size = target->pop->size;
    /* The order of a target's synapses depends on the slices, so they must not depend on the threads. */
    size_t slices = MIN(MAX_SLICES, 1 + target->sparse_synapses / MAX(SLICE_SYNAPSES, 16 * size));
    transposition sort = {wires, target, slices + (slices > 1) * (slices % 2), NULL};
    sort.next = POOL_NEW(&wires->memory, size_t, sort.slices * size);
    target->incoming_start = POOL_NEW(&wires->memory, size_t, size + 1);
    if (wires->memory.failed)
        return fail_memory(err);
    if (!job_for_each(job, "wire", sort.slices, transpose_slice, &sort, err))
        return false;

    size_t total = 0;
    for (size_t neuron = 0; neuron < size; neuron++) {
        for (size_t *next = sort.next + neuron; next < sort.next + sort.slices * size; next += size) {
            size_t count = *next;
            *next = total;
            total += count;
        }
        target->incoming_start[neuron + 1] = total;
    }
    target->incoming = POOL_NEW(&wires->memory, incoming_synapse, total);
    if (!target->incoming)
        return fail_memory(err);
    bool done = job_for_each(job, "wire", sort.slices, transpose_slice, &sort, err);
    pool_release(&wires->memory, sort.next);
    return done;
}
