#include "run/axon_reader.h"

#include "base/error.h"
#include "base/numbers.h"
#include "image/image.h"

enum { PREFETCH_DISTANCE = 12 };

bool axon_reader_start(axon_reader *self, const loader *load, uint32_t unit_index, spk_error *err)
{
    const spk_core *from = self->from = load->cores[unit_index];
    self->slots = load->chip->direct->slots;
    if (!VEC_RESERVE(&self->memory, &self->destinations, from->output_axon_count))
        return fail_memory(err);
    for (uint32_t a = 0; a < from->output_axon_count; a++) {
        const spk_output_axon *axon = &from->output_axons[a],
                              *coming = axon + MIN(PREFETCH_DISTANCE, from->output_axon_count - 1 - a);
        __builtin_prefetch(
            &load->cores[image_core_at(load->image, coming->chip, coming->core)]->input_axons[coming->axon]);
        uint32_t target;
        if (!find_target(load, axon, &target, err))
            return fail_within(err, "output_axons[%u]: ", a) || fail_in_unit(from, err);
        const unit *home = &load->chip->units[target];
        self->destinations.items[a] = (destination){.core = load->cores[target],
                                                    .axon = load->cores[target]->input_axons[axon->axon],
                                                    .index = target,
                                                    .first_slot = home->first_group * LANES,
                                                    .lanes = home->groups * LANES,
                                                    .pair_bits = load->pair_bits[target],
                                                    .shard = (uint8_t)home->shard,
                                                    .tile = tile_reached(load, from, axon)};
    }
    return true;
}

static bool read_list(axon_reader *self, uint32_t n, uint32_t a, spk_error *err)
{
    const destination *to = &self->destinations.items[a];
    const uint32_t atom = self->from->neurons[n].atom, word = list_word(&to->axon, atom);
    if (!has_list(to->core, &to->axon, atom))
        return fail_no_list(&self->from->output_axons[a], atom, err) ||
               fail_within(err, "neurons[%u]: ", n) || fail_in_unit(self->from, err);
    return (decode_list(to->core, word, to->axon.length, &self->list, err) &&
            (check_list_reach(to->core, self->list.reach, to->axon.base, err) ||
             fail_within(err, "word %u: ", word))) ||
           fail_in_unit(to->core, err);
}

bool axon_reader_add_list(axon_reader *self, uint32_t n, uint32_t a, direct_synapses *synapses,
                          spk_error *err)
{
    if (!read_list(self, n, a, err))
        return false;
    if (!VEC_RESERVE(&self->memory, synapses, self->list.count))
        return fail_memory(err);
    const destination to = self->destinations.items[a];
    direct_synapse *next = synapses->items + synapses->count;
    uint32_t last_cell = self->last_cell;
    for (const decoded_synapse *in = self->list.synapses, *end = in + self->list.count; in != end; in++) {
        const uint32_t compartment = in->compartment + to.axon.base, lane = compartment >> to.pair_bits;
        const uint32_t cell = in->delay * self->slots + to.first_slot + lane;
        const uint32_t counts = (in->weight != 0) & (lane < to.lanes) & !(compartment & to.pair_bits);
        last_cell = MAX(last_cell, cell & -counts);
        *next = (direct_synapse){cell, in->weight};
        next += counts;
    }
    self->last_cell = last_cell;
    synapses->count = (size_t)(next - synapses->items);
    return true;
}
