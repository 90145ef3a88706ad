#include "draw/draw.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "draw/distribution.h"
#include "draw/rule.h"
#include "draw/stream.h"
#include "network/attribute.h"
#include "network/build.h"
#include "network/cell.h"

enum { DEFAULT_DIMENSIONS = 2 };

typedef struct drawn_projection {
    uint64_t stream;
    projection_outline outline;
    edge_draw edges;
} drawn_projection;

typedef struct drawer {
    const spec_draw *specs;
    const spk_job *job;
    spk_network *outline;
    places *places; /* by population */
    drawn_projection *projections;
    pool scratch;
    spk_error *err;
} drawer;

static bool draw_for_neurons(const drawer *d, const population *pop, spk_array *array, const char *name,
                             bool whole)
{
    array_draw how = {name, stream_named(d->specs->seed, pop->name), 1, (uint64_t[]){pop->size}, whole};
    return draw_array(array, &how, d->specs->memory, d->job, d->err);
}

static bool draw_cell(const drawer *d, const population *pop, spk_population_spec *spec)
{
    spk_cell *cell = POOL_NEW(d->specs->memory, spk_cell, 1);
    if (!cell)
        return fail_memory(d->err);
    *cell = *spec->cell;
    spec->cell = cell;
    for (cell_parameter which = 0; which < CELL_PARAMETERS; which++)
        if (!draw_for_neurons(d, pop, cell_array(cell, which), cell_parameters[which].key, false))
            return fail_within(d->err, "cell.");
    return true;
}

static bool draw_positions(const drawer *d, const population *pop, spk_population_spec *spec)
{
    if (spec->dimensions && spec->positions.type != SPK_DISTRIBUTION)
        return fail_input(d->err, "dimensions: only positions that are drawn have it");
    if (spec->dimensions > SPK_MAX_DIMENSIONS)
        return fail_input(d->err, "dimensions: %u is over the limit of %d", spec->dimensions,
                          SPK_MAX_DIMENSIONS);
    const uint64_t shape[] = {pop->size, spec->dimensions ? spec->dimensions : DEFAULT_DIMENSIONS};
    array_draw how = {"positions", stream_named(d->specs->seed, pop->name), 2, shape, false};
    return draw_array(&spec->positions, &how, d->specs->memory, d->job, d->err);
}

static bool draw_population(const drawer *d, size_t index)
{
    spk_population_spec *spec = &d->specs->populations[index];
    const population *pop = &d->outline->populations.items[index];
    bool whole = !d->specs->quantised;
    for (spk_attribute which = 0; which < SPK_ATTRIBUTE_COUNT; which++)
        if (!draw_for_neurons(d, pop, spec_attribute(spec, which), attribute_kinds[which].key,
                              which == SPK_START_VOLTAGE))
            return false;
    return draw_for_neurons(d, pop, &spec->threshold, "neuron.threshold", whole) &&
           draw_for_neurons(d, pop, &spec->current_decay, "neuron.current_decay", whole) &&
           draw_for_neurons(d, pop, &spec->voltage_decay, "neuron.voltage_decay", whole) &&
           draw_for_neurons(d, pop, &spec->refractory, "neuron.refractory", true) &&
           draw_for_neurons(d, pop, &spec->bias, "bias", whole) &&
           draw_for_neurons(d, pop, &spec->bias_exp, "bias_exp", true) &&
           draw_for_neurons(d, pop, &spec->rate, "rate", false) && (!spec->cell || draw_cell(d, pop, spec)) &&
           draw_positions(d, pop, spec) && places_of(&d->places[index], spec, pop, d->err);
}

/* Has the builder check the projection, with numbers in place of what is still to be drawn. */
static bool weigh(const drawer *d, size_t index, uint64_t edges, uint64_t *total)
{
    static const int8_t zero = 0;
    spk_projection_spec spec = d->specs->projections[index];
    if (spec.weights.type == SPK_DISTRIBUTION || (spec.rule && spec.weights.rank))
        spec.weights = (spk_array){.data = &zero, .type = SPK_INT8};
    if (spec.delays.type == SPK_DISTRIBUTION || spec.rule)
        spec.delays = (spk_array){0};
    if (spec.rule && (spec.type != SPK_PROJECTION_SPARSE || spec.pre.type || spec.post.type))
        return fail_input(d->err, "rule: only a sparse projection without pre and post has it");
    if (spec.rule)
        spec.pre = spec.post = (spk_array){&zero, SPK_INT8, 1, {edges}};
    spec.rule = NULL;
    return network_weigh_projection(d->outline, &spec, total, &d->projections[index].outline, d->err);
}

