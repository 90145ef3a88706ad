#include "verify/list_cache.h"

#include <string.h>

#include "base/numbers.h"

const cached_list *cache_decode(list_cache *cache, uint32_t index, const spk_core *core, uint32_t word,
                                uint32_t length, spk_error *err)
{
    _Static_assert(SPK_MAX_LIST_WORDS < 1 << 9 && MOST_WORDS + POP32_ATOMS * SPK_MAX_LIST_WORDS < 1 << 23,
                   "a length and a word share 32 bits");
    uint64_t key = (uint64_t)index << 32 | word << 9 | length;
    cached_list *list = &cache->lists[hash_mix(0, key) % CACHED_LISTS];
    if (list->key == key && cache->written - list->start <= CACHED_SYNAPSES)
        return list;
    decoded_list *decoded = &cache->decoded;
    if (!decode_list(core, word, length, decoded, err))
        return NULL;
    *list =
        (cached_list){.key = key, .start = cache->written, .count = decoded->count, .reach = decoded->reach};
    memcpy(cache->ring + list->start % CACHED_SYNAPSES, decoded->synapses,
           decoded->count * sizeof *cache->ring);
    cache->written += decoded->count;
    return list;
}
