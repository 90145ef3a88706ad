#include "mapper/plan/explain.h"

#include <math.h>

#include "base/error.h"
#include "inspect/phrase.h"
#include "mapper/plan/seating.h"

/* Kinds bind only when they are used up, and a soft reset takes two profiles. */
static spk_resource fullest_resource(const plan *of, const core_plan *core)
{
    if (core->kinds.threshold_count == of->shared->chip->capacity[SPK_THRESHOLDS])
        return SPK_THRESHOLDS;
    if (core->kinds.profile_use + 1U >= of->shared->chip->capacity[SPK_PROFILES])
        return SPK_PROFILES;
    /* Sources are grouped only until axons and slots fit, so those always look full. If more grouping would
     * be cheap, it is not they that bind. */
    spk_resource tightest = core_tightest(of, core);
    bool by_choice =
        tightest > SPK_WORDS && of->groups.cost < 1 && 2 * core->rows.of[tightest] > core->use.of[tightest];
    if (by_choice)
        return core_load(of, core, SPK_WORDS) > core_load(of, core, SPK_COMPARTMENTS) ? SPK_WORDS
                                                                                      : SPK_COMPARTMENTS;
    return tightest;
}

/* Adds to shares[] the share of a core's resource that each population takes; of rows, by its neurons. */
static void share_out(const plan *of, const core_plan *core, spk_resource resource, double *shares)
{
    spk_resource summed = resource < (spk_resource)SUMMED ? resource : SPK_COMPARTMENTS;
    double total = 0;
    FOR_EACH_PIECE (item, of, core)
        total += item->use.of[summed];
    double loose = core->loose_count ? MAX(core->use.of[summed] - total, 0) : 0;
    total = MAX(total + loose, 1);
    FOR_EACH_PIECE (item, of, core)
        shares[item->box.population] += item->use.of[summed] / total;
    for (uint32_t i = 0, index = 0; i < core->loose_count; i++)
        shares[index = wiring_population_near(of->shared->wires, of->loose[core->first_loose + i], index)] +=
            loose / total / core->loose_count;
}

static uint32_t index_of_most(const double *values, uint32_t count)
{
    uint32_t most = 0;
    for (uint32_t i = 1; i < count; i++)
        most = values[i] > values[most] ? i : most;
    return most;
}

/* What a feed asks of a resource, by a measure that is only good for comparing the feeds of one population.
 */
static double feed_demand(const plan *of, const feed *from, spk_resource resource)
{
    const projection *proj = &from->synapses;
    double synapses = (double)from->synapse_count;
    if (resource == SPK_OUTPUT_SLOTS)
        return MIN(synapses, (double)plan_node(of, proj->from)->pop->size * of->spread[proj->to]);
    if (resource == SPK_INPUT_AXONS)
        return MIN(synapses, plan_node(of, proj->from)->pop->size);
    return MIN(synapses, proj->weight_count) * from->field_bits;
}

/* Slots are taken by a population's outgoing projections, and the rest by its incoming ones. */
static binding_cause cause_in(const plan *of, uint32_t index, spk_resource resource)
{
    const node *at = plan_node(of, index);
    binding_cause cause = {resource, 0, index + 1};
    bool out = resource == SPK_OUTPUT_SLOTS,
         synapses = out || resource == SPK_WORDS || resource == SPK_INPUT_AXONS;
    const feed *feeds[] = {out ? at->kernels_out : at->kernels_in, out ? at->dense_out : at->dense_in,
                           out ? at->sparse_out : at->sparse_in};
    double most = 0;
    for (size_t type = 0; synapses && type < FEED_TYPES; type++) {
        for (const feed *from = feeds[type]; from; from = out ? from->next_out : from->next_in) {
            if (feed_demand(of, from, resource) > most)
                cause = (binding_cause){resource, from->synapses.from + 1, from->synapses.to + 1};
            most = MAX(most, feed_demand(of, from, resource));
        }
    }
    return cause;
}

static bool holds(const plan *of, const core_plan *core, uint32_t index)
{
    const population *pop = plan_node(of, index)->pop;
    FOR_EACH_PIECE (item, of, core)
        if (item->box.population == index)
            return true;
    for (uint32_t i = 0; i < core->loose_count; i++)
        if (of->loose[core->first_loose + i] - pop->first < pop->size)
            return true;
    return false;
}

/* Each core votes for its fullest resource, with its empty compartments. With a population, only its cores
 * do. */
static spk_resource binding_resource(const plan *of, uint32_t index)
{
    double votes[SPK_RESOURCE_COUNT] = {0};
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++)
        if (index == NONE || holds(of, core, index))
            votes[fullest_resource(of, core)] += 1 - core_load(of, core, SPK_COMPARTMENTS);
    return index_of_most(votes, SPK_RESOURCE_COUNT);
}

