/* What the mapper measures of a wiring before it plans. Each call fills in fields of its nodes or feeds. */
#ifndef MAPPER_MODEL_SURVEY_H
#define MAPPER_MODEL_SURVEY_H

#include "mapper/model/wiring.h"

/* neuron_delay_bits and delay_bits, from one feed. */
bool survey_delays(wiring *wires, const feed *from);

/* What a feed says of its weights: their bits, and whether it is uniform. */
bool survey_weights(const wiring *wires, feed *from, spk_error *err);

/* window and row_bits. */
void survey_outgoing(node *source);

/* network_channel and sorted_channel. */
bool survey_channels(wiring *wires, node *at);

/* incoming_start and incoming. */
bool survey_incoming(wiring *wires, node *target, const spk_job *job, spk_error *err);

#endif
