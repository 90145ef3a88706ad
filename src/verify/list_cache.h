/* The lists that one thread decoded last. A convolution runs the same few again and again. */
#ifndef VERIFY_LIST_CACHE_H
#define VERIFY_LIST_CACHE_H

#include "chip/decode.h"

/* About a megabyte in all, to stay in the processor's own cache. */
enum { CACHED_LISTS = 1 << 12, CACHED_SYNAPSES = 1 << 17 };

typedef struct cached_list {
    uint64_t key;   /* the core, word and length; never 0 */
    uint64_t start; /* the number of synapses that were cached before it */
    uint32_t count, reach;
} cached_list;

/* One of zeros is empty. */
typedef struct list_cache {
    uint64_t written;
    cached_list lists[CACHED_LISTS];
    decoded_synapse
        ring[CACHED_SYNAPSES + MAX_LIST_SYNAPSES]; /* a list runs on past the end, and is not split */
    decoded_list decoded;
} list_cache;

/* As decode_list, for the core with this index. The result is valid until the next call. */
const cached_list *cache_decode(list_cache *cache, uint32_t index, const spk_core *core, uint32_t word,
                                uint32_t length, spk_error *err);

static inline const decoded_synapse *cached_synapses(const list_cache *cache, const cached_list *list)
{
    return cache->ring + list->start % CACHED_SYNAPSES;
}

#endif
