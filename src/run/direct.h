/* Spikes that reach their synapses without messages.
 *
 * Where a network is spread over many cores, a message brings only a few synapses, and costs several times as
 * much as they do. So all synapses of a sender are joined into one row, which adds to one ring for all cores.
 * Poisson sources always go this way, since they send any number of spikes in a step. */
#ifndef RUN_DIRECT_H
#define RUN_DIRECT_H

#include "run/direct_row.h"
#include "run/footprint.h"
#include "run/machine.h"

/* It keeps the cells of the ring within 31 bits. */
enum { MOST_DIRECT_SLOTS = INT32_MAX >> MAX_DELAY_BITS };

/* A source that spikes in most steps is not worth a test of whether it does. Its synapses
 * add their weight times its count in every step. A strip is those from a range of sources to a range of
 * cells, one to one. */
typedef struct strip {
    uint32_t source, cell, length, core; /* the source is an id */
    uint16_t messages,
        synapses; /* what the chip handles for each; only the first synapse of a list has them */
} strip;

typedef struct strip_list {
    VEC(strip) strips;
    VEC(int32_t) weights; /* of them all */
} strip_list;

/* Who sent a spike in a step, as ids. One that sent several stands as often. */
typedef struct sender_list {
    alignas(CACHE_LINE) uint32_t *ids;
    size_t count;
} sender_list;

/* The pointers are NULL for a neuron without a row. */
typedef struct direct_sender {
    const uint32_t *row;        /* the end of each shard's slice in bytes, and then the slices */
    const footprint *footprint; /* which ends where the row starts */
    uint32_t unit;
} direct_sender;

typedef struct direct {
    bool for_all; /* otherwise only for Poisson sources */
    uint32_t *ring;
    uint32_t slots, rows;
    direct_sender *senders; /* by id */
    footprint_shape shape;
    bool *reached;      /* by core: by a Poisson source */
    strip_list *steady; /* by the target's shard */
    size_t steady_count;
    double row_length;    /* the mean */
    sender_list *sent[2]; /* for even and odd steps: by shard, and then that of the Poisson sources */
} direct;

/* Whether the image's messages bring so few synapses that all spikes had better do without them. */
bool direct_suits(const machine *chip, const spk_summary *summary);

/* The row of the ring that arrives in the machine's next step, from this group on. */
static inline uint32_t *direct_input(const machine *chip, uint32_t group)
{
    const direct *self = chip->direct;
    return self->ring + (size_t)(chip->step % self->rows) * self->slots + (size_t)group * LANES;
}

/* Before a shard's cores are updated: adds the rows of the spikes of the step before. */
void direct_deliver(const machine *chip, uint32_t shard_index);
/* After that: adds what steady sources send in this step, keeps the shard's own spikes, and meters both. */
void direct_send(const machine *chip, uint32_t shard_index);

/* Counts the spikes in the meter, under this shard. */
void direct_meter(const machine *chip, const sender_list *spikes, uint32_t shard_index);

/* About how many synapses the next step adds. */
size_t direct_work(const machine *chip);
void direct_reset(const machine *chip);

#endif
