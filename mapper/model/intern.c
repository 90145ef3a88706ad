#include "mapper/model/intern.h"

#include <string.h>

#include "base/numbers.h"

struct intern_slot {
    uint64_t hash;
    uint32_t item;
    bool taken;
};

static size_t first_slot(const intern_table *table, uint64_t hash)
{
    return hash_mix(0, hash) & (table->capacity - 1);
}

static size_t next_slot(const intern_table *table, size_t slot)
{
    return (slot + 1) & (table->capacity - 1);
}

static bool grow(intern_table *table, pool *owner)
{
    intern_table old = *table;
    size_t capacity = MAX(64, 2 * old.capacity);
    struct intern_slot *slots = POOL_NEW(owner, struct intern_slot, capacity);
    if (!slots)
        return false;
    *table = (intern_table){slots, capacity, old.count};
    for (size_t i = 0; i < old.capacity; i++) {
        if (!old.slots[i].taken)
            continue;
        size_t slot = first_slot(table, old.slots[i].hash);
        while (slots[slot].taken)
            slot = next_slot(table, slot);
        slots[slot] = old.slots[i];
    }
    pool_release(owner, old.slots);
    return true;
}

uint32_t intern(intern_table *table, pool *owner, uint64_t hash, uint32_t item, intern_same *same,
                const void *context)
{
    if (2 * table->count >= table->capacity && !grow(table, owner))
        return item;
    size_t slot = first_slot(table, hash);
    for (; table->slots[slot].taken; slot = next_slot(table, slot)) {
        const struct intern_slot *known = &table->slots[slot];
        if (known->hash == hash && (!same || same(context, known->item, item)))
            return known->item;
    }
    table->slots[slot] = (struct intern_slot){hash, item, true};
    table->count++;
    return item;
}

void intern_clear(intern_table *table)
{
    if (table->count)
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const char *rest = bytes;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, rest += sizeof word) {
        memcpy(&word, rest, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = size; size; size--)
        word = word << 8 | (unsigned char)*rest++;
    return hash_mix(hash, word);
}
