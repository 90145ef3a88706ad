/* Memory with one owner. A pool frees all its blocks at once, and remembers a failed allocation, so that
 * a function can allocate several arrays and check once. A pool of zeros is empty. Not for sharing between
 * threads. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct pool {
    struct pool_block *blocks;
    bool failed;
} pool;

/* Zeroed. NULL only on failure, also for a count of 0. */
void *pool_alloc(pool *owner, size_t count, size_t size);
/* Like realloc: block may be NULL, new bytes are not zeroed, and a failure leaves the block alone. */
void *pool_resize(pool *owner, void *block, size_t count, size_t size);
char *pool_string(pool *owner, const char *text);
/* Frees one block early; NULL is fine. */
void pool_release(pool *owner, void *block);
/* Moves every block of other to owner. */
void pool_adopt(pool *owner, pool *other);
/* Frees every block, and leaves the pool empty. */
void pool_free(pool *owner);

#define POOL_NEW(owner, type, count) ((type *)pool_alloc(owner, count, sizeof(type)))

/* A growable array in a pool. One of zeros is empty. */
#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    } /* NOLINT(bugprone-macro-parentheses) */

bool vec_grow(pool *owner, void *items_address, size_t *capacity, size_t needed, size_t size);

/* Makes room for `extra` more items; false if there is no memory. */
#define VEC_RESERVE(owner, vec, extra)                                                                       \
    (((vec)->items && (vec)->count + (extra) <= (vec)->capacity) ||                                          \
     (vec_grow(owner, &(vec)->items, &(vec)->capacity, (vec)->count + (extra),                               \
               sizeof(__typeof__(*(vec)->items))) &&                                                         \
      (vec)->items))

#define VEC_END(vec) ((vec)->items ? (vec)->items + (vec)->count : NULL)

#define VEC_PUSH(owner, vec, ...)                                                                            \
    (VEC_RESERVE(owner, vec, 1) && ((vec)->items[(vec)->count] = (__VA_ARGS__), (vec)->count++, true))

#endif
