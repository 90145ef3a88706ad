#include "eval/task.h"

#include <string.h>

#include "base/error.h"
#include "base/numbers.h"
#include "network/depth.h"

static bool find_input(task *t, spk_error *err)
{
    const population *found = NULL;
    for (uint32_t i = 0; i < t->network->populations.count; i++) {
        const population *pop = task_population(t, i);
        if (pop->host && found)
            return fail_input(
                err, "the network has the inputs \"%s\" and \"%s\", but an evaluation feeds only one",
                found->name, pop->name);
        if (pop->host) {
            found = pop;
            t->input = i;
        }
    }
    const training *origin = &t->network->training;
    t->direct_input = !found && origin->input_gain != 0;
    t->gain = origin->input_gain != 0 ? (float)origin->input_gain : 1;
    t->offset = (float)origin->input_offset;
    return t->network->populations.count || fail_input(err, "the network has no neurons");
}

/* The one population that feeds no other. */
static bool find_sink(task *t, spk_error *err)
{
    const spk_network *network = t->network;
    bool *feeds = POOL_NEW(&t->memory, bool, network->populations.count);
    if (!feeds)
        return fail_memory(err);
    for (const projection *proj = network->projections.items; proj < VEC_END(&network->projections); proj++)
        feeds[proj->from] |= proj->from != proj->to;
    const char *found = NULL;
    for (uint32_t i = 0; i < network->populations.count; i++) {
        const population *pop = task_population(t, i);
        if (feeds[i] || pop->host)
            continue;
        if (found)
            return fail_input(err, "both \"%s\" and \"%s\" could be the output; name it with --output", found,
                              pop->name);
        found = pop->name;
        t->output = i;
    }
    return found || fail_input(err, "every population feeds another; name the output with --output");
}

static bool find_output(task *t, spk_error *err)
{
    const training *origin = &t->network->training;
    t->output = origin->output;
    if (t->options.output && !network_find_population(t->network, t->options.output, &t->output, err))
        return fail_within(err, "--output: ");
    if (!t->options.output && !origin->has_output && !find_sink(t, err))
        return false;
    const population *pop = task_population(t, t->output);
    if (pop->host || pop->role.clock)
        return fail_input(err, "the output \"%s\" is no layer on the chip", pop->name);
    t->own_output = origin->has_output && t->output == origin->output;
    t->output_count = t->own_output && origin->output_groups ? origin->output_groups : pop->size;
    return pop->size % t->output_count == 0 ||
           fail_input(err, "the %u neurons of \"%s\" do not fall into %u groups to be averaged", pop->size,
                      pop->name, t->output_count);
}

/* Where no trainer says, a population lies as many steps deep as its longest path has synapses. */
static bool find_depths(task *t, spk_error *err)
{
    const spk_network *network = t->network;
    uint32_t count = (uint32_t)network->populations.count;
    t->depths = POOL_NEW(&t->memory, uint32_t, count);
    depth_edge *edges = POOL_NEW(&t->memory, depth_edge, network->projections.count);
    if (!t->depths || !edges)
        return fail_memory(err);
    for (uint32_t i = 0; i < count; i++)
        t->depths[i] = task_population(t, i)->role.depth;
    for (size_t i = 0; i < network->projections.count; i++)
        edges[i] = (depth_edge){network->projections.items[i].from, network->projections.items[i].to, 1};
    return network->training.kind != TRAINER_UNKNOWN ||
           raise_depths(t->depths, count, edges, network->projections.count, err);
}

static bool measure_samples(task *t, const spk_array *x, spk_error *err)
{
    const population *pop = task_population(t, t->input);
    uint64_t shape[SPK_MAX_RANK];
    for (uint32_t axis = 0; axis < pop->rank; axis++)
        shape[axis] = pop->shape[axis];
    const sample_set *samples = &t->samples;
    if (!samples_measure(&t->samples, x, pop->rank, shape, t->network->training.input_channels_last, err))
        return false;
    uint32_t steps = t->options.steps;
    if (!samples->stepped && !steps)
        return fail_input(err,
                          "x: has no axis of steps, so its values are held; say for how long with --steps");
    if (samples->stepped && steps > samples->frames)
        return fail_input(err, "--steps: %u is more than the %u that x has", steps, samples->frames);
    if (steps > INT32_MAX)
        return fail_input(err, "--steps: %u is over the limit of %d", steps, INT32_MAX);
    t->trainer_steps = steps ? steps : samples->frames;
    t->steps = t->trainer_steps + t->depths[t->output];
    t->real_input = t->direct_input || !samples->binary || (pop->host && (!samples->stepped || t->gain != 1));
    return !t->real_input || t->direct_input || pop->host ||
           fail_input(
               err, "x: has values other than 0 and 1, but the network has no host population to take them");
}

