/* The chip's time for each step, from that step's own spikes. Mean rates would give too little, because
 * layers fire in bursts. A step is charged with the messages that it sends. */
#ifndef RUN_METER_H
#define RUN_METER_H

#include "chip/links.h"
#include "run/footprint.h"
#include "run/machine.h"

enum { PS_PER_NS = 1000 };

/* What one unit sent in a step. Counts are whole, so no order of the threads changes their sums. */
typedef struct departures {
    alignas(CACHE_LINE) uint64_t spikes, messages;
    uint32_t *to_tile;
} departures;

typedef struct meter {
    const spk_chip *chip;
    const spk_core_info **units;
    core_arrivals *received[MAX_SHARDS]; /* by the sender's shard, then by core; zeros between steps */
    departures *sent;                    /* by unit; likewise */
    uint64_t total_ps;                   /* of all steps */
} meter;

/* NULL if there is no memory. It lasts as long as the machine, which it meters while it is its `meter`. */
meter *meter_create(machine *chip, const spk_image *image);

/* Counts the spikes that a unit sends in this step, by id. Different shards may call it at once. */
void meter_unit(const machine *chip, uint32_t index, const uint32_t *fired, size_t count);

/* Adds the step's time, once every shard is done. */
void meter_step(const machine *chip);

#endif
