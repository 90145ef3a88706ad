#include "mapper/plan/nets.h"

#include <assert.h>
#include <string.h>

#include "base/error.h"
#include "mapper/graph/graph.h"

enum { SAMPLED_NETS = 256 };
/* The share of the touches that a rough order must save if nets are scattered, and the most that a full cut
 * saves on top of it. */
static const double LEAST_SAVING = 0.1, MOST_SAVING = 0.25;
static const double LEAST_REFINABLE = 0.25;
/* Structure is judged on so many regions of the graph. Wiring is local if this share of a net stays in one.
 */
enum { REGIONS = 8 };
static const double LOCAL_SHARE = 0.1, SHAPELESS_SHARE = 0.25;

typedef struct drawing {
    const wiring *wires;
    uint32_t *vertex_of; /* by neuron across populations: its vertex plus 1, or 0 */
    bool *present;       /* by population */
    uint32_t *net_start, *pins, *net_weight, *net_source;
    size_t nets, pin_count;
    bool weighted;
} drawing;

static bool reaches_graph(const drawing *work, const feed *first)
{
    for (const feed *from = first; from; from = from->next_out)
        if (work->present[from->synapses.to])
            return true;
    return false;
}

static void count_room(drawing *work, const node *source)
{
    work->nets += reaches_graph(work, source->sparse_out) ? source->pop->size : 0;
    work->nets += reaches_graph(work, source->dense_out);
    for (const feed *graph = source->sparse_out; graph; graph = graph->next_out)
        work->pin_count += work->present[graph->synapses.to] ? graph->synapses.weight_count : 0;
    for (const feed *matrix = source->dense_out; matrix; matrix = matrix->next_out)
        work->pin_count +=
            work->present[matrix->synapses.to] ? work->wires->nodes[matrix->synapses.to].pop->size : 0;
}

static void close_net(drawing *work, uint32_t weight, uint32_t source)
{
    work->weighted |= weight > 1;
    work->net_weight[work->nets] = weight;
    work->net_source[work->nets] = source;
    work->net_start[++work->nets] = (uint32_t)work->pin_count;
}

/* `targets` are neurons of the feed's target population; if NULL, all from `first` up to `end`. */
static void add_pins(drawing *work, const feed *from, const uint32_t *targets, uint32_t first, uint32_t end)
{
    if (!work->present[from->synapses.to])
        return;
    const uint32_t *vertex_of = work->vertex_of + work->wires->nodes[from->synapses.to].pop->first;
    uint32_t *pin = work->pins + work->pin_count;
    for (uint32_t i = first; i < end; i++) {
        uint32_t vertex = vertex_of[targets ? targets[i] : i];
        *pin = vertex - 1;
        pin += vertex > 0;
    }
    work->pin_count = (size_t)(pin - work->pins);
}

static void add_nets(drawing *work, const node *source)
{
    uint32_t rows = reaches_graph(work, source->sparse_out) ? source->pop->size : 0;
    for (uint32_t row = 0; row < rows; row++) {
        for (const feed *graph = source->sparse_out; graph; graph = graph->next_out)
            add_pins(work, graph, graph->synapses.post, graph->synapses.row_start[row],
                     graph->synapses.row_start[row + 1]);
        uint32_t vertex = work->vertex_of[source->pop->first + row];
        close_net(work, 1, vertex ? vertex - 1 : NO_VERTEX);
    }
    if (!reaches_graph(work, source->dense_out))
        return;
    for (const feed *matrix = source->dense_out; matrix; matrix = matrix->next_out)
        add_pins(work, matrix, NULL, 0, work->wires->nodes[matrix->synapses.to].pop->size);
    close_net(work, source->pop->size, NO_VERTEX);
}

/* If the vertices are one whole population in order, and one sparse feed is all that reaches them, its rows
 * are the nets as they stand. That saves a copy of the largest array there is. */
static bool borrow_nets(const wiring *wires, const neuron_ref *neurons, uint32_t count, segment_nets *made)
{
    const node *target = &wires->nodes[neurons->population];
    const feed *only = target->sparse_in;
    if (count != target->pop->size || target->dense_in || only->next_in)
        return false;
    for (uint32_t vertex = 0; vertex < count; vertex++)
        if (neurons[vertex].population != neurons->population || neurons[vertex].neuron != vertex)
            return false;
    const projection *rows = &only->synapses;
    uint32_t nets = wires->nodes[rows->from].pop->size, *sources = POOL_NEW(&made->memory, uint32_t, nets);
    for (uint32_t net = 0; sources && net < nets; net++)
        sources[net] = rows->from == rows->to ? net : NO_VERTEX;
    made->graph.net_count = nets;
    made->graph.net_start = rows->row_start;
    made->graph.pins = rows->post;
    made->graph.net_source = sources;
    return sources;
}

