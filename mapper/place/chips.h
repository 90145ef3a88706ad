/* Cutting the core graph into chips. */
#ifndef MAPPER_PLACE_CHIPS_H
#define MAPPER_PLACE_CHIPS_H

#include "mapper/place/traffic_graph.h"

/* Gives each core one of so many chips, on which find_sites has a site for it. */
bool cut_into_chips(const core_graph *cores, const weighted_graph *traffic, uint32_t chips, uint32_t *chip,
                    const spk_job *job, spk_error *err);

#endif
