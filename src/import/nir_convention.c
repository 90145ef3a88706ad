/* Finding out how to read a NIR file. It names neither its writer, its time step nor its reset, so each must
 * follow from its numbers or from the options, or make no difference. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "import/nir.h"

/* What the file and the options say of one framework. */
typedef struct reading {
    const framework *writer;
    const nir_node *foreign; /* a node that its exporter would not have written */
    double written_dt;       /* 0 if none follows */
    double shortest_tau;
    bool needs_dt;
    unsigned offered_resets; /* by any of the file's neurons */
    bool reset_is_open;
} reading;

static bool is_stateful(const nir_node *node)
{
    return node->neuron && nir_neuron_at(node, 0).type != NIR_THRESHOLD;
}

static void read_node(reading *r, const nir_node *node)
{
    for (size_t i = 0; i < nir_neuron_count(node) && !r->foreign; i = nir_next_other_neuron(node, i)) {
        written_neuron n = nir_neuron_at(node, i);
        const neuron_rule *rule = &r->writer->rules[n.type];
        double dt = rule->gain == NEVER_WRITTEN ? NAN : r->writer->written_dt(&n);
        if (isnan(dt) || (dt && r->written_dt && !nearly_equal(dt, r->written_dt)))
            r->foreign = node;
        r->written_dt = r->written_dt ? r->written_dt : dt;
        r->shortest_tau = n.tau_mem > 0 ? fmin(r->shortest_tau, n.tau_mem) : r->shortest_tau;
        r->needs_dt |= n.tau_mem || rule->gain == BY_EQUATIONS;
        r->offered_resets |= rule->resets;
        r->reset_is_open |= rule->resets == EITHER_RESET && n.v_reset == 0 && r->writer != PLAIN_NIR;
    }
}

static reading read_as(const nir_graph *graph, const framework *writer)
{
    reading r = {.writer = writer, .shortest_tau = INFINITY};
    for (const nir_node *node = graph->nodes.items; node < VEC_END(&graph->nodes); node++) {
        r.needs_dt |= strcmp(node->type, "Delay") == 0;
        if (is_stateful(node))
            read_node(&r, node);
    }
    return r;
}

static unsigned told_reset(const spk_read_options *options)
{
    return options->soft_reset ? SOFT_RESET : options->hard_reset ? HARD_RESET : 0;
}

static const char *reset_word(unsigned reset)
{
    return reset == SOFT_RESET ? "soft" : "hard";
}

/* Fails if the options contradict the reading, or leave its time step open. */
static bool convention_from(const reading *r, const spk_read_options *options, convention *how,
                            spk_error *err)
{
    const char *name = r->writer->name;
    unsigned reset = told_reset(options);
    *how = (convention){r->writer,
                        options->dt     ? options->dt
                        : r->written_dt ? r->written_dt
                                        : 1,
                        reset == SOFT_RESET};
    if (r->foreign)
        return fail_input(
            err, "node \"%s\": %s writes no such %s; --framework nir takes a file by NIR's own equations",
            r->foreign->name, name, r->foreign->type);
    if (r->written_dt && !nearly_equal(how->dt, r->written_dt))
        return fail_input(err,
                          "--dt: %s wrote these time constants for a step of %.4g, not %g; leave --dt out",
                          name, r->written_dt, how->dt);
    if (reset && r->offered_resets && !(r->offered_resets & reset))
        return fail_input(err, "--reset %s: these neurons of %s have only the %s one", reset_word(reset),
                          name, reset_word(r->offered_resets));
    if (!r->needs_dt || options->dt || r->written_dt)
        return true;
    if (r->writer->usual_dt)
        return fail_input(err,
                          "the file has no time step, and that changes its spikes; give it with --dt, most "
                          "likely %s's usual --dt %g",
                          name, r->writer->usual_dt);
    return fail_input(err,
                      "a NIR file has no time step, and this one's cannot be inferred: give it with --dt, "
                      "in the unit of the file's time constants");
}

static const char *input_name(const nir_graph *graph)
{
    for (const nir_node *node = graph->nodes.items; node < VEC_END(&graph->nodes); node++)
        if (node->role == NIR_INPUT)
            return node->name;
    return "";
}

/* Nearly any parameters imply some time step. A true one was chosen by a person, and so has two digits. */
static bool is_round(double dt)
{
    double digits = dt / pow(10, floor(log10(dt)) - 1);
    return nearly_equal(digits, rint(digits));
}

static bool is_plausible(const reading *r, const char *input, double told_dt)
{
    const framework *writer = r->writer;
    if (r->foreign || (writer->naming == ONLY_USUAL_NAME && strcmp(input, writer->usual_input) != 0) ||
        (writer->naming == NEVER_NAMED_INPUT && strcmp(input, "input") == 0))
        return false;
    return !r->written_dt || nearly_equal(r->written_dt, told_dt) ||
           (is_round(r->written_dt) && r->written_dt <= 2 * r->shortest_tau);
}

static bool same_step(const stepped_neuron *a, const stepped_neuron *b)
{
    bool can_tie = a->voltage_share == 0 && a->current_share == 1;
    return nearly_equal(a->gain, b->gain) && nearly_equal(a->current_share, b->current_share) &&
           nearly_equal(a->voltage_share, b->voltage_share) && nearly_equal(a->subtracted, b->subtracted) &&
           a->start == b->start && a->soft_reset == b->soft_reset && a->late == b->late &&
           a->rests == b->rests && (!can_tie || a->fires_at_threshold == b->fires_at_threshold);
}

