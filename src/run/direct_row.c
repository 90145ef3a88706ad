/* A row is a series of stretches. Synapses of one weight and delay take 2 bytes each, and others 6. */
#include "run/direct_row.h"

#include <string.h>

#include "base/numbers.h"

enum {
    SHORTEST_ALIKE = 16, /* fewer do not repay a loop of their own */
    AT_ONCE = 8,
    LINE_BYTES = 64
};

/* With a weight, offsets from its cell follow; with 0, whole synapses. */
typedef struct __attribute__((packed, aligned(2))) stretch {
    uint32_t cell;
    int16_t weight;
    uint16_t count;
} stretch;

size_t row_bytes(size_t synapses)
{
    return synapses * sizeof(direct_synapse) + (1 + synapses / UINT16_MAX) * sizeof(stretch);
}

/* The start of a window that offsets can span, and that the ring's turning never splits. */
static uint32_t window_of(uint32_t cell, uint32_t slots)
{
    return cell - cell % slots % (UINT16_MAX + 1);
}

static size_t count_alike(const direct_synapse *synapses, size_t count, uint32_t slots)
{
    if (count < SHORTEST_ALIKE || synapses[1].weight != synapses->weight)
        return 1;
    const uint32_t first = window_of(synapses->cell, slots),
                   width = MIN(UINT16_MAX + 1, slots - first % slots);
    size_t alike = 1;
    while (alike < MIN(count, UINT16_MAX) && synapses[alike].weight == synapses->weight &&
           synapses[alike].cell - first < width)
        alike++;
    return alike;
}

static char *write_whole(char *bytes, const direct_synapse *synapses, size_t count)
{
    for (size_t length; count; count -= length, synapses += length) {
        length = MIN(count, UINT16_MAX);
        *(stretch *)bytes = (stretch){.count = (uint16_t)length};
        bytes = mempcpy(bytes + sizeof(stretch), synapses, length * sizeof *synapses);
    }
    return bytes;
}

char *row_write(char *bytes, const direct_synapse *synapses, size_t count, uint32_t slots)
{
    size_t written = 0;
    for (size_t next = 0, alike; next < count; next += alike) {
        alike = count_alike(synapses + next, count - next, slots);
        if (alike < SHORTEST_ALIKE)
            continue;
        stretch *head = (stretch *)write_whole(bytes, synapses + written, next - written);
        const uint32_t first = window_of(synapses[next].cell, slots);
        *head = (stretch){first, synapses[next].weight, (uint16_t)alike};
        uint16_t *offsets = (void *)((char *)head + sizeof *head);
        for (size_t i = 0; i < alike; i++)
            offsets[i] = (uint16_t)(synapses[next + i].cell - first);
        bytes = (char *)(offsets + alike);
        written = next + alike;
    }
    return write_whole(bytes, synapses + written, count - written);
}

static inline void fetch_line(shard_slice *coming)
{
    if (coming->first < coming->end) {
        __builtin_prefetch(coming->first);
        coming->first += MIN(LINE_BYTES, coming->end - coming->first);
    }
}

static inline const char *add_alike(uint32_t *sums, uint32_t weight, const uint16_t *next, size_t count,
                                    shard_slice *coming)
{
    for (; count >= AT_ONCE; count -= AT_ONCE) {
        fetch_line(coming);
        for (int i = 0; i < AT_ONCE; i++)
            sums[*next++] += weight;
    }
    while (count--)
        sums[*next++] += weight;
    return (const char *)next;
}

static inline const char *add_whole(turned_ring ring, const direct_synapse *next, size_t count,
                                    shard_slice *coming)
{
    for (; count >= AT_ONCE; count -= AT_ONCE) {
        fetch_line(coming);
        for (int i = 0; i < AT_ONCE; i++, next++)
            *ring_cell(ring, next->cell) += (uint32_t)next->weight;
    }
    for (; count--; next++)
        *ring_cell(ring, next->cell) += (uint32_t)next->weight;
    return (const char *)next;
}

void row_add(turned_ring ring, shard_slice own, shard_slice coming)
{
    while (own.first != own.end) {
        const stretch head = *(const stretch *)own.first;
        const void *body = own.first + sizeof head;
        own.first = head.weight ? add_alike(ring_cell(ring, head.cell), (uint32_t)head.weight, body,
                                            head.count, &coming)
                                : add_whole(ring, body, head.count, &coming);
    }
}
