/* The lists of one core, before they are encoded.
 *
 * A block is what one input axon points at: a list for each of some consecutive atoms. Encoded, it becomes a
 * synapse group. Equal blocks are kept once, also if they differ by the axon's base. */
#ifndef MAPPER_LISTS_BLOCKS_H
#define MAPPER_LISTS_BLOCKS_H

#include "base/intern.h"
#include "encoders/lists.h"

typedef struct block {
    uint32_t first_list, list_count;
    uint32_t stride;
    uint32_t longest; /* synapses in its longest list */
} block;

/* A group of sources sends to a block. */
typedef struct block_link {
    uint32_t group; /* numbered across populations */
    uint32_t block;
    uint16_t first_atom;
    uint8_t base;
    uint8_t type; /* spk_axon_type */
} block_link;

/* Links with equal keys can share an input axon. */
static inline uint64_t block_link_axon_key(const block_link *link)
{
    return (uint64_t)link->block << 32 | (uint32_t)link->first_atom << 16 | (uint32_t)link->base << 8 |
           link->type;
}

/* After a failed allocation, memory->failed is set and the content is incomplete. */
typedef struct block_set {
    pool *memory;
    VEC(synapse) synapses;
    VEC(size_t) list_end;
    VEC(block) blocks;
    VEC(block_link) links;
    intern_table known;
    size_t open_list; /* the first of the block that is being written */
} block_set;

void blocks_clear(block_set *set);

/* Room for the next list, or NULL. Its synapses go by ascending compartment. */
synapse *blocks_begin_list(block_set *set, size_t most_synapses);
void blocks_end_list(block_set *set, size_t synapses);

/* Makes a block of the lists since the last one, and sets the block and base of a link that has its type. The
 * base is at most highest_base. False if all the lists are empty. */
bool blocks_close(block_set *set, uint32_t stride, uint32_t highest_base, block_link *link);

synapse_list blocks_list(const block_set *set, const block *of, uint32_t atom);

#endif
