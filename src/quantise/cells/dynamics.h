/* A cell's equations, solved exactly over one step, as Rotter and Diesmann (1999) do.
 *
 * The chip resets to 0, so voltages count from v_reset. They are in spans, from there to v_thresh, which
 * gives all neurons of a population the same threshold. */
#ifndef QUANTISE_CELLS_DYNAMICS_H
#define QUANTISE_CELLS_DYNAMICS_H

#include "network/cell.h"
#include "quantise/scale_group.h"

enum { EXCITATORY, INHIBITORY, SIGNS };

/* A decay is the share of the state that a step takes away. This one takes it all. */
#define FULL_DECAY 4096.0

typedef struct dynamics {
    double zero_mv, span_mv;
    double bias;       /* spans in each step */
    double truncated;  /* what the current's decay takes from each step by rounding, in the state's least
                          digits */
    double input_gain; /* spans that a weight of 1 mV or nA adds in its first step */
    double correction; /* of the weights, so that a current whose decay was rounded keeps its charge */
    double settled;    /* where the model's voltage would end without input or threshold */
    int32_t voltage_decay, current_decay, refractory; /* the chip's parameters */
} dynamics;

typedef struct cell_group {
    scale_group *group;
    spk_cell cell; /* with its defaults filled in */
    double dt_ms;
    const group_input *bringer[SIGNS]; /* of some weight of that sign, or NULL */
    double mean_input, input_variance; /* of the weights that reach a neuron in a step; a guess */
    dynamics *neurons;
    uint32_t count; /* 1, or the population's size */
} cell_group;

/* Checks the cell, and fills in its defaults. A failure's message starts with the key, as does the next. */
bool cell_prepare(cell_group *cells);
/* Needs the bringers and the mean input. Refuses what the chip cannot do. */
bool cell_solve(cell_group *cells);

/* Of a projection's sources in a step. Both are -1 unless they are Poisson sources. */
typedef struct spike_means {
    double mean, most;
} spike_means;

spike_means poisson_spikes(const cell_group *cells, const group_input *input);

/* The time constant of the one current. */
cell_parameter cell_tau_syn(const cell_group *cells);
/* The time constant of a decay, given as a share of FULL_DECAY. */
double decay_time(double decay, double dt_ms);

static inline double cell_value(const cell_group *cells, cell_parameter which, uint32_t neuron)
{
    return neuron_value(cells->group->outline, cell_array(&cells->cell, which), neuron);
}

static inline const dynamics *dynamics_of(const cell_group *cells, uint32_t neuron)
{
    return &cells->neurons[cells->count > 1 ? neuron : 0];
}

static inline bool has_current(const cell_group *cells)
{
    return cells->cell.type == SPK_IF_CURR_EXP;
}

#endif
