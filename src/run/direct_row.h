/* All that one spike adds to the direct ring, or one shard's slice of it. Adding a row takes as long as
 * fetching it, so it is kept small. */
#ifndef RUN_DIRECT_ROW_H
#define RUN_DIRECT_ROW_H

#include <stddef.h>
#include <stdint.h>

/* A cell of the ring is delay * slots + slot. Its weight is not 0. */
typedef struct __attribute__((packed, aligned(2))) direct_synapse {
    uint32_t cell;
    int16_t weight;
} direct_synapse;

/* One shard's bytes of a row, at an even address. */
typedef struct shard_slice {
    const char *first, *end;
} shard_slice;

/* The ring turns by `slots` cells in each step. */
typedef struct turned_ring {
    uint32_t *sums;
    uint32_t cells, shift;
} turned_ring;

static inline uint32_t *ring_cell(turned_ring ring, uint32_t cell)
{
    uint32_t moved = cell + ring.shift, wrapped = moved - ring.cells;
    return ring.sums + (wrapped < moved ? wrapped : moved);
}

/* The most that row_write needs. */
size_t row_bytes(size_t synapses);
/* Returns the end of what it wrote. */
char *row_write(char *bytes, const direct_synapse *synapses, size_t count, uint32_t slots);
/* Fetches the coming row meanwhile, since rows lie far apart. */
void row_add(turned_ring ring, shard_slice own, shard_slice coming);

#endif
