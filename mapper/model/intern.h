/* Finds equal things among the caller's numbered items. A table of zeros is empty. */
#ifndef MAPPER_MODEL_INTERN_H
#define MAPPER_MODEL_INTERN_H

#include <stdint.h>

#include "base/pool.h"

typedef struct intern_table {
    struct intern_slot *slots;
    size_t capacity, count;
} intern_table;

typedef bool intern_same(const void *context, uint32_t known, uint32_t item);

/* The first known item that is the same as this one; if there is none, the item, which is then known.
 * Without `same`, the hash must be the whole key. If `owner` runs out, it says so and the item is returned.
 */
uint32_t intern(intern_table *table, pool *owner, uint64_t hash, uint32_t item, intern_same *same,
                const void *context);
void intern_clear(intern_table *table);

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);

#endif
