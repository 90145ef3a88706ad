/* The optimal encoder. docs/encoders.md states what it searches. */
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
