#include "base/name_table.h"

#include <string.h>

typedef struct name_query {
    const name_table *table;
    const char *name;
    size_t length;
} name_query;

/* A name of up to 7 bytes is its own hash, so that finding it reads only its slot. Others have this bit. */
#define LONG_NAME (UINT64_C(1) << 63)

static uint64_t name_hash(const char *name, size_t length)
{
    return length < sizeof(uint64_t) ? pack_bytes(name, length) : hash_bytes(0, name, length) | LONG_NAME;
}

static bool same_name(const void *context, uint32_t known, uint32_t item)
{
    (void)item;
    const name_query *query = context;
    if (query->length < sizeof(uint64_t))
        return true;
    const char *name = query->table->names.items[known];
    return strncmp(name, query->name, query->length) == 0 && !name[query->length];
}

uint32_t name_table_find(const name_table *table, const char *name, size_t length)
{
    if (!table->numbers.count)
        return NAME_ABSENT;
    const name_query query = {table, name, length};
    const intern_slot *slot = intern_probe(&table->numbers, name_hash(name, length), 0, same_name, &query);
    return intern_slot_taken(&table->numbers, slot) ? slot->item : NAME_ABSENT;
}

bool name_table_add(pool *owner, name_table *table, const char *name)
{
    const name_query query = {table, name, strlen(name)};
    const uint32_t number = (uint32_t)table->names.count;
    if (!VEC_RESERVE(owner, &table->names, 1))
        return false;
    intern(&table->numbers, owner, name_hash(name, query.length), number, same_name, &query);
    return table->numbers.count > number && VEC_PUSH(owner, &table->names, name);
}
