/* Running a test set on a mapped network. docs/eval.md gives the rules. */
#ifndef SYNPACK_EVAL_H
#define SYNPACK_EVAL_H

#include <synpack/inspect.h>

SPK_BEGIN_DECLS

typedef struct spk_data {
    /* [samples, steps, input shape...], or [samples, input shape...] for values that are held. */
    spk_array x;
    spk_array y; /* absent, or each sample's class: a number from 0, or a one-hot row */
} spk_data;

/* Reads x and perhaps y from a .npz file, or x alone from a .npy file. A failure's message starts with the
 * path. */
SPK_API spk_data *spk_data_read(const char *path, spk_error *err);
/* Only for what spk_data_read gave. */
SPK_API void spk_data_free(spk_data *data);

/* Zeros are the defaults. */
typedef struct spk_eval_options {
    uint32_t steps;     /* for each sample; held values need it, and others default to all that x has */
    const char *output; /* a population; NULL means the network's own output */
    bool wrap;          /* count an overflow, where the default is to fail with SPK_OVERFLOW */
    bool chip_only;     /* do not run the unrounded network */
    bool single_spikes; /* the trainer sent at most one spike in a step, though its framework allows more */
} spk_eval_options;

typedef struct spk_eval_layer {
    const char *name;
    uint32_t size;
    double spikes; /* per sample */
    /* The sum of the differences between its neurons' results on the chip and unrounded, over the larger of
     * the two totals. NaN if the unrounded network did not run. */
    double deviation;
} spk_eval_layer;

/* What one version of the network answered. */
typedef struct spk_answers {
    const double *outputs;       /* [samples][output_count] */
    const uint32_t *predictions; /* the first of the largest outputs; of a lone one, whether it is above 0 */
    double accuracy;             /* from 0 to 1; NaN without labels */
} spk_answers;

/* Owns all that it points to. */
typedef struct spk_evaluation {
    uint64_t samples;
    uint32_t steps;   /* the trainer's, for each sample */
    uint32_t latency; /* the further steps that the chip takes */
    uint32_t cores;
    bool real_input; /* the host computed the first layer */
    bool bursts;     /* an unrounded neuron sent several spikes in a step, which the chip cannot */
    const char *output;
    uint32_t output_count;
    const uint32_t *labels; /* NULL without */
    spk_answers chip;
    spk_answers unrounded; /* its arrays are NULL if it did not run, or if nothing was rounded */
    double agreement;      /* the share of samples for which the two predict the same, or NaN */
    uint32_t layer_count;
    const spk_eval_layer *layers;
    const spk_eval_layer *worst_layer; /* whose deviation is furthest above its sources'; or NULL */
    double spikes, synaptic_operations, energy_pj, time_ns; /* per sample; the last two are estimates */
    uint64_t wraps;
} spk_evaluation;

/* Runs each sample from rest, and samples in parallel. image was mapped from this network, or is NULL to map
 * it here. options may be NULL. */
SPK_API spk_evaluation *spk_network_evaluate(const spk_network *network, const spk_image *image,
                                             const spk_data *data, const spk_eval_options *options,
                                             const spk_job *job, spk_error *err);
SPK_API void spk_evaluation_free(spk_evaluation *evaluation);

/* For people or as JSON. inspect.h has the styles. */
SPK_API bool spk_evaluation_show(const spk_evaluation *evaluation, unsigned style, spk_sink sink,
                                 spk_error *err);
/* As CSV, with a row for each sample. */
SPK_API bool spk_evaluation_write_predictions(const spk_evaluation *evaluation, spk_sink sink,
                                              spk_error *err);

SPK_END_DECLS

#endif
