/* Names, numbered in the order that they were added, and found in constant time. One of zeros is empty. */
#ifndef BASE_NAME_TABLE_H
#define BASE_NAME_TABLE_H

#include "base/intern.h"

#define NAME_ABSENT UINT32_MAX

typedef struct name_table {
    VEC(const char *) names;
    intern_table numbers;
} name_table;

/* The name's number, or NAME_ABSENT. It need not end in a NUL, and must not hold one. */
uint32_t name_table_find(const name_table *table, const char *name, size_t length);
/* Keeps the pointer. The name must be new. False if there is no memory, with the table as it was. */
bool name_table_add(pool *owner, name_table *table, const char *name);

#endif
