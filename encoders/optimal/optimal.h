/* The optimal encoder. docs/encoders.md states what it searches, and what it guarantees.
 *
 * A list is decomposed into strands (decompose.h), and each strand is cut into entries (cut.h). That is tried
 * (trials.h) for the decompositions with the best estimates (estimate.h). For a core, the formats are chosen
 * first (choose.h), from rough cuts (rough_cut.h) of a sample of its lists (sample.h). */
#ifndef ENCODERS_OPTIMAL_OPTIMAL_H
#define ENCODERS_OPTIMAL_OPTIMAL_H

#include "encoders/entry.h"

/* As encode_lists. */
bool optimal_encode_core(const synapse_list *lists, size_t count, encoder_choice choice, entry_sink sink,
                         spk_error *err);

/* One list in the fewest bits, with any formats. The entries belong to `owner`, and may point into the list.
 * NULL if memory runs out. */
const entry *optimal_encode_alone(synapse_list list, pool *owner, size_t *count);

#endif