static bool was_rounded(const spk_network *network)
{
    for (const population *pop = network->populations.items; pop < VEC_END(&network->populations); pop++)
        if (pop->unrounded)
            return true;
    return false;
}

static bool needs_map(const task *t, const projection *proj)
{
    return !proj->auxiliary && (t->compared || (t->real_input && !t->direct_input && proj->from == t->input));
}

/* A population that only kernels lead to is laid out for them, unless that would be mostly padding. */
static bool choose_layouts(task *t, spk_error *err)
{
    const spk_network *network = t->network;
    if (!(t->layouts = POOL_NEW(&t->memory, float_layout, network->populations.count)))
        return fail_memory(err);
    for (uint32_t i = 0; i < network->populations.count; i++) {
        const population *pop = task_population(t, i);
        t->layouts[i] = float_layout_of(pop);
        if (i != t->input && whole_panels(pop->channels) <= 2 * pop->channels)
            t->layouts[i].pixel_width = whole_panels(pop->channels);
        t->largest = MAX(t->largest, layout_size(&t->layouts[i]));
    }
    for (const projection *proj = network->projections.items; proj < VEC_END(&network->projections); proj++)
        if (proj->type != SPK_PROJECTION_CONV && !proj->auxiliary)
            t->layouts[proj->to].pixel_width = 0;
    return true;
}

static bool make_maps(task *t, spk_error *err)
{
    const spk_network *network = t->network;
    const projection *projections = network->projections.items;
    t->maps = POOL_NEW(&t->memory, float_map, network->projections.count);
    t->outgoing = POOL_NEW(&t->memory, uint32_t, network->projections.count);
    t->first_out = POOL_NEW(&t->memory, uint32_t, network->populations.count + 2);
    if (t->memory.failed)
        return fail_memory(err);
    for (size_t i = 0; i < network->projections.count; i++)
        t->first_out[projections[i].from + 2] += needs_map(t, &projections[i]);
    for (size_t i = 2; i < network->populations.count + 2; i++)
        t->first_out[i] += t->first_out[i - 1];
    for (uint32_t i = 0; i < network->projections.count; i++) {
        if (!needs_map(t, &projections[i]))
            continue;
        t->outgoing[t->first_out[projections[i].from + 1]++] = i;
        t->maps[i] = float_map_of(network, &projections[i], NULL, t->layouts, &t->memory);
        t->scratch_size = MAX(t->scratch_size, t->maps[i].scratch_size);
    }
    return !t->memory.failed || fail_memory(err);
}

bool task_prepare(task *t, const spk_network *network, const spk_array *x, const spk_eval_options *options,
                  spk_error *err)
{
    t->network = network;
    t->options = options ? *options : (spk_eval_options){0};
    t->compared = !t->options.chip_only && was_rounded(network);
    t->bursts = network->training.may_burst && !t->options.single_spikes;
    if (strcmp(network->name, UNCALIBRATED_NAME) == 0)
        return fail_input(err, UNCALIBRATED_REFUSAL);
    return find_input(t, err) && find_output(t, err) && find_depths(t, err) && measure_samples(t, x, err) &&
           choose_layouts(t, err) && make_maps(t, err);
}

void task_convert_outputs(const task *t, const double *sums, double *outputs)
{
    const population *pop = task_population(t, t->output);
    uint32_t each = pop->size / t->output_count;
    double divisor = (double)each * (t->network->training.kind == TRAINED_ANALOG ? t->trainer_steps : 1);
    for (uint32_t i = 0; i < t->output_count; i++) {
        double total = 0;
        for (uint32_t n = i * each; n < (i + 1) * each; n++)
            total += sums[n] * (pop->role.worth.count ? real_at(pop, pop->role.worth, n) : 1);
        outputs[i] = total / divisor;
    }
}
