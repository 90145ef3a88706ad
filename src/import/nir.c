/* Following a NIR graph from its inputs. Neurons cut every loop: their output is known as soon as their shape
 * is, and their input is gathered at the end. */
#include "import/nir.h"

#include <string.h>

#include "import/bias_room.h"
#include "import/formats.h"
#include "import/h5.h"

typedef struct nir_walk {
    importer *im;
    model *model;
    nir_graph graph;
    convention how;
    VEC(nir_node *) queue;
    size_t done;                 /* of the queue */
    VEC(const nir_node *) nodes; /* by population */
} nir_walk;

static bool enqueue(nir_walk *w, nir_node *node)
{
    node->queued = true;
    return IMPORT_PUSH(w->im, &w->queue, node);
}

static bool sum_sources(nir_walk *w, const nir_node *node, flow *sum)
{
    for (size_t i = 0; i < node->sources.count; i++)
        if (!flow_add(w->im, sum, &w->graph.nodes.items[node->sources.items[i]].output))
            return false;
    return true;
}

static bool add_population(nir_walk *w, nir_node *node, model_population pop)
{
    pop.name = node->name;
    pop.channels_first = true;
    return shape_check(w->im, &pop.shape) && model_add(w->im, w->model, &pop, &node->output) &&
           IMPORT_PUSH(w->im, &w->nodes, node);
}

/* Some writers take the shape from a batch of sample data. Leading axes that the next node does not take are
 * that batch, and are dropped. If they were not, a later node finds too few inputs, and fails. */
static bool drop_batch(nir_walk *w, const nir_node *node, tensor_shape *s)
{
    const nir_node *target = node->targets.count ? &w->graph.nodes.items[node->targets.items[0]] : NULL;
    uint32_t rank = SPK_MAX_RANK, first = 0;
    if (target && target->role == NIR_STATELESS && !nir_input_rank(w->im, target, s, &rank))
        return false;
    while (s->rank - first > rank || (s->rank - first > 3 && s->axes[first] == 1))
        first++;
    if (shape_count(first, s->axes) > 1)
        note(w->im->options, "\"%s\": the first %s of %s is taken for a batch, and left out", node->name,
             first > 1 ? "part" : "axis", SHAPE_TEXT(*s));
    s->rank -= first;
    memmove(s->axes, s->axes + first, s->rank * sizeof *s->axes);
    return true;
}

static bool visit_input(nir_walk *w, nir_node *node)
{
    tensor axes;
    model_population host = {.host = true};
    if (!shape_from_options(w->im, &host.shape))
        return false;
    return (host.shape.rank ||
            (h5_numbers(w->im, node->group, "shape", &axes) &&
             shape_from_tensor(w->im, &axes, "shape", &host.shape) && drop_batch(w, node, &host.shape))) &&
           add_population(w, node, host);
}

/* Parameters may be scalars or flat, so a source knows the shape better, unless it has fewer axes. */
static bool visit_neuron(nir_walk *w, nir_node *node)
{
    tensor_shape own = nir_neuron_shape(node);
    for (size_t i = 0; i < node->sources.count; i++) {
        const tensor_shape *offered = &w->graph.nodes.items[node->sources.items[i]].output.shape;
        if (offered->rank && (offered->rank >= own.rank || shape_size(offered) != shape_size(&own)))
            return add_population(w, node, (model_population){.shape = *offered});
    }
    return add_population(w, node, (model_population){.shape = own});
}

/* Weights that lead to no neuron still need compartments to add up in. */
static bool visit_output(nir_walk *w, nir_node *node)
{
    if (!sum_sources(w, node, &node->output))
        return false;
    bool plain = flow_is_spikes(&node->output);
    model_mark_output(w->model, plain ? node->output.terms->source : (uint32_t)w->model->populations.count);
    if (plain)
        return true;
    model_population pop = {.shape = node->output.shape, .input = node->output};
    model_make_readout(w->im, w->model, &pop);
    note(w->im->options, "\"%s\" follows no neuron, so it is a read-out: its voltage is its value",
         node->name);
    return add_population(w, node, pop);
}

static bool visit(nir_walk *w, nir_node *node)
{
    switch (node->role) {
    case NIR_INPUT:
        return visit_input(w, node);
    case NIR_NEURON:
        return visit_neuron(w, node);
    case NIR_OUTPUT:
        return visit_output(w, node);
    default:
        return sum_sources(w, node, &node->output) && nir_apply(w->im, node, &w->how, &node->output);
    }
}

