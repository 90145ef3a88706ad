#include "mapper/plan/blame.h"

#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "mapper/plan/seating.h"

/* A resource explains a core's empty compartments if so much of it is used. */
static const double BINDING_LOAD = 0.75;

/* Adds to shares[] the part of the core that each population takes. */
static void share_out(const plan *of, const core_plan *core, double *shares)
{
    spk_resource tightest = core_tightest(core);
    FOR_EACH_PIECE (part, of, core) {
        double share = part->cost.use[tightest] / core->cost.use[tightest];
        if (!part->is_run)
            shares[part->box.population] += share;
        for (uint32_t i = 0; part->is_run && i < part->count; i++)
            shares[of->sequence[part->first + i].population] += share / part->count;
    }
}

static bool holds(const plan *of, const core_plan *core, uint32_t population_index)
{
    FOR_EACH_PIECE (part, of, core) {
        if (!part->is_run && part->box.population == population_index)
            return true;
        for (uint32_t i = 0; part->is_run && i < part->count; i++)
            if (of->sequence[part->first + i].population == population_index)
                return true;
    }
    return false;
}

spk_resource binding_resource(const plan *of, uint32_t population_index)
{
    double empty[SPK_RESOURCE_COUNT] = {[SPK_COMPARTMENTS] = 0.5};
    for (size_t i = 0; i < of->cores.count; i++) {
        const core_plan *core = &of->cores.items[i];
        spk_resource tightest = SPK_WORDS;
        for (int resource = SPK_WORDS; resource < SPK_RESOURCE_COUNT; resource++)
            if (core_load(core, resource) > core_load(core, tightest))
                tightest = resource;
        if (population_index == NONE || holds(of, core, population_index))
            empty[core_load(core, tightest) < BINDING_LOAD ? core->stopped_by : tightest] +=
                1 - core_load(core, SPK_COMPARTMENTS);
    }
    spk_resource binding = SPK_COMPARTMENTS;
    for (int resource = 0; resource < SPK_RESOURCE_COUNT; resource++)
        if (empty[resource] > empty[binding])
            binding = resource;
    return binding;
}

bool blame_neuron(const plan *of, const core_plan *core, spk_error *err)
{
    static const char *const units[COSTED] = {"compartments", "words of synapse memory", "input axons",
                                              "output slots"};
    seating *seats = &of->shared->spaces->seats;
    seat_core(of, core, seats);
    const resident *alone = seats->residents;
    const char *name = plan_node(of, alone->population)->pop->name;
    spk_resource short_of = core_tightest(core);
    if (short_of == SPK_WORDS && round(core->cost.use[SPK_WORDS]) == WORDS_WITHOUT_FORMATS)
        return fail_as(err, SPK_NO_FIT,
                       "population \"%s\": neuron %u alone needs more synapse formats than the limit of %u",
                       name, alone->neuron, of->shared->wires->encoder.max_formats);
    return fail_as(err, SPK_NO_FIT, "population \"%s\": neuron %u alone needs %.0f %s, but a core has %u",
                   name, alone->neuron, core->cost.use[short_of], units[short_of],
                   resource_limit(short_of, MIN_DELAY_BITS));
}

uint32_t core_budget(const spk_map_options *options)
{
    uint64_t by_chips = options->max_chips ? (uint64_t)options->max_chips * SPK_CORES_PER_CHIP : UINT32_MAX;
    return (uint32_t)MIN(by_chips, options->max_cores ? options->max_cores : UINT32_MAX);
}

bool blame_budget(const plan *of, const spk_map_options *options, spk_error *err)
{
    pool scratch = {0};
    double *shares = POOL_NEW(&scratch, double, of->shared->wires->node_count);
    if (!shares)
        return fail_memory(err);
    for (size_t i = 0; i < of->cores.count; i++)
        share_out(of, &of->cores.items[i], shares);
    uint32_t largest = 0, budget = core_budget(options);
    for (uint32_t i = 0; i < of->shared->wires->node_count; i++)
        if (shares[i] > shares[largest])
            largest = i;
    double taken = MAX(1, round(shares[largest]));
    pool_free(&scratch);

    char limit[64];
    if (budget == options->max_cores)
        snprintf(limit, sizeof limit, "the budget is %u", budget);
    else
        snprintf(limit, sizeof limit, "%u %s %u", options->max_chips,
                 options->max_chips == 1 ? "chip has" : "chips have", budget);
    return fail_as(err, SPK_NO_FIT, "needs %zu cores, but %s; population \"%s\" takes %.0f, limited by %s",
                   of->cores.count, limit, plan_node(of, largest)->pop->name, taken,
                   spk_resource_name(binding_resource(of, largest)));
}
