#include "base/name_table.h"

#include <string.h>

#include "base/numbers.h"

/* A name of up to 7 bytes is its own key, so that finding it touches only its slot. */
struct name_slot {
    uint64_t key;
    uint32_t number_plus_one; /* 0 in an empty slot */
};

#define LONG_NAME (UINT64_C(1) << 63)

static uint64_t name_key(const char *name, size_t length)
{
    uint64_t hash = 0, word = 0;
    size_t at = 0;
    for (; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, name + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; at < length; at++)
        word = word << 8 | (unsigned char)name[at];
    return length < sizeof word ? word : hash_mix(hash, word) | LONG_NAME;
}

uint32_t name_table_find(const name_table *table, const char *name, size_t length)
{
    if (!table->slots)
        return NAME_ABSENT;
    uint64_t key = name_key(name, length);
    for (size_t at = hash_mix(0, key);; at++) {
        const struct name_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->number_plus_one)
            return NAME_ABSENT;
        if (slot->key != key)
            continue;
        uint32_t number = slot->number_plus_one - 1;
        if (!(key & LONG_NAME) ||
            (strncmp(table->names.items[number], name, length) == 0 && !table->names.items[number][length]))
            return number;
    }
}

static void insert(struct name_slot *slots, size_t slot_count, struct name_slot slot)
{
    size_t at = hash_mix(0, slot.key);
    while (slots[at & (slot_count - 1)].number_plus_one)
        at++;
    slots[at & (slot_count - 1)] = slot;
}

static bool grow(pool *owner, name_table *table)
{
    size_t count = MAX(16, 2 * table->slot_count);
    struct name_slot *slots = POOL_NEW(owner, struct name_slot, count);
    if (!slots)
        return false;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].number_plus_one)
            insert(slots, count, table->slots[i]);
    pool_release(owner, table->slots);
    table->slots = slots;
    table->slot_count = count;
    return true;
}

bool name_table_add(pool *owner, name_table *table, const char *name)
{
    if ((2 * table->names.count >= table->slot_count && !grow(owner, table)) ||
        !VEC_PUSH(owner, &table->names, name))
        return false;
    insert(table->slots, table->slot_count,
           (struct name_slot){name_key(name, strlen(name)), (uint32_t)table->names.count});
    return true;
}
