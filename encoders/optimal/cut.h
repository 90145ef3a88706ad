/* The cheapest cut of a strand into entries, by dynamic programming. It is a shortest path in the acyclic
 * graph whose nodes lie between the synapses, and whose edges are entries. */
#ifndef ENCODERS_OPTIMAL_CUT_H
#define ENCODERS_OPTIMAL_CUT_H

#include "encoders/entry.h"
#include "encoders/optimal/decompose.h"

/* A path costs its bits times this, plus its fillers: ties go to the cut with fewer synapses. */
enum { COST_PER_BIT = 128 };

/* A core's formats in vector lanes, with scratch memory for cutting. */
typedef struct palette palette;

/* For strands of up to `longest` synapses, below `compartments`. Each format's offset is below its stride.
 * A filler costs `filler_surcharge` bits more than it takes. NULL if memory runs out. */
palette *palette_create(const spk_format *formats, size_t count, size_t longest, unsigned compartments,
                        unsigned filler_surcharge, pool *owner);

/* Writes at most one entry for each synapse, and returns their number: 0 if the formats cannot hold the
 * strand. */
size_t cut_with_palette(palette *formats, strand source, entry *entries);

/* The same with every format that the default chip allows. */
size_t cut_freely(strand source, entry *entries);

enum { MAX_GROUPED = 8 };

/* The same for a list of 1 to MAX_GROUPED synapses, where an entry may take any of them, not only neighbours.
 * The entries point into `room`, which is as long as the list. */
size_t group_freely(synapse_list list, synapse *room, entry *entries);

/* The longest stride at which all of the list has one remainder. */
unsigned common_stride(synapse_list list);

#endif
