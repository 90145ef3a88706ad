#include <string.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/decode.h"
#include "run/bank.h"
#include "run/loader.h"

typedef struct bank_users {
    loader *load;
    uint32_t *bank_of;     /* by core */
    uint32_t *first_user;  /* by bank: a core */
    list_demand **demands; /* by bank, then by word */
} bank_users;

/* Orders cores by all that decoding depends on. */
static int compare_contents(const loader *load, uint32_t left, uint32_t right)
{
    const spk_core *a = load->cores[left], *b = load->cores[right];
    const uint32_t sizes[2][4] = {{a->word_count, a->format_count, a->delay_bits, load->pair_bits[left]},
                                  {b->word_count, b->format_count, b->delay_bits, load->pair_bits[right]}};
    int order = memcmp(sizes[0], sizes[1], sizeof sizes[0]);
    if (order == 0 && a->format_count)
        order = memcmp(a->formats, b->formats, a->format_count * sizeof *a->formats);
    if (order == 0 && a->word_count)
        order = memcmp(a->memory, b->memory, a->word_count * sizeof *a->memory);
    return order;
}

static int compare_cores(const void *left, const void *right, void *load)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = compare_contents(load, a, b);
    return order ? order : (a > b) - (a < b);
}

static bool add_bank(bank_users *wires, uint32_t core, spk_error *err)
{
    machine *chip = wires->load->chip;
    uint32_t index = chip->bank_count++, words = wires->load->cores[core]->word_count;
    bank *added = &chip->banks[index];
    wires->first_user[index] = core;
    wires->demands[index] = POOL_NEW(&wires->load->scratch, list_demand, words);
    added->places = POOL_NEW(&added->memory, list_place, words);
    return (wires->demands[index] && added->places) || fail_memory(err);
}

static bool find_banks(bank_users *wires, spk_error *err)
{
    loader *load = wires->load;
    machine *chip = load->chip;
    uint32_t *order = POOL_NEW(&load->scratch, uint32_t, chip->core_count);
    if (!order)
        return fail_memory(err);
    for (uint32_t c = 0; c < chip->core_count; c++)
        order[c] = c;
    qsort_r(order, chip->core_count, sizeof *order, compare_cores, load);
    for (uint32_t i = 0; i < chip->core_count; i++) {
        bool known = i > 0 && compare_contents(load, order[i - 1], order[i]) == 0;
        if (!known && !add_bank(wires, order[i], err))
            return false;
        wires->bank_of[order[i]] = chip->bank_count - 1;
    }
    return true;
}

static bool make_route(const bank_users *wires, const spk_core *from, const spk_output_axon *axon,
                       route *made, spk_error *err)
{
    const machine *chip = wires->load->chip;
    uint32_t target;
    if (!find_target(wires->load, axon, &target, err))
        return false;
    const spk_core *core = wires->load->cores[target];
    const spk_input_axon *far = &core->input_axons[axon->axon];
    /* A ptr past the memory is refused if a neuron uses it. */
    *made = (route){.places = chip->banks[wires->bank_of[target]].places + MIN(far->ptr, core->word_count),
                    .target = target << BASE_BITS | far->base >> wires->load->pair_bits[target],
                    .length = far->length,
                    .shard = (uint8_t)chip->units[target].shard,
                    .tile = tile_reached(wires->load, from, axon)};
    return true;
}

static bool demand_list(bank_users *wires, const spk_output_axon *axon, const route *way, uint32_t atom,
                        spk_error *err)
{
    uint32_t target = way->target >> BASE_BITS;
    const spk_core *core = wires->load->cores[target];
    const spk_input_axon *far = &core->input_axons[axon->axon];
    uint32_t word = list_word(far, atom);
    if (!has_list(core, far, atom))
        return fail_no_list(axon, atom, err);
    list_demand *demand = &wires->demands[wires->bank_of[target]][word];
    *demand = (list_demand){.length = demand->used ? MIN(demand->length, far->length) : far->length,
                            .base = MAX(demand->base, far->base),
                            .used = true};
    return true;
}

static bool wire_unit(bank_users *wires, uint32_t index, spk_error *err)
{
    machine *chip = wires->load->chip;
    const spk_core *core = wires->load->cores[index];
    route *routes = chip->units[index].routes = POOL_NEW(&chip->memory, route, core->output_axon_count);
    if (!routes)
        return fail_memory(err);
    for (uint32_t a = 0; a < core->output_axon_count; a++)
        if (!make_route(wires, core, &core->output_axons[a], &routes[a], err))
            return fail_within(err, "output_axons[%u]: ", a);

    size_t *traffic = chip->traffic + (size_t)chip->units[index].shard * chip->shard_count;
    for (uint32_t n = 0; n < core->neuron_count; n++) {
        const spk_neuron *neuron = &core->neurons[n];
        for (uint32_t a = neuron->first_axon; a < neuron->first_axon + neuron->axon_count; a++) {
            if (!demand_list(wires, &core->output_axons[a], &routes[a], neuron->atom, err))
                return fail_within(err, "neurons[%u]: ", n);
            traffic[routes[a].shard]++;
        }
    }
    return true;
}

static bool decode_one_bank(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    const bank_users *wires = context;
    const loader *load = wires->load;
    uint32_t user = wires->first_user[index];
    const spk_core *core = load->cores[user];
    return bank_decode(&load->chip->banks[index], core, load->pair_bits[user], wires->demands[index], err) ||
           fail_in_unit(core, err);
}

/* A row is emptied before the next messages come, so delays up to d need d + 1 rows. */
static bool make_dendrites(const bank_users *wires, spk_error *err)
{
    machine *chip = wires->load->chip;
    chip->dendrites = POOL_NEW(&chip->memory, dendrites, chip->core_count);
    if (!chip->dendrites)
        return fail_memory(err);
    for (uint32_t c = 0; c < chip->core_count; c++) {
        const bank *lists = &chip->banks[wires->bank_of[c]];
        uint32_t row = ring_lanes(wires->load->cores[c], wires->load->pair_bits[c]);
        chip->dendrites[c] = (dendrites){.lists = lists->lists.items,
                                         .ring_mask = (row << bit_width(lists->max_delay)) - 1,
                                         .row_bits = (uint8_t)bit_width(row - 1),
                                         .max_delay = lists->max_delay};
    }
    return true;
}

bool load_wiring(loader *load, spk_error *err)
{
    machine *chip = load->chip;
    bank_users wires = {.load = load,
                        .bank_of = POOL_NEW(&load->scratch, uint32_t, chip->core_count),
                        .first_user = POOL_NEW(&load->scratch, uint32_t, chip->core_count),
                        .demands = POOL_NEW(&load->scratch, list_demand *, chip->core_count)};
    chip->traffic = POOL_NEW(&chip->memory, size_t, chip->shard_count * chip->shard_count);
    chip->banks = POOL_NEW(&chip->memory, bank, chip->core_count);
    if (load->scratch.failed || chip->memory.failed)
        return fail_memory(err);
    if (!find_banks(&wires, err))
        return false;
    for (uint32_t u = 0; u < chip->unit_count; u++) {
        if (!job_report(load->job, "connect", u, chip->unit_count, err))
            return false;
        if (!wire_unit(&wires, u, err))
            return fail_in_unit(load->cores[u], err);
    }
    return job_for_each(load->job, "decode", chip->bank_count, decode_one_bank, &wires, err) &&
           make_dendrites(&wires, err);
}
