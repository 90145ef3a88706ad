/* One shard's part of a time step. */
#include <string.h>

#include <synpack/chip.h>

#include "base/numbers.h"
#include "run/kernels.h"
#include "run/meter.h"

/* Where a shard's spikes and messages go next. */
typedef struct output {
    uint32_t *fired;
    message *posted[MAX_SHARDS];
} output;

enum { MAX_GROUPS = SPK_MAX_COMPARTMENTS / LANES };

static void send_spike(const sender *neuron, const route *routes, output *out)
{
    *out->fired++ = neuron->id;
    const uint32_t atom = neuron->atom;
    const route *way = routes + neuron->first_route;
    for (const route *end = way + neuron->route_count; way != end; way++)
        *out->posted[way->shard]++ = message_on(way, atom);
}

/* Copying whole batches saves a branch that is hard to predict. The next spike overwrites the excess. */
static void send_fused_spike(machine *chip, const sender *neuron, const message *messages, output *out)
{
    *out->fired++ = neuron->id;
    if (neuron->row)
        chip->sent_rows[chip->sent_row_count++] = &chip->rows[neuron->row - 1];
    for (uint32_t i = 0; i < neuron->route_count; i += MESSAGE_BATCH)
        memcpy(out->posted[0] + i, messages + neuron->first_route + i, MESSAGE_BATCH * sizeof *messages);
    out->posted[0] += neuron->route_count;
}

static void note_wraps(shard *part, const sender *senders, const uint32_t wrapped[WRAP_KINDS])
{
    for (uint32_t lanes = wrapped[INPUT_WRAP] | wrapped[CURRENT_WRAP]; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        uint32_t kind = wrapped[INPUT_WRAP] >> lane & 1 ? INPUT_WRAP : CURRENT_WRAP;
        part->wrap_count++;
        part->first_wrap = MIN(part->first_wrap, senders[lane].id * WRAP_KINDS + kind);
    }
}

static void move_sums(uint16_t *restrict to, uint16_t *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += from[i];
        from[i] = 0;
    }
}

static void update_core(machine *chip, uint32_t index, uint32_t *fired)
{
    const unit *self = &chip->units[index];
    const dendrites *core = &chip->dendrites[index];
    lane_state *state = chip->state + self->first_group;
    const lane_parameters *const *parameters = chip->parameters + self->first_group;
    uint32_t row = chip->step << core->row_bits & core->ring_mask;
    if (self->takes_rows)
        move_sums((uint16_t *)core->ring + row, chip->row_sums + (size_t)self->first_group * LANES,
                  (size_t)self->groups * LANES);
    if (!core->watched) {
        chip->kernels->update(state, parameters, (uint16_t *)core->ring + row, self->groups, fired);
        return;
    }
    uint32_t wrapped[MAX_GROUPS][WRAP_KINDS];
    chip->kernels->update_watched(state, parameters, (uint32_t *)core->ring + row, self->groups, fired,
                                  wrapped);
    for (uint32_t g = 0; g < self->groups; g++)
        note_wraps(&chip->shards[self->shard], chip->senders + (size_t)(self->first_group + g) * LANES,
                   wrapped[g]);
}

static void run_unit(machine *chip, uint32_t index, output *out)
{
    const unit *self = &chip->units[index];
    const bool is_core = index < chip->core_count;
    uint32_t fired[MAX_GROUPS];
    if (is_core)
        update_core(chip, index, fired);
    uint32_t *injected = chip->injected + self->first_group;
    uint32_t *counts = chip->spike_counts + (size_t)self->first_group * LANES;
    const sender *senders = chip->senders + (size_t)self->first_group * LANES;
    const route *routes = self->routes;
    const message *messages = self->messages;
    const uint32_t *first_fired = out->fired;
    for (uint32_t g = 0, groups = self->groups; g < groups; g++, senders += LANES, counts += LANES) {
        uint32_t spikes = injected[g] | (is_core ? fired[g] : 0);
        injected[g] = 0;
        for (; spikes; spikes &= spikes - 1) {
            int lane = __builtin_ctz(spikes);
            counts[lane]++;
            if (messages)
                send_fused_spike(chip, &senders[lane], messages, out);
            else
                send_spike(&senders[lane], routes, out);
        }
    }
    if (chip->meter && out->fired != first_fired)
        meter_unit(chip, index, first_fired, (size_t)(out->fired - first_fired));
}

static void run_units(machine *chip, uint32_t index, uint32_t first_unit)
{
    shard *self = &chip->shards[index];
    mailbox *outboxes = self->outboxes[chip->step % 2];
    output out;
    out.fired = self->fired;
    for (uint32_t s = 0; s < chip->shard_count; s++)
        out.posted[s] = outboxes[s].messages;

    self->first_wrap = NO_WRAP;
    for (uint32_t u = 0; u < self->unit_count; u++)
        if (self->units[u] >= first_unit)
            run_unit(chip, self->units[u], &out);

    self->fired_count = (uint32_t)(out.fired - self->fired);
    self->message_count = 0;
    for (uint32_t s = 0; s < chip->shard_count; s++) {
        outboxes[s].count = (size_t)(out.posted[s] - outboxes[s].messages);
        self->message_count += outboxes[s].count;
    }
}

void machine_run_shard(machine *chip, uint32_t index)
{
    for (uint32_t s = 0; s < chip->shard_count; s++) {
        const mailbox *inbox = &chip->shards[s].outboxes[1 - chip->step % 2][index];
        chip->kernels->deliver(chip->dendrites, inbox->messages, inbox->count, chip->step);
    }
    if (chip->sent_row_count) {
        chip->kernels->add_rows(chip->row_sums, chip->sent_rows, chip->sent_row_count, chip->narrow_rows);
        chip->sent_row_count = 0;
    }
    run_units(chip, index, 0);
}

void machine_send_ahead(machine *chip)
{
    for (uint32_t s = 0; s < chip->shard_count; s++)
        run_units(chip, s, chip->core_count);
    chip->step++;
}