static bool draw_graph(drawing *work, const neuron_ref *neurons, uint32_t count, segment_nets *made,
                       spk_error *err)
{
    const wiring *wires = work->wires;
    pool *memory = &made->memory;
    uint8_t *sizes = POOL_NEW(memory, uint8_t, count);
    uint32_t *loads = made->loads = POOL_NEW(memory, uint32_t, count);
    if (memory->failed)
        return fail_memory(err);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const node *at = &wires->nodes[neurons[vertex].population];
        work->vertex_of[at->pop->first + neurons[vertex].neuron] = vertex + 1;
        work->present[neurons[vertex].population] = true;
        sizes[vertex] = (uint8_t)node_compartments(at);
    }
    made->graph = (hypergraph){.vertex_count = count, .size = sizes, .load = loads};
    if (borrow_nets(wires, neurons, count, made))
        return true;
    for (uint32_t i = 0; i < wires->node_count; i++)
        count_room(work, &wires->nodes[i]);
    if (work->pin_count > UINT32_MAX)
        return fail_as(err, SPK_NO_FIT, "%zu sparse synapses are over the limit of %u", work->pin_count,
                       UINT32_MAX);
    work->net_start = POOL_NEW(memory, uint32_t, work->nets + 1);
    work->net_weight = POOL_NEW(memory, uint32_t, work->nets);
    work->net_source = POOL_NEW(memory, uint32_t, work->nets);
    work->pins = POOL_NEW(memory, uint32_t, work->pin_count + 1);
    if (memory->failed)
        return fail_memory(err);
    work->nets = work->pin_count = 0;
    for (uint32_t i = 0; i < wires->node_count; i++)
        add_nets(work, &wires->nodes[i]);
    made->graph = (hypergraph){count,
                               (uint32_t)work->nets,
                               work->net_start,
                               work->pins,
                               work->weighted ? work->net_weight : NULL,
                               work->net_source,
                               sizes,
                               loads};
    return true;
}

/* How a sample of nets lies in some parts. A pin's mates are the other pins of its net that are in its part,
 * beyond those that chance would put there. */
typedef struct net_sample {
    double touches;           /* of parts; a mean over pins */
    double refinable;         /* the share of all touches that are by nets which refinement does not skip */
    double mates, mate_share; /* means over nets, so that a hub does not hide all others */
} net_sample;

/* For vertices that are cut evenly in the order of `place`, or in their own if that is NULL. */
static net_sample sample_nets(const hypergraph *graph, const uint32_t *place, uint32_t parts,
                              key_sums *pins_in)
{
    assert(graph->vertex_count);
    net_sample sum = {0};
    double pins = 1, nets = 1, touches = 1;
    for (uint32_t net = 0; net < graph->net_count; net += 1 + graph->net_count / SAMPLED_NETS) {
        const uint32_t *first = graph->pins + graph->net_start[net],
                       *end = graph->pins + graph->net_start[net + 1];
        for (const uint32_t *pin = first; pin < end; pin++)
            sums_add(pins_in,
                     (uint32_t)((uint64_t)(place ? place[*pin] : *pin) * parts / graph->vertex_count), 1);
        double size = (double)(end - first), mates = -(size - 1) / parts;
        for (uint32_t i = 0; i < pins_in->count; i++)
            mates += pins_in->sum[pins_in->keys[i]] * (pins_in->sum[pins_in->keys[i]] - 1) / size;
        sum.touches += size * pins_in->count;
        sum.mates += size > 1 ? mates : 0;
        sum.mate_share += size > 1 ? mates / (size - 1) : 0;
        sum.refinable += pins_in->count <= SCATTERED ? pins_in->count : 0;
        touches += pins_in->count;
        pins += size;
        nets += size > 1;
        sums_clear(pins_in);
    }
    return (net_sample){sum.touches / pins, sum.refinable / touches, sum.mates / nets, sum.mate_share / nets};
}

/* Refinement skips nets that touch more than SCATTERED parts. If most do, even in the rough order, and the
 * network's own order is about as good, clustering gains nothing. */
static bool is_scattered(net_sample rough, net_sample own)
{
    return rough.refinable < LEAST_REFINABLE && rough.touches >= (1 - LEAST_SAVING) * own.touches;
}

static net_sample sample_rough_order(const segment_nets *made, uint32_t parts, key_sums *pins_in)
{
    uint32_t *place = made->order;
    for (uint32_t i = 0; i < made->graph.vertex_count; i++)
        place[made->rough_order[i]] = i;
    return sample_nets(&made->graph, place, parts, pins_in);
}

