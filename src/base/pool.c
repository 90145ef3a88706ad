#include "base/pool.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct pool_block {
    alignas(max_align_t) struct pool_block *next;
    struct pool_block *previous;
};

static void *link_block(pool *owner, struct pool_block *block)
{
    if (!block) {
        owner->failed = true;
        return NULL;
    }
    *block = (struct pool_block){.next = owner->blocks};
    if (block->next)
        block->next->previous = block;
    owner->blocks = block;
    return block + 1;
}

static struct pool_block *unlink_block(pool *owner, void *bytes)
{
    if (!bytes)
        return NULL;
    struct pool_block *block = (struct pool_block *)bytes - 1;
    if (block->next)
        block->next->previous = block->previous;
    *(block->previous ? &block->previous->next : &owner->blocks) = block->next;
    return block;
}

/* With the header; 0 if it is absurd. */
static size_t block_size(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return 0;
    return bytes + sizeof(struct pool_block);
}

/* In huge pages, a large block takes fewer faults, and random reads miss the page tables less. It is only
 * advice, so a failure does not matter. */
static void *in_huge_pages(void *block, size_t bytes)
{
    const size_t huge = (size_t)2 << 20, before = -(uintptr_t)block % huge;
    if (block && bytes >= before + huge)
        (void)madvise((char *)block + before, (bytes - before) / huge * huge, MADV_HUGEPAGE);
    return block;
}

void *pool_alloc(pool *owner, size_t count, size_t size)
{
    size_t bytes = block_size(count, size);
    return link_block(owner, bytes ? in_huge_pages(calloc(1, bytes), bytes) : NULL);
}

void *pool_resize(pool *owner, void *block, size_t count, size_t size)
{
    size_t bytes = block_size(count, size);
    struct pool_block *old = unlink_block(owner, block);
    struct pool_block *moved = bytes ? in_huge_pages(realloc(old, bytes), bytes) : NULL;
    if (!moved && old)
        link_block(owner, old);
    return link_block(owner, moved);
}

char *pool_string(pool *owner, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = pool_alloc(owner, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void pool_release(pool *owner, void *block)
{
    free(unlink_block(owner, block));
}

void pool_adopt(pool *owner, pool *other)
{
    while (other->blocks)
        link_block(owner, unlink_block(other, other->blocks + 1));
}

void pool_free(pool *owner)
{
    for (struct pool_block *block = owner->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *owner = (pool){0};
}

bool vec_grow(pool *owner, void *items_address, size_t *capacity, size_t needed, size_t size)
{
    enum { SMALLEST = 8 };
    size_t roomy = *capacity + *capacity / 2 + SMALLEST;
    size_t wanted = needed > roomy ? needed : roomy;
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = pool_resize(owner, items, wanted, size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = wanted;
    return true;
}
