#include "floats/lines.h"

#include <string.h>

/* Compilers keep sums in registers only if they are vectors of the processor's own size, and a fixed number
 * of them. Every size adds in the same order, and so rounds alike. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SUM_IN_GROUPS_OF(vectors)                                                                            \
    for (; floats - done >= (vectors)*width; done += (vectors)*width) {                                      \
        vector totals[vectors], weights;                                                                     \
        UNROLLED for (size_t k = 0; k < (vectors); k++) totals[k] = (vector){0};                             \
        for (size_t i = 0; i < active->count; i++) {                                                         \
            const float *line = lines->weights + (active->sources[i] - lines->first_source) * lines->stride; \
            UNROLLED for (size_t k = 0; k < (vectors); k++)                                                  \
            {                                                                                                \
                memcpy(&weights, line + done + k * width, sizeof weights);                                   \
                totals[k] += active->values[i] * weights;                                                    \
            }                                                                                                \
        }                                                                                                    \
        UNROLLED for (size_t k = 0; k < (vectors); k++) *                                                    \
            (vector *)(sums[(done + k * width) / PANEL] + (done + k * width) % PANEL) += totals[k];          \
    }

#define UNROLLED _Pragma("GCC unroll 12")

#define DEFINE_SUM(name, bytes, attributes)                                                                  \
    attributes static void name(const weight_lines *lines, const active_set *active, float *const *sums)     \
    {                                                                                                        \
        typedef float vector __attribute__((vector_size(bytes), aligned(sizeof(float))));                    \
        const size_t floats = lines->panels * PANEL, width = (bytes) / sizeof(float);                        \
        size_t done = 0;                                                                                     \
        SUM_IN_GROUPS_OF(12);                                                                                \
        SUM_IN_GROUPS_OF(10);                                                                                \
        SUM_IN_GROUPS_OF(8);                                                                                 \
        SUM_IN_GROUPS_OF(6);                                                                                 \
        SUM_IN_GROUPS_OF(4);                                                                                 \
        SUM_IN_GROUPS_OF(3);                                                                                 \
        SUM_IN_GROUPS_OF(2);                                                                                 \
        SUM_IN_GROUPS_OF(1);                                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SUM(sum_portably, 16, )
#ifdef __x86_64__
DEFINE_SUM(sum_with_avx2, 32, __attribute__((target("avx2"))))
DEFINE_SUM(sum_with_avx512, 64, __attribute__((target("avx512f"))))
#endif

line_summer *line_summer_available(unsigned rank)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && rank-- == 0)
        return sum_with_avx512;
    if (__builtin_cpu_supports("avx2") && rank-- == 0)
        return sum_with_avx2;
#endif
    return rank == 0 ? sum_portably : NULL;
}
