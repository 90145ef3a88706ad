/* Decides which populations are tiled, and brings each projection into the type that its target needs. */
#include "mapper/model/wire.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/job.h"
#include "base/numbers.h"
#include "chip/description.h"
#include "mapper/model/activity.h"
#include "mapper/model/layers.h"
#include "mapper/model/lower.h"
#include "mapper/model/measure.h"

enum {
    /* A dense matrix with fewer than one weight in so many is read as sparse rows, whose lengths differ. */
    SPARSE_MATRIX_RATIO = 3,
    /* With fewer than one in so many it is a graph, and worth clustering. */
    GRAPH_RATIO = 16,
    /* A layer of kinds is worth its cores if it saves unrolling so many synapses into each neuron. */
    SYNAPSES_PER_LAYER = 96
};

/* Unrolling takes about 16 bytes a synapse. */
enum { MAX_UNROLLED_SYNAPSES = 1 << 26 };

/* Of a whole network, unrolled. That is over 2,700 for each neuron of 768 chips. */
static const uint64_t MAX_SYNAPSES = (uint64_t)1 << 38;

/* What decides whether a population is tiled. */
typedef struct input_counts {
    uint64_t kernel_synapses, row_synapses, dense_sources;
    bool by_neuron;          /* as a source, it has too many pixels for a group each */
    const node *counted_for; /* the last target whose row_sources include it */
} input_counts;

typedef struct wiring_builder {
    wiring *wires;
    input_counts *inputs; /* by population */
    VEC(feed) feeds;      /* the network's projections, then the soft resets */
} wiring_builder;

/* 1 if its neurons are all alike, its channels if they differ by channel, or else its size. */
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
        at->kinds_fit =
            kinds_add(at->chip, &at->kinds,
                      neuron_profile(pop, values == pop->size ? i : neuron_at(pop, 0, i)), MIN_DELAY_BITS);
}

static bool count_feed(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    wiring_builder *work = context;
    const spk_network *network = work->wires->network;
    feed *from = &work->feeds.items[index];
    const projection *proj = &from->synapses;
    from->synapse_count = count_synapses(network, proj);
    from->identity = proj->type == SPK_PROJECTION_ONE_TO_ONE;
    if (work->wires->encoder.encoder == SPK_ENCODER_OPTIMAL ||
        classic_exponent(proj->weights, proj->weight_count, &from->classic_exp, err))
        return true;
    if (index < network->projections.count)
        return fail_within(err, "projections[%zu].", index);
    return fail_within(err,
                       "the soft reset of population \"%s\": ", network->populations.items[proj->to].name);
}

static bool collect_feeds(wiring_builder *work, const spk_job *job, spk_error *err)
{
    wiring *wires = work->wires;
    const spk_network *network = wires->network;
    size_t most = network->projections.count + (size_t)RESET_SYNAPSES * wires->node_count;
    if (!VEC_RESERVE(&wires->memory, &work->feeds, most))
        return fail_memory(err);
    for (size_t i = 0; i < network->projections.count; i++)
        work->feeds.items[work->feeds.count++] = (feed){.synapses = network->projections.items[i]};
    for (uint32_t i = 0; i < wires->node_count; i++) {
        for (unsigned delay = 0; wires->nodes[i].pop->soft_reset && delay < RESET_SYNAPSES; delay++) {
            feed reset = {0};
            if (!reset_projection(network, i, (uint8_t)delay, &wires->memory, &reset.synapses))
                return fail_memory(err);
            work->feeds.items[work->feeds.count++] = reset;
        }
    }
    if (!job_for_each(job, "wire", work->feeds.count, count_feed, work, err))
        return false;
    for (size_t i = 0; i < network->projections.count; i++)
        wires->synapse_count += work->feeds.items[i].synapse_count;
    if (wires->synapse_count > MAX_SYNAPSES)
        return fail_input(err, "%" PRIu64 " synapses are over the limit of %" PRIu64, wires->synapse_count,
                          MAX_SYNAPSES);
    return true;
}

static bool could_be_kernel(const wiring_builder *work, const projection *proj)
{
    const wiring *wires = work->wires;
    return !work->inputs[proj->from].by_neuron &&
           (proj->type == SPK_PROJECTION_CONV ||
            (population_pixels(wires->nodes[proj->to].pop) > 1 && is_pointwise_kernel(wires->network, proj)));
}

/* A kernel groups its sources by pixel, so a neuron that has more source pixels than a core has input axons
 * may not fit. Such sources lose their kernels, if the network is small enough to unroll. */
