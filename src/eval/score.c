#include "eval/score.h"

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/array.h"

static uint32_t first_largest(const spk_array *rows, size_t row, uint32_t width)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < width; i++)
        if (array_real(rows, row * width + i) > array_real(rows, row * width + best))
            best = i;
    return best;
}

bool read_labels(spk_evaluation *result, const spk_array *y, pool *memory, spk_error *err)
{
    if (y->type == SPK_ABSENT)
        return true;
    if (!array_check(y, "y", err))
        return false;
    const uint64_t one_hot[] = {result->samples, result->output_count};
    bool numbers = array_has_shape(y, 1, &result->samples);
    if (!numbers && !array_has_shape(y, 2, one_hot))
        return fail_input(
            err, "y: has shape %s, but needs a class for each of the %" PRIu64 " samples, or a row of %u%s",
            format_shape(y->rank, y->shape).text, result->samples, result->output_count,
            y->shape[0] == result->steps ? "; x must have its samples before its steps" : "");
    uint32_t *labels = POOL_NEW(memory, uint32_t, result->samples);
    if (!(result->labels = labels))
        return fail_memory(err);
    for (size_t i = 0; !numbers && i < result->samples; i++)
        labels[i] = first_largest(y, i, result->output_count);
    field range = {.name = "y",
                   .high = (int32_t)MAX(result->output_count - 1, 1),
                   .limit = "the output's classes, which end at"};
    return !numbers || array_read(y, &range, 0, result->samples, (int32_t *)labels, err);
}

double share_equal(const uint32_t *a, const uint32_t *b, size_t count)
{
    size_t equal = 0;
    for (size_t i = 0; a && b && i < count; i++)
        equal += a[i] == b[i];
    return a && b ? (double)equal / (double)count : NAN;
}

bool score_answers(const spk_evaluation *result, spk_answers *answers, pool *memory, spk_error *err)
{
    const spk_array rows = {answers->outputs, SPK_FLOAT64, 2, {result->samples, result->output_count}};
    uint32_t *predictions = answers->outputs ? POOL_NEW(memory, uint32_t, result->samples) : NULL;
    for (size_t i = 0; predictions && i < result->samples; i++)
        predictions[i] = result->output_count == 1 ? answers->outputs[i] > 0
                                                   : first_largest(&rows, i, result->output_count);
    answers->predictions = predictions;
    answers->accuracy = share_equal(predictions, result->labels, result->samples);
    return !memory->failed || fail_memory(err);
}
