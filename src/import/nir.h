/* NIR: what its graph, its stateless nodes and its neurons share. */
#ifndef IMPORT_NIR_H
#define IMPORT_NIR_H

#include "import/frameworks.h"
#include "import/model.h"

typedef enum nir_role {
    NIR_INPUT,
    NIR_OUTPUT,
    NIR_STATELESS, /* also a subgraph's inputs and outputs, which pass their flow on */
    NIR_NEURON,
    NIR_GRAPH
} nir_role;

/* A subgraph's Input and Output nodes: how many, and the last of each. */
typedef struct nir_ports {
    uint32_t input, output, input_count, output_count;
} nir_ports;

typedef struct nir_node {
    const char *name; /* with its subgraphs' before it, joined by dots */
    const char *group, *type;
    nir_role role;
    VEC(uint32_t) sources, targets;
    struct nir_neuron *neuron;
    nir_ports ports;
    /* Set as the graph is followed. */
    size_t sources_ready;
    bool queued;
    flow output;
} nir_node;

typedef struct nir_graph {
    VEC(nir_node) nodes;
} nir_graph;

/* Reads the nodes and edges, with subgraphs dissolved. Their own nodes stay, without edges. */
bool nir_graph_read(importer *im, nir_graph *graph);

/* A recurrent layer is a subgraph of neurons and the weights that lead back to them. Marks those neurons. */
void nir_mark_recurrent_layers(nir_graph *graph);
/* Leads the input of such a layer to its neurons, where the file has it go into those weights. */
bool nir_bypass_loops(importer *im, nir_graph *graph);

bool nir_is_stateless(const char *type);
/* How many of a shape's last axes a stateless node takes: those before them are a batch. */
bool nir_input_rank(importer *im, const nir_node *node, const tensor_shape *offered, uint32_t *rank);
bool nir_apply(importer *im, const nir_node *node, const convention *how, flow *f);

bool nir_is_neuron(const char *type);
bool nir_neuron_read(importer *im, nir_node *node);
bool nir_neuron_spikes(const nir_node *node);
/* That of its largest parameter. */
tensor_shape nir_neuron_shape(const nir_node *node);
/* The neurons that its parameters tell apart, each of them, and the next one that differs from it. */
size_t nir_neuron_count(const nir_node *node);
written_neuron nir_neuron_at(const nir_node *node, size_t index);
size_t nir_next_other_neuron(const nir_node *node, size_t index);
void nir_neuron_mark_recurrent(nir_node *node);
/* Sets the parameters of a population that has its shape and input, and scales that input. */
bool nir_neuron_convert(importer *im, const nir_node *node, const convention *how, model_population *pop);

bool nir_find_convention(importer *im, const nir_graph *graph, convention *how);

#endif