static void mark_crowded_sources(wiring_builder *work)
{
    for (const feed *from = work->feeds.items; from < work->feeds.items + work->feeds.count; from++) {
        const projection *proj = &from->synapses;
        const population *source = work->wires->nodes[proj->from].pop;
        uint64_t fan_in = from->synapse_count / work->wires->nodes[proj->to].pop->size;
        work->inputs[proj->from].by_neuron |=
            proj->type != SPK_PROJECTION_CONV &&
            MIN(fan_in, population_pixels(source)) > work->wires->chip->capacity[SPK_INPUT_AXONS];
    }
}

static bool choose_tiled(wiring_builder *work)
{
    wiring *wires = work->wires;
    work->inputs = POOL_NEW(&wires->memory, input_counts, wires->node_count);
    if (!work->inputs)
        return false;
    if (wires->synapse_count <= MAX_UNROLLED_SYNAPSES)
        mark_crowded_sources(work);
    for (const feed *from = work->feeds.items; from < work->feeds.items + work->feeds.count; from++) {
        input_counts *in = &work->inputs[from->synapses.to];
        *(could_be_kernel(work, &from->synapses) ? &in->kernel_synapses : &in->row_synapses) +=
            from->synapse_count;
        if (from->synapses.type == SPK_PROJECTION_DENSE)
            in->dense_sources += wires->nodes[from->synapses.from].pop->size;
    }
    /* Every box takes an input axon for each source of a dense feed, beside those of its kernels. */
    const uint32_t most_dense_sources = wires->chip->capacity[SPK_INPUT_AXONS] * 3 / 4;
    for (uint32_t i = 0; i < wires->node_count; i++) {
        node *at = &wires->nodes[i];
        const input_counts *in = &work->inputs[i];
        at->tiled = !at->pop->host && in->kernel_synapses >= in->row_synapses &&
                    in->dense_sources <= most_dense_sources;
        /* Kinds that follow the channels are kept apart by cutting across channels. */
        if (at->tiled && !at->kinds_fit && most_values(at->pop) == at->pop->size)
            at->tiled = split_into_layers(
                at, (uint32_t)MIN(in->kernel_synapses / at->pop->size / SYNAPSES_PER_LAYER, UINT8_MAX),
                &wires->memory);
    }
    return !wires->memory.failed;
}

static bool lower_feed(const wiring_builder *work, feed *from, spk_error *err)
{
    wiring *wires = work->wires;
    projection *proj = &from->synapses;
    node *target = &wires->nodes[proj->to];
    if (target->tiled && could_be_kernel(work, proj)) {
        if (proj->type != SPK_PROJECTION_CONV)
            lower_to_kernel(wires->network, proj, &wires->memory);
        return !wires->memory.failed || fail_memory(err);
    }
    bool matrix = proj->type == SPK_PROJECTION_DENSE;
    target->irregular |= matrix ? from->synapse_count * GRAPH_RATIO < proj->weight_count : !from->identity;
    bool stays = matrix ? from->synapse_count * SPARSE_MATRIX_RATIO >= proj->weight_count
                        : proj->type == SPK_PROJECTION_SPARSE;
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
    }
    from->next_in = *in;
    from->next_out = *out;
    *in = *out = from;
}

/* Several feeds may join the same two populations. */
static void count_row_sources(wiring_builder *work, uint32_t target)
{
    node *at = &work->wires->nodes[target];
    const feed *rows[] = {at->dense_in, at->sparse_in};
    for (size_t type = 0; type < ROW_TYPES; type++) {
        for (const feed *from = rows[type]; from; from = from->next_in) {
            const node **counted_for = &work->inputs[from->synapses.from].counted_for;
            at->row_sources += *counted_for == at ? 0 : work->wires->nodes[from->synapses.from].pop->size;
            *counted_for = at;
        }
    }
}

