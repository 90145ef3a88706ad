/* The delays and weights of a wiring, as far as the mapper's estimates need them. */
#ifndef MAPPER_MODEL_MEASURE_H
#define MAPPER_MODEL_MEASURE_H

#include "mapper/model/wiring.h"

/* Raises the neuron_delay_bits and delay_bits of the feed's target. False if there is no memory. */
bool measure_delays(wiring *wires, const feed *from);

/* Sets the feed's field_bits, outliers and variety_bits, and a kernel's packed_bits and uniform. */
bool measure_weights(const wiring *wires, feed *from, spk_error *err);

/* Sets the node's window and row_bits, once its feeds are measured. */
void measure_outgoing(node *source);

#endif
