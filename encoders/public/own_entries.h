/* Entries that a caller made, checked and put in the encoders' terms. */
#ifndef ENCODERS_PUBLIC_OWN_ENTRIES_H
#define ENCODERS_PUBLIC_OWN_ENTRIES_H

#include <synpack/encode.h>

#include "encoders/entry.h"

/* Adds the list to the table, with its fillers as synapses like any other. */
bool check_own_list(const spk_list *list, pool *owner, entry_table *table, spk_error *err);

#endif