static bool follow(nir_walk *w)
{
    while (w->done < w->queue.count) {
        nir_node *node = w->queue.items[w->done++];
        if (!visit(w, node))
            return fail_within(w->im->err, "node \"%s\": ", node->name);
        for (size_t i = 0; i < node->targets.count; i++) {
            nir_node *target = &w->graph.nodes.items[node->targets.items[i]];
            bool ready = ++target->sources_ready == target->sources.count || target->role == NIR_NEURON;
            if (ready && !target->queued && !enqueue(w, target))
                return false;
        }
    }
    return true;
}

/* Neurons that no input reaches start a walk of their own; first those whose parameters tell their size. */
static bool follow_all(nir_walk *w)
{
    nir_node *nodes = w->graph.nodes.items;
    for (size_t i = 0; i < w->graph.nodes.count; i++)
        if (nodes[i].role == NIR_INPUT && !enqueue(w, &nodes[i]))
            return false;
    if (!follow(w))
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < w->graph.nodes.count; i++) {
            if (nodes[i].role != NIR_NEURON || nodes[i].queued)
                continue;
            tensor_shape own = nir_neuron_shape(&nodes[i]);
            if ((pass || shape_size(&own) > 1) && !(enqueue(w, &nodes[i]) && follow(w)))
                return false;
        }
    }
    return true;
}

/* A node without any edge does nothing. But beside neurons without a source, its edges may have been lost. */
static bool leave_out(const nir_walk *w, const nir_node *spare)
{
    for (const nir_node *node = w->graph.nodes.items; node < VEC_END(&w->graph.nodes); node++)
        if (node->role == NIR_NEURON && !node->sources.count && spare->role == NIR_STATELESS)
            return fail_input(
                w->im->err,
                "node \"%s\" has no edges, and none leads into \"%s\": the exporter may have "
                "lost them at an operation that is no module; add the edges, or remove the node",
                spare->name, node->name);
    note(w->im->options, "\"%s\" has no edges, and is left out", spare->name);
    return true;
}

/* What is left over hangs on a node without a source, or on a loop. */
static bool check_all_reached(const nir_walk *w)
{
    const nir_node *stuck = NULL;
    for (size_t i = 0; i < w->graph.nodes.count; i++) {
        const nir_node *node = &w->graph.nodes.items[i];
        if (node->queued || node->role == NIR_GRAPH)
            continue;
        if (!node->sources.count && node->targets.count)
            return fail_input(w->im->err, "node \"%s\": no edge leads into it", node->name);
        if (node->sources.count)
            stuck = stuck ? stuck : node;
        else if (!leave_out(w, node))
            return false;
    }
    return !stuck ||
           fail_input(w->im->err, "node \"%s\": lies on or after a loop that passes no neuron", stuck->name);
}

static bool connect_population(nir_walk *w, const nir_node *node, model_population *pop)
{
    if (node->neuron) {
        pop->input = (flow){.shape = pop->shape};
        if (!sum_sources(w, node, &pop->input) || !nir_neuron_convert(w->im, node, &w->how, pop))
            return false;
    }
    for (size_t i = 0; i < pop->input.term_count; i++) {
        const nir_node *source = w->nodes.items[pop->input.terms[i].source];
        if (source->role != NIR_INPUT && !(source->neuron && nir_neuron_spikes(source)))
            return fail_input(w->im->err,
                              "takes the graded output of the %s node \"%s\", but the chip sends only "
                              "spikes",
                              source->type, source->name);
    }
    return true;
}

bool nir_read(importer *im, model *m)
{
    nir_walk w = {.im = im, .model = m};
    if (!nir_graph_read(im, &w.graph))
        return false;
    nir_mark_recurrent_layers(&w.graph);
    if (!nir_find_convention(im, &w.graph, &w.how) ||
        (w.how.writer->input_joins_loop && !nir_bypass_loops(im, &w.graph)) || !follow_all(&w) ||
        !check_all_reached(&w))
        return false;
    if (!m->populations.count)
        return fail_input(im->err, "the graph has no inputs and no neurons");
    m->clocked = true;
    m->slow_loops = w.how.writer == PLAIN_NIR;
    m->training.kind = TRAINED_SPIKING;
    m->training.may_burst = w.how.writer->may_burst;
    m->training.input_channels_last = w.how.writer->channels_last;
    for (size_t i = 0; i < m->populations.count; i++)
        if (!connect_population(&w, w.nodes.items[i], &m->populations.items[i]))
            return fail_within(im->err, "node \"%s\": ", w.nodes.items[i]->name);
    if (w.how.writer->may_burst)
        note(im->options,
             "%s can send several spikes in a step, which the file does not show; the chip sends one, and "
             "the rest in later steps; eval shows what that costs",
             w.how.writer->name);
    return model_leave_room(im, m);
}
