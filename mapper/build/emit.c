#include "mapper/build/emit.h"

#include <assert.h>

#include "base/error.h"
#include "base/job.h"
#include "chip/decode.h"
#include "chip/tally.h"
#include "mapper/plan/seating.h"
#include "mapper/plan/sequence.h"

/* One worker's tables. */
typedef struct core_scratch {
    resident hosts[HOST_BLOCK_NEURONS];
    spk_neuron neurons[HOST_BLOCK_NEURONS];
    spk_profile profiles[SPK_MAX_PROFILES * SPK_MAX_THRESHOLDS];
    VEC(spk_output_axon) axons; /* in the pool of the worker's outputs */
} core_scratch;

typedef struct emitting {
    const mapping *made;
    pool scratch;
    spk_image *image;
    core_scratch *scratch_tables;
    VEC(uint32_t) by_site;
    VEC(neuron_ref) host_blocks; /* the first neuron of each */
    traffic_tally load;
    uint16_t **synapses_at; /* by design; NULL if no core has it */
} emitting;

static int by_site(const void *left, const void *right, void *sites)
{
    const spk_site *of = sites;
    return compare_sites(&of[*(const uint32_t *)left], &of[*(const uint32_t *)right]);
}

static bool list_cores(emitting *work)
{
    const plan *of = work->made->of;
    if (!VEC_RESERVE(&work->scratch, &work->by_site, of->cores.count))
        return false;
    for (uint32_t core = 0; core < of->cores.count; core++)
        work->by_site.items[work->by_site.count++] = core;
    qsort_r(work->by_site.items, work->by_site.count, sizeof(uint32_t), by_site, work->made->sites);
    for (uint32_t listed = 0; listed < of->shared->wires->node_count; listed++) {
        uint32_t i = of->shared->wires->order.ordered_index[listed];
        const population *pop = plan_node(of, i)->pop;
        for (uint32_t first = 0; pop->host && first < pop->size; first += HOST_BLOCK_NEURONS)
            if (!VEC_PUSH(&work->scratch, &work->host_blocks, (neuron_ref){i, first}))
                return false;
    }
    return true;
}

static bool start_tally(emitting *work)
{
    const mapping *made = work->made;
    uint32_t cores = (uint32_t)work->by_site.count;
    uint32_t chips = cores ? made->sites[work->by_site.items[cores - 1]].chip + 1 : 0;
    work->synapses_at = POOL_NEW(&work->scratch, uint16_t *, made->library.designs.count);
    if (!work->synapses_at || !tally_start(&work->load, made->of->shared->wires->chip, chips, cores,
                                           (uint32_t)work->host_blocks.count, made->of->shared->space_count))
        return false;
    for (uint32_t i = 0; i < cores; i++) {
        uint32_t core = work->by_site.items[i], design = made->of->cores.items[core].design;
        spk_core tables = made->library.designs.items[design].tables;
        uint16_t **counts = &work->synapses_at[design];
        if (!*counts && !(*counts = POOL_NEW(&work->scratch, uint16_t, tables.word_count)))
            return false;
        tally_receiver(&work->load, i, made->sites[core],
                       (tallied_lists){tables.input_axons, *counts, tables.word_count});
    }
    return true;
}

static bool count_design(void *context, size_t design, int worker, spk_error *err)
{
    (void)worker, (void)err;
    const emitting *work = context;
    spk_core tables = work->made->library.designs.items[design].tables;
    if (work->synapses_at[design])
        count_list_synapses(&tables, work->synapses_at[design]);
    return true;
}

/* Fills in the tables that cores and host blocks both have. */
static bool fill_senders(const emitting *work, int worker, const resident *residents, uint32_t count,
                         spk_core *core)
{
    const mapping *made = work->made;
    core_scratch *tables = &work->scratch_tables[worker];
    outputs *out = &made->outs[worker];
    if (!route_neurons(&made->table, residents, count, out) ||
        !VEC_RESERVE(&out->memory, &tables->axons, out->axons.count))
        return false;
    for (size_t i = 0; i < out->axons.count; i++) {
        const planned_axon *axon = &out->axons.items[i];
        spk_site site = made->sites[axon->core];
        tables->axons.items[i] = (spk_output_axon){site.chip, axon->axon, site.core, axon->type};
    }
    for (uint32_t i = 0; i < count; i++) {
        const resident *own = &residents[i];
        axon_range range = out->ranges.items[out->senders[i].range];
        tables->neurons[i] =
            (spk_neuron){.population = made->of->shared->wires->order.listed_index[own->population],
                         .neuron = own->neuron,
                         .first_axon = range.first,
                         .axon_count = range.count,
                         .rate = neuron_rate(plan_node(made->of, own->population)->pop, own->neuron),
                         .atom = out->senders[i].atom,
                         .compartment = (uint16_t)own->compartment};
    }
    core->neurons = tables->neurons;
    core->neuron_count = count;
    core->output_axons = tables->axons.items;
    core->output_axon_count = (uint32_t)out->axons.count;
    return true;
}

