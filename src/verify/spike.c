#include "verify/spike.h"

#include <inttypes.h>

#include "chip/names.h"

enum { EMPTY, RECEIVING, SPIKING };

resident_core *resident_load(const spk_image *image, uint32_t index, spk_error *err)
{
    resident_core *core = calloc(1, sizeof *core + image->summary.chip->capacity[SPK_COMPARTMENTS]);
    if (!core)
        return (void)fail_memory(err), NULL;
    const spk_core *tables = core->tables = spk_image_load_core(image, index, err);
    if (!tables) {
        free(core);
        return NULL;
    }
    for (const spk_neuron *neuron = tables->neurons; neuron < tables->neurons + tables->neuron_count;
         neuron++) {
        core->roles[neuron->compartment] = RECEIVING;
        if (tables->profiles[neuron->profile].soft_reset)
            core->roles[neuron->compartment + 1] = SPIKING;
    }
    return core;
}

void resident_free(resident_core *core)
{
    if (core)
        spk_core_free(core->tables);
    free(core);
}

static bool deliver_list(follower *own, const resident_core *target, const account *opened,
                         const cached_list *list, uint32_t base, spk_error *err)
{
    const account core = *opened; /* a copy, which the cells cannot alias */
    const decoded_synapse *first = cached_synapses(&own->lists, list), *end = first + list->count;
    int64_t change = 0;
    uint32_t misled = 0;
    for (const decoded_synapse *synapse = first; synapse < end; synapse++) {
        uint32_t compartment = base + synapse->compartment;
        if (target->roles[compartment] == RECEIVING)
            change += add_to_cell(&core.cells[cell_of(&core, compartment, synapse->delay)], synapse->weight);
        else if (target->roles[compartment] == SPIKING && synapse->weight && !misled)
            misled = compartment;
    }
    own->books.unsettled += change;
    return !misled ||
           fail_mismatch(err, "a weight reaches compartment %u, the spiking half of a soft-reset pair",
                         misled);
}

static bool check_route(const spk_output_axon *axon, const spk_input_axon *input, spk_axon_type type,
                        uint32_t atom, spk_error *err)
{
    uint32_t atoms = axon_atoms(type);
    if (axon->type != type)
        return fail_mismatch(err, "a %s axon, but the neuron's first is %s", axon_type_name(axon->type),
                             axon_type_name(type));
    if (input->type != type)
        return fail_mismatch(err, "a %s axon meets a %s one", axon_type_name(type),
                             axon_type_name(input->type));
    return atom < atoms || fail_mismatch(err, "atom %u is over a %s axon's limit of %u", atom,
                                         axon_type_name(type), atoms - 1);
}

static bool follow_axon(follower *own, const spk_output_axon *axon, spk_axon_type type, uint32_t atom,
                        spk_error *err)
{
    uint32_t index = image_core_at(own->check->image, axon->chip, axon->core);
    const resident_core *target = own->residents[index];
    const spk_core *tables = target->tables;
    const spk_input_axon *input = &tables->input_axons[axon->axon];
    const account *opened = ledger_open(&own->books, index, tables);
    if (!opened)
        return fail_memory(err);
    const cached_list *list = NULL;
    if (check_route(axon, input, type, atom, err))
        list = cache_decode(&own->lists, index, tables, list_word(input, atom), input->length, err);
    if (list && check_list_reach(tables, list->reach, input->base, err) &&
        deliver_list(own, target, opened, list, input->base, err))
        return true;
    if (err)
        err->status = SPK_MISMATCH;
    return fail_within(err, ", through input axon %u of core %u:%u: ", axon->axon, axon->chip, axon->core);
}

static bool fail_imbalance(follower *own, const spk_neuron *neuron, posting difference, spk_error *err)
{
    const verifier *check = own->check;
    int64_t wanted = ledger_expected_at(&own->books, check, check->network_index[neuron->population],
                                        neuron->neuron, difference);
    uint32_t target = 0;
    while (check->homes[target] != difference.home)
        target++;
    const spk_core_info *core = &check->image->blocks[home_core(difference.home)].info;
    error_set(err, SPK_MISMATCH,
              "core %u:%u, delay %u: the image delivers weight %" PRId64 ", the network %" PRId64, core->chip,
              core->core, difference.delay, wanted + difference.weight, wanted);
    fail_at_neuron(check, target, " on ", err);
    return fail_within(err, " to ");
}

bool verify_spike(follower *own, const spk_core *sender, const spk_neuron *neuron, spk_error *err)
{
    const verifier *check = own->check;
    const spk_output_axon *axons = sender->output_axons + neuron->first_axon;
    bool same = true;
    for (uint32_t i = 0; same && i < neuron->axon_count; i++)
        same = follow_axon(own, &axons[i], axons[0].type, neuron->atom, err);
    ledger_expect(&own->books, check, check->network_index[neuron->population], neuron->neuron);
    posting difference = ledger_close(&own->books);
    if (same && difference.weight)
        same = fail_imbalance(own, neuron, difference, err);
    if (own->books.memory.failed)
        return fail_memory(err);
    return same || fail_at_neuron(check, population_of(check, neuron)->first + neuron->neuron, "", err);
}
