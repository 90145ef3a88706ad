/* From a core's packed lists to its synapse memory and input axons, for the mapper and for
 * spk_partition_lay_out alike. Add the synapse groups and their axons, and then write the core. */
#ifndef MAPPER_LAYOUT_H
#define MAPPER_LAYOUT_H

#include "encoders/lists.h"

/* Consecutive packed lists. They are stored in order, each padded to the longest. */
typedef struct synapse_group {
    uint32_t first_list, list_count;
    uint32_t length; /* words of each list, with its padding */
    size_t start;    /* its first word; until layout_write, the earliest that its axons allow */
} synapse_group;

/* An input axon, before its group has a place. */
typedef struct layout_axon {
    uint32_t group;
    uint32_t list;       /* discrete: the one list of the group that it runs, without padding */
    uint16_t first_atom; /* otherwise: the atom that runs the group's first list */
    uint8_t base;
    uint8_t type; /* spk_axon_type */
} layout_axon;

/* Start with zeros but for the first two. Groups and axons are numbered as they are added. */
typedef struct core_layout {
    pool *scratch;
    const packed_lists *packed;
    VEC(synapse_group) groups;
    VEC(layout_axon) axons;
} core_layout;

/* Each is false if memory runs out. */
bool layout_add_group(core_layout *layout, uint32_t first_list, uint32_t list_count);
bool layout_add_axon(core_layout *layout, layout_axon axon);

/* Places the groups, and gives the words that they need. If those are at most `most_words`, sets the core's
 * formats, memory and input axons, which belong to `owner`. False if memory runs out. */
bool layout_write(core_layout *layout, size_t most_words, pool *owner, spk_core *core, size_t *words);

static inline size_t synapse_group_end(const synapse_group *group)
{
    return group->start + (size_t)group->length * group->list_count;
}

#endif
