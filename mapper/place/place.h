/* Cutting the core graph into chips, and placing each chip's cores on its mesh. */
#ifndef MAPPER_PLACE_H
#define MAPPER_PLACE_H

#include "mapper/place/core_graph.h"

/* Gives each core a live site in its region, on no more chips than the first sites take. Minimises the
 * missing slots, then the traffic between chips, then traffic * hops, as far as that leaves no link slower
 * than the cores. No more slots are missing than on the first sites. */
bool place_cores(const core_graph *graph, spk_site *sites, const spk_job *job, spk_error *err);

#endif
