/* Counting what rows take on each core, once every neuron has one. Axons, slots and messages are exact. */
#ifndef MAPPER_PLAN_COUNT_H
#define MAPPER_PLAN_COUNT_H

#include "mapper/plan/fanout.h"

/* One of zeros is empty. */
typedef struct row_count {
    fanout sent; /* its pool owns the book's arrays too */
    address_book book;
} row_count;

/* Chooses every source's way of sending (see ways.h), and sets each core's `rows` and `use`. Frees what the
 * count held before; the caller frees its pool, also after a failure. */
bool count_rows(row_count *made, plan *of, spk_error *err);

#endif
