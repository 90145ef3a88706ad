/* Decides which populations are tiled, and brings each projection into the type that its target needs. */
#include "mapper/model/wiring.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "mapper/model/lower.h"
#include "mapper/model/survey.h"

enum {
    /* A dense matrix with fewer than one weight in so many is a graph, and worth clustering. */
    SPARSE_MATRIX_RATIO = 16,
    /* Every box takes an input axon for each source of a dense feed, beside those of its kernels. */
    MAX_TILED_DENSE_SOURCES = SPK_MAX_INPUT_AXONS * 3 / 4
};

/* Unrolled. It is over 2,700 for each neuron of the largest system, of 768 chips. */
static const uint64_t MAX_SYNAPSES = (uint64_t)1 << 38;

typedef struct inflow {
    uint64_t kernel_synapses, row_synapses, dense_sources;
    bool fed;
} inflow;

typedef struct draft {
    wiring *wires;
    VEC(feed) feeds; /* the network's projections, then the soft resets */
} draft;

uint32_t wiring_population_of(const wiring *wires, uint32_t neuron)
{
    uint32_t low = 0, high = wires->node_count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (wires->nodes[middle].pop->first <= neuron)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static uint32_t most_values(const population *pop)
{
    return MAX(MAX(pop->threshold.count, pop->current_decay.count),
               MAX(pop->voltage_decay.count, pop->refractory.count));
}

static void collect_kinds(node *at)
{
    const population *pop = at->pop;
    uint32_t values = most_values(pop);
    at->kinds_fit = true;
    for (uint32_t i = 0; at->kinds_fit && i < values; i++)
        at->kinds_fit = kinds_add(
            &at->kinds, neuron_profile(pop, values == pop->size ? i : neuron_at(pop, 0, i)), MIN_DELAY_BITS);
}

static bool measure_feed(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    draft *made = context;
    const spk_network *network = made->wires->network;
    feed *from = &made->feeds.items[index];
    const projection *proj = &from->synapses;
    from->synapse_count = count_synapses(network, proj);
    from->identity = proj->type == SPK_PROJECTION_ONE_TO_ONE;
    if (made->wires->encoder.encoder == SPK_ENCODER_OPTIMAL ||
        classic_exponent(proj->weights, proj->weight_count, &from->classic_exp, err))
        return true;
    if (index < network->projections.count)
        return fail_within(err, "projections[%zu].", index);
    return fail_within(err,
                       "the soft reset of population \"%s\": ", network->populations.items[proj->to].name);
}

static bool collect_feeds(draft *made, const spk_job *job, spk_error *err)
{
    wiring *wires = made->wires;
    const spk_network *network = wires->network;
    size_t most = network->projections.count + (size_t)RESET_SYNAPSES * wires->node_count;
    if (!VEC_RESERVE(&wires->memory, &made->feeds, most))
        return fail_memory(err);
    for (size_t i = 0; i < network->projections.count; i++)
        made->feeds.items[made->feeds.count++] = (feed){.synapses = network->projections.items[i]};
    for (uint32_t i = 0; i < wires->node_count; i++) {
        for (unsigned delay = 0; wires->nodes[i].pop->soft_reset && delay < RESET_SYNAPSES; delay++) {
            feed reset = {0};
            if (!reset_projection(network, i, (uint8_t)delay, &wires->memory, &reset.synapses))
                return fail_memory(err);
            made->feeds.items[made->feeds.count++] = reset;
        }
    }
    if (!job_for_each(job, "wire", made->feeds.count, measure_feed, made, err))
        return false;
    for (size_t i = 0; i < network->projections.count; i++)
        wires->synapse_count += made->feeds.items[i].synapse_count;
    if (wires->synapse_count > MAX_SYNAPSES)
        return fail_input(err, "%" PRIu64 " synapses are over the limit of %" PRIu64, wires->synapse_count,
                          MAX_SYNAPSES);
    return true;
}

static bool could_be_kernel(const wiring *wires, const projection *proj)
{
    return proj->type == SPK_PROJECTION_CONV ||
           (population_pixels(wires->nodes[proj->to].pop) > 1 && is_pointwise_kernel(wires->network, proj));
}

static bool choose_tiled(draft *made)
{
    wiring *wires = made->wires;
    inflow *inflows = POOL_NEW(&wires->memory, inflow, wires->node_count);
    if (!inflows)
        return false;
    for (size_t i = 0; i < made->feeds.count; i++) {
        const feed *from = &made->feeds.items[i];
        inflow *in = &inflows[from->synapses.to];
        in->fed |= from->synapse_count > 0;
        *(could_be_kernel(wires, &from->synapses) ? &in->kernel_synapses : &in->row_synapses) +=
            from->synapse_count;
        if (from->synapses.type == SPK_PROJECTION_DENSE)
            in->dense_sources += wires->nodes[from->synapses.from].pop->size;
    }
    for (uint32_t i = 0; i < wires->node_count; i++) {
        node *at = &wires->nodes[i];
        /* Kinds that follow the channels can be kept apart by cutting across channels. */
        bool kinds_allow = at->kinds_fit || most_values(at->pop) < at->pop->size;
        bool kernels_lead = inflows[i].kernel_synapses >= inflows[i].row_synapses &&
                            inflows[i].dense_sources <= MAX_TILED_DENSE_SOURCES;
        at->tiled = !at->pop->host && kinds_allow && (!inflows[i].fed || kernels_lead);
    }
    return true;
}

static bool lower_feed(wiring *wires, feed *from, spk_error *err)
{
    projection *proj = &from->synapses;
    if (wires->nodes[proj->to].tiled && could_be_kernel(wires, proj)) {
        if (proj->type != SPK_PROJECTION_CONV)
            lower_to_kernel(wires->network, proj, &wires->memory);
        return !wires->memory.failed || fail_memory(err);
    }
    bool stays = proj->type == SPK_PROJECTION_SPARSE ||
                 (proj->type == SPK_PROJECTION_DENSE &&
                  from->synapse_count * SPARSE_MATRIX_RATIO >= proj->weight_count);
    return stays || lower_to_sparse(wires->network, proj, from->synapse_count, &wires->memory, err);
}

static void link_feed(wiring *wires, feed *from)
{
    node *source = &wires->nodes[from->synapses.from], *target = &wires->nodes[from->synapses.to];
    feed **in = &target->kernels_in, **out = &source->kernels_out;
    if (from->synapses.type == SPK_PROJECTION_DENSE) {
        in = &target->dense_in;
        out = &source->dense_out;
        target->dense_synapses += from->synapse_count;
    } else if (from->synapses.type == SPK_PROJECTION_SPARSE) {
        in = &target->sparse_in;
        out = &source->sparse_out;
        target->sparse_synapses += from->synapse_count;
        target->irregular |= !from->identity;
    } else {
        wires->has_kernels = true;
    }
    from->next_in = *in;
    from->next_out = *out;
    *in = *out = from;
}

static bool survey_kernels_into(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    wiring *wires = context;
    for (feed *kernel = wires->nodes[index].kernels_in; kernel; kernel = kernel->next_in)
        if (!survey_kernel(wires, kernel, err))
            return false;
    return true;
}

bool wiring_build(wiring *wires, const spk_network *network, encoder_choice encoder, bool unroll,
                  const spk_job *job, spk_error *err)
{
    *wires = (wiring){.network = network, .encoder = encoder, .node_count = network->populations.count};
    wires->nodes = POOL_NEW(&wires->memory, node, wires->node_count);
    if (!wires->nodes)
        return fail_memory(err);
    for (uint32_t i = 0; i < wires->node_count; i++) {
        wires->nodes[i] = (node){.pop = &network->populations.items[i], .delay_bits = MIN_DELAY_BITS};
        if (!wires->nodes[i].pop->host)
            collect_kinds(&wires->nodes[i]);
    }

    draft made = {.wires = wires};
    if (!collect_feeds(&made, job, err))
        return false;
    if (!unroll && !choose_tiled(&made))
        return fail_memory(err);
    for (size_t i = made.feeds.count; i--;) {
        feed *from = &made.feeds.items[i];
        if (!from->synapse_count)
            continue;
        if (!lower_feed(wires, from, err))
            return false;
        link_feed(wires, from);
        if (!survey_delays(wires, from))
            return fail_memory(err);
    }
    for (node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        at->kinds.delay_bits = at->delay_bits;
        if (at->sparse_in && !survey_incoming(wires, at, job, err))
            return false;
    }
    return job_for_each(job, "wire", wires->node_count, survey_kernels_into, wires, err);
}
