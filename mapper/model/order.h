/* The mapper takes populations in the order in which projections first name them. The search's luck depends
 * on the numbers of neurons, so it would otherwise depend on how a network lists its populations. */
#ifndef MAPPER_MODEL_ORDER_H
#define MAPPER_MODEL_ORDER_H

#include "network/network.h"

typedef struct population_order {
    const spk_network *listed;
    /* Only the populations and projections, renumbered. It borrows their arrays from `listed`. */
    spk_network ordered;
    uint32_t *listed_index, *ordered_index; /* each by the other */
} population_order;

/* False if there is no memory. */
bool order_populations(population_order *made, const spk_network *network, pool *owner);

#endif
