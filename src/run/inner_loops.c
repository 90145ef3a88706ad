#include "run/inner_loops.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "base/numbers.h"
#include "run/fused_loops.h"

enum {
    HOLD_MASK = (1 << HOLD_BITS) - 1,
    PREFETCH_DISTANCE = 12 /* messages: about one trip to memory */
};

typedef int16_t block_weights __attribute__((vector_size(BLOCK_WIDTH * sizeof(int16_t))));

INLINE const uint16_t *list_of_message(const dendrites *cores, message sent)
{
    return cores[sent.target >> BASE_BITS].lists + sent.list;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_ADD_LIST(name, sum_type)                                                                      \
    INLINE void name(sum_type *ring, uint32_t ring_mask, uint32_t shift, const list_head *head)              \
    {                                                                                                        \
        typedef sum_type block_sums __attribute__((vector_size(BLOCK_WIDTH * sizeof(sum_type))));            \
        const weight_block *block = (const weight_block *)(head + 1);                                        \
        const single_synapse *single = (const single_synapse *)(block + head->blocks);                       \
        const single_synapse *end = single + head->singles;                                                  \
        for (; (const void *)block != single; block++) {                                                     \
            sum_type *target = ring + ((block->offset + shift) & ring_mask);                                 \
            block_sums sums;                                                                                 \
            block_weights weights;                                                                           \
            memcpy(&sums, target, sizeof sums);                                                              \
            memcpy(&weights, block->weights, sizeof weights);                                                \
            sums += __builtin_convertvector(weights, block_sums);                                            \
            memcpy(target, &sums, sizeof sums);                                                              \
        }                                                                                                    \
        for (; single != end; single++)                                                                      \
            ring[(single->offset + shift) & ring_mask] += (sum_type)single->weight;                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_ADD_LIST(add_list, uint16_t)
DEFINE_ADD_LIST(add_watched_list, uint32_t)

INLINE void deliver_one(const dendrites *cores, message sent, uint32_t step)
{
    const dendrites core = cores[sent.target >> BASE_BITS];
    const uint32_t shift = (step << core.row_bits) + sent.target % (1U << BASE_BITS);
    const list_head *head = (const list_head *)list_of_message(cores, sent);
    if (core.watched)
        add_watched_list(core.ring, core.ring_mask, shift, head);
    else
        add_list(core.ring, core.ring_mask, shift, head);
}

INLINE void deliver(const dendrites *cores, const message *messages, size_t count, uint32_t step)
{
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            const char *coming = (const char *)list_of_message(cores, messages[i + PREFETCH_DISTANCE]);
            __builtin_prefetch(coming);
            __builtin_prefetch(coming + CACHE_LINE);
        }
        deliver_one(cores, messages[i], step);
    }
}

static uint32_t *take_slots(uint32_t *spikes, const uint32_t *wanted, uint32_t groups, uint32_t first_slot,
                            uint32_t *list)
{
    for (uint32_t g = 0; g < groups; g++) {
        for (uint32_t left = spikes[g] & wanted[g]; left; left &= left - 1)
            *list++ = first_slot + g * LANES + (uint32_t)__builtin_ctz(left);
        spikes[g] &= ~wanted[g];
    }
    return list;
}

#ifdef __x86_64__
__attribute__((target("avx512f,popcnt"))) static uint32_t *
compress_slots(uint32_t *spikes, const uint32_t *wanted, uint32_t groups, uint32_t first_slot, uint32_t *list)
{
    enum { HALF = LANES / 2 };
    __m512i slots = _mm512_add_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                                     _mm512_set1_epi32((int32_t)first_slot));
    for (uint32_t g = 0; g < groups; g++) {
        const uint32_t taken = spikes[g] & wanted[g];
        spikes[g] ^= taken;
        for (int shift = 0; shift < LANES; shift += HALF) {
            const __mmask16 half = (__mmask16)(taken >> shift);
            _mm512_storeu_si512(list, _mm512_mask_compress_epi32(slots, half, slots));
            list += __builtin_popcount(half);
            slots = _mm512_add_epi32(slots, _mm512_set1_epi32(HALF));
        }
    }
    return list;
}
#endif

/* value * kept / 4096, rounded towards 0. The product has 36 bits, so it is taken in two halves. */
INLINE int32_t decay(int32_t value, int32_t kept)
{
    int32_t size = value < 0 ? -value : value;
    size = (size >> DECAY_BITS) * kept + ((size & ((1 << DECAY_BITS) - 1)) * kept >> DECAY_BITS);
    return value < 0 ? -size : size;
}

INLINE int32_t wrap(int32_t value)
{
    return (int32_t)((uint32_t)value << (32 - STATE_BITS)) >> (32 - STATE_BITS);
}

