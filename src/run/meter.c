#include "run/meter.h"

#include <string.h>

#include "base/numbers.h"

meter *meter_create(machine *chip, const spk_image *image)
{
    meter *made = machine_alloc(chip, 1, sizeof *made);
    if (!made)
        return NULL;
    made->chip = spk_image_summary(image)->chip;
    made->units = POOL_NEW(&chip->memory, const spk_core_info *, chip->unit_count);
    for (uint32_t c = 0; made->units && c < chip->unit_count; c++)
        made->units[c] = spk_image_core_info(image, c);
    made->sent = machine_alloc(chip, chip->unit_count, sizeof *made->sent);
    for (uint32_t u = 0; made->sent && u < chip->unit_count; u++)
        made->sent[u].to_tile = machine_alloc(chip, chip_tiles(made->chip), sizeof(uint32_t));
    for (uint32_t s = 0; s < chip->shard_count; s++)
        made->received[s] = machine_alloc(chip, chip->core_count, sizeof(core_arrivals));
    return chip->memory.failed ? NULL : made;
}

void meter_unit(const machine *chip, uint32_t index, const uint32_t *fired, size_t count)
{
    const unit *self = &chip->units[index];
    core_arrivals *received = chip->meter->received[self->shard];
    departures *sent = &chip->meter->sent[index];
    uint64_t messages = 0;
    for (size_t i = 0; i < count; i++) {
        const slot_sender neuron = chip->senders[chip->slots[fired[i]]];
        const route *way = self->routes + neuron.first_route;
        for (const route *end = way + neuron.route_count; way != end; way++) {
            core_arrivals *far = &received[way->target >> BASE_BITS];
            *far =
                (core_arrivals){far->messages + 1, far->synapses + list_of_atom(way, neuron.atom).synapses};
            sent->to_tile[way->tile]++;
        }
        messages += neuron.route_count;
    }
    sent->spikes = count;
    sent->messages = messages;
}

static double take_core_ns(const machine *chip, uint32_t core)
{
    const meter *self = chip->meter;
    core_arrivals sum = {0};
    for (uint32_t s = 0; s < chip->shard_count; s++) {
        sum.messages += self->received[s][core].messages;
        sum.synapses += self->received[s][core].synapses;
        self->received[s][core] = (core_arrivals){0};
    }
    const departures *sent = &self->sent[core];
    return MAX(sending_cost(&self->chip->ns, self->units[core]->neuron_count, (double)sent->spikes,
                            (double)sent->messages),
               receiving_cost(&self->chip->ns, (double)sum.messages, (double)sum.synapses));
}

/* The longer of `ns` and the busiest link of the chip that has these cores. */
static double with_links(const meter *self, uint32_t first, uint32_t end, double ns)
{
    /* Mostly even one link that carried every message would be done before the busiest core. */
    uint64_t messages = 0;
    for (uint32_t c = first; c < end; c++)
        messages += self->sent[c].messages;
    if ((double)messages * MAX(self->chip->ns.hop_x, self->chip->ns.hop_y) <= ns)
        return ns;
    const uint32_t tiles = chip_tiles(self->chip);
    tile_links links[MOST_CHIP_CORES];
    memset(links, 0, tiles * sizeof *links);
    for (uint32_t c = first; c < end; c++) {
        if (!self->sent[c].messages)
            continue;
        double to_tile[MOST_CHIP_CORES];
        for (uint32_t tile = 0; tile < tiles; tile++)
            to_tile[tile] = self->sent[c].to_tile[tile];
        links_add(self->chip, links, tile_of(self->chip, self->units[c]->core), to_tile);
    }
    double link_ns = links_longest_ns(self->chip, links);
    return MAX(ns, link_ns);
}

void meter_step(const machine *chip)
{
    meter *self = chip->meter;
    double ns = 0;
    for (uint32_t c = 0; c < chip->core_count; c++) {
        double own = take_core_ns(chip, c);
        ns = MAX(ns, own);
    }
    for (uint32_t first = 0, end = 1; first < chip->core_count; end++) {
        if (end < chip->core_count && self->units[end]->chip == self->units[first]->chip)
            continue;
        ns = with_links(self, first, end, ns);
        first = end;
    }
    for (departures *sent = self->sent; sent < self->sent + chip->unit_count; sent++) {
        if (sent->spikes)
            memset(sent->to_tile, 0, chip_tiles(self->chip) * sizeof *sent->to_tile);
        sent->spikes = sent->messages = 0;
    }
    self->total_ps += (uint64_t)((self->chip->ns.barrier + ns) * PS_PER_NS + 0.5);
}
