/* From a network to its wiring. */
#ifndef MAPPER_MODEL_WIRE_H
#define MAPPER_MODEL_WIRE_H

#include "mapper/model/wiring.h"

/* Checks the options. The caller frees `wires->memory`, also after a failure. */
bool wiring_build(wiring *wires, const spk_network *network, const spk_map_options *options,
                  const spk_job *job, spk_error *err);

#endif
