/* A NIR file's nodes and edges. */
#include <string.h>

#include "base/name_table.h"
#include "import/h5.h"
#include "import/nir.h"

typedef struct nir_graph_reader {
    importer *im;
    nir_graph *graph;
    name_table names; /* numbered as the nodes */

} nir_graph_reader;

static bool find_role(importer *im, nir_node *node, bool nested)
{
    bool input = strcmp(node->type, "Input") == 0, output = strcmp(node->type, "Output") == 0;
    if (input || output)
        node->role = nested ? NIR_STATELESS : input ? NIR_INPUT : NIR_OUTPUT;
    else if (strcmp(node->type, "NIRGraph") == 0)
        node->role = NIR_GRAPH;
    else if (nir_is_neuron(node->type))
        node->role = NIR_NEURON;
    else if (nir_is_stateless(node->type))
        node->role = NIR_STATELESS;
    else
        return fail_input(im->err, "type \"%s\" is not supported", node->type);
    return node->role != NIR_NEURON || nir_neuron_read(im, node);
}

static bool add_node(nir_graph_reader *r, const char *group, const char *prefix, const char *member)
{
    importer *im = r->im;
    nir_node node = {0};
    if (!(node.name = import_text(im, "%s%s", prefix, member)) ||
        !(node.group = import_text(im, "%s/nodes/%s", group, member)))
        return false;
    if (r->graph->nodes.count == MAX_IMPORT_NODES)
        return fail_input(im->err, "has over %d nodes, the limit", MAX_IMPORT_NODES);
    if (name_table_find(&r->names, node.name, strlen(node.name)) != NAME_ABSENT)
        return fail_input(im->err, "two nodes are named \"%s\" once subgraphs are dissolved", node.name);
    if (!h5_string(im, node.group, "type", &node.type) || !find_role(im, &node, *prefix))
        return fail_within(im->err, "node \"%s\": ", node.name);
    return IMPORT_PUSH(im, &r->graph->nodes, node) &&
           (name_table_add(&im->memory, &r->names, node.name) || fail_memory(im->err));
}

/* An edge into a subgraph ends at its Input, and one out of it starts at its Output. */
static bool find_end(nir_graph_reader *r, const char *prefix, const char *member, bool source,
                     uint32_t *index)
{
    char *name = import_text(r->im, "%s%s", prefix, member);
    if (!name)
        return false;
    *index = name_table_find(&r->names, name, strlen(name));
    if (*index == NAME_ABSENT)
        return fail_input(r->im->err, "the node \"%s\" does not exist", name);
    if (r->graph->nodes.items[*index].role != NIR_GRAPH)
        return true;
    const nir_ports *ports = &r->graph->nodes.items[*index].ports;
    uint32_t count = source ? ports->output_count : ports->input_count;
    *index = source ? ports->output : ports->input;
    return count == 1 || fail_input(r->im->err,
                                    "subgraph \"%s\" has %u %s nodes; the edge must name one, as "
                                    "\"%s.NAME\"",
                                    name, count, source ? "Output" : "Input", member);
}

static bool add_edge(nir_graph_reader *r, const char *prefix, char *const ends[2])
{
    uint32_t from, to;
    if (!find_end(r, prefix, ends[0], true, &from) || !find_end(r, prefix, ends[1], false, &to))
        return false;
    nir_node *source = &r->graph->nodes.items[from], *target = &r->graph->nodes.items[to];
    if (target->role == NIR_INPUT)
        return fail_input(r->im->err, "nothing can lead into an Input");
    if (target->sources.count == MAX_TERMS)
        return fail_input(r->im->err, "is over the limit of %d edges into a node", MAX_TERMS);
    for (size_t i = 0; i < target->sources.count; i++)
        if (target->sources.items[i] == from)
            return fail_input(r->im->err, "is listed twice");
    return IMPORT_PUSH(r->im, &source->targets, to) && IMPORT_PUSH(r->im, &target->sources, from);
}