/* A projection's stream depends only on its two populations and its kind of wiring, so that a change of its
 * weights leaves its edges alone. */
static uint64_t name_stream(uint64_t seed, const spk_projection_spec *spec)
{
    uint64_t stream = stream_named(stream_named(seed, spec->from), spec->to), amount;
    if (!spec->rule)
        return stream_numbered(stream, spec->type);
    memcpy(&amount, &spec->rule->amount, sizeof amount);
    return stream_numbered(stream_numbered(stream_numbered(stream, spec->rule->type), spec->rule->falloff),
                           amount);
}

static int compare_streams(const void *left, const void *right, void *projections)
{
    const drawn_projection *all = projections;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return all[a].stream != all[b].stream ? COMPARE(all[a].stream, all[b].stream) : COMPARE(a, b);
}

/* Projections that are alike in all that names a stream must still draw differently, so they are numbered. */
static bool name_streams(drawer *d)
{
    size_t count = d->specs->projection_count, *order = POOL_NEW(&d->scratch, size_t, count);
    if (!order)
        return fail_memory(d->err);
    for (size_t i = 0; i < count; i++) {
        if (!weigh(d, i, 0, &(uint64_t){0}))
            return fail_in_list("projections", i, d->err);
        d->projections[i].stream = name_stream(d->specs->seed, &d->specs->projections[i]);
        order[i] = i;
    }
    qsort_r(order, count, sizeof *order, compare_streams, d->projections);
    uint64_t previous = 0;
    for (size_t i = 0, number = 0; i < count; i++) {
        uint64_t *stream = &d->projections[order[i]].stream;
        number = i && *stream == previous ? number + 1 : 0;
        previous = *stream;
        *stream = stream_numbered(*stream, number);
    }
    return true;
}

static size_t index_of(const drawer *d, const population *pop)
{
    return (size_t)(pop - d->outline->populations.items);
}

static bool start_projection(const drawer *d, size_t index, uint64_t *total)
{
    const spk_rule *rule = d->specs->projections[index].rule;
    drawn_projection *own = &d->projections[index];
    return (!rule || edge_draw_start(&own->edges, rule, &d->places[index_of(d, own->outline.from)],
                                     &d->places[index_of(d, own->outline.to)], own->stream, d->err)) &&
           weigh(d, index, own->edges.expected_edges, total);
}

static bool draw_projection(const drawer *d, size_t index)
{
    spk_projection_spec *spec = &d->specs->projections[index];
    drawn_projection *own = &d->projections[index];
    pool *memory = &d->specs->projection_memory[index];
    if (spec->rule) {
        if (!draw_edges(&own->edges, spec, memory, d->job, d->err))
            return false;
        own->outline.shape[0] = spec->pre.shape[0];
        pool_free(&own->edges.memory);
    }
    bool into_cell = d->specs->populations[index_of(d, own->outline.to)].cell;
    array_draw weights = {"weights", own->stream, own->outline.rank, own->outline.shape,
                          !d->specs->quantised && !into_cell};
    array_draw delays = {"delays", own->stream, own->outline.rank, own->outline.shape,
                         !d->specs->delays_in_ms};
    return draw_array(&spec->weights, &weights, memory, d->job, d->err) &&
           draw_array(&spec->delays, &delays, memory, d->job, d->err);
}

static bool draw_all(drawer *d)
{
    const spec_draw *specs = d->specs;
    size_t failed;
    d->outline = network_create_outline(specs->populations, specs->population_count, &failed, d->err);
    if (!d->outline)
        return fail_in_list("populations", failed, d->err);
    for (size_t i = 0; i < specs->population_count; i++)
        if (!draw_population(d, i))
            return fail_in_list("populations", i, d->err);
    if (!name_streams(d))
        return false;
    uint64_t total = 0;
    for (size_t i = 0; i < specs->projection_count; i++)
        if (!start_projection(d, i, &total))
            return fail_in_list("projections", i, d->err);
    for (size_t i = 0; i < specs->projection_count; i++)
        if (!draw_projection(d, i))
            return fail_in_list("projections", i, d->err);
    return true;
}

bool draw_specs(const spec_draw *specs, const spk_job *job, spk_error *err)
{
    drawer d = {.specs = specs, .job = job, .err = err};
    d.places = POOL_NEW(&d.scratch, places, specs->population_count);
    d.projections = POOL_NEW(&d.scratch, drawn_projection, specs->projection_count);
    bool drawn = d.places && d.projections ? draw_all(&d) : fail_memory(err);
    for (size_t i = 0; d.projections && i < specs->projection_count; i++)
        pool_free(&d.projections[i].edges.memory);
    spk_network_free(d.outline);
    pool_free(&d.scratch);
    return drawn;
}
