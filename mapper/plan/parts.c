#include "mapper/plan/parts.h"

#include "base/error.h"

typedef struct drawing {
    const wiring *wires;
    uint32_t *vertex_of; /* by neuron across populations: its vertex plus 1, or 0 */
    bool *present;       /* by population */
    uint32_t *net_start, *pins, *net_weight, *net_source;
    size_t nets, pin_count;
    uint64_t sources;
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
    work->sources += work->pin_count > work->net_start[work->nets] ? weight : 0;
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
static bool borrow_nets(const wiring *wires, const neuron_ref *neurons, uint32_t count, segment_parts *parts)
{
    const node *target = &wires->nodes[neurons->population];
    const feed *only = target->sparse_in;
    if (count != target->pop->size || target->dense_in || only->next_in)
        return false;
    for (uint32_t vertex = 0; vertex < count; vertex++)
        if (neurons[vertex].population != neurons->population || neurons[vertex].neuron != vertex)
            return false;
    const projection *rows = &only->synapses;
    uint32_t nets = wires->nodes[rows->from].pop->size, *sources = POOL_NEW(&parts->memory, uint32_t, nets);
    for (uint32_t net = 0; sources && net < nets; net++) {
        sources[net] = rows->from == rows->to ? net : NO_VERTEX;
        parts->sources += rows->row_start[net + 1] > rows->row_start[net];
    }
    parts->graph.net_count = nets;
    parts->graph.net_start = rows->row_start;
    parts->graph.pins = rows->post;
    parts->graph.net_source = sources;
    return sources;
}

static bool draw_graph(drawing *work, const neuron_ref *neurons, uint32_t count, segment_parts *parts,
                       spk_error *err)
{
    const wiring *wires = work->wires;
    pool *memory = &parts->memory;
    uint8_t *sizes = POOL_NEW(memory, uint8_t, count);
    uint32_t *loads = POOL_NEW(memory, uint32_t, count);
    if (memory->failed)
        return fail_memory(err);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const node *at = &wires->nodes[neurons[vertex].population];
        work->vertex_of[at->pop->first + neurons[vertex].neuron] = vertex + 1;
        work->present[neurons[vertex].population] = true;
        parts->compartments += sizes[vertex] = (uint8_t)node_compartments(at);
        parts->synapses += loads[vertex] = (uint32_t)MIN(node_fan_in(at, neurons[vertex].neuron), UINT32_MAX);
    }
    parts->graph = (hypergraph){.vertex_count = count, .size = sizes, .load = loads};
    if (borrow_nets(wires, neurons, count, parts))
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
    parts->sources = work->sources;
    parts->graph = (hypergraph){count,
                                (uint32_t)work->nets,
                                work->net_start,
                                work->pins,
                                work->weighted ? work->net_weight : NULL,
                                work->net_source,
                                sizes,
                                loads};
    return true;
}

bool parts_prepare(const planner *shared, const sequence *all, const segment *stretch, segment_parts *parts,
                   spk_error *err)
{
    const wiring *wires = shared->wires;
    drawing work = {.wires = wires,
                    .vertex_of = POOL_NEW(&parts->memory, uint32_t, wires->network->neuron_count),
                    .present = POOL_NEW(&parts->memory, bool, wires->node_count)};
    parts->order = POOL_NEW(&parts->memory, uint32_t, stretch->count);
    if (!draw_graph(&work, all->neurons + stretch->first, stretch->count, parts, err))
        return false;
    pool_release(&parts->memory, work.vertex_of);
    parts->clusters = clustering_create(&parts->graph, shared->job, err);
    return parts->clusters;
}

bool parts_cut(const planner *shared, segment_parts *parts, part_limits limits, spk_error *err)
{
    if (limits.parts == parts->limits.parts && limits.max_load == parts->limits.max_load)
        return true;
    pool_release(&parts->memory, parts->part_start);
    parts->part_start = POOL_NEW(&parts->memory, uint32_t, (size_t)limits.parts + 1);
    parts->limits = limits;
    if (!parts->part_start)
        return fail_memory(err);
    return clustering_cut(parts->clusters, limits, parts->order, parts->part_start, shared->job, err);
}

void parts_free(segment_parts *parts)
{
    clustering_free(parts->clusters);
    pool_free(&parts->memory);
}