static bool read_edges(nir_graph_reader *r, const char *group, const char *prefix)
{
    strings ends;
    if (!h5_strings(r->im, group, "edges", &ends))
        return fail_within(r->im->err, "%s", prefix);
    if (ends.count % 2)
        return fail_input(r->im->err, "%sedges: must be pairs of names", prefix);
    for (size_t i = 0; i < ends.count; i += 2)
        if (!add_edge(r, prefix, &ends.items[i]))
            return fail_within(r->im->err, "edge from \"%s%s\" to \"%s%s\": ", prefix, ends.items[i], prefix,
                               ends.items[i + 1]);
    return true;
}

static bool read_graph(nir_graph_reader *r, const char *group, const char *prefix, unsigned depth,
                       nir_ports *ports)
{
    strings members;
    if (depth > MAX_IMPORT_DEPTH)
        return fail_input(r->im->err, "subgraphs are nested over %d deep, the limit", MAX_IMPORT_DEPTH);
    if (!h5_members(r->im, group, "nodes", &members))
        return fail_within(r->im->err, "%s", prefix);
    for (size_t i = 0; i < members.count; i++) {
        uint32_t index = (uint32_t)r->graph->nodes.count;
        if (!add_node(r, group, prefix, members.items[i]))
            return false;
        nir_node node = r->graph->nodes.items[index];
        if (strcmp(node.type, "Input") == 0) {
            ports->input = index;
            ports->input_count++;
        } else if (strcmp(node.type, "Output") == 0) {
            ports->output = index;
            ports->output_count++;
        } else if (node.role == NIR_GRAPH) {
            nir_ports inner = {0};
            const char *inner_prefix = import_text(r->im, "%s.", node.name);
            if (!inner_prefix || !read_graph(r, node.group, inner_prefix, depth + 1, &inner))
                return false;
            r->graph->nodes.items[index].ports = inner;
        }
    }
    return read_edges(r, group, prefix);
}

bool nir_graph_read(importer *im, nir_graph *graph)
{
    const char *type;
    if (!h5_string(im, "node", "type", &type))
        return fail_within(im->err, "node: ");
    if (strcmp(type, "NIRGraph") != 0)
        return fail_input(im->err, "holds a lone %s node, but needs a NIRGraph with an Input", type);
    nir_graph_reader r = {.im = im, .graph = graph};
    return read_graph(&r, "node", "", 0, &(nir_ports){0});
}

static bool leads_to(const nir_node *node, uint32_t target)
{
    return node->targets.count == 1 && node->targets.items[0] == target;
}

/* The index of the weights that lead from a node back to it, or NAME_ABSENT. */
static uint32_t find_loop(const nir_graph *graph, uint32_t index)
{
    const nir_node *node = &graph->nodes.items[index];
    for (size_t i = 0; node->neuron && i < node->targets.count; i++) {
        const nir_node *weights = &graph->nodes.items[node->targets.items[i]];
        const char *dot = strrchr(weights->name, '.');
        if (dot && strcmp(dot, ".w_rec") == 0 && leads_to(weights, index))
            return node->targets.items[i];
    }
    return NAME_ABSENT;
}

void nir_mark_recurrent_layers(nir_graph *graph)
{
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        if (find_loop(graph, i) != NAME_ABSENT)
            nir_neuron_mark_recurrent(&graph->nodes.items[i]);
}

bool nir_bypass_loops(importer *im, nir_graph *graph)
{
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        uint32_t loop = find_loop(graph, i);
        if (loop == NAME_ABSENT)
            continue;
        nir_node *weights = &graph->nodes.items[loop];
        for (size_t k = 0; k < weights->sources.count; k++) {
            uint32_t index = weights->sources.items[k];
            nir_node *source = &graph->nodes.items[index];
            for (size_t t = 0; index != i && t < source->targets.count; t++)
                if (source->targets.items[t] == loop)
                    source->targets.items[t] = i;
            if (index != i && !IMPORT_PUSH(im, &graph->nodes.items[i].sources, index))
                return false;
        }
        weights->sources.items[0] = i;
        weights->sources.count = 1;
    }
    return true;
}
