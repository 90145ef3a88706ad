/* What the runs of a core cost. Their lists have no pattern, so a sample of them is really encoded. */
#ifndef MAPPER_PLAN_RUN_COST_H
#define MAPPER_PLAN_RUN_COST_H

#include "mapper/plan/plan.h"

/* Leaves the sources of the core's runs, and of `extra` if it is not NULL, in space->rows.groups. All calls
 * here return false if there is no memory. */
bool find_run_sources(const plan *of, const core_plan *core, const piece *extra, workspace *space);

/* The same, and sets the words, input axons and messages of all those runs together. The figures of a
 * single neuron are exact. */
bool price_runs(const plan *of, const core_plan *core, const piece *extra, workspace *space, cost *total);

/* Counts the compartments and slots of neuron after neuron. */
typedef struct run_tally {
    const plan *of;
    workspace *space;
    cost cost;
} run_tally;

run_tally run_tally_start(const plan *of, workspace *space);
void run_tally_add(run_tally *tally, neuron_ref added);

#endif
