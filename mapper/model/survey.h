/* What the mapper measures of a wiring before it plans. Each call fills in fields of its nodes or feeds. */
#ifndef MAPPER_MODEL_SURVEY_H
#define MAPPER_MODEL_SURVEY_H

#include "mapper/model/wiring.h"

/* neuron_delay_bits and delay_bits, from one feed. */
bool survey_delays(wiring *wires, const feed *from);

/* uniform and weight_bits. */
bool survey_kernel(const wiring *wires, feed *kernel, spk_error *err);

/* incoming_start and incoming. */
bool survey_incoming(wiring *wires, node *target, const spk_job *job, spk_error *err);

#endif
