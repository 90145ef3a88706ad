/* The lists through which dense and sparse feeds reach the neurons of one core. A source has one list there,
 * whatever the projections and populations. */
#ifndef MAPPER_LISTS_ROWS_H
#define MAPPER_LISTS_ROWS_H

#include "mapper/lists/blocks.h"
#include "mapper/model/address.h"
#include "mapper/model/wiring.h"

typedef struct resident {
    uint32_t population, neuron;
    uint32_t compartment;
} resident;

/* A group of sources that reaches the core. */
typedef struct row_group {
    uint32_t population, group;
    uint32_t members;
    float synapses; /* of dense feeds, what their density suggests */
} row_group;

/* Scratch space that serves one core after another. Start with zeros but for `memory`. */
typedef struct row_finder {
    pool *memory;
    const wiring *wires;
    const address *addresses;
    const resident *residents;
    size_t resident_count;
    VEC(row_group) groups;

    /* By neuron across populations, all 0 between cores: places in `sources` and `groups`, plus 1. */
    uint32_t *source_place, *group_place;
    VEC(struct sparse_source) sources;
    VEC(struct dense_span) spans;
    VEC(synapse) sorted;
} row_finder;

/* Lists in `groups` the sources of these residents, which go by ascending compartment. Both calls return
 * false if there is no memory. */
bool rows_find(row_finder *finder, const wiring *wires, const address *addresses, const resident *residents,
               size_t count);

/* Writes a block for the group of each rows_sample, unless it is empty. Once for each
 * rows_find. */
bool rows_gather(row_finder *finder, size_t samples, block_set *set);

static inline const row_group *rows_sample(const row_finder *finder, size_t samples, size_t i)
{
    return &finder->groups.items[(2 * i + 1) * finder->groups.count / (2 * samples)];
}

#endif