/* With `wrapped`, the input has 32 bits a lane, and without it 16. */
INLINE uint32_t update_group(lane_state *restrict state, const lane_parameters *restrict neuron,
                             const void *restrict input, uint32_t *restrict wrapped, bool remembers)
{
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
    static const uint32_t lane_bit[LANES] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                             FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};
    uint32_t fired = 0, inputs_wrapped = 0, currents_wrapped = 0;
    for (int i = 0; i < LANES; i++) {
        int32_t sum = wrapped ? ((const int32_t *)input)[i] : ((const int16_t *)input)[i];
        int32_t whole =
            (remembers ? decay(state->current[i], neuron->current_kept[i]) : 0) + (int16_t)sum * WEIGHT_SCALE;
        int32_t current = wrapped ? wrap(whole) : whole, drive = current + neuron->bias[i];
        if (wrapped) {
            inputs_wrapped |= -(uint32_t)(sum != (int16_t)sum) & lane_bit[i];
            currents_wrapped |= -(uint32_t)((current != whole) | (drive != wrap(drive))) & lane_bit[i];
            drive = wrap(drive);
        }
        int32_t voltage = decay(state->membrane[i] >> HOLD_BITS, neuron->voltage_kept[i]) + drive;
        voltage = MAX(-MAX_VOLTAGE, MIN(voltage, MAX_VOLTAGE));
        int32_t hold = remembers ? state->membrane[i] & HOLD_MASK : 0;
        /* Masks of all ones, so that every instruction set can do without a branch. */
        int32_t held = -(hold != 0), spikes = ~held & -(voltage > neuron->threshold[i]);
        int32_t membrane = (held & (hold - 1)) | (~held & voltage * (1 << HOLD_BITS));
        state->current[i] = current;
        state->membrane[i] = (spikes & (membrane | HOLD_MASK) & neuron->reset[i]) | (~spikes & membrane);
        fired |= (uint32_t)spikes & lane_bit[i];
    }
    if (wrapped) {
        wrapped[INPUT_WRAP] = inputs_wrapped & neuron->neurons;
        wrapped[CURRENT_WRAP] = currents_wrapped & neuron->neurons;
    }
    return fired & neuron->neurons;
}

INLINE void update(lane_state *state, const lane_parameters *const *parameters, uint16_t *input,
                   uint32_t groups, uint32_t *fired)
{
    for (uint32_t g = 0; g < groups; g++, input += LANES) {
        fired[g] = parameters[g]->remembering ? update_group(&state[g], parameters[g], input, NULL, true)
                                              : update_group(&state[g], parameters[g], input, NULL, false);
        memset(input, 0, LANES * sizeof *input);
    }
}

INLINE void update_watched(lane_state *state, const lane_parameters *const *parameters, uint32_t *input,
                           uint32_t groups, uint32_t *fired, uint32_t (*wrapped)[WRAP_KINDS])
{
    for (uint32_t g = 0; g < groups; g++, input += LANES) {
        uint32_t masks[WRAP_KINDS];
        fired[g] = update_group(&state[g], parameters[g], input, masks, true);
        memcpy(wrapped[g], masks, sizeof masks);
        memset(input, 0, LANES * sizeof *input);
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define COMPILE_LOOPS(name, vector_bytes, slot_taker, attributes)                                            \
    attributes static void name##_deliver(const dendrites *cores, const message *messages, size_t count,     \
                                          uint32_t step)                                                     \
    {                                                                                                        \
        deliver(cores, messages, count, step);                                                               \
    }                                                                                                        \
    DEFINE_ADD_FUSED(name##_add_fused, vector_bytes, attributes)                                             \
    attributes static void name##_update(lane_state *state, const lane_parameters *const *parameters,        \
                                         uint16_t *input, uint32_t groups, uint32_t *fired)                  \
    {                                                                                                        \
        update(state, parameters, input, groups, fired);                                                     \
    }                                                                                                        \
    attributes static void name##_update_watched(                                                            \
        lane_state *state, const lane_parameters *const *parameters, uint32_t *input, uint32_t groups,       \
        uint32_t *fired, uint32_t(*wrapped)[WRAP_KINDS])                                                     \
    {                                                                                                        \
        update_watched(state, parameters, input, groups, fired, wrapped);                                    \
    }                                                                                                        \
    static const inner_loops name = {name##_deliver, name##_add_fused, slot_taker, name##_update,            \
                                     name##_update_watched}
/* NOLINTEND(bugprone-macro-parentheses) */

COMPILE_LOOPS(portable, 16, take_slots, );
#ifdef __x86_64__
COMPILE_LOOPS(avx2, 32, take_slots, __attribute__((target("avx2"))));
COMPILE_LOOPS(avx512, 64, compress_slots, __attribute__((target("avx512f,avx512bw,avx512vl"))));
#endif

const inner_loops *inner_loops_available(unsigned rank)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && rank-- == 0)
        return &avx512;
    if (__builtin_cpu_supports("avx2") && rank-- == 0)
        return &avx2;
#endif
    return rank == 0 ? &portable : NULL;
}