binding_cause plan_binding(const plan *of, pool *scratch)
{
    uint32_t populations = of->shared->wires->node_count;
    spk_resource resource = binding_resource(of, NONE);
    double *shares = POOL_NEW(scratch, double, populations);
    if (!shares || resource == SPK_COMPARTMENTS)
        return (binding_cause){resource, 0, 0};
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++)
        if (fullest_resource(of, core) == resource)
            share_out(of, core, resource, shares);
    binding_cause cause = cause_in(of, index_of_most(shares, populations), resource);
    const uint32_t *listed = of->shared->wires->order.listed_index;
    return (binding_cause){cause.resource, cause.from ? listed[cause.from - 1] + 1 : 0,
                           cause.to ? listed[cause.to - 1] + 1 : 0};
}

static phrase cause_text(const plan *of, binding_cause cause)
{
    return cause_label(cause.resource, cause.from ? plan_node(of, cause.from - 1)->pop->name : NULL,
                       cause.to ? plan_node(of, cause.to - 1)->pop->name : NULL);
}

static bool explain_slots(const plan *of, const resident *alone, double slots, spk_error *err)
{
    uint32_t target = cause_in(of, alone->population, SPK_OUTPUT_SLOTS).to - 1;
    binding_cause spread = cause_in(of, target, binding_resource(of, target));
    return fail_as(
        err, SPK_NO_FIT,
        "population \"%s\": neuron %u needs %.0f output slots, but a core has %.0f; its targets in \"%s\" "
        "lie on about %u cores, limited by %s; %s",
        name_label(plan_node(of, alone->population)->pop->name).text, alone->neuron, slots,
        of->shared->limit[SPK_OUTPUT_SLOTS], name_label(plan_node(of, target)->pop->name).text,
        of->spread[target], cause_text(of, spread).text, resource_remedy(spread.resource));
}

static bool explain_anchored(const plan *of, const core_plan *core, spk_resource resource, spk_error *err)
{
    if (core->lacks_formats)
        return fail_as(err, SPK_NO_FIT,
                       "core %u:%u has %u synapse formats, but needs more for its assigned neurons",
                       core->site.chip, core->site.core, of->shared->wires->encoder.max_formats);
    return fail_as(err, SPK_NO_FIT, "core %u:%u needs %.0f %s for its assigned neurons, but has %.0f",
                   core->site.chip, core->site.core, core->real[resource],
                   resource == SPK_WORDS ? "words of synapse memory" : spk_resource_name(resource),
                   of->shared->limit[resource]);
}

bool explain_overload(const plan *of, const core_plan *core, spk_resource resource, spk_error *err)
{
    if (core < of->cores.items + of->shared->wires->assigned.anchor_count)
        return explain_anchored(of, core, resource, err);
    seating *seats = &of->shared->spaces->seats;
    seat_core(of, core, seats);
    const resident *alone = seats->residents;
    if (resource == SPK_OUTPUT_SLOTS) {
        while (!plan_node(of, alone->population)->kernels_out &&
               !node_feeds_rows(plan_node(of, alone->population)))
            alone++;
        return explain_slots(of, alone, core->real[resource], err);
    }
    while (!plan_node(of, alone->population)->kernels_in && !node_has_rows(plan_node(of, alone->population)))
        alone++;
    const node *at = plan_node(of, alone->population);
    phrase who = phrase_of("population \"%s\": neuron %u", name_label(at->pop->name).text, alone->neuron);
    if (core->lacks_formats)
        return fail_as(err, SPK_NO_FIT, "%s alone needs more synapse formats than the limit of %u", who.text,
                       of->shared->wires->encoder.max_formats);
    return fail_as(
        err, SPK_NO_FIT,
        "%s alone needs %.0f %s, but a core has %.0f; most are for its sources in \"%s\"; the chip gives a "
        "neuron at most %.0f sources with different lists, so fewer sources or fewer weight bits would help",
        who.text, core->real[resource], resource == SPK_WORDS ? "words of synapse memory" : "input axons",
        of->shared->limit[resource],
        name_label(plan_node(of, cause_in(of, alone->population, resource).from - 1)->pop->name).text,
        of->shared->limit[SPK_WORDS]);
}

bool explain_budget(const plan *of, const spk_map_options *options, uint32_t budget, spk_error *err)
{
    pool scratch = {0};
    double *shares = POOL_NEW(&scratch, double, of->shared->wires->node_count);
    if (!shares)
        return fail_memory(err);
    for (const core_plan *core = of->cores.items; core < of->cores.items + of->cores.count; core++)
        share_out(of, core, fullest_resource(of, core), shares);
    uint32_t largest = index_of_most(shares, of->shared->wires->node_count);
    double taken = MAX(1, round(shares[largest]));
    pool_free(&scratch);

    binding_cause cause = cause_in(of, largest, binding_resource(of, largest));
    cause.to = cause.from ? cause.to : 0;
    phrase limit = budget == options->max_cores
                       ? phrase_of("the budget is %u", budget)
                       : phrase_of("%u %s %u", options->max_chips,
                                   options->max_chips == 1 ? "chip has" : "chips have", budget);
    return fail_as(err, SPK_NO_FIT,
                   "needs %zu cores, but %s; population \"%s\" takes %.0f, limited by %s; %s",
                   of->cores.count, limit.text, name_label(plan_node(of, largest)->pop->name).text, taken,
                   cause_text(of, cause).text, resource_remedy(cause.resource));
}