/* Kahn's algorithm from the outputs back. Where only loops are left, the last population goes next. */
static bool order_upstream(wiring *wires)
{
    uint32_t *order = wires->upstream = POOL_NEW(&wires->memory, uint32_t, wires->node_count);
    uint32_t *waiting = POOL_NEW(&wires->memory, uint32_t, wires->node_count), listed = 0;
    if (wires->memory.failed)
        return false;
    for (uint32_t i = wires->node_count; i--;) {
        const feed *out[] = {wires->nodes[i].kernels_out, wires->nodes[i].dense_out,
                             wires->nodes[i].sparse_out};
        for (size_t type = 0; type < FEED_TYPES; type++)
            for (const feed *from = out[type]; from; from = from->next_out)
                waiting[i] += from->synapses.to != i;
        if (!waiting[i])
            order[listed++] = i;
    }
    for (uint32_t done = 0, last = wires->node_count; done < wires->node_count; done++) {
        while (listed == done)
            if (waiting[--last])
                waiting[order[listed++] = last] = 0;
        const node *at = &wires->nodes[order[done]];
        const feed *in[] = {at->kernels_in, at->dense_in, at->sparse_in};
        for (size_t type = 0; type < FEED_TYPES; type++)
            for (const feed *from = in[type]; from; from = from->next_in)
                if (waiting[from->synapses.from] && !--waiting[from->synapses.from])
                    order[listed++] = from->synapses.from;
    }
    return true;
}

static bool measure_feed(void *context, size_t index, int worker, spk_error *err)
{
    (void)worker;
    wiring_builder *work = context;
    feed *from = &work->feeds.items[index];
    return !from->synapse_count || measure_weights(work->wires, from, err);
}

static bool take_options(wiring *wires, const spk_map_options *options, spk_error *err)
{
    if (!(wires->chip = chip_copy(options->chip, &wires->memory, err)))
        return fail_within(err, "chip: ");
    uint32_t formats = wires->chip->capacity[SPK_FORMATS];
    if ((unsigned)options->encoder > SPK_ENCODER_DENSE2)
        return fail_input(err, "encoder: there is no encoder %d", (int)options->encoder);
    if (options->encoder != SPK_ENCODER_OPTIMAL && !check_classic_chip(options->encoder, wires->chip, err))
        return fail_within(err, "encoder: ");
    if (options->max_formats > formats)
        return fail_input(err, "max_formats: %u is over the chip's limit of %u", options->max_formats,
                          formats);
    wires->budgeted = options->max_cores || options->max_chips;
    wires->encoder = (encoder_choice){.chip = wires->chip,
                                      .encoder = options->encoder,
                                      .max_formats = options->max_formats ? options->max_formats : formats};
    return assignment_build(&wires->assigned, &wires->order, wires->chip, options, &wires->memory, err);
}

bool wiring_build(wiring *wires, const spk_network *network, const spk_map_options *options,
                  const spk_job *job, spk_error *err)
{
    *wires = (wiring){.network = &wires->order.ordered, .node_count = network->populations.count};
    if (!order_populations(&wires->order, network, &wires->memory))
        return fail_memory(err);
    if (!take_options(wires, options, err))
        return false;
    wires->nodes = POOL_NEW(&wires->memory, node, wires->node_count);
    if (!wires->nodes)
        return fail_memory(err);
    for (uint32_t i = 0; i < wires->node_count; i++) {
        wires->nodes[i] = (node){.pop = &wires->network->populations.items[i],
                                 .chip = wires->chip,
                                 .layer_count = 1,
                                 .delay_bits = MIN_DELAY_BITS};
        if (node_compartments(&wires->nodes[i]) > wires->chip->capacity[SPK_PROFILES])
            return fail_as(
                err, SPK_NO_FIT,
                "population \"%s\" has a soft reset, which takes 2 neuron profiles, but a core has 1",
                wires->nodes[i].pop->name);
        if (!wires->nodes[i].pop->host)
            collect_kinds(&wires->nodes[i]);
    }

    wiring_builder work = {.wires = wires};
    if (!collect_feeds(&work, job, err))
        return false;
    if (!choose_tiled(&work))
        return fail_memory(err);
    for (size_t i = work.feeds.count; i--;) {
        feed *from = &work.feeds.items[i];
        if (!from->synapse_count)
            continue;
        if (!lower_feed(&work, from, err))
            return false;
        link_feed(wires, from);
        if (!measure_delays(wires, from))
            return fail_memory(err);
        if (from->synapses.type == SPK_PROJECTION_CONV &&
            !factor_out_pooling(wires->network, from, &wires->memory))
            return fail_memory(err);
    }
    if (!job_for_each(job, "wire", work.feeds.count, measure_feed, &work, err))
        return false;
    for (node *at = wires->nodes; at < wires->nodes + wires->node_count; at++) {
        at->kinds.delay_bits = at->delay_bits;
        measure_outgoing(at);
        count_row_sources(&work, (uint32_t)(at - wires->nodes));
        if (!sort_channels(wires, at))
            return fail_memory(err);
        if (at->sparse_in && !transpose_inputs(wires, at, job, err))
            return false;
    }
    return (measure_activity(wires) && order_upstream(wires)) || fail_memory(err);
}
