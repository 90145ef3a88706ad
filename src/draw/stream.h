/* A stream is the seed of one thing that is drawn. It is named after that thing, and so depends on nothing
 * else in the network. Its rows or blocks each have a generator, so that threads may draw them in any order.
 */
#ifndef DRAW_STREAM_H
#define DRAW_STREAM_H

#include "base/numbers.h"

/* Not hash_bytes, which is free to change: this fixes the network that a seed gives. */
static inline uint64_t stream_named(uint64_t stream, const char *name)
{
    do
        stream = hash_mix(stream, (unsigned char)*name) + stream;
    while (*name++);
    return stream;
}

static inline uint64_t stream_numbered(uint64_t stream, uint64_t number)
{
    return hash_mix(hash_mix(0, stream), number);
}

static inline rng stream_generator(uint64_t stream, uint64_t block)
{
    return (rng){stream_numbered(stream, block)};
}

#endif
