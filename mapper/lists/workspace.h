/* What one thread needs to gather and encode the lists of one core after another. */
#ifndef MAPPER_LISTS_WORKSPACE_H
#define MAPPER_LISTS_WORKSPACE_H

#include "mapper/lists/rows.h"
#include "mapper/model/box.h"

typedef struct seated_box {
    box box;
    uint32_t first_compartment;
    /* Boxes with the most words are seated first, where indices are shortest and no other box shifts their
     * lists. */
    uint32_t words;
} seated_box;

/* Where a core's neurons lie among its compartments. Soft-reset neurons come first, so that their pairs start
 * on even compartments with no hole. */
typedef struct seating {
    resident residents[MOST_COMPARTMENTS]; /* by ascending compartment */
    seated_box boxes[MOST_COMPARTMENTS];   /* in an order that does not depend on how they came */
    uint32_t resident_count, box_count;
} seating;

typedef struct workspace {
    pool memory;
    seating seats;
    block_set blocks;
    row_finder rows;
    VEC(synapse_list) lists;
    VEC(uint32_t) first_list; /* by block, in `lists` */
    intern_table table;       /* scratch, which each user clears first */
} workspace;

/* The workspace must be all zeros. */
void workspace_start(workspace *space);

/* A list of more than section_size synapses is cut into sections, and so are the others of its block. */
static inline uint32_t block_sections(const block *whole, uint32_t section_size)
{
    return (uint32_t)divide_up(whole->longest, section_size);
}

/* Encodes every block. Section s of block b has the lists from first_list[b] + s * list_count on. */
bool workspace_encode(workspace *space, encoder_choice encoder, uint32_t section_size, pool *owner,
                      packed_lists *packed, spk_error *err);

#endif
