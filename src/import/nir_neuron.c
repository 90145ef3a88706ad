/* NIR's neuron nodes as populations. */
#include <math.h>
#include <string.h>

#include "import/h5.h"
#include "import/nir.h"

enum { TAU_MEM, TAU_SYN, RESISTANCE, THRESHOLD, V_LEAK, V_RESET, W_IN, PARAMETER_COUNT };

/* The names of each type's parameters. Those from V_LEAK on may be left out. */
static const struct {
    const char *type, *names[PARAMETER_COUNT];
} types[NEURON_TYPE_COUNT] = {
    [NIR_I] = {"I", {[RESISTANCE] = "r"}},
    [NIR_IF] = {"IF", {[RESISTANCE] = "r", "v_threshold", [V_RESET] = "v_reset"}},
    [NIR_LI] = {"LI", {"tau", NULL, "r", NULL, "v_leak"}},
    [NIR_LIF] = {"LIF", {"tau", NULL, "r", "v_threshold", "v_leak", "v_reset"}},
    [NIR_CUBA_LI] = {"CubaLI", {"tau_mem", "tau_syn", "r", NULL, "v_leak", NULL, "w_in"}},
    [NIR_CUBA_LIF] = {"CubaLIF", {"tau_mem", "tau_syn", "r", "v_threshold", "v_leak", "v_reset", "w_in"}},
    [NIR_THRESHOLD] = {"Threshold", {[THRESHOLD] = "threshold"}},
};

struct nir_neuron {
    neuron_type type;
    bool in_recurrent_layer;
    bool varies; /* from one neuron to another */
    tensor parameters[PARAMETER_COUNT];
};

static neuron_type find_type(const char *name)
{
    neuron_type type = 0;
    while (type < NEURON_TYPE_COUNT && strcmp(name, types[type].type) != 0)
        type++;
    return type;
}

bool nir_is_neuron(const char *type)
{
    return find_type(type) < NEURON_TYPE_COUNT;
}

/* Where nothing decays, exporters divide by 0. */
static bool read_parameter(importer *im, const char *group, const char *name, int which, tensor *t)
{
    if (which >= V_LEAK && !h5_has(im, group, name))
        return true;
    if (!(which <= RESISTANCE || which == W_IN ? h5_unbounded_numbers : h5_numbers)(im, group, name, t))
        return false;
    for (size_t i = 0; which <= TAU_SYN && i < t->count; i++)
        if (t->data[i] == 0)
            return fail_input(im->err, "%s: is zero, but a time constant must be positive", name);
    return t->count || fail_input(im->err, "%s: is empty", name);
}

bool nir_neuron_read(importer *im, nir_node *node)
{
    struct nir_neuron *neuron = node->neuron = IMPORT_NEW(im, struct nir_neuron, 1);
    if (!neuron)
        return false;
    neuron->type = find_type(node->type);
    for (int p = 0; p < PARAMETER_COUNT; p++) {
        const char *name = types[neuron->type].names[p];
        if (name && !read_parameter(im, node->group, name, p, &neuron->parameters[p]))
            return false;
        neuron->varies |= !values_uniform((values){neuron->parameters[p].data, neuron->parameters[p].count});
    }
    return true;
}

void nir_neuron_mark_recurrent(nir_node *node)
{
    node->neuron->in_recurrent_layer = true;
}

bool nir_neuron_spikes(const nir_node *node)
{
    return types[node->neuron->type].names[THRESHOLD] != NULL;
}

tensor_shape nir_neuron_shape(const nir_node *node)
{
    tensor_shape largest = flat_shape(1);
    for (int p = 0; p < PARAMETER_COUNT; p++)
        if (node->neuron->parameters[p].count > shape_size(&largest))
            largest = node->neuron->parameters[p].shape;
    return largest;
}

size_t nir_neuron_count(const nir_node *node)
{
    tensor_shape largest = nir_neuron_shape(node);
    return shape_size(&largest);
}

/* Channels come first, so each value of a shorter array stands for a run of neurons. */
static double parameter_of(const struct nir_neuron *neuron, int which, size_t index, size_t count,
                           double absent)
{
    const tensor *t = &neuron->parameters[which];
    return !t->data ? absent : t->data[t->count == count ? index : index * t->count / count];
}

