/* From the ids that a table has to the neurons that they stand for. */
#ifndef READ_CONNECTIONS_NEURON_NAMES_H
#define READ_CONNECTIONS_NEURON_NAMES_H

#include "read/connections/table_wiring.h"

typedef struct neuron_order {
    uint32_t size;
    const char **names; /* by neuron */
    uint32_t *neurons;  /* by the wiring's number for an id */
} neuron_order;

/* Numbers the neurons in the order of their names, so that the ids 0 to n - 1 stay what they are, and
 * renumbers the edges. Refuses ids that seem to be slips, unless the names are to be taken exactly. */
bool order_neurons(table_wiring *w, neuron_order *order);

#endif
