/* The chip as SANA-FE's architecture file. That simulator has no host, so the host's neurons get cores that
 * cost nothing, on further tiles east of the mesh. */
#ifndef EXPORT_SANAFE_CHIP_H
#define EXPORT_SANAFE_CHIP_H

#include <synpack/chip.h>

#include "base/writer.h"

/* Each host neuron needs a soma of its own: this name, with its place in its core in brackets. */
#define SANAFE_INPUT_SOMA "input"

void write_sanafe_chip(writer *out, const spk_chip *chip, uint32_t host_neurons);

#endif
