/* Laying lists out in a core's synapse memory. */
#ifndef MAPPER_LAYOUT_H
#define MAPPER_LAYOUT_H

#include "encoders/lists.h"

typedef VEC(uint64_t) synapse_memory;

/* The words of the longest of `count` lists from `first` on. */
uint32_t layout_group_length(const packed_lists *packed, size_t first, size_t count);

/* Appends those lists as one synapse group: in order, each padded to the longest. The memory may grow past
 * a core's. False if `owner` runs out. */
bool layout_append_group(synapse_memory *memory, pool *owner, const packed_lists *packed, size_t first,
                         size_t count);

#endif
