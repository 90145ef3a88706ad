#include "base/intern.h"

#include <string.h>

static bool never_same(const void *context, uint32_t known, uint32_t item)
{
    (void)context, (void)known, (void)item;
    return false;
}

bool intern_grow(intern_table *table, pool *owner)
{
    intern_table grown = {
        .capacity = MAX(16, 2 * table->capacity), .count = table->count, .clearings = table->clearings};
    if (!(grown.slots = POOL_NEW(owner, intern_slot, grown.capacity)))
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (intern_slot_taken(table, &table->slots[i]))
            *intern_probe(&grown, table->slots[i].hash, 0, never_same, NULL) = table->slots[i];
    pool_release(owner, table->slots);
    *table = grown;
    return true;
}

void intern_clear(intern_table *table)
{
    if (table->count && ++table->clearings == UINT32_MAX) {
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
        table->clearings = 0;
    }
    table->count = 0;
}
