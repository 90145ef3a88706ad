#include "run/footprint.h"

#include <string.h>

#include "base/numbers.h"
#include "base/vectorised.h"

size_t footprint_bytes(uint32_t messages)
{
    return sizeof(footprint) + messages * sizeof(counted_message);
}

static size_t table_bytes(footprint_shape shape)
{
    return sizeof(footprint) + (shape.tiles + divide_up(shape.cores, 2)) * sizeof(uint32_t);
}

/* False if a count outgrows its byte. */
static bool write_count_table(footprint *made, const counted_message *messages, uint32_t count,
                              footprint_shape shape)
{
    memset(made, 0, table_bytes(shape));
    uint32_t *to_tile = (uint32_t *)(made + 1), highest = 0;
    uint8_t *pairs = (uint8_t *)(to_tile + shape.tiles);
    for (const counted_message *next = messages; next < messages + count; next++) {
        uint8_t *pair = pairs + 2 * (size_t)next->core;
        uint32_t sent = pair[0] + 1U, synapses = pair[1] + next->synapses;
        pair[0] = (uint8_t)sent;
        pair[1] = (uint8_t)synapses;
        highest |= sent | synapses;
        to_tile[next->tile]++;
    }
    return highest <= UINT8_MAX;
}

size_t footprint_write(footprint *made, const counted_message *messages, uint32_t count,
                       footprint_shape shape)
{
    bool is_table =
        table_bytes(shape) <= footprint_bytes(count) && write_count_table(made, messages, count, shape);
    *made = (footprint){count, is_table};
    if (!is_table && count)
        memcpy(made + 1, messages, count * sizeof *messages);
    return is_table ? table_bytes(shape) : footprint_bytes(count);
}

VECTORISED static void add_pairs(core_arrivals *restrict received, const uint8_t *restrict pairs,
                                 uint32_t cores, uint32_t spikes)
{
    _Static_assert(sizeof *received == 2 * sizeof(uint64_t), "arrivals are a plain row of sums");
    uint64_t *sums = (uint64_t *)received;
    if (spikes == 1) {
#pragma omp simd
        for (size_t i = 0; i < 2 * (size_t)cores; i++)
            sums[i] += pairs[i];
    } else {
        for (size_t i = 0; i < 2 * (size_t)cores; i++)
            sums[i] += (uint64_t)spikes * pairs[i];
    }
}

void footprint_add(const footprint *own, footprint_shape shape, uint32_t spikes, core_arrivals *received,
                   uint32_t *to_tile)
{
    if (own->is_table) {
        const uint32_t *tiles = (const uint32_t *)(own + 1);
        add_pairs(received, (const uint8_t *)(tiles + shape.tiles), shape.cores, spikes);
        for (uint32_t tile = 0; to_tile && tile < shape.tiles; tile++)
            to_tile[tile] += spikes * tiles[tile];
        return;
    }
    const counted_message *next = (const counted_message *)(own + 1);
    for (const counted_message *end = next + own->messages; next != end; next++) {
        received[next->core].messages += spikes;
        received[next->core].synapses += (uint64_t)spikes * next->synapses;
        if (to_tile)
            to_tile[next->tile] += spikes;
    }
}
