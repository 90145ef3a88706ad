/* What all samples of an evaluation share: where they go in, and where and when the answer comes out. Steps
 * are the chip's, unless they are called the trainer's. */
#ifndef EVAL_TASK_H
#define EVAL_TASK_H

#include <synpack/eval.h>

#include "floats/float_map.h"
#include "floats/samples.h"

typedef struct task {
    pool memory;
    const spk_network *network;
    spk_eval_options options;
    sample_set samples;
    uint32_t trainer_steps, steps;
    uint32_t input, output; /* populations */
    uint32_t *depths;       /* by population */
    uint32_t output_count;
    bool own_output;       /* the trainer's, to which its delays and groups belong */
    bool real_input;       /* or else spikes */
    bool direct_input;     /* into the input population's own current */
    float gain, offset;    /* from the data's values to the input's */
    bool compared;         /* with the unrounded network */
    bool bursts;           /* whose neurons send a spike for each threshold that their voltage holds */
    float_layout *layouts; /* by population */
    float_map *maps;       /* by projection; with weights only if something needs them */
    uint32_t *outgoing;    /* the projections that have such weights, in the order of their sources */
    uint32_t *first_out;   /* by population, and one more: places in `outgoing` */
    uint32_t largest;      /* of the layouts' sizes */
    size_t scratch_size;   /* that the maps need */
} task;

/* The task starts as zeros. The caller frees its memory. */
bool task_prepare(task *t, const spk_network *network, const spk_array *x, const spk_eval_options *options,
                  spk_error *err);

static inline const population *task_population(const task *t, uint32_t index)
{
    return &t->network->populations.items[index];
}

/* The step after the last whose spikes the trainer would see. */
static inline uint32_t task_window_end(const task *t, uint32_t index)
{
    return t->depths[index] + t->trainer_steps - task_population(t, index)->role.late;
}

/* Whether what a neuron of the output does in a step counts. */
static inline bool task_output_counts(const task *t, uint32_t step, uint32_t neuron)
{
    float delay = t->own_output
                      ? real_at(task_population(t, t->output), t->network->training.output_delays, neuron)
                      : 0;
    return step >= t->depths[t->output] && step + (uint64_t)delay < task_window_end(t, t->output);
}

/* From the sums of the output's neurons, in spikes or in weights, to the trainer's outputs. */
void task_convert_outputs(const task *t, const double *sums, double *outputs);

#endif
