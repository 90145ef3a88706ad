/* What a NIR file's neurons meant to the framework that wrote it. Each exporter describes its neurons in
 * NIR's terms only roughly, so the facts here come from reading it beside the neurons' own code. */
#ifndef IMPORT_FRAMEWORKS_H
#define IMPORT_FRAMEWORKS_H

#include <synpack/base.h>

typedef enum neuron_type {
    NIR_I,
    NIR_IF,
    NIR_LI,
    NIR_LIF,
    NIR_CUBA_LI,
    NIR_CUBA_LIF,
    NIR_THRESHOLD, /* a neuron without memory */
    NEURON_TYPE_COUNT
} neuron_type;

/* One neuron of the file. A time constant that its type lacks is 0, and such a threshold infinite. */
typedef struct written_neuron {
    double tau_mem, tau_syn, r, threshold, v_leak, v_reset, w_in;
    neuron_type type;
    bool in_recurrent_layer;
} written_neuron;

/* Its step, in the file's voltage with the reset shifted to 0:
 *
 *     current = (1 - current_share) * current + gain * input
 *     voltage = (1 - voltage_share) * voltage + current + leak - subtracted, if it has just spiked
 */
typedef struct stepped_neuron {
    double gain, current_share, voltage_share, leak, threshold, subtracted, start;
    /* The same throughout a node. */
    bool soft_reset, fires_at_threshold, late;
    bool rests; /* for a step after its spike */
} stepped_neuron;

typedef enum gain_rule {
    NEVER_WRITTEN,
    BY_EQUATIONS, /* NIR's, by forward Euler */
    WHOLE,
    AS_LEAKED, /* times the share of the voltage that leaks in a step */
    DECAYED    /* it joins its state before that decays */
} gain_rule;

enum { HARD_RESET = 1, SOFT_RESET = 2, EITHER_RESET = 3 };

typedef struct neuron_rule {
    gain_rule gain;
    unsigned resets;      /* that the framework offers for this type */
    bool subtracts_first; /* a soft reset comes before the decay, and not after it as on the chip */
} neuron_rule;

typedef enum decay_rule {
    EULER,
    CLAMPED_EULER, /* the framework clamps a learnt decay to 0..1, and exports it unclamped */
    EXPONENTIAL
} decay_rule;

typedef enum input_naming { ANY_INPUT_NAME, ONLY_USUAL_NAME, NEVER_NAMED_INPUT } input_naming;

typedef struct framework {
    const char *name;
    /* The time step that follows from a neuron: 0 if none does, NaN if the exporter writes none like it. */
    double (*written_dt)(const written_neuron *neuron);
    double usual_dt;
    const char *usual_input; /* the Input node's name */
    input_naming naming;
    unsigned usual_reset;
    decay_rule decay;
    neuron_rule rules[NEURON_TYPE_COUNT];
    bool unmistakable;       /* no other writer comes by its numbers */
    bool fires_at_threshold; /* and not only above it */
    bool may_burst;          /* by default a neuron sends a spike for each threshold that its voltage holds */
    bool late;               /* a neuron fires on the voltage of the step before */
    bool starts_at_leak;     /* and not at v_reset */
    bool starts_at_zero;     /* likewise, where that is below the threshold */
    bool rests_after_zero;   /* a hard reset of its current-based and recurrent layers lasts a further step */
    bool channels_last;      /* in its data and where it flattens, though the file has them first */
    bool pads_in_total;      /* a pool's padding is that of both sides together */
    bool input_joins_loop;   /* a recurrent layer's input is drawn through its recurrent weights by mistake */
} framework;

/* The likeliest first. The last is NIR itself. */
enum { FRAMEWORK_COUNT = 7 };
extern const framework frameworks[FRAMEWORK_COUNT];
#define PLAIN_NIR (&frameworks[FRAMEWORK_COUNT - 1])

/* All that decides how a file is read. */
typedef struct convention {
    const framework *writer;
    double dt;
    bool soft_reset; /* where the writer offers both */
} convention;

/* Time constants are often 32-bit floats. */
bool nearly_equal(double a, double b);

bool step_neuron(const convention *how, const written_neuron *written, stepped_neuron *step, spk_error *err);

#endif