static uint8_t find_profile(spk_profile *profiles, uint32_t *count, spk_profile wanted)
{
    for (uint32_t i = *count; i--;)
        if (profiles[i].threshold == wanted.threshold && profile_key(profiles[i]) == profile_key(wanted))
            return (uint8_t)i;
    profiles[*count] = wanted;
    return (uint8_t)(*count)++;
}

static void fill_parameters(const spk_network *listed, core_scratch *tables, spk_core *core)
{
    core->profiles = tables->profiles;
    for (spk_neuron *neuron = tables->neurons; neuron < tables->neurons + core->neuron_count; neuron++) {
        const population *pop = &listed->populations.items[neuron->population];
        neuron->bias = (int16_t)parameter_at(pop, &pop->bias, neuron->neuron);
        neuron->bias_exp = (uint8_t)parameter_at(pop, &pop->bias_exp, neuron->neuron);
        neuron->profile =
            find_profile(tables->profiles, &core->profile_count, neuron_profile(pop, neuron->neuron));
    }
}

static bool fill_core(const emitting *work, uint32_t index, int worker, spk_core *core)
{
    const plan *of = work->made->of;
    const core_plan *planned = &of->cores.items[index];
    seating *seats = &of->shared->spaces[worker].seats;
    *core = work->made->library.designs.items[planned->design].tables;
    core->chip = work->made->sites[index].chip;
    core->core = work->made->sites[index].core;
    core->delay_bits = (uint8_t)kinds_delay_bits(&planned->kinds);
    seat_core(of, planned, seats);
    if (!fill_senders(work, worker, seats->residents, seats->resident_count, core))
        return false;
    fill_parameters(of->shared->wires->order.listed, &work->scratch_tables[worker], core);
    return true;
}

static bool fill_host_block(const emitting *work, neuron_ref first, int worker, spk_core *core)
{
    resident *hosts = work->scratch_tables[worker].hosts;
    uint32_t count =
        MIN(HOST_BLOCK_NEURONS, plan_node(work->made->of, first.population)->pop->size - first.neuron);
    for (uint32_t i = 0; i < count; i++)
        hosts[i] = (resident){first.population, first.neuron + i, 0};
    *core = (spk_core){.host = true};
    return fill_senders(work, worker, hosts, count, core);
}

static bool emit_core(void *context, size_t index, int worker, spk_error *err)
{
    emitting *work = context;
    size_t cores = work->by_site.count;
    spk_core core;
    bool filled = index < cores
                      ? fill_core(work, work->by_site.items[index], worker, &core)
                      : fill_host_block(work, work->host_blocks.items[index - cores], worker, &core);
    stray_spike stray = {0};
    bool tallied = filled && tally_sender(&work->load, (uint32_t)index, &core, worker, &stray);
    assert(!stray.neuron);
    return tallied ? image_store_core(work->image, (uint32_t)index, &core, err) : fail_memory(err);
}

static bool fill_image(emitting *work, const mapping_facts *facts, spk_error *err)
{
    const spk_job *job = work->made->of->shared->job;
    if (!job_for_each(job, "count", work->made->library.designs.count, count_design, work, err) ||
        !job_for_each(job, "store", work->load.block_count, emit_core, work, err))
        return false;
    tally_finish(&work->load);
    image_keep_estimate(work->image, &work->load.traffic);
    return image_finish(work->image, facts, err);
}

spk_image *emit_image(const mapping *made, const mapping_facts *facts, spk_error *err)
{
    const planner *shared = made->of->shared;
    emitting work = {.made = made};
    work.scratch_tables = POOL_NEW(&work.scratch, core_scratch, (size_t)shared->space_count);
    if ((work.scratch_tables && list_cores(&work) && start_tally(&work)) || fail_memory(err))
        work.image = image_create(shared->wires->order.listed, shared->wires->chip,
                                  (uint32_t)work.by_site.count, (uint32_t)work.host_blocks.count, err);
    if (work.image && !fill_image(&work, facts, err)) {
        spk_image_free(work.image);
        work.image = NULL;
    }
    tally_free(&work.load);
    pool_free(&work.scratch);
    return work.image;
}
