#include "mapper/layout.h"

#include <string.h>

#include "base/numbers.h"

uint32_t layout_group_length(const packed_lists *packed, size_t first, size_t count)
{
    uint32_t longest = 0;
    for (size_t list = first; list < first + count; list++)
        longest = MAX(longest, packed->start[list + 1] - packed->start[list]);
    return longest;
}

bool layout_append_group(synapse_memory *memory, pool *owner, const packed_lists *packed, size_t first,
                         size_t count)
{
    size_t length = layout_group_length(packed, first, count);
    if (!VEC_RESERVE(owner, memory, length * count))
        return false;
    for (size_t list = first; list < first + count; list++) {
        uint64_t *place = memory->items + memory->count;
        size_t words = packed->start[list + 1] - packed->start[list];
        memcpy(place, packed->words + packed->start[list], words * sizeof *place);
        memset(place + words, 0, (length - words) * sizeof *place);
        memory->count += length;
    }
    return true;
}
