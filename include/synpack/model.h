/* Models in their own units: cells, wiring by rule, and distributions. docs/models.md gives the meaning of
 * each field. Names and units are PyNN's: ms, mV, nA, nF and Hz. */
#ifndef SYNPACK_MODEL_H
#define SYNPACK_MODEL_H

#include <synpack/read.h>

SPK_BEGIN_DECLS

typedef enum spk_distribution_type {
    SPK_UNIFORM,  /* from, to */
    SPK_NORMAL,   /* mean, standard deviation */
    SPK_LOGNORMAL /* those of the logarithm */
} spk_distribution_type;

/* It stands for an array as {.data = &distribution, .type = SPK_DISTRIBUTION}. */
typedef struct spk_distribution {
    spk_distribution_type type;
    double parameters[2];
    double factor; /* multiplies each draw, before the bounds apply; 0 means 1 */
    bool has_low, has_high;
    double low, high; /* a value outside them is drawn again */
} spk_distribution;

typedef enum spk_cell_type {
    SPK_IF_CURR_DELTA, /* the weights into it are in mV */
    SPK_IF_CURR_EXP    /* in nA */
} spk_cell_type;

/* Each array has one value, one per channel, or one per neuron. An absent one has PyNN's default. */
typedef struct spk_cell {
    spk_cell_type type;
    spk_array tau_m, cm, v_rest, v_reset, v_thresh, tau_refrac, i_offset;
    spk_array v;                    /* before the first step; v_rest if absent */
    spk_array tau_syn_E, tau_syn_I; /* SPK_IF_CURR_EXP only */
} spk_cell;

typedef enum spk_rule_type {
    SPK_RULE_PROBABILITY,
    SPK_RULE_IN_DEGREE,
    SPK_RULE_OUT_DEGREE,
    SPK_RULE_TOTAL
} spk_rule_type;

typedef enum spk_falloff { SPK_FALLOFF_NONE, SPK_FALLOFF_GAUSSIAN, SPK_FALLOFF_EXPONENTIAL } spk_falloff;

enum { SPK_MAX_DIMENSIONS = 3 };

/* How the edges of a sparse projection are drawn. */
typedef struct spk_rule {
    spk_rule_type type;
    double amount; /* the probability, or a whole number of synapses */
    bool with_replacement, no_self_connections;
    /* The rest is for a probability that depends on distance. */
    spk_falloff falloff;
    double falloff_length;
    double max_distance;               /* 0 means none */
    double period[SPK_MAX_DIMENSIONS]; /* after which an axis closes on itself; 0 means never */
} spk_rule;

typedef struct spk_model {
    const char *name;     /* may be NULL */
    double dt_ms;         /* the step; 0 if it has no length, which cells and Poisson sources need */
    bool delays_in_steps; /* otherwise they are in ms, if there is a dt_ms */
    uint64_t seed;        /* below 2^63 */
    const spk_population_spec *populations;
    size_t population_count;
    const spk_projection_spec *projections;
    size_t projection_count;
} spk_model;

/* As spk_network_build, but it also draws rules and distributions, and turns cells and times into the chip's
 * integers. The options' notes say what became of each value. The network takes no further projection into
 * a cell, and counts the delays of any other in steps. options and job may be NULL. */
SPK_API spk_network *spk_model_build(const spk_model *model, const spk_read_options *options,
                                     const spk_job *job, spk_error *err);

SPK_END_DECLS

#endif
