/* NIR's neurons as the chip's, by forward Euler. */
#include <math.h>
#include <string.h>

#include "import/h5.h"
#include "import/nir.h"

enum { TAU_MEM, TAU_SYN, RESISTANCE, THRESHOLD, V_LEAK, V_RESET, W_IN, PARAMETER_COUNT };

/* Time constants are often 32-bit floats. */
static const double TOLERANCE = 1e-4;
static const double SNNTORCH_DT = 1e-4;

/* The names of each type's parameters. Those from V_LEAK on may be left out. */
static const struct neuron_type {
    const char *type, *names[PARAMETER_COUNT];
} types[] = {
    {"I", {[RESISTANCE] = "r"}},
    {"IF", {[RESISTANCE] = "r", "v_threshold", [V_RESET] = "v_reset"}},
    {"LI", {"tau", NULL, "r", NULL, "v_leak"}},
    {"LIF", {"tau", NULL, "r", "v_threshold", "v_leak", "v_reset"}},
    {"CubaLI", {"tau_mem", "tau_syn", "r", NULL, "v_leak", NULL, "w_in"}},
    {"CubaLIF", {"tau_mem", "tau_syn", "r", "v_threshold", "v_leak", "v_reset", "w_in"}},
    {"Threshold", {[THRESHOLD] = "threshold"}}, /* a neuron without memory */
};

struct nir_neuron {
    const char *const *names;
    tensor parameters[PARAMETER_COUNT];
};

static const struct neuron_type *find_type(const char *type)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(type, types[i].type) == 0)
            return &types[i];
    return NULL;
}

bool nir_is_neuron(const char *type)
{
    return find_type(type) != NULL;
}

bool nir_neuron_read(importer *im, nir_node *node)
{
    struct nir_neuron *neuron = node->neuron = IMPORT_NEW(im, struct nir_neuron, 1);
    if (!neuron)
        return false;
    neuron->names = find_type(node->type)->names;
    for (int p = 0; p < PARAMETER_COUNT; p++) {
        const char *name = neuron->names[p];
        tensor *t = &neuron->parameters[p];
        if (name && !(p < V_LEAK ? h5_numbers : h5_optional_numbers)(im, node->group, name, t))
            return false;
        for (size_t i = 0; p <= TAU_SYN && i < t->count; i++)
            if (t->data[i] <= 0)
                return fail_input(im->err, "%s: %g is %s, but a time constant must be positive", name,
                                  t->data[i], t->data[i] < 0 ? "negative" : "zero");
    }
    return true;
}

bool nir_neuron_spikes(const nir_node *node)
{
    return node->neuron->names[THRESHOLD] != NULL;
}

shape nir_neuron_shape(const nir_node *node)
{
    shape largest = flat_shape(1);
    for (int p = 0; p < PARAMETER_COUNT; p++)
        if (node->neuron->parameters[p].count > shape_size(&largest))
            largest = node->neuron->parameters[p].shape;
    return largest;
}

/* snnTorch sets r so that a weight arrives in the voltage unchanged at its own time step. */
static bool looks_like_snntorch(const struct nir_neuron *neuron)
{
    const tensor *tau = &neuron->parameters[TAU_MEM], *r = &neuron->parameters[RESISTANCE];
    if (!tau->count || !r->count)
        return false;
    for (size_t i = 0; i < MAX(tau->count, r->count); i++)
        if (!(fabs(tau->data[i % tau->count] / r->data[i % r->count] / SNNTORCH_DT - 1) <= TOLERANCE))
            return false;
    return true;
}

bool nir_find_dt(importer *im, const nir_graph *graph, double *dt)
{
    *dt = im->options->dt;
    if (*dt != 0)
        return (*dt > 0 && isfinite(*dt)) || fail_input(im->err, "--dt: %g is not a positive time", *dt);
    bool snntorch = true, sinabs = true, delayed = false;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const nir_node *node = &graph->nodes.items[i];
        delayed |= strcmp(node->type, "Delay") == 0;
        if (node->neuron && node->neuron->names[RESISTANCE]) {
            snntorch &= looks_like_snntorch(node->neuron);
            sinabs &= strcmp(node->type, "IF") == 0;
        }
    }
    bool stateless = snntorch && sinabs;
    if (stateless ? delayed : !snntorch && !sinabs)
        return fail_input(im->err, "a NIR file has no time step, and this one's cannot be inferred: give it "
                                   "with --dt, in the unit of the file's time constants");
    *dt = sinabs ? 1 : SNNTORCH_DT;
    if (!stateless)
        note(im->options, "inferred dt = %g, since %s; --dt sets another", *dt,
             sinabs ? "every neuron is IF, as in sinabs" : "every tau_mem / r is that, as in snnTorch");
    return true;
}

/* One neuron's step, in the file's voltage with the reset shifted to 0. The gain takes an input to the chip's
 * current, and the steady gain takes a constant one to the voltage. */
enum { GAIN, STEADY_GAIN, LEAK, LEVEL, CURRENT_DECAY, VOLTAGE_DECAY, RESULT_COUNT };

typedef struct conversion {
    importer *im;
    const char *const *names;
    double dt;
    bool soft_reset;
    values given[PARAMETER_COUNT];
    size_t count; /* 1 if all neurons are alike */
    double *results[RESULT_COUNT];
} conversion;