bool nets_are_scattered(segment_nets *made, uint32_t parts)
{
    pool scratch = {0};
    key_sums *pins_in = sums_create(&scratch, 1, parts);
    bool scattered = pins_in && is_scattered(sample_rough_order(made, parts, pins_in),
                                             sample_nets(&made->graph, NULL, parts, pins_in));
    pool_free(&scratch);
    return scattered;
}

/* Frees the nets if the network's own order will do, which also keeps each population's lists together: where
 * they are scattered, or where it beats what clustering could reach, as on a ring. */
static bool judge_clustering(segment_nets *made, uint32_t parts)
{
    key_sums *pins_in = sums_create(&made->memory, 1, MAX(parts, REGIONS));
    if (!pins_in)
        return false;
    net_sample rough = sample_rough_order(made, parts, pins_in),
               own = sample_nets(&made->graph, NULL, parts, pins_in);
    net_sample regional = sample_rough_order(made, REGIONS, pins_in);
    if (own.touches < (1 - MOST_SAVING) * rough.touches || is_scattered(rough, own))
        nets_free(made);
    made->local = regional.mate_share > LOCAL_SHARE;
    /* Coarsening alone gives each pin a mate now and then, which is much of a small net. */
    made->shapeless = made->clusters && regional.mates < 1 && regional.mate_share < SHAPELESS_SHARE;
    if (made->shapeless)
        clustering_skip_coarse_levels(made->clusters);
    return true;
}

bool nets_build(const planner *shared, const sequence *all, const segment *stretch, uint32_t parts,
                segment_nets *made, spk_error *err)
{
    const wiring *wires = shared->wires;
    drawing work = {.wires = wires,
                    .vertex_of = POOL_NEW(&made->memory, uint32_t, wires->network->neuron_count),
                    .present = POOL_NEW(&made->memory, bool, wires->node_count)};
    made->order = POOL_NEW(&made->memory, uint32_t, stretch->count);
    made->rough_order = POOL_NEW(&made->memory, uint32_t, stretch->count);
    if (!draw_graph(&work, all->neurons + stretch->first, stretch->count, made, err))
        return false;
    pool_release(&made->memory, work.vertex_of);
    made->clusters = clustering_create(&made->graph, shared->job, err);
    if (!made->clusters)
        return false;
    if (!clustering_has_structure(made->clusters))
        return nets_free(made), true;
    const uint32_t *order = clustering_order(made->clusters, parts, shared->job, err);
    if (!order)
        return false;
    memcpy(made->rough_order, order, stretch->count * sizeof *order);
    return judge_clustering(made, parts) || fail_memory(err);
}

/* A source takes a slot for each part that it reaches, and another if that is on another chip. Or it joins a
 * group that reaches all parts, and takes a word on each. Slots and memory then run out together. */
double nets_parts_for_slots(const planner *shared, const segment_nets *made)
{
    enum { ITERATIONS = 8 };
    const hypergraph *graph = &made->graph;
    const uint32_t stride = 1 + graph->net_count / SAMPLED_NETS;
    double parts = graph->vertex_count; /* from above, since one part would be a root too */
    for (int i = 0; i < ITERATIONS; i++) {
        double far = MAX(0, 1 - chip_cores(shared->chip) / parts), load = 0;
        for (uint32_t net = 0; net < graph->net_count; net += stride) {
            double size = graph->net_source[net] == NO_VERTEX ? 0 : net_size(graph, net);
            double slots = (1 + far) * size * parts / (size + parts) / shared->limit[SPK_OUTPUT_SLOTS];
            double words = parts / shared->limit[SPK_WORDS];
            load += stride * slots * words / (slots + words);
        }
        parts = MAX(1, load);
    }
    return parts;
}

bool nets_cut(const planner *shared, segment_nets *made, part_limits limits, uint32_t first_core,
              spk_error *err)
{
    pool_release(&made->memory, made->part_start);
    made->part_start = POOL_NEW(&made->memory, uint32_t, (size_t)limits.parts + 1);
    uint32_t *chip_of = POOL_NEW(&made->memory, uint32_t, limits.parts);
    if (made->memory.failed)
        return fail_memory(err);
    for (uint32_t part = 0; first_core != NONE && part < limits.parts; part++)
        chip_of[part] = board_live_site(shared->chip, first_core + part).chip;
    limits.chip_of = chip_of[0] < chip_of[limits.parts - 1] ? chip_of : NULL;
    bool cut = clustering_cut(made->clusters, limits, made->order, made->part_start, shared->job, err);
    pool_release(&made->memory, chip_of);
    return cut;
}

void nets_free(segment_nets *made)
{
    clustering_free(made->clusters);
    pool_free(&made->memory);
    *made = (segment_nets){0};
}
