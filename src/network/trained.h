/* What a network remembers of the one that it was made from. Mapping needs none of it; evaluating does. */
#ifndef NETWORK_TRAINED_H
#define NETWORK_TRAINED_H

#include <stdbool.h>
#include <stdint.h>

/* count is 1, a population's channels or its size; or 0, which stands for zeros. */
typedef struct reals {
    float *values;
    uint32_t count;
} reals;

/* A population before rounding, in the unit of the chip's weights. In each step:
 *
 *     current = current_kept * current + input + current_bias
 *     voltage = voltage_kept * voltage + current + voltage_bias - subtracted, if it has just spiked
 */
typedef struct unrounded {
    reals unit; /* what a 1 of the source became */
    reals threshold, subtracted, current_kept, voltage_kept, current_bias, voltage_bias;
    reals start;   /* the voltage before the first step */
    reals ceiling; /* of an analog neuron's activation, in spikes per step */
    bool fires_at_threshold;
} unrounded;

typedef struct trained_role {
    uint32_t depth; /* the chip's step in which it does the trainer's first */
    bool late;      /* the trainer lets its spikes leave a step after they were fired */
    bool clock;     /* the trained network does not have it */
    reals worth; /* the trainer's value for a spike, or for a read-out's voltage of one weight; absent is 1 */
} trained_role;

typedef enum trained_kind { TRAINER_UNKNOWN, TRAINED_SPIKING, TRAINED_ANALOG } trained_kind;

/* With an unknown trainer, the rest of this and the populations' roles are zeros. */
typedef struct training {
    trained_kind kind;
    bool input_ahead;         /* the host sends its first spikes before the cores take their first step */
    bool input_channels_last; /* in the trainer's data, though the population has them first */
    bool may_burst; /* by default the trainer sends a spike for each threshold that a voltage holds */
    /* Without a host population, the first one takes gain * value + offset into its current. */
    double input_gain, input_offset;
    double input_step; /* the trainer first rounds its data to 8 bits of this size; 0 if it does not */
    bool has_output;
    uint32_t output;
    uint32_t output_groups; /* the host averages the output in so many runs of neurons; 0 if it does not */
    reals output_delays;    /* in steps, left to the host */
} training;

/* The name of a network whose neurons were never fitted to data. It is the one thing that an image and a
 * network file both keep. */
#define UNCALIBRATED_NAME "uncalibrated, for sizing only"
#define UNCALIBRATED_REFUSAL                                                                                 \
    "this Keras model was imported without data, so its spikes would mean nothing; import it with "          \
    "--calibrate DATA.npz, an archive whose x holds some hundred typical inputs"

#endif
