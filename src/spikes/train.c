#include "spikes/train.h"

#include "base/error.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static bool ascends(const spike_train *train)
{
    for (size_t i = 1; i < train->count; i++)
        if (train->items[i - 1] >= train->items[i])
            return false;
    return true;
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, unsigned shift)
{
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i] >> shift) % DIGITS]++] = from[i];
}

/* A radix sort over the bits in which keys differ. Returns the array that has the result. */
static const uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= keys[i] ^ keys[0];
    while (differing) {
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        sort_by_digit(keys, spare, count, shift);
        uint64_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

bool train_sort(spike_train *train, pool *memory, spk_error *err)
{
    if (ascends(train))
        return true;
    uint64_t *spare = POOL_NEW(memory, uint64_t, train->count);
    if (!spare)
        return fail_memory(err);
    const uint64_t *keys = sort_keys(train->items, spare, train->count);
    size_t kept = 0;
    for (size_t i = 0; i < train->count; i++)
        if (kept == 0 || keys[i] != train->items[kept - 1])
            train->items[kept++] = keys[i];
    train->count = kept;
    pool_release(memory, spare);
    return true;
}
