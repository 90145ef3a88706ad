#include "floats/samples.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "floats/vectors.h"

static uint32_t long_axes(uint32_t rank, const uint64_t *shape)
{
    uint32_t count = 0;
    for (uint32_t axis = 0; axis < rank; axis++)
        count += shape[axis] != 1;
    return count;
}

static bool ends_in_input(const spk_array *x, uint32_t first_axis, uint32_t rank, const uint64_t *shape)
{
    if (x->rank < first_axis)
        return false;
    spk_array rest = {.rank = x->rank - first_axis};
    memcpy(rest.shape, x->shape + first_axis, rest.rank * sizeof *rest.shape);
    return array_count(&rest) == shape_count(rank, shape) &&
           (long_axes(rest.rank, rest.shape) <= 1 || long_axes(rank, shape) <= 1 ||
            array_has_shape(&rest, rank, shape));
}

/* The bits of magnitudes are in their order, with those that are no finite numbers last. */
VECTORISED static uint32_t largest_magnitude_bits(const float *values, size_t count, bool *binary)
{
    uint32_t largest = 0, other = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        largest = MAX(largest, bits & INT32_MAX);
        other |= (values[i] != 0) & (values[i] != 1);
    }
    *binary = *binary && !other;
    return largest;
}

static bool scan(sample_set *set, spk_error *err)
{
    if (set->x->type == SPK_UINT8) { /* as most spikes are, and they need no conversion */
        const uint8_t *bytes = set->x->data;
        uint8_t most = 0;
        for (size_t i = 0, total = array_count(set->x); i < total; i++)
            most = MAX(most, bytes[i]);
        set->largest = most;
        set->binary = most <= 1;
        return true;
    }
    float values[ARRAY_BLOCK], largest;
    set->binary = true;
    for (size_t first = 0, total = array_count(set->x); first < total; first += ARRAY_BLOCK) {
        size_t count = MIN(ARRAY_BLOCK, total - first);
        array_read_floats(set->x, first, count, values);
        uint32_t bits = largest_magnitude_bits(values, count, &set->binary);
        memcpy(&largest, &bits, sizeof largest);
        set->largest = MAX(set->largest, largest);
        for (size_t i = 0; !isfinite(largest) && i < count; i++) {
            if (!isfinite(values[i])) {
                error_set(err, SPK_BAD_INPUT, " is not a finite number of 32 bits");
                return array_blame(set->x, "x", first + i, err);
            }
        }
    }
    return true;
}

bool samples_measure(sample_set *set, const spk_array *x, uint32_t rank, const uint64_t *input_shape,
                     bool transposed, spk_error *err)
{
    uint64_t shape[SPK_MAX_RANK];
    for (uint32_t axis = 0; axis < rank; axis++)
        shape[axis] = input_shape[(axis + transposed) % rank];
    if (!array_check(x, "x", err))
        return false;
    *set =
        (sample_set){.x = x, .count = x->shape[0], .size = (uint32_t)shape_count(rank, shape), .frames = 1};
    set->transposed_channels = transposed ? (uint32_t)input_shape[0] : 0;
    set->stepped = !ends_in_input(x, 1, rank, shape);
    shape_text given = format_shape(x->rank, x->shape);
    if (set->stepped && !ends_in_input(x, 2, rank, shape))
        return fail_input(err,
                          "x: has shape %s, but the network's input is %s; x must be [samples, input...] or "
                          "[samples, steps, input...]",
                          given.text, format_shape(rank, shape).text);
    if (!array_count(x))
        return fail_input(err, "x: has shape %s, which holds nothing", given.text);
    if (set->stepped && x->shape[1] > INT32_MAX)
        return fail_input(err, "x: has shape %s, which is over the limit of %d steps", given.text, INT32_MAX);
    if (set->stepped)
        set->frames = (uint32_t)x->shape[1];
    return scan(set, err);
}

void samples_read(const sample_set *set, size_t sample, uint32_t frame, float *numbers, float *scratch)
{
    const uint32_t channels = set->transposed_channels;
    array_read_floats(set->x, (sample * set->frames + frame) * set->size, set->size,
                      channels ? scratch : numbers);
    for (uint32_t i = 0; channels && i < set->size; i++)
        numbers[i % channels * (set->size / channels) + i / channels] = scratch[i];
}
