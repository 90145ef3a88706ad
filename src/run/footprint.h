/* What one spike of a neuron asks of the chip, kept so that it can be counted without its messages. */
#ifndef RUN_FOOTPRINT_H
#define RUN_FOOTPRINT_H

#include <synpack/chip.h>

/* What a core receives. */
typedef struct core_arrivals {
    uint64_t messages, synapses;
} core_arrivals;

typedef struct counted_message {
    uint32_t core;
    uint16_t synapses;
    uint8_t tile; /* as a route's */
} counted_message;

/* A header, which the neuron's messages follow in memory. For a neuron that reaches many of the cores, a
 * table takes less room and adds up as vectors: its messages to each tile, in 32 bits, and then each core's
 * messages and synapses, in a byte each. */
typedef struct footprint {
    uint32_t messages;
    uint32_t is_table;
} footprint;

typedef struct footprint_shape {
    uint32_t cores, tiles;
} footprint_shape;

/* The most that footprint_write needs, a multiple of 4. */
size_t footprint_bytes(uint32_t messages);
/* Returns the bytes that it took, a multiple of 4. */
size_t footprint_write(footprint *made, const counted_message *messages, uint32_t count,
                       footprint_shape shape);
/* Adds so many spikes to what each core receives, and to what goes to each tile. to_tile may be NULL. */
void footprint_add(const footprint *own, footprint_shape shape, uint32_t spikes, core_arrivals *received,
                   uint32_t *to_tile);

#endif