/* The share of its state that a neuron loses in a step. */
static bool find_decay(const conversion *c, int tau_index, size_t neuron, double *share)
{
    double tau = value_at(c->given[tau_index], neuron);
    *share = fmin(c->dt / tau, 1);
    return c->dt / tau <= 1 + TOLERANCE ||
           fail_input(c->im->err, "%s: %g is shorter than the time step of %g; --dt sets another",
                      c->names[tau_index], tau, c->dt);
}

static bool check_current(const conversion *c, size_t neuron, double share)
{
    double tau = value_at(c->given[TAU_SYN], neuron);
    if (share * FULL_DECAY <= 0.5)
        return fail_input(c->im->err, "tau_syn: %g is %g steps, but the chip's current lasts at most %d", tau,
                          1 / share, FULL_DECAY);
    return true;
}

static bool convert_neuron(const conversion *c, size_t i)
{
    const values *given = c->given;
    bool stateless = !c->names[RESISTANCE];
    double voltage_share = stateless, current_share = 1;
    if ((given[TAU_MEM].data && !find_decay(c, TAU_MEM, i, &voltage_share)) ||
        (given[TAU_SYN].data &&
         !(find_decay(c, TAU_SYN, i, &current_share) && check_current(c, i, current_share))))
        return false;
    double threshold = given[THRESHOLD].data ? value_at(given[THRESHOLD], i) : INFINITY;
    /* Without memory any shift is exact, and this one makes the threshold legal. */
    double reset = stateless ? fmin(threshold, 0) : value_at(given[V_RESET], i);
    if (threshold < reset)
        return fail_input(c->im->err, "v_reset: %g is above the threshold of %g, and cannot be shifted to 0",
                          reset, threshold);
    if (reset != 0 && c->soft_reset)
        return fail_input(c->im->err, "v_reset: %g contradicts --reset soft", reset);
    double gain =
        stateless ? 1 : value_at(given[RESISTANCE], i) * (given[TAU_MEM].data ? voltage_share : c->dt);
    c->results[STEADY_GAIN][i] = gain * (given[W_IN].data ? value_at(given[W_IN], i) : 1);
    c->results[GAIN][i] = c->results[STEADY_GAIN][i] * current_share;
    c->results[LEAK][i] = voltage_share * (value_at(given[V_LEAK], i) - reset);
    c->results[LEVEL][i] = threshold - reset;
    c->results[CURRENT_DECAY][i] = current_share * FULL_DECAY - 1;
    c->results[VOLTAGE_DECAY][i] = voltage_share * FULL_DECAY;
    return true;
}

static bool convert_bias(const conversion *c, values *bias)
{
    size_t count = MAX(c->count, bias->count);
    double *converted = IMPORT_NEW(c->im, double, count);
    if (!converted)
        return false;
    values gains = {c->results[STEADY_GAIN], c->count}, leaks = {c->results[LEAK], c->count};
    for (size_t i = 0; i < count; i++)
        converted[i] = value_at(gains, i) * value_at(*bias, i) + value_at(leaks, i);
    *bias = (values){converted, count};
    return true;
}

static bool spread_parameters(conversion *c, const struct nir_neuron *neuron, const shape *over)
{
    for (int p = 0; p < PARAMETER_COUNT; p++) {
        if (!tensor_spread(c->im, &neuron->parameters[p], c->names[p], over, true, &c->given[p]))
            return false;
        if (values_uniform(c->given[p]))
            c->given[p].count = 1;
        c->count = MAX(c->count, c->given[p].count);
    }
    for (int result = 0; result < RESULT_COUNT; result++)
        if (!(c->results[result] = IMPORT_NEW(c->im, double, c->count)))
            return false;
    return true;
}

static void note_differences(const conversion *c, const nir_node *node, const flow *input)
{
    const spk_read_options *options = c->im->options;
    if (!nir_neuron_spikes(node))
        note(options, "\"%s\": %s neurons do not spike, so they are a read-out, with the highest threshold",
             node->name, node->type);
    if (c->given[V_RESET].count > 1 || value_at(c->given[V_RESET], 0) != 0)
        note(options, "\"%s\": voltages are shifted so that v_reset is 0; they also start there", node->name);
    if (c->given[TAU_SYN].data && input->bias.data)
        note(options,
             "\"%s\": the chip adds a bias to the voltage, not the current, so it is scaled by the "
             "current's steady-state gain and acts in full from step 0",
             node->name);
}

bool nir_neuron_convert(importer *im, const nir_node *node, double dt, model_population *pop)
{
    const char *const *names = node->neuron->names;
    pop->soft_reset = im->options->soft_reset && names[THRESHOLD] && names[RESISTANCE];
    conversion c = {.im = im, .names = names, .dt = dt, .soft_reset = pop->soft_reset, .count = 1};
    if (!spread_parameters(&c, node->neuron, &pop->shape))
        return false;
    for (size_t i = 0; i < c.count; i++)
        if (!convert_neuron(&c, i))
            return false;
    note_differences(&c, node, &pop->input);
    pop->threshold = (values){c.results[LEVEL], c.count};
    pop->current_decay = (values){c.results[CURRENT_DECAY], c.count};
    pop->voltage_decay = (values){c.results[VOLTAGE_DECAY], c.count};
    values bias = pop->input.bias;
    pop->input.bias = (values){0};
    if (!convert_bias(&c, &bias) || !flow_scale(im, &pop->input, (values){c.results[GAIN], c.count}))
        return false;
    pop->input.bias = bias;
    return true;
}
