/* An order of one chip's cores that follows their geometry. */
#ifndef MAPPER_PLACE_SPECTRAL_H
#define MAPPER_PLACE_SPECTRAL_H

#include "chip/board.h"
#include "mapper/graph/graph.h"

/* For mesh_place, column by column. */
void spectral_order(const spk_chip *chip, const weighted_graph *traffic, rng *random, uint32_t *order);

#endif
