/* The user's assignment as the mapper sees it: anchors, which are the cores that have fixed neurons, and a
 * region for each population that is confined. */
#ifndef MAPPER_MODEL_ASSIGNMENT_H
#define MAPPER_MODEL_ASSIGNMENT_H

#include <synpack/map.h>

#include "base/pool.h"
#include "mapper/model/order.h"
#include "mapper/place/sites.h"

#define NOT_FIXED UINT32_MAX

typedef struct assignment {
    uint32_t anchor_count;
    const region *anchors; /* the cores that have fixed neurons, each of one site, ascending */
    const uint32_t
        *anchor_of; /* by neuron across populations: in `anchors`, or NOT_FIXED. NULL without anchors */
    /* By neuron too. Fixed ones lie on their core in this order: by compartment, then by row of the table. */
    const uint64_t *anchor_order;
    const uint32_t *fixed_counts; /* by population */
    /* By population; NULL for one that may go anywhere. Equal regions are the same pointer. */
    const region *const *regions;
} assignment;

/* Checks each row, that a fixed neuron is in its population's region, and that all lies within the budget's
 * chips. The chip is a checked copy. */
bool assignment_build(assignment *made, const population_order *order, const spk_chip *chip,
                      const spk_map_options *options, pool *owner, spk_error *err);

#endif