/* Whether two conventions give the same neurons. Refusing the same neuron counts as agreement. */
static bool conventions_agree(const nir_graph *graph, const convention *a, const convention *b)
{
    for (const nir_node *node = graph->nodes.items; node < VEC_END(&graph->nodes); node++) {
        for (size_t i = 0; is_stateful(node) && i < nir_neuron_count(node);
             i = nir_next_other_neuron(node, i)) {
            written_neuron n = nir_neuron_at(node, i);
            stepped_neuron first, second;
            bool sound = step_neuron(a, &n, &first, NULL);
            if (sound != step_neuron(b, &n, &second, NULL) || (sound && !same_step(&first, &second)))
                return false;
        }
    }
    return true;
}

typedef struct reading_list {
    reading items[FRAMEWORK_COUNT];
    size_t count;
} reading_list;

static bool list_told(const importer *im, const nir_graph *graph, reading_list *list)
{
    for (const framework *writer = frameworks; writer <= PLAIN_NIR; writer++)
        if (strcasecmp(writer->name, im->options->framework) == 0)
            list->items[list->count++] = read_as(graph, writer);
    return list->count ||
           fail_input(
               im->err,
               "--framework: \"%s\" is none of snntorch, norse, sinabs, rockpool, spikingjelly, spyx and nir",
               im->options->framework);
}

/* The likeliest comes first. */
static void list_plausible(const importer *im, const nir_graph *graph, reading_list *list)
{
    const char *input = input_name(graph);
    bool stateful = false, recognised = false;
    for (const nir_node *node = graph->nodes.items; node < VEC_END(&graph->nodes); node++)
        stateful |= is_stateful(node);
    for (int named_as_usual = 1; stateful && named_as_usual >= 0; named_as_usual--) {
        for (const framework *writer = frameworks; writer < PLAIN_NIR; writer++) {
            if ((strcmp(input, writer->usual_input) == 0) != named_as_usual)
                continue;
            reading r = read_as(graph, writer);
            if (is_plausible(&r, input, im->options->dt)) {
                list->items[list->count++] = r;
                recognised |= writer->unmistakable;
            }
        }
    }
    if (!recognised)
        list->items[list->count++] = read_as(graph, PLAIN_NIR);
}

static bool all_agree(const importer *im, const nir_graph *graph, const reading_list *list, convention *how)
{
    for (const reading *r = list->items; r < list->items + list->count; r++) {
        convention before = *how;
        if (!convention_from(r, im->options, how, NULL) || (r->reset_is_open && !told_reset(im->options)) ||
            (r > list->items && !conventions_agree(graph, &before, how)))
            return false;
    }
    return true;
}

static bool fail_ambiguous(const importer *im, const reading_list *list)
{
    const reading *likely = list->items;
    const framework *writer = likely->writer;
    char open[80] = "", options[120] = "", others[120] = "";
    bool dt = likely->needs_dt && !likely->written_dt && !im->options->dt;
    bool reset = likely->reset_is_open && !told_reset(im->options), several = list->count > 1;
    snprintf(open, sizeof open, "%s%s%s", several ? "which framework wrote it" : "",
             several && reset ? " or " : "", reset ? "how its neurons reset" : "");
    int used = several ? snprintf(options, sizeof options, " --framework %s", writer->name) : 0;
    if (reset)
        used += snprintf(options + used, sizeof options - (size_t)used, " --reset %s",
                         reset_word(writer->usual_reset));
    if (dt)
        snprintf(options + used, sizeof options - (size_t)used, " --dt %g", writer->usual_dt);
    used = 0;
    for (size_t i = 1; i < list->count; i++)
        used += snprintf(others + used, sizeof others - (size_t)used, "%s%s",
                         i == 1 ? "; it could also be from " : ", ", list->items[i].writer->name);
    return fail_input(im->err, "the file does not say %s, which changes its spikes; most likely it needs%s%s",
                      open, options, others);
}

bool nir_find_convention(importer *im, const nir_graph *graph, convention *how)
{
    const spk_read_options *options = im->options;
    if (!(options->dt >= 0 && isfinite(options->dt)))
        return fail_input(im->err, "--dt: %g is not a positive time", options->dt);
    reading_list list = {0};
    if (!options->framework)
        list_plausible(im, graph, &list);
    else if (!list_told(im, graph, &list))
        return false;
    *how = (convention){0};
    if (!all_agree(im, graph, &list, how)) {
        const reading *only = list.count == 1 ? list.items : NULL;
        if (only && (only->foreign || !only->reset_is_open || told_reset(options)))
            return convention_from(only, options, how, im->err);
        return fail_ambiguous(im, &list);
    }
    if (!options->framework && how->writer != PLAIN_NIR)
        note(options, "inferred --framework %s from the neurons' parameters", list.items[0].writer->name);
    if (!options->dt && list.items[0].written_dt)
        note(options, "inferred dt = %.4g, which %s wrote into them", how->dt, list.items[0].writer->name);
    if (how->writer == PLAIN_NIR && list.items[0].offered_resets && !told_reset(options))
        note(options, "NIR's reset is hard; give --reset soft if the network was trained to subtract");
    return true;
}
