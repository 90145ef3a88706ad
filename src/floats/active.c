#include "floats/active.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "floats/vectors.h"

/* Without a branch on the values, which no processor could predict. */
static size_t list_from(uint32_t first, const float *dense, uint32_t count, uint32_t *sources, float *amounts)
{
    size_t found = 0;
    for (uint32_t i = first; i < count; i++) {
        sources[found] = i;
        amounts[found] = dense[i];
        found += dense[i] != 0;
    }
    return found;
}

#ifdef __x86_64__
__attribute__((target("avx512f,popcnt"))) static size_t list_panels(const float *dense, uint32_t count,
                                                                    uint32_t *sources, float *amounts)
{
    size_t found = 0;
    __m512i places = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (uint32_t first = 0; first < count; first += PANEL) {
        __m512 values = _mm512_loadu_ps(dense + first);
        __mmask16 active = _mm512_cmpneq_ps_mask(values, _mm512_setzero_ps());
        _mm512_storeu_si512(sources + found, _mm512_mask_compress_epi32(places, active, places));
        _mm512_storeu_ps(amounts + found, _mm512_mask_compress_ps(values, active, values));
        found += (size_t)__builtin_popcount(active);
        places = _mm512_add_epi32(places, _mm512_set1_epi32(PANEL));
    }
    return found;
}
#endif

active_set find_active(const float *dense, uint32_t count, uint32_t *sources, float *amounts)
{
    uint32_t done = 0;
    size_t found = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        done = count - count % PANEL;
        found = list_panels(dense, done, sources, amounts);
    }
#endif
    return (active_set){sources, amounts,
                        found + list_from(done, dense, count, sources + found, amounts + found)};
}
