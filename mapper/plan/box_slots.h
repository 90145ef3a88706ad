/* The output slots of a box. */
#ifndef MAPPER_PLAN_BOX_SLOTS_H
#define MAPPER_PLAN_BOX_SLOTS_H

#include "mapper/plan/plan.h"

typedef struct kernel_output {
    double slots, messages; /* the latter when all its neurons fire */
} kernel_output;

/* Counted against the current pieces of its kernels' targets. It is an upper bound, since neurons whose axons
 * happen to be equal share their slots. */
kernel_output box_kernel_output(const plan *of, const box *area, uint32_t chip);

/* The slots to reserve for its rows: what they are known to need, and at least enough to send in groups. */
double box_row_slots(const plan *of, const box *area);

/* A guess at the slots for the rows of `neurons` neurons of a population, if they send in `groups` groups. */
double row_slots(const plan *of, uint32_t population_index, double neurons, double groups,
                 spk_axon_type type);

/* A guess at the time that so many of its neurons take to send their rows' messages. */
double row_sending_time(const plan *of, uint32_t population_index, double neurons);

#endif
