/* Classes: those that the data gives, and those that outputs predict. */
#ifndef EVAL_SCORE_H
#define EVAL_SCORE_H

#include <synpack/eval.h>

#include "base/pool.h"

/* Sets the labels of an evaluation that knows its samples and outputs. y may be absent. */
bool read_labels(spk_evaluation *result, const spk_array *y, pool *memory, spk_error *err);

/* Sets the predictions and the accuracy from the outputs. */
bool score_answers(const spk_evaluation *result, spk_answers *answers, pool *memory, spk_error *err);

double share_equal(const uint32_t *a, const uint32_t *b, size_t count);

#endif
