/* The books of one spike. What the image delivers is added to a cell per target and delay, and what the
 * network asks for is taken away. The two agree if every cell is 0 again, which also leaves the books ready
 * for the next spike. A count of the cells that are not 0 says so at once. */
#ifndef VERIFY_LEDGER_H
#define VERIFY_LEDGER_H

#include "verify/verifier.h"

/* A core's cells. Only the cores that the spike reaches have any. */
typedef struct account {
    int64_t *cells;
    uint32_t cell_count, compartment_bits;
} account;

typedef struct posting {
    uint32_t home, delay;
    int64_t weight;
} posting;

/* One thread's. */
typedef struct ledger {
    pool memory;
    account *accounts;    /* by core */
    VEC(uint32_t) open;   /* the cores that have cells */
    VEC(int64_t *) pages; /* the i-th of them has pages[i] */
    VEC(posting) strays;  /* what the network asks for where there is no cell; it may still add up to 0 */
    int64_t unsettled;    /* cells that are not 0 */
} ledger;

static inline uint32_t cell_of(const account *core, uint32_t compartment, uint32_t delay)
{
    return delay << core->compartment_bits | compartment;
}

/* Gives the change in the number of cells that are not 0. */
static inline int add_to_cell(int64_t *cell, int32_t weight)
{
    int64_t before = *cell, after = before + weight;
    *cell = after;
    return (before == 0) - (after == 0);
}

/* Gives a core its cells, unless it has them. NULL if there is no memory. */
const account *ledger_open(ledger *books, uint32_t core, const spk_core *tables);

/* Takes away every synapse that the network gives a neuron. Running out of memory shows in the pool. */
void ledger_expect(ledger *books, const verifier *check, uint32_t population_index, uint32_t neuron);

/* Ends a spike, and takes the cells back. Gives the first target and delay whose balance is not 0, with that
 * balance; or a weight of 0 if there is none. */
posting ledger_close(ledger *books);

/* What ledger_expect takes away at one target and delay. No core may have cells. */
int64_t ledger_expected_at(ledger *books, const verifier *check, uint32_t population_index, uint32_t neuron,
                           posting place);

#endif
