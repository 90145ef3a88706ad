/* The output slots of a box. */
#ifndef MAPPER_PLAN_BOX_SLOTS_H
#define MAPPER_PLAN_BOX_SLOTS_H

#include "mapper/plan/plan.h"

typedef struct kernel_output {
    double slots, messages; /* the latter when all its neurons fire */
} kernel_output;

/* Counted on the pieces that its kernels reach, as they stand; neurons whose axons happen to be equal can
 * only make it fewer. */
kernel_output box_kernel_output(const plan *of, const box *area, uint32_t chip);

/* What its rows keep free: what they are known to need, and at least enough for groups. */
double box_row_slots(const plan *of, const box *area);

/* The same for so many neurons of a population in so many groups. */
double row_slots(const plan *of, uint32_t population_index, double neurons, double groups,
                 spk_axon_type type);

/* A guess at the time that so many of its neurons take to send their rows' messages. */
double row_sending_time(const plan *of, uint32_t population_index, double neurons);

#endif
