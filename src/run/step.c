/* One shard's part of a time step. */
#include <synpack/chip.h>

#include "run/kernels.h"

/* Where a shard's spikes and messages go next. */
typedef struct output {
    uint32_t *fired;
    message *posted[MAX_SHARDS];
} output;

static void send_spike(sender *neuron, const route *routes, output *out)
{
    neuron->spike_count++;
    *out->fired++ = neuron->id;
    const uint32_t atom = neuron->atom;
    const route *way = routes + neuron->first_route;
    for (const route *end = way + neuron->route_count; way != end; way++)
        *out->posted[way->shard]++ = (message){way->starts[atom * way->length], way->target};
}

static void run_unit(machine *chip, uint32_t index, output *out)
{
    const unit *self = &chip->units[index];
    uint32_t fired[SPK_MAX_COMPARTMENTS / LANES];
    if (self->parameters) {
        const dendrites *core = &chip->dendrites[index];
        uint16_t *input = core->ring + (chip->step << core->row_bits & core->ring_mask);
        chip->kernels->update(chip->state + self->first_group, self->parameters, input, self->groups, fired);
    }
    uint32_t *injected = chip->injected + self->first_group;
    sender *senders = chip->senders + (size_t)self->first_group * LANES;
    for (uint32_t g = 0; g < self->groups; g++, senders += LANES) {
        uint32_t spikes = injected[g] | (self->parameters ? fired[g] : 0);
        injected[g] = 0;
        for (; spikes; spikes &= spikes - 1)
            send_spike(&senders[__builtin_ctz(spikes)], self->routes, out);
    }
}

void machine_run_shard(machine *chip, uint32_t index)
{
    shard *self = &chip->shards[index];
    mailbox *outboxes = self->outboxes[chip->step % 2];
    output out;
    out.fired = self->fired;
    for (uint32_t s = 0; s < chip->shard_count; s++) {
        const mailbox *inbox = &chip->shards[s].outboxes[1 - chip->step % 2][index];
        chip->kernels->deliver(chip->dendrites, inbox->messages, inbox->count, chip->step);
        out.posted[s] = outboxes[s].messages;
    }

    for (uint32_t u = 0; u < self->unit_count; u++)
        run_unit(chip, self->units[u], &out);

    self->fired_count = (uint32_t)(out.fired - self->fired);
    self->message_count = 0;
    for (uint32_t s = 0; s < chip->shard_count; s++) {
        outboxes[s].count = (size_t)(out.posted[s] - outboxes[s].messages);
        self->message_count += outboxes[s].count;
    }
}
