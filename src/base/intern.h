/* The hash table, with open addressing and linear probing. It holds the numbers of items that the caller
 * keeps, and finds an item's equal among them. A table of zeros is empty. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/numbers.h"
#include "base/pool.h"

typedef struct intern_slot {
    uint64_t hash;
    uint32_t item;
    uint32_t generation; /* the slot is taken if this is beyond the table's clearings */
} intern_slot;

typedef struct intern_table {
    intern_slot *slots;
    size_t capacity, count;
    uint32_t clearings;
} intern_table;

/* Tells apart two items of one hash. Where it is NULL, the hash must be the whole key. */
typedef bool intern_same(const void *context, uint32_t known, uint32_t item);

/* Doubles the capacity. False if there is no memory, with the table as it was. */
bool intern_grow(intern_table *table, pool *owner);
/* In constant time. */
void intern_clear(intern_table *table);

static inline bool intern_slot_taken(const intern_table *table, const intern_slot *slot)
{
    return slot->generation > table->clearings;
}

/* The slot of the item's equal, or else the free one where it would go. The table must have a capacity. */
static inline intern_slot *intern_probe(const intern_table *table, uint64_t hash, uint32_t item,
                                        intern_same *same, const void *context)
{
    for (size_t at = hash_mix(0, hash);; at++) {
        intern_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!intern_slot_taken(table, slot) ||
            (slot->hash == hash && (!same || same(context, slot->item, item))))
            return slot;
    }
}

/* The first known item that is the same as this one; if there is none, the item, which is then known.
 * If there is no memory, `owner` notes that and the item is returned. */
static inline uint32_t intern(intern_table *table, pool *owner, uint64_t hash, uint32_t item,
                              intern_same *same, const void *context)
{
    if (2 * table->count >= table->capacity && !intern_grow(table, owner))
        return item;
    intern_slot *slot = intern_probe(table, hash, item, same, context);
    if (!intern_slot_taken(table, slot)) {
        *slot = (intern_slot){hash, item, table->clearings + 1};
        table->count++;
    }
    return slot->item;
}

/* The table as a set: adds the key, and returns whether it was missing. */
static inline bool intern_is_new(intern_table *table, pool *owner, uint64_t key)
{
    size_t known = table->count;
    intern(table, owner, key, 0, NULL, NULL);
    return table->count > known;
}

#endif
