/* One shard's work in a time step. */
#include <string.h>

#include <synpack/chip.h>

#include "base/numbers.h"
#include "run/direct.h"
#include "run/inner_loops.h"
#include "run/meter.h"

/* Where a shard's spikes and messages go next. */
typedef struct output {
    uint32_t *fired;
    message *posted[MAX_SHARDS];
} output;

enum { MAX_GROUPS = MOST_COMPARTMENTS / LANES };

static void send_spike(const slot_sender *neuron, const route *routes, output *out)
{
    *out->fired++ = neuron->id;
    const uint32_t atom = neuron->atom;
    const route *way = routes + neuron->first_route;
    for (const route *end = way + neuron->route_count; way != end; way++)
        *out->posted[way->shard]++ = message_on(way, atom);
}

static void note_wraps(shard *own_shard, const slot_sender *senders, const uint32_t wrapped[WRAP_KINDS])
{
    for (uint32_t lanes = wrapped[INPUT_WRAP] | wrapped[CURRENT_WRAP]; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        uint32_t kind = wrapped[INPUT_WRAP] >> lane & 1 ? INPUT_WRAP : CURRENT_WRAP;
        own_shard->wrap_count++;
        own_shard->first_wrap = MIN(own_shard->first_wrap, senders[lane].id * WRAP_KINDS + kind);
    }
}

/* The step whose row comes first in the rings. */
static uint32_t ring_step(const machine *chip)
{
    return chip->fusion ? 0 : chip->step;
}

static void move_rows_up(const dendrites *core, uint32_t groups)
{
    const size_t size = sum_size(core) << core->row_bits, used = (size_t)groups * LANES * sum_size(core);
    char *last = (char *)core->ring + core->max_delay * size;
    for (char *sums = core->ring; sums < last; sums += size)
        memcpy(sums, sums + size, used);
    memset(last, 0, used);
}

/* Adds what Poisson sources bring to a core that also gets messages. */
static void take_direct_input(const machine *chip, const unit *self, uint32_t *sums)
{
    uint32_t *further = direct_input(chip, self->first_group);
    for (size_t lane = 0, lanes = (size_t)self->groups * LANES; lane < lanes; lane++) {
        sums[lane] += further[lane];
        further[lane] = 0;
    }
}

static void update_and_note_wraps(machine *chip, shard *own_shard, uint32_t first, uint32_t groups,
                                  uint32_t *input, uint32_t *fired)
{
    uint32_t wrapped[MAX_GROUPS][WRAP_KINDS];
    chip->loops->update_watched(chip->state + first, chip->parameters + first, input, groups, fired, wrapped);
    for (uint32_t g = 0; g < groups; g++)
        note_wraps(own_shard, chip->senders + (size_t)(first + g) * LANES, wrapped[g]);
}

static void update_core(machine *chip, uint32_t index, uint32_t *fired)
{
    const unit *self = &chip->units[index];
    const dendrites *core = &chip->dendrites[index];
    uint32_t first = ring_step(chip) << core->row_bits & core->ring_mask;
    if (!core->watched) {
        chip->loops->update(chip->state + self->first_group, chip->parameters + self->first_group,
                            (uint16_t *)core->ring + first, self->groups, fired);
        return;
    }
    uint32_t *sums = (uint32_t *)core->ring + first;
    if (chip->direct && chip->direct->reached[index])
        take_direct_input(chip, self, sums);
    update_and_note_wraps(chip, &chip->shards[self->shard], self->first_group, self->groups, sums, fired);
}

/* Takes the fused neurons' spikes out of the masks. */
static void send_fused_spikes(machine *chip, const unit *self, uint32_t *fired, output *out)
{
    uint32_t *first = chip->fused_spikes.slots + chip->fused_spikes.count;
    const uint32_t *end = chip->loops->take_slots(fired, chip->fusion->fused + self->first_group,
                                                  self->groups, self->first_group * LANES, first);
    chip->fused_spikes.count += (size_t)(end - first);
    for (const uint32_t *slot = first; slot < end; slot++)
        chip->spike_counts[*slot]++;
    for (const uint32_t *slot = first; chip->meter && slot < end; slot++)
        *out->fired++ = chip->senders[*slot].id;
}

static void run_unit(machine *chip, uint32_t index, output *out)
{
    const unit *self = &chip->units[index];
    const bool is_core = index < chip->core_count;
    uint32_t *spikes = chip->injected + self->first_group;
    if (is_core) {
        uint32_t fired[MAX_GROUPS];
        update_core(chip, index, fired);
        for (uint32_t g = 0, groups = self->groups; g < groups; g++)
            spikes[g] |= fired[g];
    }
    const uint32_t *first_fired = out->fired;
    if (chip->fusion) {
        if (is_core && chip->dendrites[index].max_delay)
            move_rows_up(&chip->dendrites[index], self->groups);
        send_fused_spikes(chip, self, spikes, out);
    }
    uint32_t *counts = chip->spike_counts + (size_t)self->first_group * LANES;
    const slot_sender *senders = chip->senders + (size_t)self->first_group * LANES;
    const route *routes = self->routes;
    for (uint32_t g = 0, groups = self->groups; g < groups; g++, senders += LANES, counts += LANES) {
        for (uint32_t left = spikes[g]; left; left &= left - 1) {
            int lane = __builtin_ctz(left);
            counts[lane]++;
            send_spike(&senders[lane], routes, out);
        }
        spikes[g] = 0;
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

/* Without messages, it does not matter where one core ends and the next begins. */
static void run_groups(machine *chip, shard *self)
{
    self->first_wrap = NO_WRAP;
    for (uint32_t first = self->first_group; first < self->first_host_group; first += MAX_GROUPS) {
        uint32_t fired[MAX_GROUPS], groups = MIN(MAX_GROUPS, self->first_host_group - first);
        update_and_note_wraps(chip, self, first, groups, direct_input(chip, first), fired);
        for (uint32_t g = 0; g < groups; g++)
            chip->injected[first + g] |= fired[g];
    }
    uint32_t *next = self->fired;
    for (uint32_t g = self->first_group, end = self->end_group; g < end; g++) {
        for (uint32_t left = chip->injected[g]; left; left &= left - 1)
            *next++ = g * LANES + (uint32_t)__builtin_ctz(left);
        chip->injected[g] = 0;
    }
    self->fired_count = (uint32_t)(next - self->fired);
    for (uint32_t *spike = self->fired; spike < next;
         spike++) { /* apart, so that their memory is fetched at once */
        chip->spike_counts[*spike]++;
        *spike = chip->senders[*spike].id;
    }
}

void machine_run_shard(machine *chip, uint32_t index)
{
    for (uint32_t s = 0; s < chip->shard_count; s++) {
        const mailbox *inbox = &chip->shards[s].outboxes[1 - chip->step % 2][index];
        chip->loops->deliver(chip->dendrites, inbox->messages, inbox->count, ring_step(chip));
    }
    if (chip->fused_spikes.count) {
        chip->loops->add_fused(chip->fusion, &chip->fused_spikes, chip->rings);
        chip->fused_spikes.count = 0;
    }
    if (chip->direct)
        direct_deliver(chip, index);
    if (chip->direct && chip->direct->for_all)
        run_groups(chip, &chip->shards[index]);
    else
        run_units(chip, index, 0);
    if (chip->direct)
        direct_send(chip, index);
}

void machine_send_ahead(machine *chip)
{
    for (uint32_t s = 0; s < chip->shard_count; s++)
        run_units(chip, s, chip->core_count);
    chip->step++;
}
