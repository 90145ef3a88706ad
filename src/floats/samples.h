/* An array of a network's inputs. */
#ifndef FLOATS_SAMPLES_H
#define FLOATS_SAMPLES_H

#include "network/array.h"

typedef struct sample_set {
    const spk_array *x;
    size_t count;
    uint32_t size;                /* of one input */
    uint32_t frames;              /* in each sample */
    uint32_t transposed_channels; /* if the data has them last and the input first; or else 0 */
    bool stepped;                 /* it has an axis of steps */
    bool binary;                  /* every value is 0 or 1 */
    float largest;                /* magnitude */
} sample_set;

/* Checks that x is [samples, input...] or [samples, steps, input...], and finite. Either of the array and the
 * input may be flat where the other is not, and axes of length 1 do not count. */
bool samples_measure(sample_set *set, const spk_array *x, uint32_t rank, const uint64_t *input_shape,
                     bool transposed, spk_error *err);

/* In the order of the input's neurons. scratch has room for as many. */
void samples_read(const sample_set *set, size_t sample, uint32_t frame, float *numbers, float *scratch);

#endif
