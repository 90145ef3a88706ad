#include "run/direct.h"

#include <string.h>

#include "base/numbers.h"
#include "base/vectorised.h"
#include "run/meter.h"

enum {
    SHORT_LIST = 8,   /* synapses; a message costs about as much as so many */
    FEW_MESSAGES = 8, /* for each neuron; with fewer, the 32-bit sums cost more than the messages */
    ROWS_AHEAD = 4
};

bool direct_suits(const machine *chip, const spk_summary *summary)
{
    return summary->synapses / SHORT_LIST < summary->messages &&
           summary->messages / FEW_MESSAGES > summary->neurons &&
           (uint64_t)chip->group_count * LANES <= MOST_DIRECT_SLOTS;
}

static shard_slice slice_of(const machine *chip, uint32_t id, uint32_t shard_index)
{
    const uint32_t *ends = chip->direct->senders[id].row;
    if (!ends)
        return (shard_slice){0};
    const char *slices = (const char *)(ends + chip->shard_count);
    return (shard_slice){slices + (shard_index ? ends[shard_index - 1] : 0), slices + ends[shard_index]};
}

/* The ring, turned so that a delay of 0 arrives in this step. */
static turned_ring ring_in(const direct *self, uint32_t step)
{
    return (turned_ring){self->ring, self->rows * self->slots, step % self->rows * self->slots};
}

void direct_deliver(const machine *chip, uint32_t shard_index)
{
    const direct *self = chip->direct;
    const turned_ring ring = ring_in(self, chip->step);
    const sender_list *list = self->sent[1 - chip->step % 2];
    shard_slice own = {0};
    for (const sender_list *end = list + chip->shard_count + 1; list != end; list++) {
        for (size_t i = 0; i < list->count; i++) {
            if (i + ROWS_AHEAD < list->count)
                __builtin_prefetch(self->senders[list->ids[i + ROWS_AHEAD]].row);
            const shard_slice coming = slice_of(chip, list->ids[i], shard_index);
            row_add(ring, own, coming);
            own = coming;
        }
    }
    row_add(ring, own, (shard_slice){0});
}

/* Returns the sum of the counts. */
static inline uint32_t add_products(uint32_t *restrict sums, const uint32_t *restrict counts,
                                    const int32_t *restrict weights, size_t length)
{
    uint32_t spikes = 0;
    for (size_t i = 0; i < length; i++) {
        sums[i] += counts[i] * (uint32_t)weights[i];
        spikes += counts[i];
    }
    return spikes;
}

VECTORISED static void add_strips(const machine *chip, uint32_t shard_index)
{
    const direct *self = chip->direct;
    const turned_ring ring = ring_in(self, chip->step + 1);
    const strip_list *list = &self->steady[shard_index];
    const int32_t *weights = list->weights.items;
    core_arrivals *received = chip->meter->received[shard_index];
    for (const strip *next = list->strips.items, *end = VEC_END(&list->strips); next != end;
         weights += next++->length) {
        const uint32_t spikes =
            add_products(ring_cell(ring, next->cell), chip->drawn + next->source, weights, next->length);
        received[next->core].messages += (uint64_t)spikes * next->messages;
        received[next->core].synapses += (uint64_t)spikes * next->synapses;
    }
}

static void prefetch_footprint(const direct_sender *neuron)
{
    for (const char *line = (const char *)neuron->footprint; line < (const char *)neuron->row;
         line += CACHE_LINE)
        __builtin_prefetch(line);
}

void direct_meter(const machine *chip, const sender_list *spikes, uint32_t shard_index)
{
    const direct *self = chip->direct;
    for (size_t i = 0; i < spikes->count; i++)
        __builtin_prefetch(&self->senders[spikes->ids[i]]);
    for (size_t i = 0, fetched = 0; i < spikes->count; i++) {
        for (; fetched < MIN(i + ROWS_AHEAD, spikes->count); fetched++)
            prefetch_footprint(&self->senders[spikes->ids[fetched]]);
        const direct_sender *neuron = &self->senders[spikes->ids[i]];
        departures *sent = &chip->meter->sent[neuron->unit];
        sent->spikes++;
        if (!neuron->footprint)
            continue;
        sent->messages += neuron->footprint->messages;
        footprint_add(neuron->footprint, self->shape, 1, chip->meter->received[shard_index], sent->to_tile);
    }
}

void direct_send(const machine *chip, uint32_t shard_index)
{
    const direct *self = chip->direct;
    const shard *own_shard = &chip->shards[shard_index];
    add_strips(chip, shard_index);
    sender_list *own = &self->sent[chip->step % 2][shard_index];
    own->count = self->for_all ? own_shard->fired_count : 0;
    memcpy(own->ids, own_shard->fired, own->count * sizeof *own->ids);
    direct_meter(chip, own, shard_index);
}

size_t direct_work(const machine *chip)
{
    const direct *self = chip->direct;
    size_t spikes = 0;
    for (uint32_t s = 0; s <= chip->shard_count; s++)
        spikes += self->sent[1 - chip->step % 2][s].count;
    return self->steady_count + (size_t)((double)spikes * self->row_length);
}

void direct_reset(const machine *chip)
{
    const direct *self = chip->direct;
    memset(self->ring, 0, (size_t)self->rows * self->slots * sizeof *self->ring);
    for (uint32_t s = 0; s <= chip->shard_count; s++)
        self->sent[0][s].count = self->sent[1][s].count = 0;
}
