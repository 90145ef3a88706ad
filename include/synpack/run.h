/* Running an image by the chip's neuron equations, and spike files. docs/run.md gives the rules.
 * Populations are numbered in the order in which the network lists them. */
#ifndef SYNPACK_RUN_H
#define SYNPACK_RUN_H

#include <synpack/inspect.h>

SPK_BEGIN_DECLS

/* Steps count from 0, and stay below UINT32_MAX. */
typedef struct spk_spike {
    uint32_t step, population, neuron;
} spk_spike;

/* A neuron's state at the end of a step, so after a reset. */
typedef struct spk_sample {
    uint32_t step, population, neuron;
    int32_t current, voltage;
} spk_sample;

/* One thread at a time may use a run. Results never depend on the threads or the instruction set, nor on how
 * the steps are split over calls. */
typedef struct spk_run spk_run;

/* A run before step 0, with every neuron at its start voltage. It records every spike but those of the
 * image's Poisson sources, which are mostly far more than all others. The image must outlive it. It will
 * never use more threads than this job has. An image whose tables do not hold together is refused, and so is
 * one of a Keras model that was not calibrated. */
SPK_API spk_run *spk_run_create(const spk_image *image, const spk_job *job, spk_error *err);
SPK_API void spk_run_free(spk_run *run);
/* Back to before step 0, at a small part of the cost of a new run: every neuron is as it started, and no
 * spike is under way, waiting to be injected, recorded or counted. Probes and what the spk_run_set calls set
 * stay. */
SPK_API void spk_run_reset(spk_run *run);

/* The seed of the image's Poisson sources from now on; at first it is the image's. */
SPK_API void spk_run_set_seed(spk_run *run, uint64_t seed);

/* The chip's input and current wrap round when they outgrow their bits. A run fails with SPK_OVERFLOW after
 * such a step, unless this lets it go on as the chip would. */
SPK_API void spk_run_set_wrapping(spk_run *run, bool on);
/* Replaces a population's biases from the next step on, as a host does to give it real values. There is one
 * for each neuron, with its exponent applied, and each is rounded to the nearest that the chip can hold. */
SPK_API bool spk_run_set_biases(spk_run *run, uint32_t population, const int32_t *biases, spk_error *err);

/* Makes neurons send a spike in the given steps, without a reset. Spikes may come in any order, and a
 * repeated one is one spike. A step that is already over is an error. After a failure nothing is added. */
SPK_API bool spk_run_inject(spk_run *run, const spk_spike *spikes, size_t count, spk_error *err);
/* From now on, injects a spike into each neuron of the population with probability `rate` in each step.
 * A rate of 0 ends that. */
SPK_API bool spk_run_set_poisson(spk_run *run, uint32_t population, double rate, uint64_t seed,
                                 spk_error *err);
/* Whether the population's spikes are recorded from now on. Injected spikes are recorded like others. */
SPK_API bool spk_run_set_recording(spk_run *run, uint32_t population, bool on, spk_error *err);
/* Records a sample of this neuron in every step from now on. Host neurons have no state. */
SPK_API bool spk_run_add_probe(spk_run *run, uint32_t population, uint32_t neuron, spk_error *err);

/* Runs further steps. After a failure or cancellation the run stands between two steps, and can go on. */
SPK_API bool spk_run_advance(spk_run *run, uint32_t steps, const spk_job *job, spk_error *err);
/* The steps done, which is the number of the next one. */
SPK_API uint32_t spk_run_steps(const spk_run *run);

/* What was recorded, owned by the run and valid until it advances. Spikes are in the order of (step,
 * population, neuron), and a Poisson source stands once for each of its spikes; the samples of a step are in
 * the order of the probes. NULL is possible with a count of 0. */
SPK_API const spk_spike *spk_run_spikes(const spk_run *run, size_t *count);
SPK_API const spk_sample *spk_run_samples(const spk_run *run, size_t *count);
/* Forgets the recorded spikes and samples, so that a long run takes constant memory. */
SPK_API void spk_run_clear_recording(spk_run *run);

/* A sample in the model's units. What the image has no unit for is NaN. */
typedef struct spk_reading {
    double time_ms; /* the end of its step */
    double current_na, voltage_mv;
} spk_reading;

/* Gives one reading for each sample. */
SPK_API bool spk_samples_read(const spk_image *image, const spk_sample *samples, size_t count,
                              spk_reading *readings, spk_error *err);
/* The steps nearest to a duration. Fails if the image's steps have no length, or are too many. */
SPK_API bool spk_image_steps_in(const spk_image *image, double duration_ms, uint32_t *steps, spk_error *err);

/* Each array is NULL, or has room for one value per neuron of the population. spike_counts are since step 0,
 * whether recorded or not. A host neuron's current and voltage read as 0. */
SPK_API bool spk_run_read_state(const spk_run *run, uint32_t population, int32_t *currents, int32_t *voltages,
                                uint32_t *spike_counts, spk_error *err);

/* Totals since step 0, of all spikes, recorded or not. */
typedef struct spk_activity {
    uint64_t spikes, messages, off_chip_messages, hops, synaptic_operations;
    spk_traffic per_step; /* their averages, with the estimate of energy and time */
    uint64_t wraps;       /* once for each neuron and step in which its input or current wrapped */
} spk_activity;

SPK_API bool spk_run_activity(const spk_run *run, const spk_job *job, spk_activity *activity, spk_error *err);
/* The same for people or as JSON, with the spikes of each population. inspect.h has the styles. */
SPK_API bool spk_run_show(const spk_run *run, unsigned style, spk_sink sink, const spk_job *job,
                          spk_error *err);

/* Reads a spike file for this image, sorted and without repeats. Free the result with spk_spikes_free. */
SPK_API spk_spike *spk_spikes_read(const spk_image *image, const char *path, size_t *count, spk_error *err);
SPK_API void spk_spikes_free(spk_spike *spikes);

/* Write CSV. To write a file in parts, ask for the header in the first only. */
SPK_API bool spk_spikes_write(const spk_image *image, const spk_spike *spikes, size_t count, bool header,
                              spk_sink sink, spk_error *err);
SPK_API bool spk_samples_write(const spk_image *image, const spk_sample *samples, size_t count, bool header,
                               spk_sink sink, spk_error *err);

/* A raster plot of steps 0 to steps - 1. Its size does not grow with the spikes that are added. The image
 * must outlive it. */
typedef struct spk_raster spk_raster;

SPK_API spk_raster *spk_raster_create(const spk_image *image, uint32_t steps, spk_error *err);
SPK_API bool spk_raster_add(spk_raster *raster, const spk_spike *spikes, size_t count, spk_error *err);
/* As SVG, with a panel for each population that has a spike. */
SPK_API bool spk_raster_write(const spk_raster *raster, spk_sink sink, spk_error *err);
SPK_API void spk_raster_free(spk_raster *raster);

/* Sets every neuron's rate to its number of spikes per step, so that mapping places by measured activity.
 * With steps 0, and for a file, the last spike marks the last step. After a failure the network is as it
 * was. */
SPK_API bool spk_network_set_rates(spk_network *network, const spk_spike *spikes, size_t count,
                                   uint32_t steps, spk_error *err);
SPK_API bool spk_network_read_rates(spk_network *network, const char *path, spk_error *err);

SPK_END_DECLS

#endif
