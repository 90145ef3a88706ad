/* The lists through which dense and sparse feeds reach the neurons of one core. A source has one list there,
 * whatever the projections and populations. */
#ifndef MAPPER_LISTS_ROWS_H
#define MAPPER_LISTS_ROWS_H

#include "mapper/lists/blocks.h"
#include "mapper/model/address.h"

typedef struct resident {
    uint32_t population, neuron;
    uint32_t compartment;
} resident;

/* Scratch space that serves one core after another. Start with zeros but for `memory`. */
typedef struct row_finder {
    pool *memory;
    const wiring *wires;
    const resident *residents;
    size_t resident_count;

    uint32_t *source_place; /* by neuron across populations: in `sources`, plus 1; all 0 between cores */
    VEC(struct row_source) sources;
    VEC(struct dense_span) spans;
    VEC(synapse) sorted;
} row_finder;

/* Writes a block for each group that reaches these residents, which go by ascending compartment. False if
 * there is no memory. */
bool gather_rows(row_finder *finder, const wiring *wires, const address_book *book, const resident *residents,
                 size_t count, block_set *set);

/* The same for one source in `step`, each alone and with a base of 0. */
bool sample_rows(row_finder *finder, const wiring *wires, uint32_t step, const resident *residents,
                 size_t count, block_set *set);

#endif