written_neuron nir_neuron_at(const nir_node *node, size_t index)
{
    const struct nir_neuron *n = node->neuron;
    size_t count = nir_neuron_count(node);
    return (written_neuron){.tau_mem = parameter_of(n, TAU_MEM, index, count, 0),
                            .tau_syn = parameter_of(n, TAU_SYN, index, count, 0),
                            .r = parameter_of(n, RESISTANCE, index, count, 1),
                            .threshold = parameter_of(n, THRESHOLD, index, count, INFINITY),
                            .v_leak = parameter_of(n, V_LEAK, index, count, 0),
                            .v_reset = parameter_of(n, V_RESET, index, count, 0),
                            .w_in = parameter_of(n, W_IN, index, count, 1),
                            .type = n->type,
                            .in_recurrent_layer = n->in_recurrent_layer};
}

size_t nir_next_other_neuron(const nir_node *node, size_t index)
{
    size_t count = nir_neuron_count(node), next = node->neuron->varies ? index + 1 : count;
    for (; next < count; next++)
        for (int p = 0; p < PARAMETER_COUNT; p++)
            if (parameter_of(node->neuron, p, next, count, 0) !=
                parameter_of(node->neuron, p, index, count, 0))
                return next;
    return next;
}

enum { GAIN, LEAK, LEVEL, SUBTRACTED, START, CURRENT_DECAY, VOLTAGE_DECAY, RESULT_COUNT };

static bool check_shapes(importer *im, const nir_node *node, const tensor_shape *over)
{
    for (int p = 0; p < PARAMETER_COUNT; p++)
        if (!tensor_spread(im, &node->neuron->parameters[p], types[node->neuron->type].names[p], over, true,
                           &(values){0}))
            return false;
    return true;
}

/* Gives each result one value, or one for each neuron of the population. */
static bool step_neurons(importer *im, const nir_node *node, const convention *how, size_t size,
                         values results[RESULT_COUNT], stepped_neuron *step)
{
    size_t written = nir_neuron_count(node), count = node->neuron->varies ? size : 1;
    double *all = IMPORT_NEW(im, double, RESULT_COUNT *count);
    if (!all)
        return false;
    for (size_t i = 0; i < count; i++) {
        written_neuron neuron = nir_neuron_at(node, i * written / size);
        if (!step_neuron(how, &neuron, step, im->err))
            return false;
        const double own[RESULT_COUNT] = {[GAIN] = step->gain,
                                          [LEAK] = step->leak,
                                          [LEVEL] = step->threshold,
                                          [SUBTRACTED] = step->subtracted,
                                          [START] = step->start,
                                          [CURRENT_DECAY] = step->current_share * FULL_DECAY - 1,
                                          [VOLTAGE_DECAY] = step->voltage_share * FULL_DECAY};
        for (size_t result = 0; result < RESULT_COUNT; result++)
            all[result * count + i] = own[result];
    }
    for (size_t result = 0; result < RESULT_COUNT; result++) {
        results[result] = (values){all + result * count, count};
        if (values_uniform(results[result]))
            results[result].count = 1;
    }
    return true;
}

static bool same_values(values a, values b)
{
    return a.count == b.count && memcmp(a.data, b.data, a.count * sizeof *a.data) == 0;
}

bool nir_neuron_convert(importer *im, const nir_node *node, const convention *how, model_population *pop)
{
    static const double two_steps = 2;
    values results[RESULT_COUNT];
    stepped_neuron step = {0};
    if (!check_shapes(im, node, &pop->shape) ||
        !step_neurons(im, node, how, shape_size(&pop->shape), results, &step))
        return false;
    if (!nir_neuron_spikes(node))
        note(im->options,
             "\"%s\": %s neurons do not spike, so they are a read-out, with the highest threshold",
             node->name, node->type);
    const tensor *resets = &node->neuron->parameters[V_RESET];
    if (resets->data && (resets->data[0] != 0 || !values_uniform((values){resets->data, resets->count})))
        note(im->options, "\"%s\": voltages are shifted so that v_reset is 0, which changes no spike",
             node->name);
    pop->soft_reset = step.soft_reset;
    pop->fires_at_threshold = step.fires_at_threshold;
    pop->late = step.late;
    pop->refractory = step.rests ? (values){&two_steps, 1} : (values){0};
    pop->threshold = results[LEVEL];
    if (step.soft_reset && !same_values(results[SUBTRACTED], results[LEVEL]))
        pop->subtracted = results[SUBTRACTED];
    pop->bias = results[LEAK];
    pop->start = results[START];
    pop->current_decay = results[CURRENT_DECAY];
    pop->voltage_decay = results[VOLTAGE_DECAY];
    return flow_scale(im, &pop->input, results[GAIN]);
}
