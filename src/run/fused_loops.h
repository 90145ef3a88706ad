/* The inner loops for fused spikes, which inner_loops.c compiles for each instruction set. */
#ifndef RUN_FUSED_LOOPS_H
#define RUN_FUSED_LOOPS_H

#include "base/numbers.h"
#include "run/machine.h"

#define INLINE static inline __attribute__((always_inline))

enum {
    LINE_BYTES = LANES * sizeof(int16_t),
    MOST_VECTORS = 6,
    SPIKES_AHEAD = 12 /* about one trip to memory */
};

INLINE void add_single(char *rings, single_addition single)
{
    if (single.target & WATCHED_TARGET)
        *(uint32_t *)(rings + single.target - WATCHED_TARGET) += (uint32_t)single.weight;
    else
        *(uint16_t *)(rings + single.target) += (uint16_t)single.weight;
}

/* Adds the single weights, and deals the rows out to their bundles. Returns how many bundles got some. */
static inline size_t deal_spikes(const fusion *fused, fused_spikes spikes, char *rings)
{
    const fusion f = *fused;
    size_t used = 0;
    for (size_t i = 0; i < spikes.count; i++) {
        if (i + 2 * SPIKES_AHEAD < spikes.count) {
            __builtin_prefetch(&f.neurons[spikes.slots[i + 2 * SPIKES_AHEAD]]);
            const char *coming = f.store + f.neurons[spikes.slots[i + SPIKES_AHEAD]].further_singles;
            __builtin_prefetch(coming);
            __builtin_prefetch(coming + CACHE_LINE);
        }
        const fused_neuron neuron = f.neurons[spikes.slots[i]];
        const uint32_t earlier = spikes.row_counts[neuron.bundle]++;
        spikes.rows[f.bundles[neuron.bundle].first_member + earlier] = neuron.row;
        spikes.bundles[used] = neuron.bundle;
        used += !earlier;
        if (neuron.first_single.weight)
            add_single(rings, neuron.first_single);
        for (uint32_t k = 0; k < neuron.further_count; k++)
            add_single(rings, ((const single_addition *)(f.store + neuron.further_singles))[k]);
    }
    return used;
}

/* Some spikes of one bundle. */
typedef struct row_sum {
    const char *store;
    const uint32_t *rows, *targets;
    size_t count;
    char *rings;
} row_sum;

#define UNROLLED _Pragma("GCC unroll 6")

/* Compilers keep sums in registers only if they are vectors of the processor's own size, and a fixed number
 * of them. `first` and `width` count those vectors of a row. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_ADD_FUSED(name, bytes, attributes)                                                            \
    typedef uint16_t name##_sums __attribute__((vector_size(bytes)));                                        \
    typedef int16_t name##_signed __attribute__((vector_size(bytes)));                                       \
    attributes INLINE void name##_flush(char *rings, uint32_t target, size_t offset, name##_sums sums)       \
    {                                                                                                        \
        typedef uint32_t wide __attribute__((vector_size(2 * (bytes)), aligned(bytes)));                     \
        if (target & WATCHED_TARGET)                                                                         \
            *(wide *)(rings + target - WATCHED_TARGET + 2 * offset) +=                                       \
                __builtin_convertvector((name##_signed)sums, wide);                                          \
        else                                                                                                 \
            *(name##_sums *)(rings + target + offset) += sums;                                               \
    }                                                                                                        \
    attributes INLINE void name##_vectors(row_sum s, size_t first, size_t width, bool narrow)                \
    {                                                                                                        \
        name##_sums whole[MOST_VECTORS], high[MOST_VECTORS];                                                 \
        UNROLLED for (size_t k = 0; k < width; k++) whole[k] = high[k] = (name##_sums){0};                   \
        for (size_t i = 0; i < s.count; i++) {                                                               \
            const name##_signed *row = (const name##_signed *)(s.store + s.rows[i]) + first;                 \
            UNROLLED for (size_t k = 0; k < width; k++)                                                      \
            {                                                                                                \
                whole[k] += (name##_sums)row[k];                                                             \
                high[k] += (name##_sums)(row[k] >> 8);                                                       \
            }                                                                                                \
        }                                                                                                    \
        UNROLLED for (size_t k = 0; k < width; k++)                                                          \
        {                                                                                                    \
            const size_t line = (first + k) / (LINE_BYTES / (bytes)),                                        \
                         offset = (first + k) % (LINE_BYTES / (bytes)) * (bytes);                            \
            if (narrow) {                                                                                    \
                whole[k] -= (high[k] << 8) + (uint16_t)(s.count * NARROW_OFFSET);                            \
                name##_flush(s.rings, s.targets[2 * line + 1], offset, high[k]);                             \
            }                                                                                                \
            name##_flush(s.rings, s.targets[narrow ? 2 * line : line], offset, whole[k]);                    \
        }                                                                                                    \
    }                                                                                                        \
    attributes INLINE void name##_rows(row_sum s, size_t lines, bool narrow)                                 \
    {                                                                                                        \
        size_t first = 0, end = lines * LINE_BYTES / (bytes);                                                \
        for (; end - first >= MOST_VECTORS; first += MOST_VECTORS)                                           \
            name##_vectors(s, first, MOST_VECTORS, narrow);                                                  \
        for (; end - first >= 3; first += 3)                                                                 \
            name##_vectors(s, first, 3, narrow);                                                             \
        if (end - first == 2)                                                                                \
            name##_vectors(s, first, 2, narrow);                                                             \
        if (end - first == 1)                                                                                \
            name##_vectors(s, first, 1, narrow);                                                             \
    }                                                                                                        \
    attributes static void name(const fusion *fused, const fused_spikes *spikes, char *rings)                \
    {                                                                                                        \
        for (size_t i = 0, used = deal_spikes(fused, *spikes, rings); i < used; i++) {                       \
            const fused_bundle b = fused->bundles[spikes->bundles[i]];                                       \
            row_sum s = {fused->store, spikes->rows + b.first_member,                                        \
                         (const uint32_t *)(fused->store + b.targets), 0, rings};                            \
            for (size_t left = spikes->row_counts[spikes->bundles[i]]; left;                                 \
                 left -= s.count, s.rows += s.count) {                                                       \
                s.count = MIN(left, b.most_at_once);                                                         \
                if (b.narrow)                                                                                \
                    name##_rows(s, b.lines, true);                                                           \
                else                                                                                         \
                    name##_rows(s, b.lines, false);                                                          \
            }                                                                                                \
            spikes->row_counts[spikes->bundles[i]] = 0;                                                      \
        }                                                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
